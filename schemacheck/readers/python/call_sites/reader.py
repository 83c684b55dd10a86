"""Finds the calls in the files of one side. What it learns of each file is cached by that file's contents."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.library.places import Location
from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.readers.python.call_sites.leads import Leads
from schemacheck.readers.python.call_sites.linking import Linker
from schemacheck.readers.python.call_sites.summary import Summary
from schemacheck.readers.python.files.project import Project
from schemacheck.trees.cache import Shelf
from schemacheck.trees.sharing import map_shared


def read_calls(project: Project, selected: Sequence[str], *, with_references: bool = False) -> list[Use]:
    """`with_references` adds each place that names an operator and does not call it. Far more files have those."""
    # Which file an import means is worked out anew each time, so no entry depends on another file or on any path.
    shelf = project.cache.shelf("python-calls")
    leads = Leads(project, shelf, with_references=with_references)
    summaries = _Summaries(project, leads, shelf, with_references=with_references)
    linker = Linker(project, summaries.if_it_offers)
    uses: list[Use] = []
    paths = [path for path in dict.fromkeys(selected) if path in leads.clues and leads.clues[path].use_offsets]
    for path, summary in zip(paths, map_shared(project.cache, summaries.of, paths), strict=True):
        if summary.failure is not None:
            location = Location(path, summary.failure_line or 1)
            uses.append(UnreadFile(op="", location=location, unchecked=summary.failure))
        for call in summary.calls:
            uses += linker.call_sites(call, path)
    return uses


class _Summaries:
    def __init__(self, project: Project, leads: Leads, shelf: Shelf, *, with_references: bool) -> None:
        self._project = project
        self._leads = leads
        self._shelf = shelf
        self._with_references = with_references
        self._by_path: dict[str, Summary] = {}

    def of(self, path: str) -> Summary:
        if path not in self._by_path:
            key = "summary", self._leads.key_of(path)
            self._by_path[path] = self._shelf.remember(key, lambda: self._summarise(path))
        return self._by_path[path]

    def if_it_offers(self, path: str) -> Summary | None:
        return self.of(path) if path in self._leads.offered else None

    def _summarise(self, path: str) -> Summary:
        # Imported late, since after most edits every summary is in the cache.
        from schemacheck.readers.python.call_sites.summarising import summarise

        self._project.on_parse(path)
        return summarise(self._project.text(path), self._leads.clues[path], with_references=self._with_references)
