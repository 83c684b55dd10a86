"""Reads the allowlist from a file or a folder of files, and refuses entries that are wrong."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from schemacheck import files, limits
from schemacheck import toml_input as toml
from schemacheck.allowlist.entry import KEYS, NAME_ONLY, REMOVED, Entry
from schemacheck.allowlist.layout import header_lines
from schemacheck.allowlist.patterns import Patterns, check_pattern
from schemacheck.errors import Error, raise_all
from schemacheck.library.places import Location
from schemacheck.rules.levels import find_rule
from schemacheck.schema.names import family
from schemacheck.schema.parser import parse
from schemacheck.schema.values import operator_name


def is_single_file(allowlist: Path) -> bool:
    """Whether the allowlist is one file. The name decides, since a folder need not exist yet."""
    return allowlist.name.lower().endswith(".toml")


def is_allowlist_member(file_name: str) -> bool:
    """Editors and archivers leave hidden files, such as `._a.toml`, beside the real ones."""
    return file_name.lower().endswith(".toml") and not file_name.startswith(".")


def allowlist_files(allowlist: Path) -> list[Path]:
    """The files that exist, in the order in which they are read."""
    if not allowlist.exists():
        return []
    if is_single_file(allowlist):
        return [allowlist]
    if not allowlist.is_dir():
        raise Error(f"{files.shown(allowlist)}: an allowlist is a folder, or a file whose name ends in .toml")
    found = []
    for folder, _, names in os.walk(allowlist):
        found += [Path(folder, name) for name in names if is_allowlist_member(name)]
    return sorted(found)


def read_allowlist(allowlist: Path | None, *, must_exist: bool = True) -> list[Entry]:
    """A folder may always be missing, since git drops empty ones."""
    if allowlist is None:
        return []
    if must_exist and is_single_file(allowlist) and not allowlist.exists():
        raise Error(f"{files.shown(allowlist)}: the allowlist does not exist. Create the file, even if it is empty")
    entries: list[Entry] = []
    errors: list[Error] = []
    for path in allowlist_files(allowlist):
        try:
            entries += parse_entries(files.read_text(path), files.shown(path))
        except Error as error:
            errors.append(error)
    raise_all(errors)
    return entries


def parse_entries(text: str, file_name: str) -> list[Entry]:
    tables = _entry_tables(text, file_name)
    # The entries of an inline list have no headers, and so no lines.
    lines: list[int | None] = [*header_lines(text)]
    if len(lines) != len(tables):
        lines = [None] * len(tables)
    entries = []
    errors = []
    for number, (table, line) in enumerate(zip(tables, lines, strict=True), start=1):
        location = Location(file_name, line)
        try:
            entries.append(_read_entry(table, location))
        except Error as error:
            errors.append(Error(f"{location}: in entry {number}, {error}"))
        if len(errors) > limits.PROBLEMS_SHOWN:
            break
    raise_all(errors)
    return entries


def _entry_tables(text: str, file_name: str) -> list[dict[str, Any]]:
    document = toml.parse_toml(text, file_name)
    try:
        if any(key in document for key in KEYS):
            raise Error("each entry must start with a line that reads [[allow]]")
        toml.check_keys(document, ("allow",))
        return toml.as_tables("allow", document.get("allow", []))
    except Error as error:
        raise Error(f"{file_name}: {error}") from None


def _read_entry(table: Mapping[str, Any], location: Location) -> Entry:
    toml.check_keys(table, KEYS)
    for key in ("op", "reason"):
        if key not in table:
            raise Error(f"'{key}' is required")
    op = check_pattern(toml.as_text("op", table["op"]))
    entry = Entry(
        op=op,
        reason=toml.as_text("reason", table["reason"]),
        was=_read_pin(table, "was", op, words=(NAME_ONLY,)),
        becomes=_read_pin(table, "becomes", op, words=(REMOVED, NAME_ONLY)),
        expires=toml.as_date("expires", table["expires"]) if "expires" in table else None,
        permanent=toml.as_switch("permanent", table.get("permanent", False)),
        rules=tuple(find_rule(name).id for name in toml.as_texts("rules", table.get("rules", []))),
        protected=toml.as_switch("protected", table.get("protected", False)),
        location=location,
    )
    if "rules" in table and not entry.rules:
        raise Error("'rules' is empty. Name some, or leave the key out to cover every rule")
    if entry.expires and entry.permanent:
        raise Error("'expires' and 'permanent' contradict each other")
    if not (entry.expires or entry.permanent or entry.is_pinned):
        raise Error("'expires = YYYY-MM-DD' or 'permanent = true' is required, unless 'was' and 'becomes' pin it")
    return entry


def _read_pin(table: Mapping[str, Any], key: str, op: str, words: tuple[str, ...]) -> str | None:
    """The value of `was` or `becomes`: a schema of an operator that `op` matches, or one of `words`."""
    if key not in table:
        return None
    text = toml.as_text(key, table[key])
    if text in words:
        return text
    try:
        name = operator_name(parse(text))
    except Error as error:
        raise Error(f"'{key}' must be a schema or {' or '.join(map(repr, words))}: {error}") from None
    # A method's name changes with its first argument, so it cannot be held to `op`.
    is_method = "::" not in text.partition("(")[0]
    if not is_method and family(name) != family(op) and not Patterns([op]).matching(name):
        raise Error(f"'{key}' is a schema of {name}, which op = '{op}' does not match")
    return text
