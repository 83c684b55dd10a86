"""Spreads leads from the files that assign them to the files that import those."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from schemacheck.readers.python.call_sites.clues import Clues, find_clues
from schemacheck.readers.python.call_sites.imports import (
    ANY_MODULE,
    MOST_IMPORTS,
    STAR,
    UNNAMED,
    Imports,
    Taking,
    Wanted,
    place_of,
)
from schemacheck.readers.python.files.answers import for_each_file
from schemacheck.readers.python.files.project import Project
from schemacheck.trees.cache import Shelf

_PACKAGE_FILE = "__init__.py"
_NOTHING: frozenset[str] = frozenset()


class Leads:
    """The clues of each file that the selected ones can reach."""

    def __init__(self, project: Project, content_ids: Mapping[str, str], shelf: Shelf) -> None:
        self._project = project
        self._content_ids = content_ids
        self._shelf = shelf
        self._imports: dict[str, Imports] = {}
        # Only the files that call or export a lead, or that get one from another.
        self.clues = for_each_file(shelf, "clues", content_ids, self._own_clues)
        # The leads that each file gets from others, as it spells them.
        self._imported: dict[str, frozenset[str]] = {}

        offering = [path for path, clues in self.clues.items() if clues.exported]
        for _ in range(MOST_IMPORTS):
            if offering:
                offering = self._spread(offering)

    def offered(self, path: str) -> frozenset[str]:
        """The leads that another file can import from this one."""
        exported = self.clues[path].exported if path in self.clues else _NOTHING
        return exported.union(lead for lead in self._imported.get(path, ()) if "." not in lead)

    def key_of(self, path: str) -> tuple[str, ...]:
        """All that the file's clues depend on."""
        return self._content_ids[path], *sorted(self._imported.get(path, ()))

    def _own_clues(self, path: str) -> Clues | None:
        clues = self._find_clues(path, _NOTHING)
        return clues if clues.call_offsets or clues.exported else None

    def _find_clues(self, path: str, imported: frozenset[str]) -> Clues:
        return find_clues(self._project.text(path).data, imported)

    def _imports_of(self, path: str) -> Imports:
        if path not in self._imports:
            self._imports[path] = Imports(self._project.text(path).data)
        return self._imports[path]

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
            search = partial(self._find_clues, importer, self._imported[importer])
            self.clues[importer] = self._shelf.remember(("clues", *self.key_of(importer)), search)
            if self.offered(importer) != before:
                enriched.append(importer)
        return enriched

    def _likely_takings(self, offers: dict[str, frozenset[str]]) -> Iterator[tuple[str, Taking]]:
        """Finding the file that an import means is slow, so its words are looked at first."""
        names = {(word, name) for path in offers for word in _last_words_for(path) for name in (*offers[path], STAR)}
        modules = {word for path in offers for word in self._modules_that_hold(path)}
        wanted = Wanted(frozenset(names), frozenset(modules))
        question = ("takings", sorted(names), sorted(modules))
        found = for_each_file(
            self._shelf, question, self._content_ids, lambda path: self._imports_of(path).takings(wanted) or None
        )
        return ((importer, taking) for importer, takings in found.items() for taking in takings)

    def _modules_that_hold(self, path: str) -> Iterator[str]:
        """The file's own module, and each package around it that imports the one before, as `pkg.mod.f` needs."""
        folder, word = posixpath.split(_place_of_file(path))
        while word:
            yield word
            if not self._mentions(posixpath.join(folder, _PACKAGE_FILE), word):
                return
            folder, word = posixpath.split(folder)

    def _mentions(self, path: str, word: str) -> bool:
        if path not in self._content_ids:
            return False
        key = ("mentions", self._content_ids[path], word)
        return self._shelf.remember(key, lambda: self._imports_of(path).mentions(word))


def _place_of_file(path: str) -> str:
    if posixpath.basename(path) == _PACKAGE_FILE:
        return posixpath.dirname(path)
    return posixpath.splitext(path)[0]


def _last_words_for(path: str) -> list[str]:
    """What an import of this file can end in."""
    # The package at the tree's root may have any name.
    if path == _PACKAGE_FILE:
        return [ANY_MODULE]
    word = posixpath.basename(_place_of_file(path))
    if posixpath.basename(path) == _PACKAGE_FILE:
        return [word, UNNAMED]
    return [word]
