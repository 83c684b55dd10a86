"""The files of one side: a plain folder, a git work tree, or a git revision.

All three list files by one rule: regular files only, with no symlinks and nothing from a nested repository.
"""

from __future__ import annotations

import io
import os
import posixpath
import stat
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from schemacheck import files
from schemacheck.errors import Error, LimitError
from schemacheck.trees import lfs
from schemacheck.trees.content_ids import blob_id, has_id
from schemacheck.trees.git import Listing, Repository
from schemacheck.trees.revisions import resolve

# As many links as Linux follows in one path.
_MOST_LINKS = 40


class Folder:
    """A folder that git does not manage. Paths use `/` and start at `root`, which is itself the path `.`."""

    revision: str | None = None

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = root.as_posix().rstrip("/") + "/"
        self._contents: dict[str, bytes] = {}
        self._content_ids: dict[str, str] = {}

    @cached_property
    def paths(self) -> Collection[str]:
        """Every file, in order."""
        found: list[str] = []
        pending = [""]
        while pending:
            folder = pending.pop()
            entries = self._entries(folder)
            if folder and any(entry.name == ".git" for entry in entries):
                continue
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    found.append(folder + entry.name)
                elif entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    pending.append(f"{folder}{entry.name}/")
        return dict.fromkeys(sorted(found))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self.absolute(folder)) as entries:
                return list(entries)
        except OSError as error:
            raise files.unreadable(self.absolute(folder), error) from None

    def absolute(self, path: str) -> str:
        return self._prefix + path

    def under(self, folder: str) -> list[str]:
        """The files in a folder, at any depth."""
        if folder == ".":
            return list(self.paths)
        prefix = f"{folder}/"
        return [path for path in self.paths if path.startswith(prefix)]

    def is_file(self, path: str) -> bool:
        return (self.root / path).is_file()

    def raw(self, path: str) -> bytes:
        """A file's bytes, which are read once in a run."""
        if path not in self._contents:
            self._contents[path] = self._fetch(path)
        return self._contents[path]

    def content_id(self, path: str) -> str:
        """Git's id for the bytes that `raw` gives. Where git has it ready, the file is not read."""
        if path not in self._content_ids:
            self._content_ids[path] = self._identify(path)
        return self._content_ids[path]

    def _identify(self, path: str) -> str:
        return blob_id(self.raw(path))

    def is_remote(self, path: str) -> bool:
        """Whether a partial clone would have to fetch this file."""
        return False

    def prefetch(self, paths: Iterable[str]) -> None:
        """Fetch in one batch those of the files that are remote."""

    def already_read(self, path: str) -> bytes | None:
        return self._contents.get(path)

    def _fetch(self, path: str) -> bytes:
        return files.read_bytes(self.absolute(path))


