"""Runs a search over every file that may matter to it.

The first round reads the files that show a sign of the API. Each later round reads, perhaps again, those that can
import a wrapper which the round before has found, or that ran a wrapper of which more is known by now. A file's
findings are kept, and serve for as long as all that its reading asked about is unchanged.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from msgspec.structs import astuple, replace

from schemacheck.library.conditions import Condition, any_of
from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python import garbage
from schemacheck.readers.python.file_reading import FileReading
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.interpreter.machine import Site
from schemacheck.readers.python.knowledge import NO_FACTS, Failure, Findings, Knowledge, KnowledgeUsed, Sighting
from schemacheck.readers.python.search import Search
from schemacheck.trees.sharing import SpareWork, map_shared

SightingT = TypeVar("SightingT", bound=Sighting)


class Survey:
    def __init__(self, project: Project, kind: type[Search], wrappers: Sequence[Wrapper]) -> None:
        self.project = project
        self.known = Knowledge()
        self.failures: dict[str, Failure] = {}
        # The names of other files' wrappers that each file can import.
        self.taken: dict[str, set[str]] = defaultdict(set)
        self.kind = kind
        self.wrappers = wrappers
        self._settings = kind.__name__, tuple(map(astuple, wrappers))
        self._shelf = project.cache.shelf("python-findings")
        self._called: set[Site] = set()
        self._findings: dict[str, Findings] = {}
        self._has_read_a_file = False

    def run(self, spare_work: SpareWork | None = None) -> None:
        search = self._new_search()
        waiting = list(self.project.ask_each(("shows a sign", self._settings), search.shows_sign))
        while waiting:
            paths = [path for path in waiting if not search.skips(path)]
            if self.kind.reads_as_earlier:
                waiting = self._learn(self._read_with_one_interpreter(search, paths))
            else:
                waiting = self._learn(self._read_round(paths, spare_work))
                if not waiting:
                    waiting = self._files_with_outdated_findings()
        for path in self.taken:
            self.project.forget_large_tree(path)

    def worth_reporting(self, kind: type[SightingT], paths: Sequence[str]) -> list[SightingT]:
        """Each sighting once, at the innermost call that knows all there is to know about it."""
        read = [self._findings[path] for path in paths if path in self._findings]
        sightings = [one for found in read for one in found.sightings if isinstance(one, kind)]
        settled = {(one.calls, one.subject) for one in sightings if one.needs_caller is None}
        innermost = []
        conditions_of_callers: dict[Hashable, list[Condition]] = defaultdict(list)
        for sighting in sightings:
            if sighting.needs_caller in self._called:
                continue
            inner = [(sighting.calls[start:], sighting.subject) for start in range(1, len(sighting.calls))]
            known_inside = settled.intersection(inner)
            if not known_inside:
                innermost.append(sighting)
            elif sighting.is_on_import:
                for key in known_inside:
                    conditions_of_callers[key].append(sighting.condition)
        # `if flag: register()` puts all that `register` does under that flag.
        for index, sighting in enumerate(innermost):
            conditions = conditions_of_callers.get((sighting.calls, sighting.subject))
            if conditions:
                innermost[index] = replace(sighting, condition=any_of(conditions))
        return innermost

    def _new_search(self) -> Search:
        return self.kind(self.project, self.known, self.wrappers)

    def _read_with_one_interpreter(self, search: Search, paths: Sequence[str]) -> dict[str, Findings]:
        """As the earlier release did. What one file does to a module then shows in the next file's digests."""
        for path in paths:
            search.machine.source(path).mark_relevant(self.taken[path])
        return {path: FileReading(search).read(path, search.new_methods) for path in paths}

    def _read_round(self, paths: Sequence[str], spare_work: SpareWork | None) -> dict[str, Findings]:
        findings = map_shared(self.project.cache, lambda path: self._kept(path) or self._read(path), paths, spare_work)
        return dict(zip(paths, findings, strict=True))

    def _words_for(self, path: str) -> list[str]:
        return sorted(self.taken[path] | self.known.methods)

    def _key(self, path: str) -> object:
        # The last part tells a file's rounds apart, so that each has room for its own values.
        return self._settings, path, self._words_for(path), sorted(self.known.methods), path in self.known.files

    def _stamp(self, path: str) -> bytes:
        return self.project.content_id(path).encode()

    def _kept(self, path: str) -> Findings | None:
        findings: Findings | None = self._shelf.find(self._key(path), self._still_holds, self._stamp(path))
        return findings

    def _read(self, path: str) -> Findings:
        self.project.on_parse(path)
        # The file's tree is most of what a reading makes, and it has no cycles.
        _ = self.project.text(path).syntax
        garbage.spare_what_exists()
        findings = FileReading(self._new_search()).read(path, self._words_for(path))
        self._shelf.keep(self._key(path), findings, self._stamp(path))
        # An interpreter's values refer to each other, so only the collector frees them. After an edit one small file
        # is usually all that is read, and what that leaves is not worth the time.
        if self._has_read_a_file or self.project.is_large(path):
            garbage.collect_what_is_new()
        self._has_read_a_file = True
        # A file that takes one wrapper may be read again for the next.
        if not self.taken[path]:
            self.project.forget_large_tree(path)
        return findings

    def _still_holds(self, findings: Findings) -> bool:
        return findings.answers.hold_for(self.project) and findings.knowledge_used.holds_for(self.known)

    def _learn(self, findings: dict[str, Findings]) -> list[str]:
        """Take in a round's findings, and give the files that must be read for its new wrappers."""
        known = self.known
        new_names: set[str] = set()
        for path, found in findings.items():
            known.files[path] = found.facts
            known.methods |= found.methods
            known.declaring_names |= found.declaring_names
            new_names |= found.exported - known.names
            self._called |= found.called
            self._findings[path] = found
            if found.failure is not None:
                self.failures[path] = found.failure
        known.names |= new_names
        return self._spread(new_names)

    def _files_with_outdated_findings(self) -> list[str]:
        """The files that ran another's wrapper before it was known which wrappers that one calls in its turn."""

        def has_gained_words(site: Site, used: KnowledgeUsed) -> bool:
            facts = self.known.files.get(site.path, NO_FACTS)
            return site in facts.wrappers and facts.words != used.files[site.path].words

        return [
            path
            for path, found in sorted(self._findings.items())
            if any(has_gained_words(site, found.knowledge_used) for site in found.called if site.path != path)
        ]

    def _spread(self, names: Iterable[str]) -> list[str]:
        paths = []
        # The order matters only to `_read_with_one_interpreter`, which must keep that of the earlier release.
        for path, taken in sorted(self.project.takers(names).items(), key=lambda item: item[1][0]):
            if not self.kind.reads_as_earlier:
                taken = self.project.within_reach_of(path, taken)
            if not taken:
                continue
            self.taken[path].update(taken)
            if path not in self.known.files or not set(taken).issubset(self.known.files[path].words):
                paths.append(path)
        return paths
