"""Finds the containers that a file's functions add to. Any caller may fill those, so their contents are unknown."""

from __future__ import annotations

import ast
import bisect
import re
from collections.abc import Callable, Iterator

from schemacheck.readers.python.files.layout import BLANKS, GAP, NAME, START_OF_NAME, opening_bracket

GROWING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault")
_GROWTH = re.compile(
    rb"\.(?P<gap>%s)(?:%s)%s\(|\]%s=(?!=)" % (GAP, "|".join(GROWING_METHODS).encode(), GAP, BLANKS),
)
# On one line, and with no bracket in a string. In any other, counting brackets may have found the wrong start.
_PLAIN_SUBSCRIPT = re.compile(rb"""\[(?>[^"'#\n]++|"[^"\[\]]*+"|'[^'\[\]]*+')*+""")
_LAST_WORD = re.compile(rb"%s(%s)%s\Z" % (START_OF_NAME, NAME, BLANKS))
_LONGEST_NAME = 100


def grown_in_functions(
    data: bytes, module: ast.Module, line_of: Callable[[int], int], is_comment: Callable[[int], bool]
) -> frozenset[str]:
    """Their names. Walking the tree is slow, so it is asked only where the bytes leave doubt."""
    first_lines = [statement.lineno for statement in module.body]
    names = set()
    to_walk: set[ast.stmt] = set()
    for match in _GROWTH.finditer(data):
        index = bisect.bisect_right(first_lines, line_of(match.start())) - 1
        if index < 0 or not isinstance(module.body[index], ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            continue
        end_of_name = _end_of_container(match, data)
        if end_of_name is None or is_comment(match.start()):
            to_walk.add(module.body[index])
        else:
            names.add(_word_before(data, end_of_name))
    names.update(name for definition in to_walk for name in _grown_in(definition))
    return frozenset(name for name in names if name is not None)


def _end_of_container(growth: re.Match[bytes], data: bytes) -> int | None:
    """None where the bytes leave doubt."""
    start = growth.start()
    if growth[0].startswith(b"]"):
        opening = opening_bracket(data, start)
        return opening if _PLAIN_SUBSCRIPT.fullmatch(data, opening, start) else None
    # A dot with a blank at it may be prose, or follow a comment.
    if growth["gap"] or data[start - 1 : start].isspace():
        return None
    return start


def _word_before(data: bytes, offset: int) -> str | None:
    word = _LAST_WORD.search(data, max(0, offset - _LONGEST_NAME), offset)
    return word[1].decode(errors="replace") if word else None


def _grown_in(definition: ast.stmt) -> Iterator[str]:
    for node in ast.walk(definition):
        match node:
            case ast.Call(func=ast.Attribute(ast.Name(id=name) | ast.Attribute(attr=name), method)):
                if method in GROWING_METHODS:
                    yield name
            case ast.Subscript(ast.Name(id=name) | ast.Attribute(attr=name), ctx=ast.Store()):
                yield name