class _GitFolder(Folder):
    """A folder of which some files, or all, are read from git's objects."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root)
        self.repository = repository

    def _object_id(self, path: str) -> str | None:
        """None for a file that is read from disk."""
        raise NotImplementedError

    def _commit(self) -> str | None:
        raise NotImplementedError

    @cached_property
    def _missing_objects(self) -> set[str]:
        commit = self._commit()
        return set() if commit is None else self.repository.missing_objects(commit)

    def is_remote(self, path: str) -> bool:
        object_id = self._object_id(path)
        return object_id is not None and object_id in self._missing_objects

    def prefetch(self, paths: Iterable[str]) -> None:
        object_ids = set(map(self._object_id, paths))
        if not object_ids:
            # Asking which objects are missing would start git.
            return
        wanted = self._missing_objects.intersection(object_ids)
        if wanted:
            self.repository.fetch_objects(wanted)
            self._missing_objects.difference_update(wanted)


class WorkTree(_GitFolder):
    """A checkout: tracked and untracked files, less the ignored ones. What a sparse one omits is read from git."""

    @cached_property
    def _listed(self) -> dict[str, str | None]:
        return self.repository.work_files()

    @cached_property
    def paths(self) -> Collection[str]:
        # Git has just looked at the unmodified ones.
        seen = self._unmodified
        present = [
            path
            for path, omitted in self._listed.items()
            if path in seen or omitted or _is_regular(self.absolute(path))
        ]
        return dict.fromkeys(sorted(present))

    def _object_id(self, path: str) -> str | None:
        object_id = self._listed.get(path)
        if object_id is None or os.path.exists(self.absolute(path)):
            return None
        return object_id

    @cached_property
    def _unmodified(self) -> dict[str, str]:
        return self.repository.unmodified_files(meanwhile=lambda: self._listed)

    def _identify(self, path: str) -> str:
        known = self._object_id(path)
        if known is None and path not in self._contents:
            known = self._unmodified.get(path)
        return known or blob_id(self.raw(path), self.repository.hash_algorithm)

    def _commit(self) -> str | None:
        return resolve(self.repository, "HEAD")

    def _fetch(self, path: str) -> bytes:
        if object_id := self._object_id(path):
            return self.repository.blob(object_id, path)
        data = super()._fetch(path)
        promised = self._content_ids.get(path)
        if promised is not None and not has_id(data, promised):
            # It was saved since its id was given out, or has other line ends. A cache must not get the two mixed up.
            return self.repository.blob(promised, path)
        return data


class Revision(_GitFolder):
    """The files at one commit. A file that the work tree has read already, unchanged, is not fetched again.

    `revision` is the user's name for it. `commit` is None for HEAD before the first commit.
    """

    def __init__(self, work_tree: WorkTree, revision: str, commit: str | None) -> None:
        super().__init__(work_tree.repository)
        self.work_tree = work_tree
        self.revision = revision
        self.commit = commit
        self._listing = Listing({}, {}, {}) if commit is None else self.repository.listing(commit)

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys(sorted(self._listing.files))

    def is_file(self, path: str) -> bool:
        return path in self._listing.files

    def has(self, path: str) -> bool:
        """Whether there is a file or a folder at the path."""
        return self.is_file(path) or bool(self.under(path))

    def submodule_holding(self, path: str) -> str | None:
        """The submodule that a path is, or is in."""
        for folder in self._listing.submodules:
            if f"{path}/".startswith(f"{folder}/"):
                return folder
        return None

    def submodule_commit(self, folder: str) -> str:
        return self._listing.submodules[folder]

    def is_ancestor_of_head(self) -> bool:
        """False where that is not known."""
        if self.commit is None:
            return False
        try:
            return self.repository.ask("merge-base", "--is-ancestor", self.commit, "HEAD") is not None
        except Error:
            return False

    def is_tag(self) -> bool:
        return self.repository.ask("show-ref", "--verify", "--quiet", f"refs/tags/{self.revision}") is not None

    def content_id(self, path: str) -> str:
        return self._listing.files[path]

    def is_same_in(self, other: Folder, path: str) -> bool:
        """Whether another tree has this file, with the same contents."""
        try:
            return path in other.paths and other.content_id(path) == self.content_id(path)
        except LimitError:
            return False

    def relative(self, path: Path) -> str | None:
        """Where an absolute path is in this repository, if it is inside it.

        The revision's own links are followed, since a folder may have become a link since then, or a link a folder.
        """
        spelt = self._as_spelt(path)
        then = None if spelt is None else self._follow_links(spelt)
        if then is not None and (self.has(then) or self.submodule_holding(then)):
            return then
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            return None
        return real.relative_to(self.root).as_posix()

    def _as_spelt(self, path: Path) -> str | None:
        """The part of a path after the repository's root, which may itself be reached through a link."""
        absolute = Path(os.path.abspath(path))
        for start in (*reversed(absolute.parents), absolute):
            real = Path(os.path.realpath(start))
            if real.is_relative_to(self.root):
                return (real / absolute.relative_to(start)).relative_to(self.root).as_posix()
        return None

    def _follow_links(self, path: str) -> str | None:
        for _ in range(_MOST_LINKS):
            link = next((link for link in self._listing.links if f"{path}/".startswith(f"{link}/")), None)
            if link is None:
                return path
            target = os.fsdecode(self.repository.blob(self._listing.links[link], self._name(link)))
            path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target + path[len(link) :]))
        return None

    def open(self, path: str) -> BinaryIO:
        """A file of any size. For a Git LFS pointer, the file that it stands for."""
        try:
            data = self.raw(path)
        except LimitError:
            return self.repository.open_blob(self._listing.files[path], self._name(path))
        pointer = lfs.read_pointer(data)
        if pointer is None:
            return io.BytesIO(data)
        contents = lfs.find_contents(self.repository, pointer, path)
        if contents is None:
            raise lfs.not_fetched(self.repository, self._name(path), str(self.commit), path)
        return files.open_bytes(contents)

    def _object_id(self, path: str) -> str | None:
        return self._listing.files.get(path)

    def _commit(self) -> str | None:
        return self.commit

    def _name(self, path: str) -> str:
        return f"{path} at {self.revision}"

    def _fetch(self, path: str) -> bytes:
        object_id = self._listing.files[path]
        current = self.work_tree.already_read(path)
        if current is not None and self.work_tree.content_id(path) == object_id:
            return current
        return self.repository.blob(object_id, self._name(path))


def _is_regular(path: str) -> bool:
    try:
        return stat.S_ISREG(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise files.unreadable(path, error) from None
