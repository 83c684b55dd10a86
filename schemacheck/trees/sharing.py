"""Shares work between cores, by way of the cache.

A second process hands back nothing but what it has put on the cache's shelves. The first process still does all the
work, and finds those answers waiting. So no result changes if there is no idle core, or if the other process fails.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Self, TypeVar

from schemacheck.trees import second_process
from schemacheck.trees.cache import Cache
from schemacheck.trees.second_process import SecondProcess, Tokens

Item = TypeVar("Item")
Result = TypeVar("Result")

# With less work left than this, a second process costs more than it saves: after a fork, both copy what they touch.
SECONDS_WORTH_SHARING = 0.1
# One slow item, such as the file that was edited, says nothing about the others.
_MISSES_TO_JUDGE_BY = 2


class SpareWork:
    """Work that is needed after a `with` block, and that another core may do while the block runs.

    It may have several steps, so that the block can use the first while the others are still being done.
    """

    def __init__(self, cache: Cache, *steps: Callable[[], object]) -> None:
        self._cache = cache
        self._steps = steps
        self._steps_left = len(steps)
        self._process: SecondProcess | None = None

    def __enter__(self) -> Self:
        return self

    def start(self) -> bool:
        """False if no core is idle, or if the work was started before."""
        if self._process is not None or not (self._cache.may_fork and second_process.idle_cores().take()):
            return False
        self._process = SecondProcess([partial(self._cache.added_by, step) for step in self._steps])
        return True

    def wait_for_step(self) -> None:
        """Put what the next step has found on the shelves. It does nothing if the work was not started."""
        if self._process is not None:
            self._steps_left -= 1
            if added := self._process.next_result():
                self._cache.take_over(added)

    def close(self) -> None:
        """End the process, whatever steps are left. Whoever uses no `with` block must call it."""
        if self._process is not None:
            self._process.close()

    def __exit__(self, error_class: type[BaseException] | None, *details: object) -> None:
        """The process never outlives the block."""
        with closing(self):
            while self._process is not None and error_class is None and self._steps_left > 0:
                self.wait_for_step()


def map_shared(
    cache: Cache, work: Callable[[Item], Result], items: Sequence[Item], rather: SpareWork | None = None
) -> list[Result]:
    """The result for each item. `work` must keep its results in the cache, and look there first.

    Once a core is idle and enough is left to do, a second process works through the items from the other end. Both
    may then parse the same imports and headers, so other work that is waiting can go first: that is `rather`.
    """
    if not cache.may_fork:
        return list(map(work, items))
    results: list[Result] = []
    pace = _Pace(cache)
    # Each item is claimed by one of the two, so they stop where they meet.
    unclaimed = Tokens(len(items))

    def from_the_other_end() -> None:
        for item in reversed(items):
            if not unclaimed.take():
                break
            work(item)

    with closing(unclaimed), SpareWork(cache, from_the_other_end) as helper:
        while unclaimed.take():
            if pace.is_worth_sharing(len(items) - len(results) - 1) and not (rather and rather.start()):
                helper.start()
            with pace.timing():
                results.append(work(items[len(results)]))
    return [*results, *map(work, items[len(results) :])]


class _Pace:
    """Tells how long the other items will take. Those that are in the cache count for nothing."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._items = self._misses = 0
        self._seconds = 0.0

    @contextmanager
    def timing(self) -> Iterator[None]:
        additions, start = self._cache.additions, time.perf_counter()
        yield
        self._items += 1
        if self._cache.additions > additions:
            self._misses += 1
            self._seconds += time.perf_counter() - start

    def is_worth_sharing(self, items_left: int) -> bool:
        if self._misses < _MISSES_TO_JUDGE_BY:
            return False
        return self._seconds / self._items * items_left > SECONDS_WORTH_SHARING
