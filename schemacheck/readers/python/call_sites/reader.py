"""Finds the calls in the files of one side. What it learns of each file is cached by that file's contents."""

from __future__ import annotations

from schemacheck.library.places import Location
from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.readers.python.call_sites.leads import Leads
from schemacheck.readers.python.call_sites.linking import Linker
from schemacheck.readers.python.call_sites.summary import Summary, summarise
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.reading import Request
from schemacheck.trees.cache import Shelf

SHELF = "python-calls"


def read_calls(request: Request, project: Project) -> list[Use]:
    # Which file an import means is worked out anew each time, so no entry depends on another file or on any path.
    shelf = request.cache.shelf(SHELF)
    leads = Leads(project, {path: request.tree.content_id(path) for path in project.reach}, shelf)
    summaries = _Summaries(project, leads, shelf)
    linker = Linker(project, summaries.if_it_offers)
    uses: list[Use] = []
    for path in dict.fromkeys(request.selected):
        if path not in leads.clues or not leads.clues[path].call_offsets:
            continue
        summary = summaries.of(path)
        if summary.failure is not None:
            uses.append(
                UnreadFile(op="", location=Location(path, summary.failure_line or 1), unchecked=summary.failure)
            )
        for call in summary.calls:
            uses += linker.call_sites(call, path)
    return uses


class _Summaries:
    def __init__(self, project: Project, leads: Leads, shelf: Shelf) -> None:
        self._project = project
        self._leads = leads
        self._shelf = shelf
        self._by_path: dict[str, Summary] = {}

    def of(self, path: str) -> Summary:
        if path not in self._by_path:
            key = ("summary", *self._leads.key_of(path))
            clues = self._leads.clues[path]
            self._by_path[path] = self._shelf.remember(key, lambda: summarise(self._project.text(path), clues))
        return self._by_path[path]

    def if_it_offers(self, path: str) -> Summary | None:
        return self.of(path) if self._leads.offered(path) else None
