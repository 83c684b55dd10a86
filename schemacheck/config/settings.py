"""Everything that a run is told, whether by flags, by a configuration or by a library call."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from schemacheck.trees.selection import Glob

if TYPE_CHECKING:
    from schemacheck.library.wrappers import Wrapper

FORMATS = ("text", "json", "markdown", "github", "sarif", "junit", "gitlab", "pytorch")
DEFAULT_ALLOWLIST = "schemacheck-allowlist"


@attrs.frozen
class Settings:
    """Paths here are absolute, or relative to the current folder."""

    today: datetime.date
    sources: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    base: str | None = None
    profile: str = "default"
    level: Mapping[str, str] = attrs.Factory(dict)
    forward: str = "warning"
    allowlist: Path | None = None
    only: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    exclude: tuple[Glob, ...] = ()
    define: Mapping[str, str] = attrs.Factory(dict)
    paths: tuple[tuple[Glob, Mapping[str, str]], ...] = ()
    wrappers: tuple[Wrapper, ...] = ()
    allow_empty: bool = False
    # For `allow` and `diff`: `--only m::gone` picks a change, and may leave one side with nothing.
    scope_only_picks: bool = False
    strict: bool = False
    python: str | None = None
    modules: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    format: str = "text"
    report: tuple[tuple[str, Path], ...] = ()
    verbose: bool = False
    # Where the settings came from, which decides how a git revision is read. `config_place` is the file that was
    # named or the folder that the search began in, and None when no configuration is read.
    config_place: Path | None = None
    config_file: Path | None = None
    configured: Mapping[str, object] = attrs.Factory(dict)
    flagged: frozenset[str] = frozenset()
