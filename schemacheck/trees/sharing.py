"""Shares work between cores, by way of the cache.

A second process hands back nothing but what it has put on the cache's shelves. The first process still does all the
work, and finds those answers waiting. So no result changes if there is no idle core, or if the other process fails.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

from schemacheck.trees import second_process
from schemacheck.trees.cache import Cache
from schemacheck.trees.second_process import SecondProcess, Tokens

Item = TypeVar("Item")
Result = TypeVar("Result")

# With less work left than this, a second process costs more than it saves.
SECONDS_WORTH_SHARING = 0.1
# One slow item, such as the file that was edited, says nothing about the others.
_MISSES_TO_JUDGE_BY = 2


@contextmanager
def filled_meanwhile(cache: Cache, work: Callable[[], object]) -> Iterator[None]:
    """If a core is idle, have it do `work` while the block runs."""
    if not _take_core(cache):
        yield
        return
    with _filled_by_second_process(cache, work):
        yield


def map_shared(cache: Cache, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The result for each item. `work` must keep its results in the cache, and look there first.

    Once a core is idle and enough is left to do, a second process works through the items from the other end.
    """
    results: list[Result] = []
    misses, seconds_on_misses = 0, 0.0
    for done, item in enumerate(items):
        if misses >= _MISSES_TO_JUDGE_BY:
            seconds_left = seconds_on_misses / done * (len(items) - done - 1)
            if seconds_left > SECONDS_WORTH_SHARING and _take_core(cache):
                return results + _from_both_ends(cache, work, items[done:])
        additions, start = cache.additions, time.perf_counter()
        results.append(work(item))
        if cache.additions > additions:
            misses += 1
            seconds_on_misses += time.perf_counter() - start
    return results


def _from_both_ends(cache: Cache, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    unclaimed = Tokens(len(items))

    def until_they_meet(in_order: Iterable[Item]) -> list[Result]:
        return [work(item) for item in in_order if unclaimed.take()]

    with closing(unclaimed), _filled_by_second_process(cache, lambda: until_they_meet(reversed(items))):
        ours = until_they_meet(items)
    return [*ours, *map(work, items[len(ours) :])]


def _take_core(cache: Cache) -> bool:
    return cache.may_fork and second_process.idle_cores().take()


@contextmanager
def _filled_by_second_process(cache: Cache, work: Callable[[], object]) -> Iterator[None]:
    with closing(SecondProcess(lambda: cache.added_by(work))) as process:
        yield
        added = process.result()
    if added is not None:
        cache.take_over(added)
