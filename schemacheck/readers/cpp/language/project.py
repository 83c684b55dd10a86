"""One side's files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from schemacheck.readers.cpp.language.files import File, FileCache
from schemacheck.readers.cpp.language.includes import HeaderIndex, IncludeGraph
from schemacheck.readers.cpp.language.macros import Predefined
from schemacheck.readers.reading import Tree

# Searching for each name is far quicker than splitting every file into words, until there are about this many names.
MOST_SEARCHES = 40


class Project:
    """With `weighs_conditions` off, every arm of every conditional counts as if it were the only one."""

    def __init__(
        self, tree: Tree, selected: Sequence[str], cache: FileCache, predefined: Predefined, *, weighs_conditions: bool
    ) -> None:
        self.tree = tree
        self.predefined = predefined
        self.weighs_conditions = weighs_conditions
        self.includes = IncludeGraph(tree.paths(), self.file)
        self._selected = selected
        self._cache = cache
        self._files: dict[str, File] = {}
        self._indexes: dict[Callable[[File], Iterable[str]], HeaderIndex] = {}
        self._mentions: dict[str, list[File]] = {}

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = self._cache.file(path, self.tree.read(path))
        return self._files[path]

    def resolve(self, spelt: str, includer: str) -> Sequence[str]:
        """The paths that an include may mean. `spelt` has its quotes or angle brackets."""
        return self.includes.resolve(spelt, includer)

    @cached_property
    def files(self) -> list[File]:
        """The selected files, and all that they may include."""
        files = [self.file(path) for path in dict.fromkeys(self._selected)]
        seen = set(self._selected)
        for file in files:
            for spelt in file.may_include:
                fresh = [path for path in self.resolve(spelt, file.path) if path not in seen]
                seen.update(fresh)
                files += map(self.file, fresh)
        return files

    def header_index(self, names_in: Callable[[File], Iterable[str]]) -> HeaderIndex:
        """The index of the names that this function finds in each header."""
        if names_in not in self._indexes:
            self._indexes[names_in] = HeaderIndex(self.includes, names_in)
        return self._indexes[names_in]

    def files_mentioning(self, word: str) -> Sequence[File]:
        """Every file that holds the word, and perhaps some that hold it only as part of another."""
        if word not in self._mentions:
            if len(self._mentions) >= MOST_SEARCHES:
                return self._files_by_word.get(word, ())
            self._mentions[word] = [file for file in self.files if file.contains(word)]
        return self._mentions[word]

    @cached_property
    def _files_by_word(self) -> dict[str, list[File]]:
        index: dict[str, list[File]] = {}
        for file in self.files:
            for word in file.words():
                index.setdefault(word, []).append(file)
        return index
