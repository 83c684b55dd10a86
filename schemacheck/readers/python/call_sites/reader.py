"""Finds the calls in the files of one side, and keeps its work on each file for the next side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

from schemacheck.library.places import Location
from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.readers.python.call_sites.clues import find_clues
from schemacheck.readers.python.call_sites.imports import Imports
from schemacheck.readers.python.call_sites.leads import Leads
from schemacheck.readers.python.call_sites.linking import Linker
from schemacheck.readers.python.call_sites.summary import Summary, summarise
from schemacheck.readers.python.files.project import Project


class CallReader:
    def __init__(self) -> None:
        # These depend on their arguments alone, so a file that two sides share is searched and parsed once.
        self._find_clues = cache(find_clues)
        self._find_imports = cache(Imports)
        self._summarise = cache(summarise)

    def read(self, project: Project, selected: Sequence[str]) -> list[Use]:
        leads = Leads(project, self._find_clues, self._find_imports)
        linker = Linker(project, partial(self._summary_if_it_offers, project, leads))
        uses: list[Use] = []
        for path in dict.fromkeys(selected):
            if not leads.clues[path].call_offsets:
                continue
            summary = self._summarise(project.text(path), leads.clues[path])
            if summary.failure is not None:
                uses.append(_unread(path, summary))
            for call in summary.calls:
                uses += linker.call_sites(call, path)
        return uses

    def _summary_if_it_offers(self, project: Project, leads: Leads, path: str) -> Summary | None:
        if path not in leads.clues or not leads.offered(path):
            return None
        return self._summarise(project.text(path), leads.clues[path])


def _unread(path: str, summary: Summary) -> UnreadFile:
    return UnreadFile(op="", location=Location(path, summary.failure_line or 1), unchecked=summary.failure)
