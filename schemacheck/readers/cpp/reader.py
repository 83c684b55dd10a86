"""The reader as the table of readers sees it. A side that has been read before is taken from the cache."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.watched_tree import WatchedTree, digest_of, listing_digest
from schemacheck.readers.reading import Reading, Request
from schemacheck.trees import plain_data

if TYPE_CHECKING:
    from schemacheck.library.uses.use import Use
    from schemacheck.readers.cpp.whole_side import SideReader


class _KeptSide(Struct, frozen=True):
    # It is not in the key, or each new file of a work tree would leave one more side in the cache.
    listing: bytes
    # The files that were asked about, and `digest_of` them. One string is quicker to restore, so each ends in NUL.
    paths: str
    digest: bytes
    # The parts of a `WholeSide`, which are decoded only once the test has passed.
    declarations: bytes
    kernels: list[bytes] | None


class CppReader:
    def __init__(self) -> None:
        self._has_read_kernels = False
        # Two sides often have the same declarations, and have most of their kernels in common.
        self._declarations: plain_data.Memo[Reading] = plain_data.Memo()
        self._kernels: plain_data.Memo[list[Use]] = plain_data.Memo()

    def read(self, request: Request) -> Reading:
        self._has_read_kernels |= request.wants_uses
        shelf = request.cache.shelf("cpp-sides")
        key = list(request.selected), request.wants_earlier_gaps
        kept: _KeptSide | None = shelf.find(key, _test_for(request))
        if kept is None:
            kept = self._read_anew(request)
            shelf.keep(key, kept)
        if request.only_fills_cache:
            return Reading()
        reading = self._declarations.decode(kept.declarations)
        if not request.wants_uses:
            return reading
        kernels = [use for part in kept.kernels or () for use in self._kernels.decode(part)]
        return replace(reading, uses=list(dict.fromkeys(kernels)))

    def _read_anew(self, request: Request) -> _KeptSide:
        tree = WatchedTree(request.tree)
        # Once one side has been read with its kernels, another finds most of its files in the cache that way.
        side = self._side_reader.read(replace(request, tree=tree, wants_uses=self._has_read_kernels))
        paths = sorted(tree.asked_about)
        return _KeptSide(
            listing=listing_digest(request.tree),
            paths="".join(f"{path}\0" for path in paths),
            digest=digest_of(paths, request.tree),
            declarations=self._declarations.encode(side.declarations),
            kernels=side.kernels,
        )

    @cached_property
    def _side_reader(self) -> SideReader:
        # Imported late, since a change that touches no C++ needs none of it.
        from schemacheck.readers.cpp.whole_side import SideReader

        return SideReader()


def _test_for(request: Request) -> Callable[[_KeptSide], bool]:
    """Tells whether a side that was kept under the request's key is the answer to it."""
    listing = listing_digest(request.tree)

    # The states of one project mostly depend on the same files.
    @cache
    def digest_today(paths: str) -> bytes:
        return digest_of(paths.split("\0")[:-1], request.tree)

    def answers(kept: _KeptSide) -> bool:
        if request.wants_uses and kept.kernels is None:
            return False
        # The listing comes first, since a file that is gone has no id.
        return kept.listing == listing and kept.digest == digest_today(kept.paths)

    return answers
