"""Spreads leads from the files that assign them to the files that import those."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from functools import partial
from itertools import islice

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
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import Text
from schemacheck.trees.cache import Shelf

_PACKAGE_FILE = "__init__.py"
# Searching a file for this many leads costs less than taking its imports apart.
_FEW_LEADS = 10
_NOTHING: frozenset[str] = frozenset()
# Leads, by the path of the file that others can import them from.
Offers = dict[str, frozenset[str]]


class Leads:
    """The clues of each file that the selected ones can reach."""

    def __init__(self, project: Project, shelf: Shelf, *, with_references: bool = False) -> None:
        self._project = project
        self._shelf = shelf
        self._with_references = with_references
        # Only for the files that use or export a lead, or that get one from another.
        self.clues = project.ask_each(("clues", with_references), self._own_clues)
        # For each file that has any, the leads that others can import from it.
        self.offered = {path: clues.exported for path, clues in self.clues.items() if clues.exported}
        # The leads that each file gets from others, as it spells them.
        self._imported: dict[str, frozenset[str]] = {}
        # Each round asks about them again.
        self._imports: dict[Text, Imports] = {}

        offers = dict(self.offered)
        for _ in range(MOST_IMPORTS):
            if offers:
                offers = self._spread(offers)

    def key_of(self, path: str) -> tuple[object, ...]:
        """All that the file's clues depend on."""
        return self._project.content_id(path), sorted(self._imported.get(path, ())), self._with_references

    def _own_clues(self, text: Text) -> Clues | None:
        clues = find_clues(text.data, _NOTHING, with_references=self._with_references)
        return clues if clues.use_offsets or clues.exported else None

    def _clues_with_imports(self, path: str) -> Clues:
        data = self._project.text(path).data
        return find_clues(data, self._imported[path], with_references=self._with_references)

    def _spread(self, offers: Offers) -> Offers:
        """Take these leads one import further, and return the offers that have grown by it."""
        grown = {}
        for importer, takings in self._likely_takings(offers).items():
            before = self.offered.get(importer, _NOTHING)
            offered = self._take(importer, takings, offers)
            if not offered <= before:
                grown[importer] = self.offered[importer] = _joined(before, offered)
        return grown

    def _take(self, importer: str, takings: list[Taking], offers: Offers) -> frozenset[str]:
        """Give the file its leads, and return what it passes on."""
        taken: set[str] = set()
        starred = _NOTHING
        for taking in takings:
            place = place_of(taking.module, importer, self._project)
            source = None if place is None else self._project.file_of(place)
            if source in offers and taking.name == STAR:
                starred = _joined(starred, offers[source])
            elif source in offers and taking.name in offers[source]:
                taken.add(taking.spelling)
        if not taken and not starred:
            return _NOTHING
        self._imported[importer] = self._imported.get(importer, _NOTHING) | taken
        search = partial(self._clues_with_imports, importer)
        self.clues[importer] = self._shelf.remember(("clues", self.key_of(importer)), search)
        return _joined(starred, self.clues[importer].exported.union(lead for lead in taken if "." not in lead))

    def _likely_takings(self, offers: Offers) -> dict[str, list[Taking]]:
        """Finding the file that an import means is slow, so its words are looked at first."""
        wanted = Wanted(
            names=_NOTHING.union(*set(offers.values())),
            last_words=frozenset(word for path in offers for word in _last_words_for(path)),
            modules=_modules_leading_to(offers),
        )
        question = "takings", " ".join(sorted(wanted.names)), " ".join(sorted(wanted.last_words)), repr(wanted.modules)
        return self._project.ask_each(question, lambda text: self._imports_of(text).takings(wanted))

    def _imports_of(self, text: Text) -> Imports:
        if text not in self._imports:
            self._imports[text] = Imports(text.data)
        return self._imports[text]


def _modules_leading_to(offers: Offers) -> dict[str, list[str] | None]:
    """As in `Wanted`. Any file may have imported `pkg.mod`, so `pkg.mod.f` needs no more than `import pkg`."""
    leads_in: dict[str, set[str]] = defaultdict(set)
    for path, leads in offers.items():
        for word in _place_of_file(path).split("/"):
            # One too many is enough to show that they are not few.
            leads_in[word].update(islice(leads, _FEW_LEADS + 1))
    return {word: sorted(leads) if len(leads) <= _FEW_LEADS else None for word, leads in sorted(leads_in.items())}


def _joined(one: frozenset[str], other: frozenset[str]) -> frozenset[str]:
    """With no copy where one holds the other, since many files may import `*` from one that has many leads."""
    if other <= one:
        return one
    if one <= other:
        return other
    return one | other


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
