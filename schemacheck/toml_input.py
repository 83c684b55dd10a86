"""Reads TOML for the configuration and the allowlist, with errors that name the cause."""

from __future__ import annotations

import datetime
import re
from collections.abc import Collection, Mapping
from typing import Any

from schemacheck import limits
from schemacheck.errors import Error, LimitError, nearest, pointer

_HINTS = {
    "[\u201c\u201d\u2018\u2019]": "Use straight quotes, not curly ones",
    "\u00a0": "The line has a no-break space; use a plain one",
    r"^(<{7}|={7}|>{7})": "This is a merge conflict marker",
    r"=\s*(True|False)\b": "TOML writes true and false in lower case",
    r"^\s*expires\s*=": "Write a date as YYYY-MM-DD",
    r'"[^"]*\\': "Write a path with '/', and other text with backslashes in single quotes",
}


def parse_toml(text: str, name: str) -> dict[str, Any]:
    import tomllib

    too_deep = LimitError(f"{name}: the TOML is nested deeper than the limit of {limits.DATA_NESTING}")
    # tomllib takes quadratic time on a long dotted key.
    if re.search(rf"""(?m)^[ \t\[]*+(?:[\w"' -]++\.){{{limits.DATA_NESTING}}}""", text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise Error(_explained(str(error), text, name)) from None


def _explained(problem: str, text: str, name: str) -> str:
    where = re.search(r" \(at line (\d+), column (\d+)\)$", problem)
    if where is None:
        return f"{name}: this is not valid TOML: {problem}"
    line = text.split("\n")[int(where[1]) - 1]
    hint = next((f". {hint}" for pattern, hint in _HINTS.items() if re.search(pattern, line[:500])), "")
    heading = f"{name}:{where[1]}: this is not valid TOML: {problem[: where.start()]}{hint}"
    return "\n".join([heading, *pointer(line, int(where[2]) - 1)])


def check_keys(table: Mapping[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise Error(f"unknown key '{key}'.{nearest(key.lower(), known) or ' The keys are: ' + ', '.join(known)}")


def _wrong(key: str, value: object, wanted: str) -> Error:
    kinds: dict[type, str] = {dict: "a table", list: "a list"}
    return Error(f"'{key}' must be {wanted}, not {kinds.get(type(value)) or repr(str(value)[:80])}")


def as_text(key: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _wrong(key, value, "some text in quotes")
    return value.strip()


def as_texts(key: str, value: object) -> tuple[str, ...]:
    """One text may stand for a list of one."""
    return tuple(as_text(key, item) for item in (value if isinstance(value, list) else [value]))


def as_switch(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise _wrong(key, value, "true or false, with no quotes")
    return value


def as_tables(key: str, value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _wrong(key, value, f"a list of tables, each headed [[{key}]]")
    return value


def as_date(key: str, value: object) -> datetime.date:
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    try:
        if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()):
            return datetime.date.fromisoformat(value.strip())
    except ValueError:
        pass
    raise _wrong(key, value, "a real date, written YYYY-MM-DD")


def as_assignments(key: str, value: object) -> dict[str, str]:
    """A table, or a list of `NAME=VALUE` as the flag takes them."""
    if isinstance(value, dict):
        plain = {name: str(item) if type(item) is int else item for name, item in value.items()}
        return {name: item if item == "" else as_text(f"{key}.{name}", item) for name, item in plain.items()}
    pairs = [item.partition("=") for item in as_texts(key, value)]
    for name, equals, _ in pairs:
        if not equals or not name:
            raise _wrong(key, name, "NAME=VALUE")
    return {name.strip(): item.strip() for name, _, item in pairs}
