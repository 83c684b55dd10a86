"""Turns the spellings of sources, as users write them, into sides."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.library.side import Side
from schemacheck.readers.snapshot import read_snapshot
from schemacheck.trees.selection import SOURCE_SUFFIXES, Selection

if TYPE_CHECKING:
    from schemacheck.readers.reading import Reader
    from schemacheck.trees.checkouts import Checkouts
    from schemacheck.trees.folders import Folder, Revision

STDIN, TORCH, GIT = "-", "torch:", "git:"


def is_path(spec: str) -> bool:
    return spec not in (STDIN, TORCH) and not spec.startswith(GIT)


def split_git(spec: str) -> tuple[str, str | None]:
    revision, colon, path = spec.removeprefix(GIT).partition(":")
    if not revision:
        raise Error(f"{spec}: expected a revision, as in git:origin/main... or git:v1.0:PATH")
    return revision, path if colon else None


def label(specs: Sequence[str]) -> str:
    return ", ".join(files.shown(spec) if is_path(spec) else spec for spec in specs)


@attrs.define
class Loader:
    """Loads all the sides of one run, so that they share files, git processes and the readers' work."""

    selection: Selection
    selection_at: Callable[[Revision], Selection] | None = None
    read_stdin: Callable[[], bytes] | None = None
    progress: Callable[[str], None] | None = None
    python: str | None = None
    modules: Sequence[str] = ()
    libraries: Sequence[str] = ()
    _memo: dict[str, Reader] = attrs.field(factory=dict, init=False)
    _checkouts: Checkouts | None = attrs.field(default=None, init=False)

    @property
    def checkouts(self) -> Checkouts:
        """Made on first use: a run on snapshots alone needs neither git nor the readers."""
        from schemacheck.trees.checkouts import Checkouts

        self._checkouts = self._checkouts or Checkouts()
        return self._checkouts

    def close(self) -> None:
        if self._checkouts is not None:
            self._checkouts.close()

    def load(self, specs: Sequence[str]) -> Side:
        side = Side(label(specs))
        trees = []
        for spec in dict.fromkeys(specs):
            if spec == TORCH:
                from schemacheck.readers.registry import read_registry

                read_registry(self.python, self.modules, self.libraries, side)
            elif spec == STDIN:
                read_snapshot(files.decode(self._stdin(), "stdin"), "stdin", None, side)
            elif spec.startswith(GIT):
                self._load_git(spec, side)
            elif not os.path.exists(spec):
                raise Error(_missing(spec))
            elif os.path.isdir(spec) or spec.lower().endswith(SOURCE_SUFFIXES):
                trees.append(Path(os.path.realpath(spec)))
            else:
                read_snapshot(files.read_text(spec), files.shown(spec), None, side)
        for tree, paths in self.checkouts.group(trees) if trees else ():
            self._scan(tree, paths, self.selection, side)
        return side

    def _stdin(self) -> bytes:
        read, self.read_stdin = self.read_stdin, None
        if read is None:
            raise Error("'-' is standard input, which can be read once in a run, and only on the command line")
        return read()

    def revision_of(self, spec: str) -> Revision:
        """The revision that a `git:` source names, in the repository of the checked sources."""
        revision, path = split_git(spec)
        if path is None and not self.selection.paths:
            raise Error(f"{spec} means the checked files at that revision, but no file is checked. Write {spec}:PATH")
        return self.checkouts.revision(self.selection.paths[0] if path is None else ".", revision)

    def _load_git(self, spec: str, side: Side) -> None:
        tree = self.revision_of(spec)
        selection = self.selection_at(tree) if self.selection_at else self.selection
        named = split_git(spec)[1]
        paths = []
        for path in selection.paths if named is None else [self.checkouts.locate(tree, named)]:
            inside, shown = tree.relative(Path(path)), files.shown(path)
            if inside is None:
                raise Error(f"{spec}: {shown} is outside the repository at {tree.root}")
            if not tree.is_file(inside) and not tree.under(inside):
                message = f"{shown} does not exist at {tree.revision}, so it is empty there."
                side.notices.append(Notice("path-missing", message, Location(shown, None, tree.revision)))
            elif tree.is_file(inside) and not inside.lower().endswith(SOURCE_SUFFIXES):
                read_snapshot(files.decode(tree.raw(inside), f"{shown} at {tree.revision}"), shown, tree.revision, side)
            else:
                paths.append(inside)
        if paths:
            self._scan(tree, paths, selection, side)

    def _scan(self, tree: Folder, paths: Sequence[str], selection: Selection, side: Side) -> None:
        from schemacheck.readers.scan import Scan

        chosen: dict[str, str] = {}
        for path in paths:
            prefix = "" if path == "." else f"{path}/"
            if tree.is_file(path):
                chosen[path] = ""
            else:
                chosen |= {found: found[len(prefix) :] for found in tree.sources if found.startswith(prefix)}
        root = tree.root.as_posix().rstrip("/")
        kept = {path: inside for path, inside in chosen.items() if not selection.excludes(f"{root}/{path}", inside)}

        def progress(count: str) -> None:
            if self.progress:
                self.progress(f"Reading {side.label}: {count}")

        Scan(tree, kept, selection, progress).into(side, self._memo)


def _missing(spec: str) -> str:
    message = f"{files.shown(spec)}: no such file or folder"
    if spec.startswith(("http://", "https://")):
        return f"{spec}: schemacheck does not download. Pipe the file in, and name it as '-'"
    if spec == "torch" or spec.startswith(TORCH):
        return f"{message}. The live registry is written 'torch:'"
    if spec.startswith(("origin/", "HEAD")) or spec in ("main", "master"):
        return f"{message}. A revision is written git:{spec}"
    return message
