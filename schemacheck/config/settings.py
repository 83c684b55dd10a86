"""Everything that a run is told, whether by flags, by a configuration or by a library call."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from schemacheck.trees.selection import Glob

if TYPE_CHECKING:
    from schemacheck.config.overrides import Override
    from schemacheck.library.wrappers import Wrapper

FORMATS = ("text", "json", "markdown", "github", "sarif", "junit", "gitlab", "pytorch")
DEFAULT_ALLOWLIST = "schemacheck-allowlist"

# Some of the fields of `Settings`, by name: those that one configuration or one command line sets.
Values = dict[str, Any]


class PathDefines(NamedTuple):
    """The build macros that hold in part of the tree."""

    glob: Glob
    define: Mapping[str, str]


class ReportFile(NamedTuple):
    format: str
    path: Path


@attrs.frozen
class Settings:
    """Paths here are absolute, or relative to the current folder."""

    today: datetime.date

    # What is compared with what.
    sources: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    base: str | None = None
    # More files and folders whose uses are checked. The operators that they declare are not gated.
    used_by: tuple[str, ...] = ()
    # The key `with`: sources for the schemas of the libraries that the uses depend on.
    dependencies: tuple[str, ...] = ()

    # How findings are judged.
    profile: str = "default"
    level: Mapping[str, str] = attrs.Factory(dict)
    forward: str = "warning"
    overrides: tuple[Override, ...] = ()
    allowlist: Path | None = None
    protect: tuple[str, ...] = ()
    strict: bool = False

    # Which operators are in scope.
    only: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    allow_empty: bool = False
    # For `allow` and `diff`: `--only m::gone` picks a change, and may leave one side with nothing.
    scope_only_picks: bool = False

    # How source files are read.
    exclude: tuple[Glob, ...] = ()
    define: Mapping[str, str] = attrs.Factory(dict)
    paths: tuple[PathDefines, ...] = ()
    wrappers: tuple[Wrapper, ...] = ()

    # For the source `torch:`: its interpreter, and what that imports and loads first.
    python: str | None = None
    modules: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()

    # Output.
    format: str = "text"
    report: tuple[ReportFile, ...] = ()
    verbose: bool = False

    # Where the settings came from, which decides how a git revision is read.
    # The file that was named, or the folder that the search began in. None when no configuration is read.
    config_place: Path | None = None
    config_file: Path | None = None
    # What the configuration sets, even where a flag has replaced it.
    configured: Mapping[str, Any] = attrs.Factory(dict)
    # The names of the fields that flags have set.
    flagged: frozenset[str] = frozenset()

    @property
    def home(self) -> Path:
        """The configuration's folder, or else the current one."""
        if self.config_file is None:
            return Path.cwd()
        return self.config_file.parent
