"""Finds how a statement starts, for a lead that may stand too far into it for a look back to show that."""

from __future__ import annotations

import bisect
from functools import cached_property

from msgspec import Struct

from schemacheck.byte_search import offsets_of
from schemacheck.readers.python.call_sites.words import Span
from schemacheck.readers.python.files.layout import (
    CLOSERS,
    LONGEST_STATEMENT,
    NEXT_MARK,
    OPENERS,
    byte_before,
    ends_midway,
)


class _Marks(Struct, frozen=True):
    """Offsets, in order."""

    statement_starts: list[int]
    # Just after each bracket that no other holds, so opening and closing ones take turns.
    outer_brackets: list[int]


class Headings:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._marks: dict[Span, _Marks] = {}

    def heading(self, offset: int, *, bytes_in_sight: int) -> bytes:
        """The statement from its start up to the offset, or up to its outermost bracket that is open there.

        It is empty if the statement starts within the bytes before the offset that the caller has in sight.
        """
        number = bisect.bisect(self._edges, offset)
        stretch = Span(self._edges[number - 1], self._edges[number])
        if offset - stretch.start <= bytes_in_sight:
            return b""
        if stretch not in self._marks:
            self._marks[stretch] = _marks_in(self._data, stretch)
        marks = self._marks[stretch]
        starts, brackets = marks.statement_starts, marks.outer_brackets
        start = starts[bisect.bisect(starts, offset) - 1]
        if offset - start <= bytes_in_sight:
            return b""
        passed = bisect.bisect(brackets, offset)
        is_in_brackets = passed % 2 == 1
        end = brackets[passed - 1] if is_in_brackets else offset
        return self._data[start : min(end, start + LONGEST_STATEMENT)]

    @cached_property
    def _edges(self) -> list[int]:
        """No bracket is open at a `def`, so the file is cut there into stretches that can be read alone."""
        data, edges = self._data, [0]
        previous, is_in_string = 0, False
        for offset in offsets_of(data, b"def "):
            if byte_before(data, offset):
                continue
            if ends_midway(data[previous:offset]):
                is_in_string = not is_in_string
            previous = offset
            if not is_in_string:
                edges.append(offset)
        return [*edges, len(data)]


def _marks_in(data: bytes, stretch: Span) -> _Marks:
    marks = _Marks([stretch.start], [])
    depth = 0
    for found in NEXT_MARK.finditer(data, stretch.start, stretch.end):
        mark = found[1]
        if mark in OPENERS:
            depth += 1
            if depth == 1:
                marks.outer_brackets.append(found.end())
        elif depth == 0 and mark == b"\n":
            marks.statement_starts.append(found.end())
        elif depth > 0 and mark in CLOSERS:
            depth -= 1
            if depth == 0:
                marks.outer_brackets.append(found.end())
    return marks
