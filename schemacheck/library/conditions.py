"""The `#if` or `if` that a declaration or a use stands under.

A condition is a formula of and, or and not over tests whose values are unknown, such as `defined(USE_ROCM)`. Tests
with different texts count as independent, so a reader should spell each in one way.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

import attrs

_TEST, _NOT, _AND, _OR = "test", "not", "and", "or"
_OPPOSITE_COMPARISONS = {"<": ">=", "<=": ">", "!=": "==", "is not": "is", "not in": "in"}
# Deciding a formula can take exponential time. After this many cases it is taken to be possible.
_MOST_CASES = 4096


@attrs.frozen(cache_hash=True)
class Condition:
    """Make one with `unknown_test` or `comparison`, and combine them with `&`, `|` and `~`."""

    operator: str
    text: str = ""
    parts: tuple[Condition, ...] = ()

    def __and__(self, other: Condition) -> Condition:
        return all_of((self, other))

    def __or__(self, other: Condition) -> Condition:
        return any_of((self, other))

    def __invert__(self) -> Condition:
        if self.operator == _TEST:
            return Condition(_NOT, parts=(self,))
        if self.operator == _NOT:
            return self.parts[0]
        opposites = [~part for part in self.parts]
        if self.operator == _AND:
            return any_of(opposites)
        return all_of(opposites)

    def __str__(self) -> str:
        if self.operator == _TEST:
            return self.text
        if self == ALWAYS:
            return "always"
        if self == NEVER:
            return "never"
        if self.operator == _NOT:
            tested = self.parts[0].text
            return f"not ({tested})" if " " in tested else f"not {tested}"
        return f" {self.operator} ".join(_bracketed(part) for part in self.parts)

    def sorted(self) -> Condition:
        """The same condition with its parts in a fixed order, so that `a and b` is spelt as `b and a` is."""
        return attrs.evolve(self, parts=tuple(sorted((part.sorted() for part in self.parts), key=str)))

    def can_hold(self) -> bool:
        """Whether some build may meet this condition. False is certain."""
        return _can_hold(self)

    def excludes(self, other: Condition) -> bool:
        """Whether the two can never hold in one build. True is certain."""
        return not (self & other).can_hold()

    def implies(self, other: Condition) -> bool:
        """Whether `other` holds in every build in which this one does. True is certain."""
        return self == other or self.excludes(~other)


ALWAYS = Condition(_AND)
NEVER = Condition(_OR)


def unknown_test(text: str) -> Condition:
    """A test that one build may pass and another fail."""
    return Condition(_TEST, text)


def comparison(left: str, operator: str, right: str) -> Condition:
    """A comparison, spelt so that `a < b` is known to be the opposite of `a >= b`."""
    if operator in _OPPOSITE_COMPARISONS:
        return ~unknown_test(f"{left} {_OPPOSITE_COMPARISONS[operator]} {right}")
    return unknown_test(f"{left} {operator} {right}")


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(_AND, conditions, decisive=NEVER)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(_OR, conditions, decisive=ALWAYS)


def _joined(operator: str, conditions: Iterable[Condition], decisive: Condition) -> Condition:
    """A flat formula with no part twice. One part that is `decisive` settles the whole."""
    parts: dict[Condition, None] = {}
    for condition in conditions:
        if condition == decisive:
            return decisive
        if condition.operator == operator:
            parts.update(dict.fromkeys(condition.parts))
        else:
            parts[condition] = None
    if any(part.operator == _NOT and part.parts[0] in parts for part in parts):
        return decisive
    if len(parts) == 1:
        return next(iter(parts))
    return Condition(operator, parts=tuple(parts))


def _bracketed(condition: Condition) -> str:
    if condition.operator in (_AND, _OR):
        return f"({condition})"
    return str(condition)


@lru_cache(maxsize=4096)
def _can_hold(condition: Condition) -> bool:
    """Tries both values of one test after another, until a case comes out true or none is left."""
    pending = [condition]
    for _ in range(_MOST_CASES):
        if not pending:
            return False
        case = pending.pop()
        if case == ALWAYS:
            return True
        if case != NEVER:
            test = _first_test(case)
            pending += [_assuming(case, test, NEVER), _assuming(case, test, ALWAYS)]
    return True


def _first_test(condition: Condition) -> Condition:
    while condition.operator != _TEST:
        condition = condition.parts[0]
    return condition


def _assuming(condition: Condition, test: Condition, value: Condition) -> Condition:
    """What is left of a formula once one test has a value."""
    if condition.operator == _TEST:
        return value if condition == test else condition
    parts = [_assuming(part, test, value) for part in condition.parts]
    if condition.operator == _NOT:
        return ~parts[0]
    if condition.operator == _AND:
        return all_of(parts)
    return any_of(parts)
