"""Checks the keys of a configuration, or the flags of the same names, and gives their values as settings hold them.

Each key has a function that takes the key's name, its raw value, and the folder that its paths are relative to.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from schemacheck import toml_input as toml
from schemacheck.allowlist.patterns import check_pattern
from schemacheck.config.settings import FORMATS, PathDefines, ReportFile, Values
from schemacheck.errors import Error
from schemacheck.readers.specs import GIT, TORCH, is_path, split_git
from schemacheck.rules.levels import FORWARD_LEVELS, check_choice, make_levels
from schemacheck.rules.rule import PROFILES
from schemacheck.trees.selection import Glob

# A file that was merely found must not switch a guard off or run code.
_FLAGS_ONLY = ("today", "allow-empty", "python", "import", "load-library", "config", "no-config")
_WRAPPER_KEYS = ("function", "namespace", "name", "func", "mutates", "fake")

_KeyReader = Callable[[str, Any, Path], Any]


def _from_folder(source: str, folder: Path) -> str:
    """Respell a source whose path starts at `folder`, so that it means the same from the current folder."""
    if is_path(source):
        if "://" in source or folder == Path.cwd():
            return source
        return os.path.normpath(folder / source)
    if source.startswith(GIT):
        revision, path = split_git(source)
        if path is not None:
            return f"{GIT}{revision}:{Path(os.path.relpath(folder / path)).as_posix()}"
    return source


def _source(key: str, value: object, folder: Path) -> str:
    return _from_folder(toml.as_text(key, value), folder)


def _sources(key: str, value: object, folder: Path) -> tuple[str, ...]:
    return tuple(_from_folder(source, folder) for source in toml.as_texts(key, value))


def _path(key: str, value: object, folder: Path) -> Path:
    return folder / toml.as_text(key, value)


def _globs(key: str, value: object, folder: Path) -> tuple[Glob, ...]:
    return tuple(Glob(folder, pattern) for pattern in toml.as_texts(key, value))


def _patterns(key: str, value: object, folder: Path) -> tuple[str, ...]:
    return tuple(check_pattern(pattern) for pattern in toml.as_texts(key, value))


def _switch(key: str, value: object, folder: Path) -> bool:
    return toml.as_switch(key, value)


def _one_of(choices: tuple[str, ...]) -> _KeyReader:
    def read(key: str, value: object, folder: Path) -> str:
        word = toml.as_text(key, value)
        check_choice(f"'{key}'", word, choices)
        return word

    return read


def _levels(key: str, value: object, folder: Path) -> dict[str, str]:
    levels = toml.as_assignments(key, value)
    make_levels("default", levels)  # refuses an unknown rule or level
    return levels


def _macros(key: str, value: object, folder: Path) -> dict[str, str]:
    macros = toml.as_assignments(key, value)
    for name in macros:
        if not name.isidentifier():
            raise Error(f"'{name}' is not the name of a macro")
    return macros


def _report_files(key: str, value: object, folder: Path) -> tuple[ReportFile, ...]:
    # A list may name one format twice, so its items are not put into one table.
    if isinstance(value, dict):
        tables = [toml.as_assignments(key, value)]
    else:
        tables = [toml.as_assignments(key, item) for item in toml.as_texts(key, value)]
    reports = []
    for table in tables:
        for format_name, path in table.items():
            check_choice("a report's format", format_name, FORMATS)
            if toml.as_text(f"{key}.{format_name}", path) == "-":
                raise Error(f"a report goes to a file. For stdout, use --format {format_name}")
            reports.append(ReportFile(format_name, folder / path))
    return tuple(reports)


def _tables(heading: str, value: object, known: Collection[str]) -> list[dict[str, Any]]:
    tables = toml.as_tables(heading, value)
    for table in tables:
        # A line that is added to the end of the file lands in its last table.
        for key in table:
            if key in _KEY_READERS and key not in known:
                advice = "If it is for the whole run, move it above the tables"
                raise Error(f"unknown key '{key}' in [[{heading}]]. {advice}")
        toml.check_keys(table, known)
    return tables


def _path_defines(key: str, value: object, folder: Path) -> tuple[PathDefines, ...]:
    found = []
    for table in _tables(key, value, ("glob", "define")):
        if "glob" not in table or "define" not in table:
            raise Error("each [[paths]] needs both 'glob' and 'define'")
        macros = _macros("define", table["define"], folder)
        found += [PathDefines(glob, macros) for glob in _globs("glob", table["glob"], folder)]
    return tuple(found)


def _wrappers(key: str, value: object, folder: Path) -> tuple[object, ...]:
    from schemacheck.library.wrappers import Wrapper

    wrappers = []
    for table in _tables(key, value, _WRAPPER_KEYS):
        if "function" not in table:
            raise Error("each [[wrappers]] needs 'function'")
        wrappers.append(Wrapper(**{name: toml.as_text(name, item) for name, item in table.items()}))
    return tuple(wrappers)


def _overrides(key: str, value: object, folder: Path) -> tuple[object, ...]:
    from schemacheck.config.overrides import OVERRIDE_KEYS, read_override

    return tuple(read_override(table, folder) for table in _tables(key, value, OVERRIDE_KEYS))


_KEY_READERS: dict[str, _KeyReader] = {
    "sources": _sources,
    "against": _sources,
    "base": _source,
    "used-by": _sources,
    "with": _sources,
    "existing-schemas": _source,
    "profile": _one_of(PROFILES),
    "level": _levels,
    "forward": _one_of(FORWARD_LEVELS),
    "overrides": _overrides,
    "allowlist": _path,
    "only": _patterns,
    "ignore": _patterns,
    "protect": _patterns,
    "exclude": _globs,
    "define": _macros,
    "paths": _path_defines,
    "wrappers": _wrappers,
    "strict": _switch,
    "verbose": _switch,
    "format": _one_of(FORMATS),
    "report": _report_files,
}
# Every other key has the name of its field in `Settings`.
_FIELD_NAMES = {"used-by": "used_by", "with": "dependencies"}


def read_values(table: Mapping[str, Any], folder: Path) -> Values:
    """Check a table of keys, whose paths are relative to `folder`."""
    for key in table:
        flag = key.replace("_", "-")
        if flag in _FLAGS_ONLY:
            raise Error(f"'{key}' can only be given as the flag --{flag}, never in a file that was merely found")
    toml.check_keys(table, _KEY_READERS)
    if table.get("sources") == []:
        raise Error("'sources' is empty. Name some, or leave the key out to check this folder")
    values = {_FIELD_NAMES.get(key, key): _KEY_READERS[key](key, value, folder) for key, value in table.items()}
    if "existing-schemas" in values:
        return _with_existing_schemas_spelt_out(values)
    return values


def _with_existing_schemas_spelt_out(values: Values) -> Values:
    """The flag of PyTorch's script is short for four settings. Those that are given beside it win."""
    given = dict(values)
    baselines = (given.pop("existing-schemas"), *given.pop("against", ()))
    return {"sources": (TORCH,), "against": baselines, "profile": "torch", "format": "pytorch"} | given
