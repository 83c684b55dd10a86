"""Finds the calls in the files of one side, and keeps its work on each file for the next side."""

from __future__ import annotations

import posixpath
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from schemacheck.library.places import Location
from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.readers.python.call_sites.clues import OPS, Clues, find_clues
from schemacheck.readers.python.call_sites.linking import Linker
from schemacheck.readers.python.call_sites.summary import Summary, summarise
from schemacheck.readers.python.project import Project

_PACKAGE_FILE = "__init__.py"


class CallReader:
    def __init__(self) -> None:
        # Both depend on their arguments alone, so a file that two sides share is searched and parsed once.
        self.find_clues = cache(find_clues)
        self.summarise = cache(summarise)

    def read(self, project: Project, selected: Sequence[str]) -> list[Use]:
        files = _Files(project, self)
        linker = Linker(project, files.summary)
        uses: list[Use] = []
        for path in dict.fromkeys(selected):
            summary = files.summary(path) if files.clues[path].call_offsets else None
            if summary is None:
                continue
            if summary.failure is not None and files.may_reach_torch(path):
                uses.append(_unread(path, summary))
            for call in summary.calls:
                uses += linker.call_sites(call, path)
        return uses


def _unread(path: str, summary: Summary) -> UnreadFile:
    reason = f"Python {sys.version_info.major}.{sys.version_info.minor} cannot parse it: {summary.failure}"
    return UnreadFile(op="", location=Location(path, summary.failure_line or 1), unchecked=reason)


class _Files:
    """The clues of each file, once the leads have spread from the files that offer them to those that import them."""

    def __init__(self, project: Project, reader: CallReader) -> None:
        self._project = project
        self._reader = reader
        self._imported: dict[str, frozenset[str]] = defaultdict(frozenset)
        self.clues: dict[str, Clues] = {}
        for path in project.reach:
            self._search(path)
        self._spread_leads()

    def summary(self, path: str) -> Summary | None:
        clues = self.clues.get(path)
        if clues is None or not (clues.call_offsets or self._offered(path) or self._imports_ops(path)):
            return None
        return self._reader.summarise(self._project.text(path).data, clues)

    def may_reach_torch(self, path: str) -> bool:
        return bool(self._imported[path]) or b"torch" in self._project.text(path).data

    def _imports_ops(self, path: str) -> bool:
        """`ops` is a lead in every file, so it is never among those that are offered."""
        return OPS.encode() in self._project.text(path).import_words

    def _search(self, path: str) -> None:
        self.clues[path] = self._reader.find_clues(self._project.text(path).data, self._imported[path])

    def _offered(self, path: str) -> frozenset[str]:
        return self.clues[path].exported | self._imported[path]

    def _spread_leads(self) -> None:
        waiting = [path for path, clues in self.clues.items() if clues.exported]
        while waiting:
            exporter = waiting.pop()
            offered = self._offered(exporter)
            for importer in self._importers_of(exporter):
                taken = self._taken(offered - self._imported[importer], importer)
                if taken:
                    self._imported[importer] |= taken
                    self._search(importer)
                    waiting.append(importer)

    def _taken(self, offered: frozenset[str], importer: str) -> frozenset[str]:
        text = self._project.text(importer)
        # These can pass a name on without ever spelling it.
        if importer.endswith(_PACKAGE_FILE) or b"*" in text.import_words:
            return offered
        return frozenset(name for name in offered if text.takes(name))

    def _importers_of(self, path: str) -> list[str]:
        """The files that may import this one."""
        folder, name = posixpath.split(path)
        if name != _PACKAGE_FILE:
            return self._by_import_word.get(posixpath.splitext(name)[0].encode(errors="replace"), [])
        # The package at the tree's root may have any name.
        if not folder:
            return list(self.clues)
        # `from . import name` reaches a package without naming it.
        inside = [other for other in self.clues if other.startswith(f"{folder}/")]
        return inside + self._by_import_word.get(posixpath.basename(folder).encode(errors="replace"), [])

    @cached_property
    def _by_import_word(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for path in self.clues:
            for word in self._project.text(path).import_words:
                index[word].append(path)
        return index
