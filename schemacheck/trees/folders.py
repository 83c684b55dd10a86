"""The files of one side: a plain folder, a git work tree, or a git revision.

All three list files by one rule: regular files only, with no symlinks and nothing from a nested repository.
"""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.trees.git import Repository
from schemacheck.trees.revisions import resolve


class Folder:
    """A folder that git does not manage. Paths use `/` and start at `root`, which is itself the path `.`."""

    revision: str | None = None

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = root.as_posix().rstrip("/") + "/"
        self._contents: dict[str, bytes] = {}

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

    def already_read(self, path: str) -> bytes | None:
        return self._contents.get(path)

    def _fetch(self, path: str) -> bytes:
        return files.read_bytes(self.absolute(path))


class WorkTree(Folder):
    """A checkout: tracked and untracked files, less the ignored ones. What a sparse one omits is read from git."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root)
        self.repository = repository

    @cached_property
    def _listed(self) -> dict[str, str | None]:
        return self.repository.work_files()

    @cached_property
    def paths(self) -> Collection[str]:
        present = [path for path, omitted in self._listed.items() if omitted or _is_regular(self.absolute(path))]
        return dict.fromkeys(sorted(present))

    def _fetch(self, path: str) -> bytes:
        object_id = self._listed.get(path)
        if object_id and not os.path.exists(self.absolute(path)):
            return self.repository.blob(object_id, path)
        return super()._fetch(path)


class Revision(Folder):
    """The files at one commit. A file that the work tree has read already, unchanged, is not fetched again."""

    def __init__(self, work_tree: WorkTree, revision: str) -> None:
        super().__init__(work_tree.root)
        self.revision = revision
        self.work_tree = work_tree
        self._blobs: dict[str, str] = {}
        # None for HEAD before the first commit.
        self.commit = resolve(work_tree.repository, revision)
        if self.commit is not None:
            self._blobs = work_tree.repository.blobs_at(self.commit)

    def is_ancestor_of_head(self) -> bool:
        """False where that is not known."""
        if self.commit is None:
            return False
        try:
            return self.work_tree.repository.ask("merge-base", "--is-ancestor", self.commit, "HEAD") is not None
        except Error:
            return False

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys(sorted(self._blobs))

    def is_file(self, path: str) -> bool:
        return path in self._blobs

    def has(self, path: str) -> bool:
        """Whether there is a file or a folder at the path."""
        return self.is_file(path) or bool(self.under(path))

    def relative(self, path: Path) -> str | None:
        """Where an absolute path is in this repository, if it is inside it."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            return None
        return real.relative_to(self.root).as_posix()

    def _fetch(self, path: str) -> bytes:
        object_id = self._blobs[path]
        current = self.work_tree.already_read(path)
        if current is not None and _has_object_id(current, object_id):
            return current
        return self.work_tree.repository.blob(object_id, f"{path} at {self.revision}")


def _has_object_id(data: bytes, object_id: str) -> bool:
    algorithm = "sha1" if len(object_id) == 40 else "sha256"
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest() == object_id


def _is_regular(path: str) -> bool:
    try:
        return stat.S_ISREG(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise files.unreadable(path, error) from None
