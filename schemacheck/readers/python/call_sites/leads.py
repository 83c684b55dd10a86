"""Spreads leads from the files that assign them to the files that import those."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from schemacheck.readers.python.call_sites.clues import Clues
from schemacheck.readers.python.call_sites.imports import MOST_IMPORTS, STAR, UNNAMED, Imports, Taking, place_of
from schemacheck.readers.python.files.project import Project

_PACKAGE_FILE = "__init__.py"
_NOTHING: frozenset[str] = frozenset()


class Leads:
    """The clues of each file that the selected ones can reach."""

    def __init__(
        self,
        project: Project,
        find_clues: Callable[[bytes, frozenset[str]], Clues],
        find_imports: Callable[[bytes], Imports],
    ) -> None:
        self._project = project
        self._find_clues = find_clues
        self._find_imports = find_imports
        self._data = {path: project.text(path).data for path in project.reach}
        self.clues = {path: find_clues(data, _NOTHING) for path, data in self._data.items()}
        # The leads that each file gets from others, as it spells them.
        self._imported: dict[str, frozenset[str]] = {}

        offering = [path for path, clues in self.clues.items() if clues.exported]
        for _ in range(MOST_IMPORTS):
            if offering:
                offering = self._spread(offering)

    def offered(self, path: str) -> frozenset[str]:
        """The leads that another file can import from this one."""
        return self.clues[path].exported.union(lead for lead in self._imported.get(path, ()) if "." not in lead)

    @cached_property
    def _imports(self) -> dict[str, Imports]:
        return {path: self._find_imports(data) for path, data in self._data.items()}

    def _spread(self, offering: list[str]) -> list[str]:
        """Take the leads of these files one import further, and return the files that now offer more."""
        offers = {path: self.offered(path) for path in offering}
        taken: dict[str, set[str]] = defaultdict(set)
        for importer, taking in self._likely_takings(offers):
            place = place_of(taking.module, importer, self._project)
            source = None if place is None else self._project.file_of(place)
            if source in offers and taking.name == STAR:
                taken[importer] |= offers[source]
            elif source in offers and taking.name in offers[source]:
                taken[importer].add(taking.spelling)

        enriched = []
        for importer, leads in taken.items():
            before = self.offered(importer)
            self._imported[importer] = self._imported.get(importer, _NOTHING) | leads
            self.clues[importer] = self._find_clues(self._data[importer], self._imported[importer])
            if self.offered(importer) != before:
                enriched.append(importer)
        return enriched

    def _likely_takings(self, offers: dict[str, frozenset[str]]) -> Iterator[tuple[str, Taking]]:
        """Finding the file that an import means is slow, so its words are looked at first."""
        names_by_module: dict[str, set[str]] = defaultdict(set)
        for path, names in offers.items():
            for word in _last_words_for(path):
                names_by_module[word] |= {*names, STAR}
        all_names = {name for names in names_by_module.values() for name in names}
        packages = {word for path in offers for word in self._modules_that_hold(path)}
        # The package at the tree's root may have any name.
        of_root = {*offers[_PACKAGE_FILE], STAR} if _PACKAGE_FILE in offers else _NOTHING

        for importer, imports in self._imports.items():
            takings = [one for word in packages & imports.words for one in imports.through_module(word)]
            if not all_names.isdisjoint(imports.words):
                takings += imports.by_name
            for taking in takings:
                if taking.name in of_root or taking.name in names_by_module.get(taking.last_word, ()):
                    yield importer, taking

    def _modules_that_hold(self, path: str) -> Iterator[str]:
        """The file's own module, and each package around it that imports the one before, as `pkg.mod.f` needs."""
        folder, word = posixpath.split(_place_of_file(path))
        while word:
            yield word
            package = self._imports.get(posixpath.join(folder, _PACKAGE_FILE))
            if package is None or not package.mentions(word):
                return
            folder, word = posixpath.split(folder)


def _place_of_file(path: str) -> str:
    if posixpath.basename(path) == _PACKAGE_FILE:
        return posixpath.dirname(path)
    return posixpath.splitext(path)[0]


def _last_words_for(path: str) -> list[str]:
    """What an import of this file can end in."""
    word = posixpath.basename(_place_of_file(path))
    if posixpath.basename(path) == _PACKAGE_FILE:
        return [word, UNNAMED]
    return [word]
