"""A digest for each file that changes whenever the file does, or anything that it includes."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence

from schemacheck.readers.cpp.language.files import File


class Fingerprints:
    """Each digest is made from those of the file's includes, so that shared headers are visited once."""

    def __init__(self, includes_of: Callable[[File], Sequence[File]]) -> None:
        self._includes_of = includes_of
        self._digests: dict[File, bytes] = {}

    def of(self, file: File) -> bytes:
        if file not in self._digests:
            for circle in self._circles(file):
                self._add(circle)
        return self._digests[file]

    def _add(self, circle: list[File]) -> None:
        """Files that include each other all depend on the same things."""
        members = set(circle)
        digest = hashlib.blake2b(digest_size=20)
        for file in sorted(circle, key=lambda file: file.path):
            includes = self._includes_of(file)
            digest.update(repr((file.path, file.content_id, [each.path for each in includes])).encode())
            digest.update(b"".join([self._digests[each] for each in includes if each not in members]))
        for file in circle:
            self._digests[file] = digest.digest() + repr(file.path).encode()

    def _circles(self, root: File) -> Iterator[list[File]]:
        """The groups of files that include each other, each after those that it includes. Most hold one file.

        This is the path-based algorithm for strongly connected components.
        """
        # The files that belong to no finished group yet, their places in that list, and where groups may start there.
        waiting = [root]
        places = {root: 0}
        starts = [0]
        path = [(root, iter(self._includes_of(root)))]
        while path:
            file, rest = path[-1]
            included = next((each for each in rest if each not in self._digests), None)
            if included is None:
                path.pop()
                if starts[-1] == places[file]:
                    yield waiting[starts[-1] :]
                    del waiting[starts.pop() :]
            elif included in places:
                while starts[-1] > places[included]:
                    starts.pop()
            else:
                places[included] = len(waiting)
                starts.append(len(waiting))
                waiting.append(included)
                path.append((included, iter(self._includes_of(included))))
