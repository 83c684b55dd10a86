"""Turns specs into sides: has their files found, and hands them to the readers of the table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
from msgspec.structs import replace

from schemacheck.library.side import SOURCE, Side
from schemacheck.readers import table
from schemacheck.readers.inputs import Document, Finder, Inputs
from schemacheck.readers.read_ahead import ReadAhead, kind_to_read_ahead
from schemacheck.readers.reading import Reader, Reading, RegistryOptions, Request
from schemacheck.readers.views import SourceTree
from schemacheck.trees.cache import Cache
from schemacheck.trees.selection import Selection

if TYPE_CHECKING:
    from schemacheck.library.uses.use import Use
    from schemacheck.trees.checkouts import Checkouts
    from schemacheck.trees.folders import Revision


class Loader:
    """Loads all the sides of one run, so that they share files, git processes and the readers' work."""

    def __init__(
        self,
        selection: Selection,
        *,
        selection_at: Callable[[Revision], Selection] | None = None,
        registry: RegistryOptions | None = None,
        read_stdin: Callable[[], bytes] | None = None,
        progress: Callable[[str], None] | None = None,
        may_fork: bool = False,
    ) -> None:
        self.finder = Finder(selection, selection_at, read_stdin)
        # Whether an operator that Python code only names counts as a use. Set it before any side is read.
        self.wants_references = False
        # What the caller can get done before a second process is waited for.
        self.before_waiting: Callable[[], None] = lambda: None
        self._registry = registry or RegistryOptions()
        self._progress = progress
        self._may_fork = may_fork
        self._caches: dict[Path, Cache] = {}
        self._readers: dict[table.Kind, Reader] = {}
        # What was read from the sources that are no files, so that torch is imported once.
        self._spelt: dict[str, Reading] = {}
        self._expected: list[SourceTree] = []
        self._read_aheads: list[ReadAhead] = []
        # Both are keyed by the label of a side.
        self._inputs: dict[str, Inputs] = {}
        self._uses_in_documents: dict[str, list[Use]] = {}

    @property
    def selection(self) -> Selection:
        return self.finder.selection

    @selection.setter
    def selection(self, selection: Selection) -> None:
        self.finder.selection = selection

    @property
    def checkouts(self) -> Checkouts:
        return self.finder.checkouts

    def revision_of(self, spec: str) -> Revision:
        return self.finder.revision_of(spec)

    def label(self, specs: Sequence[str]) -> str:
        return self.finder.label(specs)

    def each_tag(self, spec: str) -> list[str]:
        return self.finder.each_tag(spec)

    def share_caches_of(self, other: Loader) -> None:
        """Spare this loader the work that another has done in the same run. Call it before any side is read."""
        self._caches = other._caches

    def close(self) -> None:
        for ahead in self._read_aheads:
            ahead.close()
        self.finder.close()
        for project_cache in self._caches.values():
            project_cache.save()

    def load(self, specs: Sequence[str], *, wants_uses: bool = False) -> Side:
        return self.read(self.finder.find(specs), wants_uses=wants_uses)

    def inputs_of(self, side: Side) -> Inputs:
        """What a side was read from."""
        return self._inputs[side.label]

    def with_uses(self, side: Side, of: Callable[[str], bool] | None = None) -> Side:
        """A side that was loaded without the uses in its source code, now with them.

        With `of`, the uses of other operators may be left out.
        """
        from schemacheck.readers.assembly import Assembly

        uses = list(self._uses_in_documents[side.label])
        found = Side(side.label, uses=uses, ignores=dict(side.ignores), ignored_lines=dict(side.ignored_lines))
        for tree in self.inputs_of(side).code:
            assembly = Assembly(found, tree)
            for kind in tree.by_kind:
                if kind.has_uses:
                    uses = self._reading(kind, tree, found, wants_uses=True).uses
                    assembly.add_uses(use for use in uses if of is None or not use.op or of(use.op))
            assembly.add_ignores(self._cache_of(tree.folder.root))
        return attrs.evolve(side, uses=found.uses, ignores=found.ignores, ignored_lines=found.ignored_lines)

    def expect(self, sides: Iterable[Inputs]) -> None:
        """Name the sides that will be read, so that an idle core can start on the later ones."""
        self._expected = [tree for inputs in sides for tree in inputs.code]

    def read(self, inputs: Inputs, *, wants_uses: bool = False, wants_earlier_gaps: bool = False) -> Side:
        self._inputs[inputs.label] = inputs
        side = Side(inputs.label, notices=list(inputs.notices))
        if wants_earlier_gaps and inputs.code:
            side.earlier_unresolved = []
        for document in inputs.documents:
            self._read_document(document, side)
        self._uses_in_documents[inputs.label] = list(side.uses)
        for tree in inputs.code:
            self.read_code(tree, side, wants_uses=wants_uses)
        return side

    def read_code(self, tree: SourceTree, side: Side, *, wants_uses: bool = False) -> None:
        """Add the chosen files of a tree to a side."""
        from schemacheck.readers.assembly import Assembly

        side.kinds.add(SOURCE)
        side.file_keys |= tree.all_file_keys()
        assembly = Assembly(side, tree)
        project_cache = self._cache_of(tree.folder.root)
        if kind := kind_to_read_ahead(tree.by_kind, project_cache):
            self._start_reading_ahead(kind, tree, side, wants_uses=wants_uses)
        readings = self._read_each_kind(tree, side, wants_uses=wants_uses)
        for kind in tree.by_kind:
            assembly.add(readings[kind])
        if any(kind.has_uses for kind in tree.by_kind):
            assembly.add_ignores(project_cache)
        else:
            # For a few YAML files, opening the project's cache would take longer than searching them.
            assembly.add_ignores(cache=None)

    def _start_reading_ahead(self, kind: table.Kind, first: SourceTree, side: Side, *, wants_uses: bool) -> None:
        requests = [self._request(kind, first, side, wants_uses=wants_uses)]
        for tree in self._expected:
            if tree is not first and tree.folder.root == first.folder.root and kind in tree.by_kind:
                requests.append(self._request(kind, tree, Side(""), wants_uses=False))
        self._read_aheads.append(ReadAhead(kind, requests, partial(self._reader, kind)))

    def _read_each_kind(self, tree: SourceTree, side: Side, *, wants_uses: bool) -> dict[table.Kind, Reading]:
        read = partial(self._reading, tree=tree, side=side, wants_uses=wants_uses)
        ahead = next((one for one in self._read_aheads if one.is_pending(tree)), None)
        if ahead is None:
            return {kind: read(kind) for kind in tree.by_kind}
        # The kind with most files comes last, since it can use the other core once that is idle again.
        ours = sorted(tree.by_kind, key=lambda kind: len(tree.by_kind[kind]))
        ours.remove(ahead.kind)
        readings = {kind: read(kind) for kind in ours}
        self.before_waiting()
        ahead.wait_for(tree)
        readings[ahead.kind] = read(ahead.kind)
        return readings

    def _request(self, kind: table.Kind, tree: SourceTree, side: Side, *, wants_uses: bool) -> Request:
        return Request(
            tree,
            tree.by_kind[kind],
            tree.selection.wrappers,
            wants_uses=wants_uses,
            wants_references=self.wants_references,
            wants_earlier_gaps=side.earlier_unresolved is not None,
            cache=self._cache_of(tree.folder.root),
        )

    def _reading(self, kind: table.Kind, tree: SourceTree, side: Side, *, wants_uses: bool) -> Reading:
        request = self._request(kind, tree, side, wants_uses=wants_uses)
        if self._progress is not None:
            progress = _FileProgress(f"Reading {side.label}: {kind.name}", request.selected, self._progress)
            tree.on_read = progress.count
            request = replace(request, on_parse=progress.name)
        reading = self._reader(kind).read(request)
        tree.on_read = None
        return reading

    def _read_document(self, document: Document, side: Side) -> None:
        kind, file = document
        name = file.place.path
        if kind.spelling is not None and name in self._spelt:
            reading = self._spelt[name]
        else:
            if self._progress is not None:
                self._progress(f"Reading {file.place}")
            reading = self._reader(kind).read(Request(file, [name], registry=self._registry))
        if kind.spelling is not None:
            self._spelt[name] = reading
        side.uses += reading.uses
        if reading.recorded is not None:
            side.absorb(reading.recorded)

    def _cache_of(self, project: Path) -> Cache:
        if project not in self._caches:
            self._caches[project] = Cache(project, may_fork=self._may_fork)
        return self._caches[project]

    def _reader(self, kind: table.Kind) -> Reader:
        if kind not in self._readers:
            self._readers[kind] = kind.make_reader()
        return self._readers[kind]


class _FileProgress:
    """Tells the user how many of the selected files a reader has asked for, or which one it is parsing."""

    def __init__(self, heading: str, selected: Sequence[str], progress: Callable[[str], None]) -> None:
        self._heading = heading
        self._total = len(selected)
        self._unread = set(selected)
        self._progress = progress

    def count(self, path: str) -> None:
        self._unread.discard(path)
        self._progress(f"{self._heading}, {self._total - len(self._unread):,} of {self._total:,} files")

    def name(self, path: str) -> None:
        self._progress(f"{self._heading}, {path}")
