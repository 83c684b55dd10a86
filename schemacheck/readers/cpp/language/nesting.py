"""The C++ namespaces, classes and function that a place in a file is inside."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.language.brackets import before_template
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.tokens import Token, text_at

# The lookahead passes over `class T` among a template's parameters.
_NAMED_BRACE = r"\b(namespace|struct|class|union)\b([\w\s:]{0,400}+)(?![>,=.])[^;{}()]{0,400}+\{"
# Testing the first character before any of the branches makes the search three times as quick.
_BRACE = rf'(?=[nscue{{}}])(?:{_NAMED_BRACE}|(extern\s*+"\S*+\s*+\{{)|[{{}}])'
_KEYWORDS = frozenset({"return", "else", "do", "new", "void"})
# Deeper names tell nothing more apart, and would make a file of nothing but namespaces quadratic.
_DEEPEST = 32


class Nesting(Struct, frozen=True):
    # The names of the namespaces and classes, outermost first.
    path: tuple[str, ...] = ()
    in_class: bool = False
    # In an unnamed namespace, which no other file can reach.
    is_private: bool = False
    # The offset of the brace that opens the outermost function body or initializer around the place.
    body: int | None = None


class _Changes(Struct, frozen=True):
    """The nesting that holds from each offset on."""

    offsets: list[int]
    nestings: list[Nesting]


def nesting_at(file: File, offset: int) -> Nesting:
    changes = _changes(file)
    return changes.nestings[bisect_right(changes.offsets, offset) - 1]


@once_per_file
def _changes(file: File) -> _Changes:
    stack = [Nesting()]
    changes = _Changes([0], [stack[0]])
    for match in re.finditer(_BRACE, file.source.code):
        keyword, heading, linkage = match.groups()
        outer = stack[-1]
        if match[0] == "}":
            if len(stack) > 1:
                stack.pop()
        elif keyword:
            stack.append(_entered(outer, keyword, heading))
        elif linkage or outer.body is not None:
            stack.append(outer)
        else:
            stack.append(replace(outer, body=match.start()))
        if stack[-1] is not outer:
            changes.offsets.append(match.end())
            changes.nestings.append(stack[-1])
    return changes


def _entered(outer: Nesting, keyword: str, heading: str) -> Nesting:
    """The name is the heading's last word before any base class: an export macro may come first."""
    before_bases = re.sub(r"\s*+::\s*+", ".", heading).partition(":")[0]
    words = [word for word in before_bases.split() if word != "final"]
    names = words[-1].split(".") if words else []
    is_class = keyword != "namespace"
    is_unnamed_namespace = not is_class and not names
    return Nesting((*outer.path, *names)[-_DEEPEST:], is_class, outer.is_private or is_unnamed_namespace, outer.body)


def qualifier_before(tokens: Sequence[Token], name: int) -> tuple[str, ...]:
    """`("a", "B")` for `a::B<T>::name`. It starts with "" after a leading `::`."""
    names: list[str] = []
    index = name
    while text_at(tokens, index - 1) == "::" and len(names) < _DEEPEST:
        index = before_template(tokens, index - 2)
        word = text_at(tokens, index)
        if not word.isidentifier() or word in _KEYWORDS:
            return ("", *names)
        names.insert(0, word)
    return tuple(names)


def searched_scopes(around: tuple[str, ...], qualifier: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Where C++ looks for a name with this qualifier, innermost first."""
    if qualifier[:1] == ("",):
        return [qualifier[1:]]
    return [(*around[:depth], *qualifier) for depth in range(len(around), -1, -1)]


def fits_qualifier(path: tuple[str, ...], qualifier: tuple[str, ...]) -> bool:
    """Whether the qualifier's names are among the path's, in order. Inline namespaces may come between."""
    rest = iter(path)
    return all(name in rest for name in qualifier if name)
