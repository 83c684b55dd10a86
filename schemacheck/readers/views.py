"""The two kinds of `Tree` that readers are handed: the source code of a project, and one file by itself."""

from __future__ import annotations

import io
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from schemacheck import files
from schemacheck.library.places import Location
from schemacheck.library.side import NAMED
from schemacheck.readers.table import is_source_code
from schemacheck.trees.selection import Selection

if TYPE_CHECKING:
    from schemacheck.trees.folders import Folder

_FILES_BETWEEN_REPORTS = 50


def choose_files(folder: Folder, named: Collection[str], selection: Selection) -> dict[str, str]:
    """Each source file that the named paths stand for, with its path inside the one that holds it.

    That path is empty for a file that was named itself.
    """
    chosen = {}
    for path in named:
        if folder.is_file(path):
            chosen[path] = ""
            continue
        prefix = "" if path == "." else f"{path}/"
        for found in filter(is_source_code, folder.under(path)):
            chosen[found] = found.removeprefix(prefix)
    return {path: inside for path, inside in chosen.items() if not selection.excludes(folder.absolute(path), inside)}


class SourceTree:
    """A folder or a revision with some files chosen, as `choose_files` gives them."""

    def __init__(
        self, folder: Folder, chosen: Mapping[str, str], selection: Selection, progress: Callable[[str], None]
    ) -> None:
        self.folder = folder
        self.chosen = chosen
        self.selection = selection
        self._progress = progress
        self._texts: dict[str, bytes] = {}
        self._locations: dict[str, Location] = {}

    def paths(self) -> Collection[str]:
        return self._source_paths

    @cached_property
    def _source_paths(self) -> Collection[str]:
        return dict.fromkeys(filter(is_source_code, self.folder.paths))

    def read(self, path: str) -> bytes:
        if path not in self._texts:
            self._texts[path] = files.as_utf8(self.folder.raw(path))
            done = len(self._texts)
            if done % _FILES_BETWEEN_REPORTS == 0:
                self._progress(f"{done} of {max(len(self.chosen), done)} files")
        return self._texts[path]

    def defines(self, path: str) -> Mapping[str, str]:
        return self.selection.defines(self.folder.absolute(path), self.chosen.get(path) or path)

    def open(self, path: str) -> BinaryIO:
        return io.BytesIO(self.folder.raw(path))

    def locate(self, path: str) -> Location:
        if path not in self._locations:
            self._locations[path] = Location(files.shown(self.folder.absolute(path)), None, self.folder.revision)
        return self._locations[path]

    def file_keys(self, path: str) -> frozenset[str]:
        """The names by which another side's copy of a file is found, even in another folder."""
        return frozenset({self.folder.absolute(path), self.chosen.get(path, path) or NAMED})


class OneFile:
    """A file that was named itself and is not source code, such as a snapshot. Its one path is `place.path`."""

    def __init__(self, place: Location, open_stream: Callable[[], BinaryIO]) -> None:
        self.place = place
        self._open_stream = open_stream

    @classmethod
    def holding(cls, place: Location, data: bytes) -> OneFile:
        return cls(place, lambda: io.BytesIO(data))

    def paths(self) -> Collection[str]:
        return [self.place.path]

    def read(self, path: str) -> bytes:
        with self.open(path) as stream:
            return files.as_utf8(files.read_stream(stream, str(self.place)))

    def defines(self, path: str) -> Mapping[str, str]:
        return {}

    def open(self, path: str) -> BinaryIO:
        return self._open_stream()

    def locate(self, path: str) -> Location:
        return self.place
