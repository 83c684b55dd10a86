"""Reads TOML for the configuration and the allowlist, with errors that name the cause."""

from __future__ import annotations

import datetime
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from schemacheck import limits
from schemacheck.errors import Error, LimitError, nearest, pointer

# What people type by mistake, and what to tell them. The first pattern that is found in the bad line decides.
_HINTS = {
    "[\u201c\u201d\u2018\u2019]": "Use straight quotes, not curly ones",
    "\u00a0": "The line has a no-break space; use a plain one",
    r"^(<{7}|={7}|>{7})": "This is a merge conflict marker",
    r"=\s*(True|False)\b": "TOML writes true and false in lower case",
    r"^\s*expires\s*=": "Write a date as YYYY-MM-DD",
    r'"[^"]*\\': "Write a path with '/', and other text with backslashes in single quotes",
}
_CHARACTERS_SEARCHED_FOR_HINTS = 500
_CHARACTERS_OF_A_VALUE_SHOWN = 80


def parse_toml(text: str, file_name: str) -> dict[str, Any]:
    import tomllib

    too_deep = LimitError(f"{file_name}: the TOML is nested deeper than the limit of {limits.DATA_NESTING}")
    # tomllib takes quadratic time on a long dotted key.
    long_dotted_key = rf"""(?m)^[ \t\[]*+(?:[\w"' -]++\.){{{limits.DATA_NESTING}}}"""
    if re.search(long_dotted_key, text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise Error(_explain(str(error), text, file_name)) from None


def _explain(complaint: str, text: str, file_name: str) -> str:
    """Turn tomllib's complaint into a message with the bad line, a caret and a hint."""
    place = re.search(r" \(at line (?P<line>\d+), column (?P<column>\d+)\)$", complaint)
    if place is None:
        return f"{file_name}: this is not valid TOML: {complaint}"
    line = text.split("\n")[int(place["line"]) - 1]
    heading = f"{file_name}:{place['line']}: this is not valid TOML: {complaint[: place.start()]}"
    for mistake, hint in _HINTS.items():
        if re.search(mistake, line[:_CHARACTERS_SEARCHED_FOR_HINTS]):
            heading += f". {hint}"
            break
    return "\n".join([heading, *pointer(line, int(place["column"]) - 1)])


def check_keys(table: Mapping[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            advice = nearest(key.lower(), known) or f" The keys are: {', '.join(known)}"
            raise Error(f"unknown key '{key}'.{advice}")


def _wrong_value(key: str, value: object, wanted: str) -> Error:
    if isinstance(value, dict):
        given = "a table"
    elif isinstance(value, list):
        given = "a list"
    else:
        given = repr(str(value)[:_CHARACTERS_OF_A_VALUE_SHOWN])
    return Error(f"'{key}' must be {wanted}, not {given}")


def as_text(key: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _wrong_value(key, value, "some text in quotes")
    return value.strip()


def as_texts(key: str, value: object) -> tuple[str, ...]:
    """A list of texts. One text may stand for a list of one."""
    if isinstance(value, list):
        return tuple(as_text(key, item) for item in value)
    return (as_text(key, value),)


def as_switch(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise _wrong_value(key, value, "true or false, with no quotes")
    return value


def as_tables(key: str, value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _wrong_value(key, value, f"a list of tables, each headed [[{key}]]")
    return value


def as_date(key: str, value: object) -> datetime.date:
    """A TOML date, or one in quotes. A time of day is dropped."""
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()):
        with suppress(ValueError):
            return datetime.date.fromisoformat(value.strip())
    raise _wrong_value(key, value, "a real date, written YYYY-MM-DD")


def as_assignments(key: str, value: object) -> dict[str, str]:
    """A table, or a list of `NAME=VALUE` as the flag takes them."""
    if isinstance(value, dict):
        return {name: _assigned_text(f"{key}.{name}", item) for name, item in value.items()}
    assignments = {}
    for text in as_texts(key, value):
        name, equals_sign, assigned = text.partition("=")
        if not equals_sign or not name:
            raise _wrong_value(key, name, "NAME=VALUE")
        assignments[name.strip()] = assigned.strip()
    return assignments


def _assigned_text(key: str, value: object) -> str:
    """A macro's value may also be a whole number, or empty."""
    if type(value) is int or value == "":
        return str(value)
    return as_text(key, value)
