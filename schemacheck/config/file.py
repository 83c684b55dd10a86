"""Finds the configuration, and turns its keys, or the flags of the same names, into settings."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from schemacheck import files
from schemacheck import toml_input as toml
from schemacheck.allowlist.patterns import check_pattern
from schemacheck.config.settings import DEFAULT_ALLOWLIST, FORMATS, Settings
from schemacheck.errors import Error
from schemacheck.readers.loader import GIT, TORCH, is_path, split_git
from schemacheck.rules.levels import FORWARD_LEVELS, check_choice, make_levels
from schemacheck.rules.rule import PROFILES
from schemacheck.trees.selection import Glob

CONFIG_FILE = "schemacheck.toml"
FILE_NAMES = (CONFIG_FILE, "pyproject.toml")
_FLAGS_ONLY = ("today", "allow-empty", "python", "import", "load-library", "config", "no-config")
_WRAPPER_KEYS = ("function", "namespace", "name", "func", "mutates")

Values = dict[str, Any]
Reader = Callable[[str, Any, Path], Any]


def _source(spec: str, folder: Path) -> str:
    if is_path(spec) and "://" not in spec and folder != Path.cwd():
        return os.path.normpath(folder / spec)
    revision, path = split_git(spec) if spec.startswith(GIT) else ("", None)
    return spec if path is None else f"{GIT}{revision}:{Path(os.path.relpath(folder / path)).as_posix()}"


def _sources(key: str, value: object, folder: Path) -> tuple[str, ...]:
    return tuple(_source(spec, folder) for spec in toml.as_texts(key, value))


def _choice(choices: tuple[str, ...]) -> Reader:
    def read(key: str, value: object, folder: Path) -> str:
        word = toml.as_text(key, value)
        check_choice(f"'{key}'", word, choices)
        return word

    return read


def _levels(key: str, value: object, folder: Path) -> dict[str, str]:
    levels = toml.as_assignments(key, value)
    make_levels(overrides=levels)
    return levels


def _defines(key: str, value: object, folder: Path) -> dict[str, str]:
    defines = toml.as_assignments(key, value)
    for name in defines:
        if not name.isidentifier():
            raise Error(f"'{name}' is not the name of a macro")
    return defines


def _reports(key: str, value: object, folder: Path) -> tuple[tuple[str, Path], ...]:
    items = [value] if isinstance(value, dict) else toml.as_texts(key, value)
    pairs = [pair for item in items for pair in toml.as_assignments(key, item).items()]
    for name, path in pairs:
        check_choice("a report's format", name, FORMATS)
        if toml.as_text(f"{key}.{name}", path) == "-":
            raise Error(f"a report goes to a file. For stdout, use --format {name}")
    return tuple((name, folder / path) for name, path in pairs)


def _paths(key: str, value: object, folder: Path) -> tuple[tuple[Glob, dict[str, str]], ...]:
    found = []
    for table in toml.as_tables(key, value):
        toml.check_keys(table, ("glob", "define"))
        if len(table) != 2:
            raise Error("each [[paths]] needs both 'glob' and 'define'")
        define = _defines("define", table["define"], folder)
        found += [(Glob(folder, pattern), define) for pattern in toml.as_texts("glob", table["glob"])]
    return tuple(found)


def _wrappers(key: str, value: object, folder: Path) -> tuple[object, ...]:
    from schemacheck.library.wrappers import Wrapper

    tables = toml.as_tables(key, value)
    for table in tables:
        toml.check_keys(table, _WRAPPER_KEYS)
        if "function" not in table:
            raise Error("each [[wrappers]] needs 'function'")
    return tuple(Wrapper(**{name: toml.as_text(name, item) for name, item in table.items()}) for table in tables)


def _patterns(key: str, value: object, folder: Path) -> tuple[str, ...]:
    return tuple(map(check_pattern, toml.as_texts(key, value)))


_READERS: dict[str, Reader] = {
    "sources": _sources,
    "against": _sources,
    "base": lambda key, value, folder: _source(toml.as_text(key, value), folder),
    "existing-schemas": lambda key, value, folder: _source(toml.as_text(key, value), folder),
    "profile": _choice(PROFILES),
    "level": _levels,
    "forward": _choice(FORWARD_LEVELS),
    "allowlist": lambda key, value, folder: folder / toml.as_text(key, value),
    "only": _patterns,
    "ignore": _patterns,
    "protect": _patterns,
    "exclude": lambda key, value, folder: tuple(Glob(folder, pattern) for pattern in toml.as_texts(key, value)),
    "define": _defines,
    "paths": _paths,
    "wrappers": _wrappers,
    "strict": lambda key, value, folder: toml.as_switch(key, value),
    "verbose": lambda key, value, folder: toml.as_switch(key, value),
    "format": _choice(FORMATS),
    "report": _reports,
}
KEYS = tuple(_READERS)


def read_values(table: Mapping[str, Any], folder: Path) -> Values:
    """Check a table of keys, with paths that are relative to `folder`."""
    for key in table:
        if (flag := key.replace("_", "-")) in _FLAGS_ONLY:
            raise Error(f"'{key}' can only be given as the flag --{flag}, never in a file that was merely found")
    toml.check_keys(table, KEYS)
    if table.get("sources") == []:
        raise Error("'sources' is empty. Name some, or leave the key out to check this folder")
    values = {key: _READERS[key](key, value, folder) for key, value in table.items()}
    if dump := values.pop("existing-schemas", None):
        against = (dump, *values.pop("against", ()))
        values = {"sources": (TORCH,), "against": against, "profile": "torch", "format": "pytorch"} | values
    return values


def table_in(text: str, path: Path, name: str) -> dict[str, Any] | None:
    """The settings in a file, or None for a `pyproject.toml` that has none."""
    if path.name == "pyproject.toml" and "schemacheck" not in text:
        return None
    document = toml.parse_toml(text, name)
    tools = document.get("tool")
    table = tools.get("schemacheck") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise Error(f"{name}: [tool.schemacheck] must be a table")
    return table if path.name == "pyproject.toml" or (table is not None and len(document) == 1) else document


def candidates(place: Path) -> list[Path]:
    """The files to try, nearest first."""
    if not place.is_dir():
        return [place]
    return [folder / name for folder in (place, *place.parents) for name in FILE_NAMES]


def find(place: Path) -> tuple[Path | None, Values]:
    for path in candidates(place):
        if path == place or os.path.isfile(path):
            table = table_in(files.read_text(path), path, files.shown(path))
            try:
                if table is not None:
                    return path, read_values(table, path.parent)
                if path == place:
                    raise Error("there is no [tool.schemacheck] table")
            except Error as error:
                raise Error(f"{files.shown(path)}: {error}") from None
    return None, {}


def make_settings(flags: Mapping[str, Any], place: Path | None, today: datetime.date, **flags_only: Any) -> Settings:
    """A flag replaces its key. `place` is the file to read or the folder to search from; None reads no file."""
    flagged = read_values(flags, Path.cwd())
    file, configured = find(place) if place else (None, {})
    home = file.parent if file else Path.cwd()
    defaults: Values = {"sources": (str(home),)}
    return Settings(
        today,
        **(defaults | configured | flagged),
        **flags_only,
        config_place=place,
        config_file=file,
        configured=configured,
        flagged=frozenset(flagged),
    )


def with_default_allowlist(settings: Settings) -> Settings:
    """The command line always has an allowlist, so that the `allow add` which it suggests works as it is."""
    home = settings.config_file.parent if settings.config_file else Path.cwd()
    return attrs.evolve(settings, allowlist=settings.allowlist or home / DEFAULT_ALLOWLIST)
