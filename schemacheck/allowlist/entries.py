"""Allowlist entries, and reading them from a file or a folder of files."""

from __future__ import annotations

import datetime
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from schemacheck import files, limits
from schemacheck import toml_input as toml
from schemacheck.allowlist.patterns import Patterns, check_pattern
from schemacheck.errors import Error, raise_all
from schemacheck.library.places import Location
from schemacheck.rules.levels import find_rule
from schemacheck.schema.names import family
from schemacheck.schema.parser import parse
from schemacheck.schema.values import operator_name

REMOVED, NAME_ONLY = "removed", "name-only"
KEYS = ("op", "reason", "was", "becomes", "expires", "permanent", "rules", "protected")
WARNING_DAYS = 7
_LEXEMES = r"""(?ms)"{3}(?:[^"\\]|\\.|"(?!""))*+"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*+'|#[^\n]*+"""
_HEADER = r"""|^[ \t]*+(\[\[[ \t]*+["']?allow["']?[ \t]*+\]\])"""


@attrs.frozen
class Entry:
    op: str
    reason: str
    was: str | None = None
    becomes: str | None = None
    expires: datetime.date | None = None
    permanent: bool = False
    rules: tuple[str, ...] = ()
    protected: bool = False
    location: Location | None = attrs.field(default=None, eq=False)

    def is_live(self, today: datetime.date) -> bool:
        return self.expires is None or today <= self.expires

    def is_expiring(self, today: datetime.date) -> bool:
        return self.expires is not None and 0 <= (self.expires - today).days <= WARNING_DAYS


def is_file(path: Path) -> bool:
    return path.name.lower().endswith(".toml")


def allowlist_files(path: Path, must_exist: bool) -> list[Path]:
    if is_file(path):
        if must_exist and not path.exists():
            raise Error(f"{files.shown(path)}: the allowlist does not exist. Create the file, even if it is empty")
        return [path] if path.exists() else []
    if path.exists() and not path.is_dir():
        raise Error(f"{files.shown(path)}: an allowlist is a folder, or a file whose name ends in .toml")
    found = (Path(folder, name) for folder, _, names in os.walk(path) for name in names if is_member(name))
    return sorted(found)


def is_member(name: str) -> bool:
    """Editors and archivers leave hidden files, such as `._a.toml`, beside the real ones."""
    return name.lower().endswith(".toml") and not name.startswith(".")


def read_allowlist(path: Path | None, must_exist: bool = True) -> list[Entry]:
    entries: list[Entry] = []
    errors: list[Error] = []
    for file in allowlist_files(path, must_exist) if path else ():
        try:
            entries += parse_entries(files.read_text(file), files.shown(file))
        except Error as error:
            errors.append(error)
    raise_all(errors)
    return entries


def header_lines(text: str) -> list[int]:
    """The line of each `[[allow]]` in valid TOML. One inside a string is none."""
    lines = []
    line, position = 1, 0
    for match in re.finditer(_LEXEMES + _HEADER, text):
        if match[1]:
            line += text.count("\n", position, match.start())
            position = match.start()
            lines.append(line)
    return lines


def parse_entries(text: str, name: str) -> list[Entry]:
    document = toml.parse_toml(text, name)
    try:
        if document.keys() & set(KEYS):
            raise Error("each entry must start with a line that reads [[allow]]")
        toml.check_keys(document, ("allow",))
        tables = toml.as_tables("allow", document.get("allow", []))
    except Error as error:
        raise Error(f"{name}: {error}") from None
    lines = header_lines(text)
    entries, errors = [], []
    for index, table in enumerate(tables):
        location = Location(name, lines[index] if len(lines) == len(tables) else None)
        try:
            entries.append(_entry(table, location))
        except Error as error:
            errors.append(Error(f"{location}: in entry {index + 1}, {error}"))
            if len(errors) > limits.PROBLEMS_SHOWN:
                break
    raise_all(errors)
    return entries


def _entry(table: Mapping[str, Any], location: Location) -> Entry:
    toml.check_keys(table, KEYS)
    for key in ("op", "reason"):
        if key not in table:
            raise Error(f"'{key}' is required")
    op = check_pattern(toml.as_text("op", table["op"]))
    entry = Entry(
        op,
        toml.as_text("reason", table["reason"]),
        _schema("was", table, op, (NAME_ONLY,)),
        _schema("becomes", table, op, (REMOVED, NAME_ONLY)),
        toml.as_date("expires", table["expires"]) if "expires" in table else None,
        toml.as_switch("permanent", table.get("permanent", False)),
        tuple(find_rule(name).id for name in toml.as_texts("rules", table.get("rules", []))),
        toml.as_switch("protected", table.get("protected", False)),
        location,
    )
    if "rules" in table and not entry.rules:
        raise Error("'rules' is empty. Name some, or leave the key out to cover every rule")
    if entry.expires and entry.permanent:
        raise Error("'expires' and 'permanent' contradict each other")
    if not (entry.expires or entry.permanent or (entry.was and entry.becomes)):
        raise Error("'expires = YYYY-MM-DD' or 'permanent = true' is required, unless 'was' and 'becomes' pin it")
    return entry


def _schema(key: str, table: Mapping[str, Any], op: str, words: tuple[str, ...]) -> str | None:
    text = toml.as_text(key, table[key]) if key in table else None
    if text is None or text in words:
        return text
    try:
        name = operator_name(parse(text))
    except Error as error:
        raise Error(f"'{key}' must be a schema or {' or '.join(map(repr, words))}: {error}") from None
    # A method's name changes with its first argument, so it cannot be held to `op`.
    if "::" in text.partition("(")[0] and family(name) != family(op) and not Patterns([op]).matching(name):
        raise Error(f"'{key}' is a schema of {name}, which op = '{op}' does not match")
    return text
