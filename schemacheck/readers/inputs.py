"""Finds what the specs of a side stand for: which files, in which tree, for which reader. Nothing is read yet."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import attrs
from msgspec import Struct

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.readers import table
from schemacheck.readers.specs import GIT, STDIN, is_path, label, missing_path, split_git
from schemacheck.readers.views import OneFile, SourceTree, choose_files
from schemacheck.trees.selection import Selection

if TYPE_CHECKING:
    from schemacheck.trees.checkouts import Checkouts
    from schemacheck.trees.folders import Folder, Revision

# The kind of the warning about a source that a revision cannot show.
NOT_COMPARED = "not-compared"


class Document(NamedTuple):
    """A source that one reader takes whole, such as a snapshot, a model or the registry."""

    kind: table.Kind
    file: OneFile


class Inputs:
    """All that one side is read from."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.documents: list[Document] = []
        self.code: list[SourceTree] = []
        self.notices: list[Notice] = []
        # For a bare `git:REV`, which stands for the checked files: that revision.
        self.revision: Revision | None = None


class Finder:
    """`selection_at` gives the selection that holds at a revision. Without it, today's does."""

    def __init__(
        self,
        selection: Selection,
        selection_at: Callable[[Revision], Selection] | None,
        read_stdin: Callable[[], bytes] | None,
    ) -> None:
        self.selection = selection
        self._selection_at = selection_at
        self._read_stdin = read_stdin
        self._pipes: dict[str, bytes] = {}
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

    def selection_at(self, revision: Revision) -> Selection:
        if self._selection_at is None:
            return self.selection
        return self._selection_at(revision)

    def revision_of(self, spec: str) -> Revision:
        """The revision that a `git:` source names, in the repository of the checked sources."""
        return self.checkouts.revision(self._path_in_repository(spec), split_git(spec).revision)

    def _path_in_repository(self, spec: str) -> str:
        if split_git(spec).path is not None:
            return "."
        if not self.selection.paths:
            raise Error(f"{spec} means the checked files at that revision, but no file is checked. Write {spec}:PATH")
        return self.selection.paths[0]

    def label(self, specs: Sequence[str]) -> str:
        """What reports call a side. For `git:v*` it names the tag that was chosen."""
        return label([self._with_tag_chosen(spec) for spec in specs])

    def _with_tag_chosen(self, spec: str) -> str:
        if not spec.startswith(GIT):
            return spec
        return spec.replace(split_git(spec).revision, str(self.revision_of(spec).revision), 1)

    def each_tag(self, spec: str) -> list[str]:
        """A spec for each tag that one such as `git:v*` matches, oldest first. Any other spec stands for itself."""
        if not spec.startswith(GIT):
            return [spec]
        from schemacheck.trees.revisions import is_tag_pattern, require_version_tags

        pattern = split_git(spec).revision
        if "..." in pattern or not is_tag_pattern(pattern):
            return [spec]
        tags = require_version_tags(self.revision_of(spec).repository, pattern)
        return [spec.replace(pattern, tag, 1) for tag in tags]

    def find(self, specs: Sequence[str]) -> Inputs:
        inputs = Inputs(self.label(specs))
        self._add(specs, self.selection, inputs)
        return inputs

    def find_users(self, used_by: Sequence[str], sources: Sequence[str], revision: Revision | None) -> Inputs:
        """The files of `used-by` that `sources` does not have. `exclude` hides none of them."""
        inputs = Inputs(label(used_by))
        code_specs = [spec for spec in sources if spec.startswith(GIT) or (is_path(spec) and _is_code(spec))]
        if revision is None:
            self._add(used_by, _with_no_exclude(self.selection), inputs, neighbours=_paths_among(code_specs))
        else:
            for path in _paths_among(used_by):
                self._add_user_at(revision, path, inputs)
            inputs.code = _joined(inputs.code)
        taken = {tree.folder.absolute(path) for tree in self.find(code_specs).code for path in tree.chosen}
        for index, tree in enumerate(inputs.code):
            inputs.code[index] = tree.with_only(path for path in tree.chosen if tree.folder.absolute(path) not in taken)
        return inputs

    def _add_user_at(self, revision: Revision, path: str, inputs: Inputs) -> None:
        """A path that git keeps no history of is read as it is now. One that the revision lacks has no uses there."""
        from schemacheck.trees.lfs import NotFetchedError

        selection = _with_no_exclude(self.selection_at(revision))
        real = Path(os.path.realpath(path))
        is_outside = not real.is_relative_to(revision.root)
        if self._is_at(revision, path):
            with suppress(NotFetchedError):
                self._add_at(revision, [path], selection, inputs)
        elif (is_outside and real.exists()) or self.checkouts.is_hidden_from(revision.work_tree, real):
            self._add([path], selection, inputs)

    def find_dependencies(self, specs: Sequence[str], revision: Revision | None) -> Inputs:
        """The `with` sources. A path is read at the revision if it is there, and else as it is now."""
        inputs = Inputs(self.label(specs))
        selection = _with_no_exclude(self.selection)
        if revision is not None:
            at_revision = [path for path in _paths_among(specs) if self._is_at(revision, path)]
            self._add_at(revision, at_revision, _with_no_exclude(self.selection_at(revision)), inputs)
            specs = [spec for spec in specs if spec not in at_revision and (not is_path(spec) or os.path.exists(spec))]
        self._add(specs, selection, inputs)
        return inputs

    def _add(self, specs: Sequence[str], selection: Selection, inputs: Inputs, neighbours: Sequence[str] = ()) -> None:
        """Outside git, the imports of `specs` reach as far as the folder that also holds the `neighbours`."""
        code: dict[Path, str] = {}
        for spec in dict.fromkeys(specs):
            if kind := table.kind_spelt(spec):
                inputs.documents.append(Document(kind, OneFile.holding(Location(spec), b"")))
            elif spec == STDIN:
                inputs.documents.append(_recognised(OneFile.holding(Location("stdin"), self._stdin())))
            elif spec.startswith(GIT):
                self._add_git(spec, inputs)
            elif not os.path.exists(spec):
                raise missing_path(spec)
            elif _is_code(spec):
                code[_real_path(spec)] = spec
            else:
                inputs.documents.append(_recognised(self._file_on_disk(spec)))
        if not code:
            return
        for folder, paths in self.checkouts.group([*code, *map(_real_path, neighbours)]).items():
            if named := {path: code[folder.root / path] for path in paths if folder.root / path in code}:
                inputs.code.append(SourceTree(folder, choose_files(folder, named, selection), selection))

    def _stdin(self) -> bytes:
        if self._read_stdin is None:
            raise Error("'-' is standard input, which can be read once in a run, and only on the command line")
        read, self._read_stdin = self._read_stdin, None
        return read()

    def _file_on_disk(self, path: str) -> OneFile:
        place = Location(files.shown(path))
        if os.path.isfile(path):
            return OneFile(place, partial(files.open_bytes, path))
        if path not in self._pipes:
            self._pipes[path] = files.read_bytes(path)
        return OneFile.holding(place, self._pipes[path])

    def _add_git(self, spec: str, inputs: Inputs) -> None:
        revision = self.revision_of(spec)
        selection = self.selection_at(revision)
        named = split_git(spec).path
        if named is not None:
            self._add_at(revision, [_find_in(revision, named)], selection, inputs)
            return
        inputs.revision = revision
        self._add_at(revision, selection.paths, selection, inputs)
        for path in self.selection.paths:
            if not self._shows_source_code(revision, path) and _is_code(path):
                self._warn_if_hidden(revision, path, inputs)

    def _warn_if_hidden(self, revision: Revision, path: str, inputs: Inputs) -> None:
        if self.checkouts.is_hidden_from(revision.work_tree, _real_path(path)):
            shown = files.shown(path)
            inputs.notices = [notice for notice in inputs.notices if notice != _path_missing(shown, revision)]
            cause = "git ignores it, or keeps it in another repository. Compare it with a snapshot"
            inputs.notices.append(_not_compared(shown, revision, cause))

    def _shows_source_code(self, revision: Revision, path: str) -> bool:
        """A submodule counts, as does a new one: where it cannot be read, there is a warning already."""
        inside = revision.relative(Path(path))
        if inside is None or revision.is_file(inside) or revision.submodule_holding(inside):
            return True
        return any(map(table.is_source_code, revision.under(inside))) or revision.repository.has_submodule(inside)

    def _is_at(self, revision: Revision, path: str) -> bool:
        place = self._place_at(revision, path)
        return place is not None and place.revision is not None and place.revision.has(place.path)

    def _place_at(self, revision: Revision, path: str) -> _Place | None:
        """None for a path outside the repository."""
        inside = revision.relative(Path(path))
        if inside is None:
            return None
        while submodule := revision.submodule_holding(inside):
            inner = self.checkouts.submodule(revision, submodule)
            if inner is None:
                return _Place(None, inside)
            revision, inside = inner, inside[len(submodule) + 1 :] or "."
        return _Place(revision, inside)

    def _add_at(self, revision: Revision, paths: Sequence[str], selection: Selection, inputs: Inputs) -> None:
        code: dict[Revision, dict[str, str]] = {}
        for path in paths:
            shown = files.shown(path)
            place = self._place_at(revision, path)
            if place is None:
                raise Error(f"git:{revision.revision}: {shown} is outside the repository at {revision.root}")
            if place.revision is None:
                cause = "it is in a submodule that is not checked out, or lacks that commit. Run: git submodule update"
                inputs.notices.append(_not_compared(shown, revision, f"{cause} --init, and git fetch in the submodule"))
            elif not place.revision.has(place.path):
                inputs.notices.append(_path_missing(shown, revision))
            elif place.revision.is_file(place.path) and not table.is_source_code(place.path):
                file = OneFile(Location(shown, None, revision.revision), partial(place.revision.open, place.path))
                inputs.documents.append(_recognised(file))
            else:
                code.setdefault(place.revision, {})[place.path] = path
        for folder, named in code.items():
            inputs.code.append(SourceTree(folder, choose_files(folder, named, selection), selection))


