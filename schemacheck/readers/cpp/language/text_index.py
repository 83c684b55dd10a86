"""Remembers what quick searches found in each file, so that a later run need not read the files that are unchanged."""

from __future__ import annotations

import marshal
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.readers.cpp.language.files import File
from schemacheck.trees.cache import Shelf

# It also sees includes in comments. That is harmless, whereas one that it missed would be a stale answer.
_BLANK = rb"(?>[ \t]++|\\[ \t]*+\n|/\*.*?\*/)*+"
_INCLUDE = re.compile(rb'#%b(?:include|import)%b(["<][^\n"<>]*+[">])' % (_BLANK, _BLANK), re.DOTALL)
_KEY = "text index"
# Old contents and old searches pile up. Once there are this many more than a side has files, we start afresh.
_MOST_SURPLUS = 10_000

# A set of contents, as an integer with the bits of their numbers set.
ContentSet = int


class Search(Struct, frozen=True):
    # Every match holds these bytes, which are found much faster than a pattern. Searches with one hint share that work.
    hint: bytes
    pattern: bytes

    def is_in(self, file: File) -> bool:
        return re.search(self.pattern, file.content) is not None


def word_search(word: str) -> Search:
    spelt = re.escape(word.encode())
    return Search(word.encode(), rb"%b(?<![\w$]%b)(?![\w$])" % (spelt, spelt))


class TextIndex:
    """Contents are known by their ids, so nothing in it can go stale."""

    def __init__(self, shelf: Shelf, file_count: int) -> None:
        self._shelf = shelf
        self._has_changed = False
        self._numbers: dict[str, int] = {}
        # For each content, the includes that it seems to have, with their quotes or angle brackets.
        self._includes: list[list[str]] = []
        # For each pattern, the contents that have been searched, and those in which it was found.
        self._searched: dict[bytes, ContentSet] = {}
        self._found: dict[bytes, ContentSet] = {}
        # Tens of thousands of small values, which marshal restores far faster than the shelf would.
        if stored := shelf.find(_KEY):
            numbers, includes, searched, found = marshal.loads(stored)
            if max(len(numbers), len(searched)) < file_count + _MOST_SURPLUS:
                self._numbers, self._includes, self._searched, self._found = numbers, includes, searched, found

    def save(self) -> None:
        if self._has_changed:
            self._shelf.keep(_KEY, marshal.dumps((self._numbers, self._includes, self._searched, self._found)))
            self._has_changed = False

    def number_of(self, file: File) -> int:
        if file.content_id not in self._numbers:
            self._has_changed = True
            self._includes.append([name.decode(errors="replace") for name in _INCLUDE.findall(file.content)])
            self._numbers[file.content_id] = len(self._includes) - 1
        return self._numbers[file.content_id]

    def includes_in(self, file: File) -> Sequence[str]:
        return self._includes[self.number_of(file)]

    def not_searched(self, search: Search, among: ContentSet) -> ContentSet:
        return among & ~self._searched.get(search.pattern, 0)

    def record(self, search: Search, searched: ContentSet, found: ContentSet) -> None:
        self._has_changed = True
        self._searched[search.pattern] = self._searched.get(search.pattern, 0) | searched
        self._found[search.pattern] = self._found.get(search.pattern, 0) | found

    def found(self, search: Search, among: ContentSet) -> ContentSet:
        return among & self._found.get(search.pattern, 0)


def numbers_in(contents: ContentSet) -> Iterator[int]:
    while contents:
        number = contents.bit_length() - 1
        contents ^= 1 << number
        yield number
