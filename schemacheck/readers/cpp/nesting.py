"""The C++ namespaces and classes that a place in a file is inside."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from schemacheck.readers.cpp.groups import before_template
from schemacheck.readers.cpp.project import File
from schemacheck.readers.cpp.tokens import Token, text_at

# The lookahead passes over `class T` among a template's parameters.
_BRACE = r"\b(namespace|struct|class|union)\b([\w\s:]{0,400}+)(?![>,=.])[^;{}()]{0,400}+\{|[{}]"
_KEYWORDS = frozenset({"return", "else", "do", "new", "void"})
# Deeper names tell nothing more apart, and would make a file of nothing but namespaces quadratic.
_DEEPEST = 32


class Nesting(NamedTuple):
    path: tuple[str, ...] = ()
    in_class: bool = False
    is_private: bool = False  # In an unnamed namespace, which no other file can reach.


def nesting(file: File, offset: int) -> Nesting:
    offsets, nestings = file.keep(nesting, lambda: _changes(file.source.code))
    return nestings[bisect_right(offsets, offset) - 1]


def _changes(code: str) -> tuple[list[int], list[Nesting]]:
    stack = [Nesting()]
    offsets, nestings = [0], [stack[0]]
    for match in re.finditer(_BRACE, code):
        if match[0] != "}":
            stack.append(_entered(stack[-1], match[1], match[2]) if match[1] else stack[-1])
        elif len(stack) > 1:
            stack.pop()
        offsets.append(match.end())
        nestings.append(stack[-1])
    return offsets, nestings


def _entered(outer: Nesting, keyword: str, heading: str) -> Nesting:
    """The name is the heading's last word before any base class: an export macro may come first."""
    own = re.sub(r"\s*+::\s*+", ".", heading).partition(":")[0]
    words = [word for word in own.split() if word != "final"]
    names = words[-1].split(".") if words else []
    is_class = keyword != "namespace"
    return Nesting((*outer.path, *names)[-_DEEPEST:], is_class, outer.is_private or not (is_class or names))


def qualifier(tokens: Sequence[Token], name: int) -> tuple[str, ...]:
    """`("a", "B")` for `a::B<T>::name`. It starts with "" after a leading `::`."""
    names: list[str] = []
    while text_at(tokens, name - 1) == "::" and len(names) < _DEEPEST:
        name = before_template(tokens, name - 2)
        word = text_at(tokens, name)
        if not word.isidentifier() or word in _KEYWORDS:
            return ("", *names)
        names.insert(0, word)
    return tuple(names)
