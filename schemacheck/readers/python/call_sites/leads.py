"""Spreads leads from the files that assign them to the files that import those."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator

from schemacheck.readers.python.call_sites.clues import Clues
from schemacheck.readers.python.call_sites.imports import STAR, UNNAMED, Import, Imports, place_of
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
        self.imported: dict[str, frozenset[str]] = {}
        # Each round takes the leads one import further.
        offering = {path for path, clues in self.clues.items() if clues.exported}
        while offering:
            offering = self._spread(offering)

    def offered(self, path: str) -> frozenset[str]:
        return self.clues[path].exported | self.imported.get(path, _NOTHING)

    def _spread(self, offering: set[str]) -> set[str]:
        """Give the leads of these files to their importers, and return those that got a new one."""
        words = {word for path in offering for word in _words_for(path)}
        encoded = {word.encode(errors="replace") for word in words}
        enriched = set()
        for importer, data in self._data.items():
            imports = self._find_imports(data)
            # The package at the tree's root may have any name.
            if _PACKAGE_FILE in offering:
                statements = imports.statements
            elif not encoded.isdisjoint(imports.words):
                statements = [statement for statement in imports.statements if statement.may_mean(words)]
            else:
                continue
            if self._take(statements, importer, offering):
                enriched.add(importer)
        return enriched

    def _take(self, statements: list[Import], importer: str, offering: set[str]) -> bool:
        before = self.imported.get(importer, _NOTHING)
        taken = set(before)
        for statement in statements:
            for path, is_whole_module in self._files_imported(statement, importer):
                if path in offering:
                    taken.update(self._taken(self.offered(path), statement, importer, is_whole_module=is_whole_module))
        if taken == before:
            return False
        self.imported[importer] = frozenset(taken)
        self.clues[importer] = self._find_clues(self._data[importer], self.imported[importer])
        return True

    def _files_imported(self, statement: Import, importer: str) -> Iterator[tuple[str | None, bool]]:
        """Each file, and whether the statement binds that module itself."""
        place = place_of(statement.module, importer, self._project)
        if place is None:
            return
        yield self._project.file_of(place), not statement.names
        for name in statement.names:
            submodule = self._project.child(place, name)
            if submodule is not None:
                yield self._project.file_of(submodule), True

    def _taken(self, offered: frozenset[str], statement: Import, importer: str, *, is_whole_module: bool) -> set[str]:
        # These pass a name on without ever spelling it.
        if STAR in statement.names or (is_whole_module and importer.endswith(_PACKAGE_FILE)):
            return set(offered)
        if is_whole_module:
            return {name for name in offered if f".{name}".encode() in self._data[importer]}
        return set(offered.intersection(statement.names))


def _words_for(path: str) -> list[str]:
    """What an import of this file can end in."""
    folder, name = posixpath.split(path)
    if name == _PACKAGE_FILE:
        return [posixpath.basename(folder), UNNAMED]
    return [posixpath.splitext(name)[0]]
