"""Turns specs into sides: finds the files that each names, and hands them to the readers of the table."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.library.side import SOURCE, Side
from schemacheck.readers import table
from schemacheck.readers.reading import Reader, Reading, RegistryOptions, Request
from schemacheck.readers.specs import GIT, STDIN, TORCH, is_path, label, missing_path, split_git
from schemacheck.readers.views import OneFile, SourceTree, choose_files
from schemacheck.trees.selection import Selection

if TYPE_CHECKING:
    from schemacheck.trees.checkouts import Checkouts
    from schemacheck.trees.folders import Folder, Revision

__all__ = ["GIT", "TORCH", "Loader", "is_path", "label", "split_git"]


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
    ) -> None:
        self.selection = selection
        self._selection_at = selection_at
        self._registry = registry or RegistryOptions()
        self._read_stdin = read_stdin
        self._progress = progress
        self._readers: dict[table.Kind, Reader] = {}
        self._checkouts: Checkouts | None = None

    @property
    def checkouts(self) -> Checkouts:
        """Made on first use: a run on snapshots alone needs no git."""
        if self._checkouts is None:
            from schemacheck.trees.checkouts import Checkouts

            self._checkouts = Checkouts(table.is_source_code)
        return self._checkouts

    def close(self) -> None:
        if self._checkouts is not None:
            self._checkouts.close()

    def load(self, specs: Sequence[str], *, wants_uses: bool = False) -> Side:
        side = Side(label(specs))
        code_paths = []
        for spec in dict.fromkeys(specs):
            if kind := table.kind_spelt(spec):
                self._read_whole(kind, OneFile.holding(Location(spec), b""), side)
            elif spec == STDIN:
                self._read_file(OneFile.holding(Location("stdin"), self._stdin()), side)
            elif spec.startswith(GIT):
                self._read_revision(spec, side, wants_uses=wants_uses)
            elif not os.path.exists(spec):
                raise missing_path(spec)
            elif os.path.isdir(spec) or table.is_source_code(spec):
                code_paths.append(Path(os.path.realpath(spec)))
            else:
                self._read_file(_file_on_disk(spec), side)
        if code_paths:
            for folder, paths in self.checkouts.group(code_paths).items():
                self._read_code(folder, paths, self.selection, side, wants_uses=wants_uses)
        return side

    def revision_of(self, spec: str) -> Revision:
        """The revision that a `git:` source names, in the repository of the checked sources."""
        revision, path = split_git(spec)
        if path is not None:
            return self.checkouts.revision(".", revision)
        if not self.selection.paths:
            raise Error(f"{spec} means the checked files at that revision, but no file is checked. Write {spec}:PATH")
        return self.checkouts.revision(self.selection.paths[0], revision)

    def selection_at(self, revision: Revision) -> Selection:
        if self._selection_at is None:
            return self.selection
        return self._selection_at(revision)

    def _stdin(self) -> bytes:
        if self._read_stdin is None:
            raise Error("'-' is standard input, which can be read once in a run, and only on the command line")
        read, self._read_stdin = self._read_stdin, None
        return read()

    def _read_revision(self, spec: str, side: Side, *, wants_uses: bool) -> None:
        revision = self.revision_of(spec)
        selection = self.selection_at(revision)
        named = split_git(spec).path
        paths = selection.paths if named is None else (_find_in(revision, named),)
        code_paths = []
        for path in paths:
            inside = revision.relative(Path(path))
            place = Location(files.shown(path), None, revision.revision)
            if inside is None:
                raise Error(f"{spec}: {place.path} is outside the repository at {revision.root}")
            if not revision.has(inside):
                message = f"{place.path} does not exist at {place.revision}, so it is empty there."
                side.notices.append(Notice("path-missing", message, place))
            elif revision.is_file(inside) and not table.is_source_code(inside):
                self._read_file(OneFile.holding(place, revision.raw(inside)), side)
            else:
                code_paths.append(inside)
        if code_paths:
            self._read_code(revision, code_paths, selection, side, wants_uses=wants_uses)

    def _read_file(self, file: OneFile, side: Side) -> None:
        with file.open(file.place.path) as stream:
            first_bytes = stream.read(table.FIRST_BYTES)
        self._read_whole(table.kind_recognised(first_bytes), file, side)

    def _read_whole(self, kind: table.Kind, file: OneFile, side: Side) -> None:
        reading = self._ask(kind, Request(file, [file.place.path], registry=self._registry))
        if reading.recorded is not None:
            _merge(reading.recorded, side)

    def _read_code(
        self, folder: Folder, paths: Sequence[str], selection: Selection, side: Side, *, wants_uses: bool
    ) -> None:
        from schemacheck.readers.assembly import Assembly

        tree = SourceTree(folder, choose_files(folder, paths, selection), selection, partial(self._report, side))
        side.kinds.add(SOURCE)
        for path in tree.chosen:
            side.file_keys |= tree.file_keys(path)
        assembly = Assembly(side, tree)
        for kind in table.KINDS:
            selected = sorted(path for path in tree.chosen if path.lower().endswith(kind.suffixes))
            if selected:
                assembly.add(self._ask(kind, Request(tree, selected, selection.wrappers, wants_uses)), kind)

    def _ask(self, kind: table.Kind, request: Request) -> Reading:
        if kind not in self._readers:
            self._readers[kind] = kind.make_reader()
        return self._readers[kind].read(request)

    def _report(self, side: Side, state: str) -> None:
        if self._progress is not None:
            self._progress(f"Reading {side.label}: {state}")


def _file_on_disk(path: str) -> OneFile:
    place = Location(files.shown(path))
    if os.path.isfile(path):
        return OneFile(place, partial(files.open_bytes, path))
    # A pipe can be read only once.
    return OneFile.holding(place, files.read_bytes(path))


def _find_in(revision: Revision, path: str) -> str:
    """The PATH of `git:REV:PATH` starts at the current folder or, as in git, at the top of the repository."""
    for start in (Path.cwd(), revision.root):
        inside = revision.relative(start / path)
        if inside is not None and revision.has(inside):
            return str(start / path)
    return os.path.abspath(path)


def _merge(recorded: Side, side: Side) -> None:
    """Add what a snapshot or a registry holds to a side, which may have other sources too."""
    for name, declarations in recorded.operators.items():
        side.operators.setdefault(name, []).extend(declarations)
    side.kinds |= recorded.kinds
    side.credits += recorded.credits
    if recorded.upgraders is not None:
        side.upgraders = (side.upgraders or set()) | recorded.upgraders
    if recorded.unresolved is not None:
        side.unresolved = (side.unresolved or []) + recorded.unresolved
