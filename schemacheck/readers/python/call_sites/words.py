"""Finds whole words in a file's bytes."""

from __future__ import annotations

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from schemacheck.byte_search import offsets_of

_WORD = re.compile(rb"\w+")
_NO_WORD = re.compile(rb"\W")
_WORD_BYTES = frozenset(f"{string.ascii_letters}{string.digits}_".encode())
# Searching for each word is fastest for a few words. Past this many, one pass that notes every word pays.
_SEARCHES_BEFORE_INDEX = 100


class Span(Struct, frozen=True):
    start: int
    end: int


def occurrences(word: str, data: bytes) -> Iterator[Span]:
    """Where the word stands, not counting longer words that contain it. It may hold dots."""
    text = word.encode(errors="replace")
    for start in offsets_of(data, text):
        end = start + len(text)
        continues_left = start > 0 and data[start - 1] in _WORD_BYTES
        continues_right = end < len(data) and data[end] in _WORD_BYTES
        if not continues_left and not continues_right:
            yield Span(start, end)


class WordFinder:
    """For a file that may be searched for as many words as it has lines."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._searches = 0

    def occurrences(self, word: str) -> Iterator[Span]:
        self._searches += 1
        if self._searches <= _SEARCHES_BEFORE_INDEX or not word.isascii():
            yield from occurrences(word, self._data)
            return
        text = word.encode()
        for end in self._ends.get(_NO_WORD.split(text)[-1], ()):
            if self._data.endswith(text, 0, end):
                yield Span(end - len(text), end)

    @cached_property
    def _ends(self) -> dict[bytes, list[int]]:
        ends = defaultdict(list)
        for found in _WORD.finditer(self._data):
            ends[found[0]].append(found.end())
        return ends
