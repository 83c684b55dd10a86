"""Keeps the readers' work from one side for the next, and from one run for the next.

A stale answer would be a silent pass. So nothing is found by a file's name or age: an entry's key, or the test that
its reader puts it to, covers the contents of everything that it was made from. Our own code is part of every key.
"""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from schemacheck import cache_files, files
from schemacheck.schema.grammar import read_grammar
from schemacheck.trees import plain_data

T = TypeVar("T")
# For each digest of a key, its encoded values, the last used first.
Entries = dict[bytes, list[bytes]]

# A key has a value for each state of the files that it depends on: the work tree's, the base's, a release's.
_VALUES_OF_A_KEY = 4
_MOST_SHELF_BYTES = cache_files.MOST_FILE_BYTES // 2
# The libraries whose results are kept.
_PARSERS = ("lark", "yaml", "tree_sitter", "tree_sitter_cpp")
# From version 3 on, marshal's bytes depend on which objects happen to be shared.
_MARSHAL_FOR_KEYS = 2


class Shelf:
    """The entries of one kind. Keys and values are plain data, and a value is never None.

    The sides of a run are given the very same values, so nobody may change one that has been kept or found.
    """

    def __init__(self, stored: Entries) -> None:
        self._entries = stored
        self._values: dict[bytes, object] = {}
        self._used: set[bytes] = set()
        # Each digest and value that is new in this run.
        self.added: list[tuple[bytes, bytes]] = []

    def find(self, key: object, still_holds: Callable[[Any], bool] | None = None, stamp: bytes = b"") -> Any:
        """A value under the key that passes the test, or None. One that was kept with another stamp is not decoded."""
        digest = _digest(key)
        for encoded in self._entries.get(digest, ()):
            if not encoded.endswith(stamp):
                continue
            value = self._values[encoded] if encoded in self._values else plain_data.decode(encoded)
            if still_holds is None or still_holds(value):
                self._put_first(digest, encoded)
                self._values[encoded] = value
                return value
        return None

    def keep(self, key: object, value: object, stamp: bytes = b"") -> None:
        """Unlike a part of the key, a new stamp gets no room of its own. So the values of old edits do not pile up."""
        try:
            encoded = plain_data.encode(value) + stamp
        except RecursionError:
            return
        self._values[encoded] = value
        self.add(_digest(key), encoded)

    def remember(self, key: object, work: Callable[[], T]) -> T:
        """The result of `work`, which must depend on nothing but the key."""
        value: T | None = self.find(key)
        if value is None:
            value = work()
            self.keep(key, value)
        return value

    def add(self, digest: bytes, encoded: bytes) -> None:
        self._put_first(digest, encoded)
        self.added.append((digest, encoded))

    def _put_first(self, digest: bytes, encoded: bytes) -> None:
        """A baseline's value is used in every run, so a series of edits never pushes it out."""
        older = [other for other in self._entries.get(digest, ()) if other != encoded]
        self._entries[digest] = [encoded, *older][:_VALUES_OF_A_KEY]
        self._used.add(digest)

    def worth_storing(self) -> Entries:
        """What this run used, and then what earlier runs used last, as far as there is room."""
        kept: Entries = {}
        size = 0
        for digest in sorted(self._entries, key=lambda digest: digest not in self._used):
            size += len(digest) + sum(map(len, self._entries[digest]))
            if size > _MOST_SHELF_BYTES:
                break
            kept[digest] = self._entries[digest]
        return kept


class Cache:
    """The shelves of one project. With no `project`, nothing outlives the run."""

    def __init__(self, project: Path | None = None, *, may_fork: bool = False) -> None:
        self._project = project
        # Whether `sharing` may fill it from other processes.
        self.may_fork = may_fork
        self._shelves: dict[str, Shelf] = {}

    def shelf(self, name: str) -> Shelf:
        if name not in self._shelves:
            self._shelves[name] = Shelf(self._load(name))
        return self._shelves[name]

    def added_by(self, work: Callable[[], object]) -> bytes:
        """Do the work, and give what it puts on the shelves. It is for a fork, which never saves."""
        for shelf in self._shelves.values():
            shelf.added.clear()
        work()
        return marshal.dumps({name: shelf.added for name, shelf in self._shelves.items()})

    def take_over(self, added: bytes) -> None:
        for name, entries in marshal.loads(added).items():
            for entry in entries:
                self.shelf(name).add(*entry)

    @property
    def additions(self) -> int:
        """It grows whenever an answer had to be worked out."""
        return sum([len(shelf.added) for shelf in self._shelves.values()])

    def save(self) -> None:
        changed = {name: shelf for name, shelf in self._shelves.items() if shelf.added}
        if changed and self._project is not None and cache_files.folder() is not None:
            payloads = {name: marshal.dumps(shelf.worth_storing()) for name, shelf in changed.items()}
            cache_files.store_all(payloads, self._file_key())

    def _load(self, name: str) -> Entries:
        if self._project is None or cache_files.folder() is None:
            return {}
        payload = cache_files.load(name, self._file_key())
        if payload is None:
            return {}
        entries: Entries = marshal.loads(payload)
        return entries

    def _file_key(self) -> bytes:
        """The project only keeps its files apart from those of others. Its entries would be right anywhere."""
        return _own_code() + os.fsencode(str(self._project))


def digest_of_texts(texts: Iterable[str]) -> bytes:
    """Stands for many paths or content ids in an entry. None of them may hold a NUL."""
    return _digest_of_bytes("\0".join(texts).encode(errors="surrogatepass"))


def _digest_of_bytes(data: bytes) -> bytes:
    # Imported late, since a run on snapshots has no use for it.
    import hashlib

    return hashlib.blake2b(data, digest_size=20).digest()


def _digest(key: object) -> bytes:
    try:
        data = marshal.dumps(key, _MARSHAL_FOR_KEYS)  # type: ignore[arg-type]
    except ValueError:
        # It holds a record.
        data = b"record" + plain_data.encode(key)
    return _digest_of_bytes(data)


@cache
def _own_code() -> bytes:
    """A digest of this package's files, of Python's version and of the parsers that are installed."""
    import hashlib

    digest = hashlib.sha256(f"{sys.version}{read_grammar()}".encode())
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            if name.endswith(".py"):
                content = files.read_bytes(f"{folder}/{name}")
                digest.update(b"%s %d " % (os.fsencode(name), len(content)) + content)
    digest.update(repr(list(map(_installed_copy, _PARSERS))).encode())
    return digest.digest()


def _installed_copy(module: str) -> tuple[str, int] | None:
    """Changes whenever a library is installed again. Asking for its version would take ten times as long."""
    from importlib.util import find_spec

    spec = find_spec(module)
    if spec is None or spec.origin is None:
        return None
    return spec.origin, os.stat(spec.origin).st_mtime_ns
