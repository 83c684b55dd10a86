"""Operator names: reading one off a schema without parsing the rest, and taking one apart."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from schemacheck.schema.parts import CLASS_PREFIX

_WORD = r"[A-Za-z_][A-Za-z0-9_]*+"
_OPERATOR_HEAD = rf"(?P<operator>{_WORD}::{_WORD}(?:\.(?!default\(){_WORD})?)\("
_METHOD_HEAD = rf"(?P<method>{_WORD})\({re.escape(CLASS_PREFIX)}(?P<class>{_WORD}\.{_WORD}) \w"
_UP_TO_THE_ARROW = r"(?>.*?\) -> )"
_RETURNS = r"(?:\(.*\)|[\w.].*)"
# The usual layout only. Whatever this does not match goes to the parser.
_OUTLINE = re.compile(f"(?:{_OPERATOR_HEAD}|{_METHOD_HEAD}){_UP_TO_THE_ARROW}{_RETURNS}")


class NameParts(NamedTuple):
    # `ns.Class` for a method. It may be empty, and so may the overload.
    namespace: str
    base: str
    overload: str


@lru_cache(maxsize=1 << 17)
def outline(text: str) -> str | None:
    """The operator's name, if `text` has the outline of a schema: `name(...) -> ...`."""
    match = _OUTLINE.fullmatch(text)
    if match is None:
        return None
    return match["operator"] or f"{match['class']}::{match['method']}"


def is_name(text: str) -> bool:
    return re.fullmatch(rf"(?:{_WORD}(?:\.{_WORD})?::)?{_WORD}(?:\.{_WORD})?", text) is not None


def split_name(name: str) -> NameParts:
    namespace, _, rest = name.rpartition("::")
    base, _, overload = rest.partition(".")
    return NameParts(namespace, base, overload)


def namespace_of(name: str) -> str:
    """The namespace, less the class of a method."""
    return split_name(name).namespace.partition(".")[0]


def is_method(name: str) -> bool:
    return "." in split_name(name).namespace


@lru_cache(maxsize=1 << 17)
def family(name: str) -> str:
    """The name less its overload."""
    dot = name.find(".", name.rfind(":") + 1)
    return name if dot < 0 else name[:dot]


def exact_pattern(name: str) -> str:
    """The pattern that matches this overload and no other."""
    if family(name) == name:
        return f"{name}.default"
    return name
