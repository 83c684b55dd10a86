"""A `continue`, `break` or `return` that may or may not be taken.

The code after one is read as if it had not been, while we note what that code changes. Where the jump lands, each of
those names also gets back the value that it had at the jump, and each of those containers is in doubt.
"""

from __future__ import annotations

import bisect
import enum
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from schemacheck.readers.python.interpreter.guards import UNSURE, Guard, any_guard, both
from schemacheck.readers.python.interpreter.values import MISSING, Case, Container, Value, one_of

# No guard is worked out for more ways than this, so that a long loop with a `break` takes linear time.
_MOST_WAYS = 64


class Flow(enum.IntEnum):
    """Where control goes after a statement. A higher one skips more code."""

    NEXT = enum.auto()
    CONTINUE = enum.auto()
    BREAK = enum.auto()
    LEAVE = enum.auto()


class Write(Struct, frozen=True):
    """The value of one name, in the names of a scope or in the attributes of an object."""

    names: dict[str, Value]
    name: str
    value: Value


class Jump(Struct, frozen=True, eq=False):
    flow: Flow
    # When it is taken.
    guard: Guard
    # As `Machine.moment` counts.
    moment: int
    # How many of each had been noted when it was met.
    writes_before: int
    doubts_before: int


class _Doubt(Struct, frozen=True):
    """A change that is skipped by any jump since its container was made."""

    container: Container
    changed_at: int
    record: Callable[[], None]


class _History(Struct):
    """The values that one name has at the end of the first so many ways."""

    names: dict[str, Value]
    name: str
    cases: list[Case]
    ways_covered: int = 0

    def cover(self, ways: Sequence[Guard], count: int, value: Value) -> None:
        if count > self.ways_covered:
            # The guard of a way does not say that no earlier turn of a loop has jumped.
            guard = UNSURE
            if count - self.ways_covered <= _MOST_WAYS:
                guard = both(any_guard(ways[self.ways_covered : count]), UNSURE)
            self.cases.append(Case(guard, value))
            self.ways_covered = count


class Jumps:
    def __init__(self) -> None:
        # Those that have not landed yet, the earliest first.
        self.pending: list[Jump] = []
        self._overwritten: list[Write] = []
        self._doubts: list[_Doubt] = []

    def add(self, flow: Flow, guard: Guard, moment: int) -> None:
        if not self.pending:
            self._overwritten.clear()
            self._doubts.clear()
        self.pending.append(Jump(flow, guard, moment, len(self._overwritten), len(self._doubts)))

    def since(self, start: int, flow: Flow) -> list[Jump]:
        """Those from that place in `pending` on that skip no more code than `flow` does."""
        return [jump for jump in self.pending[start:] if jump.flow <= flow]

    def note_write(self, names: dict[str, Value], name: str) -> None:
        """To be called before a name changes, while any jump is pending."""
        self._overwritten.append(Write(names, name, names.get(name, MISSING)))

    def note_change(self, container: Container, record_doubt: Callable[[], None]) -> None:
        if self.pending and self.pending[-1].moment > container.made_at:
            self._doubts.append(_Doubt(container, self.pending[-1].moment, record_doubt))

    def land(self, jumps: Sequence[Jump], onward: Guard | None, out_of_reach: Value) -> list[Write]:
        """Put in doubt the changes that the jumps skip, and give the values that names have where they land.

        `onward` is the guard of the way with no jump, if there is one.
        """
        start = bisect.bisect_left(self.pending, jumps[0].moment, key=attrgetter("moment"))
        landed = set(jumps)
        self.pending[start:] = [jump for jump in self.pending[start:] if jump not in landed]
        moments = [jump.moment for jump in jumps]
        for doubt in self._doubts[jumps[0].doubts_before :]:
            is_skipped = bisect.bisect(moments, doubt.container.made_at) < bisect.bisect(moments, doubt.changed_at)
            if is_skipped and doubt.container is not out_of_reach:
                doubt.record()
        ways = [jump.guard for jump in jumps]
        if onward is not None:
            ways.append(onward)
        return self._merged_values(jumps, ways)

    def _merged_values(self, jumps: Sequence[Jump], ways: Sequence[Guard]) -> list[Write]:
        """What a name held at a jump is what the first write after that jump found there."""
        starts = [*(jump.writes_before for jump in jumps), len(self._overwritten)]
        histories: dict[tuple[int, str], _History] = {}
        for jumps_so_far, (start, end) in enumerate(pairwise(starts), start=1):
            for old in self._overwritten[start:end]:
                history = histories.setdefault((id(old.names), old.name), _History(old.names, old.name, []))
                history.cover(ways, jumps_so_far, _unless_placeholder(old.value, jumps[jumps_so_far - 1]))
        for history in histories.values():
            history.cover(ways, len(ways), history.names.get(history.name, MISSING))
        return [Write(history.names, history.name, one_of(history.cases)) for history in histories.values()]


def _unless_placeholder(value: Value, jump: Jump) -> Value:
    """What is still None or empty at an early `return` was never set up, and code that works does not use it."""
    return MISSING if jump.flow is Flow.LEAVE and value in (None, "") else value