class _Place(Struct, frozen=True):
    """A path in a revision, which may be a submodule's. The revision is None if that submodule cannot be read."""

    revision: Revision | None
    path: str


def _paths_among(specs: Sequence[str]) -> list[str]:
    return [spec for spec in specs if is_path(spec)]


def _is_code(path: str) -> bool:
    return os.path.isdir(path) or table.is_source_code(path)


def _real_path(path: str) -> Path:
    real = os.path.realpath(path)
    if _is_code(real):
        return Path(real)
    # Only the link's own name says which language its target is in.
    return Path(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _recognised(file: OneFile) -> Document:
    with file.open(file.place.path) as stream:
        first_bytes = stream.read(table.FIRST_BYTES)
    return Document(table.kind_recognised(first_bytes, file.place.path), file)


def _find_in(revision: Revision, path: str) -> str:
    """The PATH of `git:REV:PATH` starts at the current folder or, as in git, at the top of the repository."""
    for start in (Path.cwd(), revision.root):
        inside = revision.relative(start / path)
        if inside is not None and (revision.has(inside) or revision.submodule_holding(inside)):
            return str(start / path)
    return os.path.abspath(path)


def _with_no_exclude(selection: Selection) -> Selection:
    return attrs.evolve(selection, exclude=())


def _joined(trees: Sequence[SourceTree]) -> list[SourceTree]:
    """One tree for each folder, with all the files that were chosen in it."""
    joined: dict[Folder, SourceTree] = {}
    for tree in trees:
        first = joined.get(tree.folder, tree)
        joined[tree.folder] = SourceTree(tree.folder, {**first.chosen, **tree.chosen}, tree.selection)
    return list(joined.values())


def _path_missing(shown: str, revision: Revision) -> Notice:
    message = f"{shown} does not exist at {revision.revision}, so it is empty there."
    return Notice("path-missing", message, Location(shown, None, revision.revision))


def _not_compared(shown: str, revision: Revision, cause: str) -> Notice:
    message = f"{shown} cannot be compared with {revision.revision}: {cause}."
    return Notice(NOT_COMPARED, message, Location(shown), "warning")
