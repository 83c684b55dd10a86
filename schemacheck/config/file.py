"""Finds the configuration file, and makes settings from it and the flags."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
from msgspec import Struct

from schemacheck import files
from schemacheck.config.keys import read_values
from schemacheck.config.settings import DEFAULT_ALLOWLIST, Settings, Values
from schemacheck.errors import Error
from schemacheck.readers.specs import GIT, is_path, split_git
from schemacheck.toml_input import parse_toml

CONFIG_FILE, PYPROJECT = FILE_NAMES = ("schemacheck.toml", "pyproject.toml")


class ConfigFile(Struct, frozen=True):
    path: Path
    values: Values


def table_in(text: str, path: Path, name: str) -> dict[str, Any] | None:
    """The table of settings in a file, or None for a `pyproject.toml` that has none. Errors call the file `name`."""
    is_pyproject = path.name == PYPROJECT
    # Someone else's broken pyproject.toml must not stop a run that does not use it.
    if is_pyproject and "schemacheck" not in text:
        return None
    document = parse_toml(text, name)
    tools = document.get("tool")
    table = tools.get("schemacheck") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise Error(f"{name}: [tool.schemacheck] must be a table")
    # A file of our own may keep the heading that its table had in pyproject.toml.
    if is_pyproject or (table is not None and len(document) == 1):
        return table
    return document


def candidates(place: Path) -> list[Path]:
    """The files to try, nearest first. `place` is the file that was named, or the folder to search from."""
    if not place.is_dir():
        return [place]
    return [folder / name for folder in (place, *place.parents) for name in FILE_NAMES]


class _RawConfig(Struct, frozen=True):
    path: Path
    table: dict[str, Any]


def _nearest_table(place: Path) -> _RawConfig | None:
    for path in candidates(place):
        was_named = path == place
        if not was_named and not os.path.isfile(path):
            continue
        table = table_in(files.read_text(path), path, files.shown(path))
        if table is not None:
            return _RawConfig(path, table)
        if was_named:
            raise Error(f"{files.shown(path)}: there is no [tool.schemacheck] table")
    return None


def find_config(place: Path) -> ConfigFile | None:
    found = _nearest_table(place)
    if found is None:
        return None
    try:
        values = read_values(found.table, found.path.parent)
        _require_wrapper_namespaces(values)
    except Error as error:
        raise Error(f"{files.shown(found.path)}: {error}") from None
    return ConfigFile(found.path, values)


def _require_wrapper_namespaces(values: Values) -> None:
    """Only today's file is held to this. If a revision's were, no change could mend it."""
    for wrapper in values.get("wrappers", ()):
        if wrapper.namespace and not wrapper.namespace.isidentifier():
            raise Error(f"'namespace' in [[wrappers]] must be a name such as 'mylib', not {wrapper.namespace!r}")


def report_paths(place: Path) -> list[Path]:
    """The files that the configuration's `report` key names, even if its other keys are wrong."""
    found = _nearest_table(place)
    if found is None or "report" not in found.table:
        return []
    values = read_values({"report": found.table["report"]}, found.path.parent)
    return [report.path for report in values["report"]]


def make_settings(flags: Mapping[str, Any], place: Path | None, today: datetime.date, **flags_only: Any) -> Settings:
    """A flag replaces its key. `place` is the file to read or the folder to search from; None reads no file."""
    flagged = read_values(flags, Path.cwd())
    settings = Settings(today, **flags_only, config_place=place, flagged=frozenset(flagged))
    if place is not None and (found := find_config(place)):
        settings = attrs.evolve(settings, **found.values, config_file=found.path, configured=found.values)
    settings = attrs.evolve(settings, **flagged)
    if "base" not in flagged and settings.base is not None and not _can_be_the_base(settings.base, flagged):
        settings = attrs.evolve(settings, base=None)
    return attrs.evolve(settings, sources=settings.sources or (str(settings.home),))


def _can_be_the_base(configured_base: str, flagged: Values) -> bool:
    """A bare revision means the checked files at that revision. It is no base for `check torch:`, which has none."""
    if not is_bare_revision(configured_base) or "sources" not in flagged:
        return True
    return any(is_path(source) or source.startswith(GIT) for source in flagged["sources"])


def is_bare_revision(source: str) -> bool:
    return source.startswith(GIT) and split_git(source).path is None


def with_default_allowlist(settings: Settings) -> Settings:
    """The command line always has an allowlist, so that the `allow add` which it suggests works as it is."""
    if settings.allowlist is not None:
        return settings
    if settings.config_file is None:
        for folder in _folders_up_to_the_repository():
            if (folder / DEFAULT_ALLOWLIST).is_dir():
                return attrs.evolve(settings, allowlist=folder / DEFAULT_ALLOWLIST)
    return attrs.evolve(settings, allowlist=settings.home / DEFAULT_ALLOWLIST)


def _folders_up_to_the_repository() -> Iterator[Path]:
    """The current folder and those above it. Another project's allowlist, further up, must excuse nothing here."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return
