"""Which way the undecided tests went on the way to a statement, or to one of a value's options.

The interpreter only notes this, cheaply. What the tests mean is worked out for the few places that a host asks about.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec import Struct, field

from schemacheck.readers.python.interpreter.source import Source

# A guard that is made of more tests than this is given up, so that a long run of `if`s cannot make guards grow.
_MOST_TESTS = 64


class Fork(Struct, frozen=True, eq=False):
    """One time that control could go two ways: the test of an `if`, a `try`, or a `case`."""

    node: ast.expr | ast.Try | ast.TryStar
    source: Source
    # Whether a function hides a name of the module there.
    is_local: Callable[[str], bool]
    # The values of the simple tests that `and`, `or` and `not` combine in `node`.
    operands: Mapping[ast.expr, object] = field(default_factory=dict)
    # The names that its function has declared `global` or `nonlocal`, and so sets itself.
    outer_names: Collection[str] = ()

    def went(self, outcome: bool) -> Guard:
        """For a `try`, True means that its body ran to the end."""
        return Guard(fork=self, outcome=outcome)


class Guard(Struct, frozen=True, eq=False, kw_only=True):
    """Either one outcome of a fork, or all of `parts`, or any of them."""

    fork: Fork | None = None
    outcome: bool = True
    parts: tuple[Guard, ...] = ()
    needs_all: bool = True
    size: int = 1


# Nothing stands in the way.
CERTAIN = Guard(size=0)
# Control may or may not come this way, and no test says when.
UNSURE = Guard()


def both(first: Guard, second: Guard) -> Guard:
    if first is CERTAIN or first is second:
        return second
    if second is CERTAIN:
        return first
    if first.size + second.size > _MOST_TESTS:
        return Guard(parts=(UNSURE, second), size=second.size + 1) if second.size < _MOST_TESTS else UNSURE
    return Guard(parts=(first, second), size=first.size + second.size)


def all_guards(guards: Iterable[Guard]) -> Guard:
    joined = CERTAIN
    for guard in guards:
        joined = both(joined, guard)
    return joined


def any_guard(guards: Iterable[Guard]) -> Guard:
    parts = tuple(dict.fromkeys(guards))
    if len(parts) == 1:
        return parts[0]
    if CERTAIN in parts:
        return CERTAIN
    size = sum(part.size for part in parts)
    if not parts or size > _MOST_TESTS:
        return UNSURE
    return Guard(parts=parts, needs_all=False, size=size)


def outcomes_in(guard: Guard) -> list[Guard]:
    """The simple guards that a guard is made of. `UNSURE` is one."""
    if guard.parts:
        return [simple for part in guard.parts for simple in outcomes_in(part)]
    return [] if guard is CERTAIN else [guard]
