"""One side's files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from schemacheck.byte_search import holds
from schemacheck.readers.cpp.language.files import File, FileCache
from schemacheck.readers.cpp.language.fingerprints import Fingerprints
from schemacheck.readers.cpp.language.includes import HeaderIndex, IncludeGraph
from schemacheck.readers.cpp.language.macros import Predefined
from schemacheck.readers.cpp.language.text_index import ContentSet, Search, TextIndex, numbers_in, word_search
from schemacheck.readers.reading import Request

# Searching for each name is far quicker than splitting every file into words, until there are about this many names.
MOST_SEARCHES = 100


class Project:
    """With `weighs_conditions` off, every arm of every conditional counts as if it were the only one."""

    def __init__(self, request: Request, files: FileCache, predefined: Predefined, *, weighs_conditions: bool) -> None:
        self.tree = request.tree
        self.cache = request.cache
        self.on_parse = request.on_parse
        self.predefined = predefined
        self.weighs_conditions = weighs_conditions
        self.includes = IncludeGraph(self.tree.paths(), self.file, drops_outer_folders=weighs_conditions)
        # Every word that `files_mentioning` was asked for. Whoever caches a result empties this first.
        self.words_asked: set[str] = set()
        self._selected = request.selected
        self._file_cache = files
        self._files: dict[str, File] = {}
        self._text_index = TextIndex(self.cache.shelf("cpp-text"), len(self._selected))
        self._included: dict[File, list[File]] = {}
        self._fingerprints = Fingerprints(self._may_include)
        self._header_indexes: dict[Callable[[File], Iterable[str]], HeaderIndex] = {}
        self._mentions: dict[str, list[File]] = {}
        self._holders: dict[tuple[bytes, ContentSet], list[int]] = {}
        self._files_searched = 0

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = self._file_cache.file(path, self.tree)
        return self._files[path]

    def resolve(self, spelt: str, includer: str) -> Sequence[str]:
        """The paths that an include may mean. `spelt` has its quotes or angle brackets."""
        return self.includes.resolve(spelt, includer)

    def _may_include(self, file: File) -> list[File]:
        if file not in self._included:
            includes = self._text_index.includes_in(file)
            self._included[file] = [self.file(path) for spelt in includes for path in self.resolve(spelt, file.path)]
        return self._included[file]

    @cached_property
    def files(self) -> list[File]:
        """The selected files, and all that they may include."""
        files = [self.file(path) for path in dict.fromkeys(self._selected)]
        seen = set(files)
        for file in files:
            for included in self._may_include(file):
                if included not in seen:
                    seen.add(included)
                    files.append(included)
        return files

    def fingerprint(self, path: str) -> bytes:
        """Changes with the file, with anything that it includes, and with which files its includes mean."""
        return self._fingerprints.of(self.file(path))

    def header_index(self, names_in: Callable[[File], Iterable[str]]) -> HeaderIndex:
        """The index of the names that this function finds in each header."""
        if names_in not in self._header_indexes:
            self._header_indexes[names_in] = HeaderIndex(self.includes, names_in)
        return self._header_indexes[names_in]

    def files_matching(self, search: Search) -> list[File]:
        """In the order of their paths."""
        index = self._text_index
        if new := index.not_searched(search, self._all_contents):
            found = [number for number in self._holding(search.hint, new) if search.is_in(self._by_content[number][0])]
            index.record(search, new, _as_set(found))
        files = [
            file for number in numbers_in(index.found(search, self._all_contents)) for file in self._by_content[number]
        ]
        return sorted(files, key=lambda file: file.path)

    def _holding(self, hint: bytes, among: ContentSet) -> list[int]:
        """The numbers of the contents that hold these bytes."""
        if (hint, among) not in self._holders:
            self._files_searched += among.bit_count()
            files = self._by_content
            holders = [number for number in numbers_in(among) if holds(files[number][0].content, hint)]
            self._holders[hint, among] = holders
        return self._holders[hint, among]

    def files_mentioning(self, word: str) -> Sequence[File]:
        """Every file that holds the word, in code or not."""
        self.words_asked.add(word)
        if word not in self._mentions:
            search = word_search(word)
            is_slow = self._files_searched > MOST_SEARCHES * len(self.files)
            if is_slow and word.isascii() and self._text_index.not_searched(search, self._all_contents):
                self._text_index.record(
                    search, self._all_contents, _as_set(self._contents_by_word.get(search.hint, ()))
                )
            self._mentions[word] = self.files_matching(search)
        return self._mentions[word]

    def save_searches(self) -> None:
        self._text_index.save()

    @cached_property
    def _by_content(self) -> dict[int, list[File]]:
        files: dict[int, list[File]] = {}
        for file in self.files:
            files.setdefault(self._text_index.number_of(file), []).append(file)
        return files

    @cached_property
    def _all_contents(self) -> ContentSet:
        return _as_set(self._by_content)

    @cached_property
    def _contents_by_word(self) -> dict[bytes, list[int]]:
        index: dict[bytes, list[int]] = {}
        for number, files in self._by_content.items():
            for word in files[0].words():
                index.setdefault(word, []).append(number)
        return index


def _as_set(numbers: Iterable[int]) -> ContentSet:
    return sum(1 << number for number in numbers)
