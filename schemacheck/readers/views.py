"""The two kinds of `Tree` that readers are handed: the source code of a project, and one file by itself."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from msgspec import Struct

from schemacheck import files
from schemacheck.library.places import Location
from schemacheck.library.side import NAMED
from schemacheck.readers.table import Kind, is_source_code, sort_by_kind
from schemacheck.trees.content_ids import blob_id
from schemacheck.trees.selection import Selection

if TYPE_CHECKING:
    from schemacheck.trees.folders import Folder


class Choice(Struct, frozen=True):
    """How a file came to be chosen."""

    # Its path inside the source that was named. Empty if it was named itself.
    inside_source: str
    # Its real absolute path, and the one through the user's link if the source was named through one.
    absolute_paths: tuple[str, ...]


def choose_files(folder: Folder, named: Mapping[str, str], selection: Selection) -> dict[str, Choice]:
    """The source files that some paths of a folder stand for. `named` gives each path as the user spelt it."""
    chosen = {}
    for path, spelt in named.items():
        spelt = Path(os.path.abspath(spelt)).as_posix()
        if folder.is_file(path):
            chosen[path] = _choice("", folder.absolute(path), spelt)
            continue
        prefix = "" if path == "." else f"{path}/"
        for found in filter(is_source_code, folder.under(path)):
            inside = found.removeprefix(prefix)
            chosen[found] = _choice(inside, folder.absolute(found), f"{spelt}/{inside}")
    if not selection.exclude:
        return chosen
    return {path: choice for path, choice in chosen.items() if not _is_excluded(choice, selection)}


def _choice(inside_source: str, real: str, spelt: str) -> Choice:
    return Choice(inside_source, (real,) if real == spelt else (real, spelt))


def _is_excluded(choice: Choice, selection: Selection) -> bool:
    return any(selection.excludes(absolute, choice.inside_source) for absolute in choice.absolute_paths)


class SourceTree:
    """A folder or a revision with some files chosen."""

    def __init__(self, folder: Folder, chosen: Mapping[str, Choice], selection: Selection) -> None:
        self.folder = folder
        self.chosen = chosen
        self.selection = selection
        # Called with the path whenever a reader asks for a file.
        self.on_read: Callable[[str], None] | None = None
        self._texts: dict[str, bytes] = {}
        self._locations: dict[str, Location] = {}

    @cached_property
    def by_kind(self) -> dict[Kind, list[str]]:
        """The chosen files of each kind that has any, in order."""
        return sort_by_kind(self.chosen)

    def with_only(self, paths: Iterable[str]) -> SourceTree:
        """The same tree with other files chosen, whatever its selection says of them."""
        chosen = {path: self._choice(path) for path in paths}
        return SourceTree(self.folder, chosen, self.selection)

    def _choice(self, path: str) -> Choice:
        return self.chosen.get(path) or Choice(path, (self.folder.absolute(path),))

    def paths(self) -> Collection[str]:
        return self.folder.paths

    def read(self, path: str) -> bytes:
        if self.on_read is not None:
            self.on_read(path)
        if path not in self._texts:
            if self.folder.is_remote(path):
                self._fetch_with_others(path)
            self._texts[path] = files.as_utf8(self.folder.raw(path))
        return self._texts[path]

    def _fetch_with_others(self, path: str) -> None:
        """A partial clone fetches the chosen files in one batch, and all other sources in a second if one is needed."""
        if path in self.chosen:
            self.folder.prefetch(self.chosen)
        else:
            self.folder.prefetch([path, *filter(is_source_code, self.folder.paths)])

    def content_id(self, path: str) -> str:
        return self.folder.content_id(path)

    def defines(self, path: str) -> Mapping[str, str]:
        if (shared := self.selection.defines_of_every_file) is not None:
            return shared
        choice = self._choice(path)
        return self.selection.defines(choice.absolute_paths, choice.inside_source or path)

    def open(self, path: str) -> BinaryIO:
        return io.BytesIO(self.folder.raw(path))

    def locate(self, path: str) -> Location:
        if path not in self._locations:
            self._locations[path] = Location(files.shown(self.folder.absolute(path)), None, self.folder.revision)
        return self._locations[path]

    def file_keys(self, path: str) -> frozenset[str]:
        """The names by which another side's copy of a file is found, even in another folder."""
        return frozenset({self.folder.absolute(path), self._choice(path).inside_source or NAMED})

    def all_file_keys(self) -> set[str]:
        return {*map(self.folder.absolute, self.chosen), *(one.inside_source or NAMED for one in self.chosen.values())}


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

    def content_id(self, path: str) -> str:
        return blob_id(self.read(path))

    def defines(self, path: str) -> Mapping[str, str]:
        return {}

    def open(self, path: str) -> BinaryIO:
        return self._open_stream()

    def locate(self, path: str) -> Location:
        return self.place
