"""The files of one side: a plain folder, a git work tree, or a git revision. All choose files by one rule."""

from __future__ import annotations

import codecs
import hashlib
import os
import stat
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.trees.git import Repository
from schemacheck.trees.selection import SOURCE_SUFFIXES


def _is_source(path: str) -> bool:
    return path.lower().endswith(SOURCE_SUFFIXES)


def _is_regular(path: str) -> bool:
    try:
        return stat.S_ISREG(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise Error(f"{files.shown(path)}: cannot read it: {error.strerror}") from None


def normalised(data: bytes) -> bytes:
    if encoding := files.wide_encoding(data):
        data = data.decode(encoding, "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


class Folder:
    """A folder that git does not manage. Paths use `/` and start at `root`."""

    revision: str | None = None

    def __init__(self, root: Path) -> None:
        self.root = root
        self._raw: dict[str, bytes] = {}

    @cached_property
    def sources(self) -> Collection[str]:
        found = []
        for folder, subfolders, names in os.walk(self.root, onerror=self._unreadable):
            nested = folder != str(self.root) and (".git" in subfolders or ".git" in names)
            subfolders[:] = [] if nested else [name for name in subfolders if name != ".git"]
            paths = [] if nested else [os.path.join(folder, name) for name in names if _is_source(name)]
            found += [Path(path).relative_to(self.root).as_posix() for path in paths if _is_regular(path)]
        return dict.fromkeys(sorted(found))

    def _unreadable(self, error: OSError) -> None:
        raise Error(f"{files.shown(error.filename)}: cannot read it: {error.strerror}")

    def is_file(self, path: str) -> bool:
        return (self.root / path).is_file()

    def raw(self, path: str) -> bytes:
        if path not in self._raw:
            self._raw[path] = self._fetch(path)
        return self._raw[path]

    def _fetch(self, path: str) -> bytes:
        return files.read_bytes(f"{self.root}/{path}")

    def held(self, path: str) -> bytes | None:
        return self._raw.get(path)


class WorkTree(Folder):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root)
        self.repository = repository

    @cached_property
    def _listed(self) -> dict[str, str | None]:
        return self.repository.work_files()

    @cached_property
    def sources(self) -> Collection[str]:
        listed = sorted(item for item in self._listed.items() if _is_source(item[0]))
        return dict.fromkeys(path for path, blob in listed if blob or _is_regular(f"{self.root}/{path}"))

    def _fetch(self, path: str) -> bytes:
        blob = self._listed.get(path)
        if blob and not os.path.exists(self.root / path):
            return self.repository.blob(blob, path)
        return super()._fetch(path)


class Revision(Folder):
    """The files at one commit. A file that the work tree has read already, unchanged, is not fetched again."""

    def __init__(self, work: WorkTree, revision: str) -> None:
        super().__init__(work.root)
        self.revision = revision
        self._work = work
        commit = work.repository.resolve(revision)
        self.blobs = work.repository.blobs_at(commit) if commit else {}

    @cached_property
    def sources(self) -> Collection[str]:
        return dict.fromkeys(sorted(filter(_is_source, self.blobs)))

    def is_file(self, path: str) -> bool:
        return path in self.blobs

    def under(self, folder: str) -> list[str]:
        return [path for path in self.blobs if folder == "." or path.startswith(f"{folder}/")]

    def relative(self, path: Path) -> str | None:
        """Where an absolute path is in this repository, if it is inside it."""
        real = Path(os.path.realpath(path))
        return real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else None

    def _fetch(self, path: str) -> bytes:
        wanted, held = self.blobs[path], self._work.held(path)
        if held is not None:
            digest = hashlib.new("sha1" if len(wanted) == 40 else "sha256", b"blob %d\0" % len(held))
            digest.update(held)
            if digest.hexdigest() == wanted:
                return held
        return self._work.repository.blob(wanted, f"{path} at {self.revision}")
