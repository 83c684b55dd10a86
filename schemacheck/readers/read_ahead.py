"""On a project's first run, a second process reads the files of one kind while the first reads the others."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from schemacheck.readers.reading import Reader, Request, Tree
from schemacheck.readers.table import Kind
from schemacheck.trees.cache import Cache

# With fewer files of a kind than this, a second process costs more than it saves.
FILES_WORTH_A_PROCESS = 100


class ReadAhead:
    """Goes through the trees in turn, so it is at work on the baseline while we put the checked side together."""

    def __init__(self, kind: Kind, requests: Sequence[Request], get_reader: Callable[[], Reader]) -> None:
        """The requests share one cache. Only the second process calls `get_reader`, so we do not wait for imports."""
        # Imported late, since a run on snapshots shares no work.
        from schemacheck.trees.sharing import SpareWork

        def fill_cache(request: Request) -> None:
            get_reader().read(replace(request, only_fills_cache=True))

        self.kind = kind
        self._pending = deque(request.tree for request in requests)
        self._work = SpareWork(requests[0].cache, *(partial(fill_cache, request) for request in requests))
        self._work.start()

    def is_pending(self, tree: Tree) -> bool:
        return tree in self._pending

    def wait_for(self, tree: Tree) -> None:
        """Put what was found in this tree, and in those before it, into the cache."""
        while self.is_pending(tree):
            self._pending.popleft()
            self._work.wait_for_step()

    def close(self) -> None:
        self._work.close()


def kind_to_read_ahead(by_kind: Mapping[Kind, Sequence[str]], project_cache: Cache) -> Kind | None:
    """One of several kinds that have many files, and are about to be read in this project for the first time.

    Asking marks them as read, so a later side or run gets None.
    """
    slow = []
    for kind, selected in by_kind.items():
        if len(selected) >= FILES_WORTH_A_PROCESS:
            read_before = project_cache.shelf("kinds-read")
            if read_before.find(kind.name) is None:
                read_before.keep(kind.name, True)
                slow.append(kind)
    if len(slow) < 2:
        return None
    return slow[0]
