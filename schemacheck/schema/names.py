"""Operator names: reading one off a schema without parsing the rest, and taking one apart."""

from __future__ import annotations

import re
from functools import lru_cache

from schemacheck.schema.values import CLASS_PREFIX

_WORD = r"[A-Za-z_][A-Za-z0-9_]*+"
# The usual layout only. Whatever this does not match goes to the parser.
_OUTLINE = re.compile(
    rf"(?:({_WORD}::{_WORD}(?:\.(?!default\(){_WORD})?)\("
    rf"|({_WORD})\({re.escape(CLASS_PREFIX)}({_WORD}\.{_WORD}) \w)"
    r"(?>.*?\) -> )(?:\(.*\)|[\w.].*)"
)


@lru_cache(maxsize=1 << 17)
def outline(text: str) -> str | None:
    """The operator's name, if `text` has the outline of a schema: `name(...) -> ...`."""
    match = _OUTLINE.fullmatch(text)
    if match is None:
        return None
    return match[1] or f"{match[3]}::{match[2]}"


def is_name(text: str) -> bool:
    return re.fullmatch(rf"(?:{_WORD}(?:\.{_WORD})?::)?{_WORD}(?:\.{_WORD})?", text) is not None


def split_name(name: str) -> tuple[str, str, str]:
    """Namespace (`ns.Class` for a method), base name and overload. The first and last may be empty."""
    namespace, _, rest = name.rpartition("::")
    base, _, overload = rest.partition(".")
    return namespace, base, overload


def namespace_of(name: str) -> str:
    """The namespace, less the class of a method."""
    return split_name(name)[0].partition(".")[0]


def family(name: str) -> str:
    """The name less its overload."""
    dot = name.find(".", name.rfind(":") + 1)
    return name if dot < 0 else name[:dot]


def exact_pattern(name: str) -> str:
    """The pattern that matches this overload and no other."""
    return f"{name}.default" if family(name) == name else name
