"""Notes which files a reading depends on, so that it can be told later whether the reading still holds."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import BinaryIO

from schemacheck.library.places import Location
from schemacheck.readers.reading import Tree
from schemacheck.trees.cache import digest_of_texts


class WatchedTree:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        # The files about which anything was asked, other than whether they exist.
        self.asked_about: set[str] = set()

    def paths(self) -> Collection[str]:
        return self._tree.paths()

    def read(self, path: str) -> bytes:
        self.asked_about.add(path)
        return self._tree.read(path)

    def content_id(self, path: str) -> str:
        self.asked_about.add(path)
        return self._tree.content_id(path)

    def defines(self, path: str) -> Mapping[str, str]:
        self.asked_about.add(path)
        return self._tree.defines(path)

    def open(self, path: str) -> BinaryIO:
        self.asked_about.add(path)
        return self._tree.open(path)

    def locate(self, path: str) -> Location:
        return self._tree.locate(path)


def listing_digest(tree: Tree) -> bytes:
    """Changes when a file of any kind comes or goes, which can change what an include means."""
    return digest_of_texts(tree.paths())


def digest_of(paths: Sequence[str], tree: Tree) -> bytes:
    """Changes when the contents or the build macros of any of the files do."""
    return digest_of_texts([*map(tree.content_id, paths), repr(list(map(tree.defines, paths)))])
