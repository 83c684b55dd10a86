"""Parses only the part of a file that matters. Parsing is most of the cost, and most functions call no operator."""

from __future__ import annotations

import ast
import bisect
import re
from collections.abc import Iterator, Sequence

from schemacheck.readers.python.files.parsing import parse

# Each following line that is indented further than the first, closes a bracket, or is blank or a comment.
_REST = rb".*+(?:\n(?:(?P=indent)[ \t)\]}].*+|[ \t]*+(?:#.*+)?$))*+"
# The limit keeps a long run of lines that start with `@` from taking quadratic time.
_DECORATORS = rb"(?:@%s\n(?P=indent)){0,16}+" % _REST
_DEFINITION = re.compile(rb"\n(?P<indent>[ \t]*+)%s(?P<head>(?:def|class) \w++)%s" % (_DECORATORS, _REST), re.MULTILINE)


def parse_around(data: bytes, offsets: Sequence[int]) -> ast.Module:
    """The file's tree, in which the functions and classes that hold none of the sorted `offsets` are empty.

    Lines keep their numbers. Raises SyntaxError if the whole file does not parse either.
    """
    try:
        return parse(b"".join(_pieces(data, 0, len(data), offsets)))
    except SyntaxError:
        # Indentation misleads where a string or a bracket goes on at the left margin.
        return parse(data)


def _pieces(data: bytes, start: int, end: int, offsets: Sequence[int]) -> Iterator[bytes]:
    """The text from `start` to `end`, less what need not be parsed."""
    for definition in _DEFINITION.finditer(data, start, end):
        holds_offset = bisect.bisect(offsets, definition.start()) < bisect.bisect(offsets, definition.end())
        if not holds_offset and not _ends_midway(definition[0]):
            yield data[start : definition.start()]
            yield _emptied(definition)
            start = definition.end()
        elif definition["head"].startswith(b"class"):
            yield data[start : definition.end("head")]
            yield from _pieces(data, definition.end("head"), definition.end(), offsets)
            start = definition.end()
    yield data[start:end]


def _ends_midway(text: bytes) -> bool:
    return bool(text.count(b'"""') % 2 or text.count(b"'''") % 2 or text.endswith(b"\\"))


def _emptied(definition: re.Match[bytes]) -> bytes:
    other_lines = b"\n" * (definition[0].count(b"\n") - 1)
    return b"\n%s%s(): pass%s" % (definition["indent"], definition["head"], other_lines)
