"""Finds the file that a Git LFS pointer stands for, without running git-lfs."""

from __future__ import annotations

import re
import shlex
from pathlib import Path

from msgspec import Struct

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.trees.git import Repository

_POINTER = re.compile(rb"version https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize ([0-9]{1,20})\n?")


class NotFetchedError(Error):
    """A file that is kept in Git LFS, and that this clone does not have."""


class Pointer(Struct, frozen=True):
    sha256: str
    size: int


def read_pointer(data: bytes) -> Pointer | None:
    match = _POINTER.fullmatch(data)
    return None if match is None else Pointer(match[1].decode(), int(match[2]))


def find_contents(repository: Repository, pointer: Pointer, path: str) -> Path | None:
    """The copy in the clone's store, or else the work tree's file at `path` if that has not changed."""
    stored = repository.shared_folder / "lfs/objects" / pointer.sha256[:2] / pointer.sha256[2:4] / pointer.sha256
    if _has_size(stored, pointer.size):
        return stored
    checked_out = repository.root / path
    if _has_size(checked_out, pointer.size):
        with files.open_bytes(checked_out) as stream:
            # Imported late, since few runs have such a file.
            import hashlib

            digest = hashlib.sha256()
            while chunk := stream.read(1 << 20):
                digest.update(chunk)
        if digest.hexdigest() == pointer.sha256:
            return checked_out
    return None


def not_fetched(repository: Repository, name: str, commit: str, path: str) -> NotFetchedError:
    remotes = repository.words("remote")
    remote = remotes[0] if remotes and "origin" not in remotes else "origin"
    command = shlex.join(["git", "lfs", "fetch", remote, commit, f"--include={path}"])
    return NotFetchedError(f"{name}: this file is kept in Git LFS, and the clone lacks that version. Run: {command}")


def _has_size(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size == size
