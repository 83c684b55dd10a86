"""The `#if` or `if` that a declaration or a use stands under.

A condition is a formula of and, or and not over tests whose values are unknown, such as `defined(USE_ROCM)`. Tests
with different texts count as independent, so a reader should spell each in one way. The exceptions are tests of one
integer, such as `V >= 12` and `V == 9`, and `defined(V)` beside those.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

_TEST, _NOT, _AND, _OR = "test", "not", "and", "or"
_OPPOSITE_COMPARISONS = {"<": ">=", "<=": ">", "!=": "==", "is not": "is", "not in": "in"}
# Deciding a formula can take exponential time. After this many cases it is taken to be possible.
_MOST_CASES = 4096
# Headers put the same few formulas together again and again, so this many results of each kind are kept.
_RESULTS_KEPT = 4096


class Condition(Struct, frozen=True, cache_hash=True):
    """Make one with `unknown_test` or `comparison`, and combine them with `&`, `|` and `~`."""

    operator: str
    text: str = ""
    parts: tuple[Condition, ...] = ()

    def __and__(self, other: Condition) -> Condition:
        return all_of((self, other))

    def __or__(self, other: Condition) -> Condition:
        return any_of((self, other))

    def __invert__(self) -> Condition:
        return _opposite(self)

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
        return replace(self, parts=tuple(sorted((part.sorted() for part in self.parts), key=str)))

    def tests(self) -> set[str]:
        """The texts of the tests that it is made of."""
        if self.operator == _TEST:
            return {self.text}
        return {text for part in self.parts for text in part.tests()}

    def ignoring(self, tests: Collection[str]) -> Condition:
        """What is left if these tests come out as is needed, wherever they stand."""
        if _is_simple(self):
            return ALWAYS if _first_test(self).text in tests else self
        return _joined(self.operator, tuple(part.ignoring(tests) for part in self.parts))

    def can_hold(self) -> bool:
        """Whether some build may meet this condition. False is certain."""
        return _can_hold(self)

    def excludes(self, other: Condition) -> bool:
        """Whether the two can never hold in one build. True is certain."""
        # Most declarations and uses have no condition.
        if self is ALWAYS and other is ALWAYS:
            return False
        return _exclude(self, other)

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
    return _joined(_AND, tuple(conditions))


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(_OR, tuple(conditions))


@lru_cache(maxsize=_RESULTS_KEPT)
def _opposite(condition: Condition) -> Condition:
    if condition.operator == _TEST:
        return Condition(_NOT, parts=(condition,))
    if condition.operator == _NOT:
        return condition.parts[0]
    opposites = [~part for part in condition.parts]
    if condition.operator == _AND:
        return any_of(opposites)
    return all_of(opposites)


@lru_cache(maxsize=_RESULTS_KEPT)
def _joined(operator: str, conditions: tuple[Condition, ...]) -> Condition:
    """A flat formula with no part twice."""
    # One such part settles the whole.
    decisive = NEVER if operator == _AND else ALWAYS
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
    for nested in [part for part in parts if part.operator in (_AND, _OR)]:
        # `a and (not a or b)` is `a and b`, and `a and (a or b)` is `a`.
        if any(inner in parts for inner in nested.parts):
            del parts[nested]
        elif contradicted := {inner for inner in nested.parts if _is_simple(inner) and ~inner in parts}:
            rest = _joined(nested.operator, tuple(inner for inner in nested.parts if inner not in contradicted))
            return _joined(operator, tuple(rest if part is nested else part for part in parts))
    if len(parts) == 1:
        return next(iter(parts))
    return Condition(operator, parts=tuple(parts))


def _is_simple(condition: Condition) -> bool:
    return condition.operator in (_TEST, _NOT)


def _bracketed(condition: Condition) -> str:
    return str(condition) if _is_simple(condition) else f"({condition})"


@lru_cache(maxsize=_RESULTS_KEPT)
def _exclude(one: Condition, other: Condition) -> bool:
    return not (one & other).can_hold()


@lru_cache(maxsize=_RESULTS_KEPT)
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
        return _test_assuming(condition, test, value)
    parts = [_assuming(part, test, value) for part in condition.parts]
    if condition.operator == _NOT:
        return ~parts[0]
    if condition.operator == _AND:
        return all_of(parts)
    return any_of(parts)


class _Range(Struct, frozen=True):
    """Says that an integer lies between two bounds, both included."""

    subject: str
    low: float
    high: float

    def covers(self, other: _Range) -> bool:
        return self.low <= other.low and other.high <= self.high

    def meets(self, other: _Range) -> bool:
        return self.low <= other.high and other.low <= self.high


def _test_assuming(other: Condition, test: Condition, value: Condition) -> Condition:
    """What is left of one test once another has a value."""
    if other == test:
        return value
    if value == ALWAYS and other.text == f"defined({test.text})":
        return ALWAYS
    known = _range_of(test.text, holds=value == ALWAYS)
    if known is None:
        return other
    if other.text == f"defined({known.subject})":
        return other if known.low <= 0 <= known.high else ALWAYS
    if other.text == known.subject and test.text == f"defined({known.subject})":
        return NEVER
    asked = _range_of(other.text, holds=True)
    if asked is None or asked.subject != known.subject:
        return other
    if asked.covers(known):
        return ALWAYS
    return other if asked.meets(known) else NEVER


@lru_cache(maxsize=_RESULTS_KEPT)
def _range_of(test: str, *, holds: bool) -> _Range | None:
    """What the outcome of a test says about an integer. The preprocessor takes a macro that is not defined as 0."""
    if not holds and (defined := re.fullmatch(r"defined\((\w+)\)", test)):
        return _Range(defined[1], 0, 0)
    compared = re.fullmatch(r"(.+) (>=|>|==) (-?\d{1,20})", test)
    if compared is None:
        return None
    subject, relation, number = compared[1], compared[2], int(compared[3])
    if relation == "==":
        return _Range(subject, number, number) if holds else None
    least = number + 1 if relation == ">" else number
    return _Range(subject, least, math.inf) if holds else _Range(subject, -math.inf, least - 1)
