"""The spellings of sources, as users write them. Each is called a spec: `csrc`, `git:v1.0`, `torch:` or `-`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.readers.table import kind_spelt

STDIN = "-"
TORCH = "torch:"
GIT = "git:"


class GitSpec(NamedTuple):
    """`git:REV:PATH` taken apart. A bare `git:REV` has no path, and stands for the checked files."""

    revision: str
    path: str | None


def is_path(spec: str) -> bool:
    return spec != STDIN and not spec.startswith(GIT) and kind_spelt(spec) is None


def split_git(spec: str) -> GitSpec:
    revision, colon, path = spec.removeprefix(GIT).partition(":")
    if not revision:
        raise Error(f"{spec}: expected a revision, as in git:origin/main... or git:v1.0:PATH")
    return GitSpec(revision, path if colon else None)


def label(specs: Sequence[str]) -> str:
    """What reports call a side."""
    return ", ".join(files.shown(spec) if is_path(spec) else spec for spec in specs)


def missing_path(spec: str) -> Error:
    """The error for a path that does not exist, with a guess at what was meant."""
    if spec.startswith(("http://", "https://")):
        return Error(f"{spec}: schemacheck does not download. Pipe the file in, and name it as '-'")
    message = f"{files.shown(spec)}: no such file or folder"
    if spec == "torch":
        message += ". The live registry is written 'torch:'"
    elif spec.startswith(("origin/", "HEAD")) or spec in ("main", "master"):
        message += f". A revision is written git:{spec}"
    return Error(message)
