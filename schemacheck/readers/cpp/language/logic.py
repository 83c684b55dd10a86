"""Turns the test of an `#if` or an `if` into a condition, spelt in one way however it was written."""

from __future__ import annotations

import ast
import operator
import re
import zlib
from collections.abc import Callable, Collection
from functools import lru_cache

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, NEVER, Condition, all_of, any_of, comparison, unknown_test

Words = tuple[str, ...]

_WORD = re.compile(r""""(?>[^"\\]|\\.)*+"|\d[\w.']*+|[\w$]++|&&|\|\||<<|>>|[<>=!]=|::|->|\#\#|\S""")
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,19})[uUlL]*")
_SYNONYMS = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "true": "1", "false": "0"}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_ARITHMETIC: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
}
_BINARY_OPERATORS = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "?"})
_DEPTH_CHANGE = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}

# Conditions are compared by trying cases, so a larger one than this becomes a single unknown test.
_MOST_TESTS = 24
# The same goes for a test that is longer, or that takes more steps to read.
_MOST_WORDS = 300
_MOST_STEPS = 120
# A header's tests are worked out again for each file that includes it.
_RESULTS_KEPT = 4096


class Replacement(Struct, frozen=True):
    """What a part of a test comes to in the builds that meet `condition`."""

    words: Words
    condition: Condition


class Meanings:
    """What is known of the names in a test. This base class knows nothing."""

    def is_defined(self, name: str) -> Condition:
        return unknown_test(f"defined({name})")

    def replacements(self, words: Words, index: int) -> list[Replacement]:
        """The words with the name at `index` replaced by each value that it can have. Empty if none is known."""
        return []


@lru_cache(maxsize=_RESULTS_KEPT)
def words_of(text: str) -> Words:
    return tuple(_SYNONYMS.get(word, word) for word in _WORD.findall(text))


def condition_of(test: str, meanings: Meanings) -> Condition:
    return bounded(_TestReader(meanings).read(words_of(test), frozenset()))


def both(first: Condition, second: Condition) -> Condition:
    if first is ALWAYS:
        return second
    if second is ALWAYS:
        return first
    return bounded(first & second)


@lru_cache(maxsize=_RESULTS_KEPT)
def either(first: Condition, second: Condition) -> Condition:
    joined = bounded(first | second)
    return joined if (~joined).can_hold() else ALWAYS


@lru_cache(maxsize=_RESULTS_KEPT)
def bounded(condition: Condition) -> Condition:
    if condition == ALWAYS:
        return ALWAYS
    if _count_tests(condition) <= _MOST_TESTS:
        return condition
    return opaque_test(str(condition))


def opaque_test(text: str) -> Condition:
    """A test of which we know only the text, kept short enough to show."""
    if len(text) > 100:
        text = f"{text[:80]}... [{zlib.crc32(text.encode()):08x}]"
    return unknown_test(text)


def _count_tests(condition: Condition) -> int:
    return sum(map(_count_tests, condition.parts)) or 1


class _TestReader:
    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self._steps_left = _MOST_STEPS

    def read(self, words: Words, replaced: frozenset[str]) -> Condition:
        """`replaced` are the names whose values are in the words already."""
        self._steps_left -= 1
        if self._steps_left < 0 or len(words) > _MOST_WORDS:
            return opaque_test(_show(words))
        words = _without_brackets(words)
        if not _outermost(words, ("?", ";", "=")):
            for connective, join in (("||", any_of), ("&&", all_of)):
                if places := _outermost(words, (connective,)):
                    return join([self.read(part, replaced) for part in _split(words, places)])
        if words[:1] == ("!",) and not _outermost(words, _BINARY_OPERATORS | _COMPARISONS.keys()):
            return ~self.read(words[1:], replaced)
        if words[:1] == ("defined",) and len(name := _without_brackets(words[1:])) == 1:
            return self._meanings.is_defined(name[0])
        return self._read_with_values(words, replaced)

    def _read_with_values(self, words: Words, replaced: frozenset[str]) -> Condition:
        for index, word in enumerate(words):
            if not word.isidentifier() or word in replaced or "defined" in words[max(0, index - 2) : index]:
                continue
            if replacements := self._meanings.replacements(words, index):
                cases = [each.condition & self.read(each.words, replaced | {word}) for each in replacements]
                return any_of(cases)
        places = _outermost(words, _COMPARISONS)
        if len(places) == 1 and not _outermost(words, ("?", ";", "=", "&", "|", "^")):
            left, right = _split(words, places)
            return self._compare(left, words[places[0]], right, replaced)
        value = _integer(words)
        if value is None:
            return opaque_test(_show(words))
        return ALWAYS if value else NEVER

    def _compare(self, left: Words, relation: str, right: Words, replaced: frozenset[str]) -> Condition:
        left_value, right_value = _integer(left), _integer(right)
        if left_value is not None and right_value is not None:
            return ALWAYS if _COMPARISONS[relation](left_value, right_value) else NEVER
        if left_value is not None:
            return self._compare(right, _MIRRORED[relation], left, replaced)
        if right_value == 0 and relation == "!=":
            return self.read(left, replaced)
        if right_value == 0 and relation == "==":
            return ~self.read(left, replaced)
        shown_left, shown_right = _show(_without_brackets(left)), _show(_without_brackets(right))
        if right_value is not None:
            return comparison(shown_left, relation, str(right_value))
        if shown_right < shown_left:
            return comparison(shown_right, _MIRRORED[relation], shown_left)
        return comparison(shown_left, relation, shown_right)


def _outermost(words: Words, wanted: Collection[str]) -> list[int]:
    """Where the wanted words stand outside all brackets."""
    if set(wanted).isdisjoint(words):
        return []
    places = []
    depth = 0
    for index, word in enumerate(words):
        depth += _DEPTH_CHANGE.get(word, 0)
        if depth == 0 and word in wanted:
            places.append(index)
    return places


def _split(words: Words, places: list[int]) -> list[Words]:
    return [words[start + 1 : end] for start, end in zip([-1, *places], [*places, len(words)], strict=True)]


def call_arguments(words: Words, opener: int) -> list[Words] | None:
    """The arguments in the brackets that open at `opener`, if there are any."""
    closers = _outermost(words[opener:], (")",))
    if words[opener : opener + 1] != ("(",) or not closers:
        return None
    inside = words[opener + 1 : opener + closers[0]]
    return _split(inside, _outermost(inside, (",",)))


def _without_brackets(words: Words) -> Words:
    while words[:1] == ("(",) and _outermost(words, (")",)) == [len(words) - 1]:
        words = words[1:-1]
    return words


@lru_cache(maxsize=_RESULTS_KEPT)
def _show(words: Words) -> str:
    text = re.sub(r" ?(::|->|\.) ?", r"\1", " ".join(words))
    text = re.sub(r"(?<=[\w>]) \(", "(", text)
    return re.sub(r" (?=[),])|(?<=[(!]) ", "", text)


@lru_cache(maxsize=_RESULTS_KEPT)
def _integer(words: Words) -> int | None:
    """The value of plain arithmetic on integers, which Python reads as C++ does."""
    python_words = []
    for word in words:
        if number := _INTEGER.fullmatch(word.replace("'", "")):
            is_octal = number[1].isdigit() and number[1][0] == "0"
            python_words.append(str(int(number[1], 8 if is_octal else 0)))
        elif word in ("(", ")", "+", "-", "*", "&", "|"):
            python_words.append(word)
        else:
            return None
    try:
        return _calculate(ast.parse(" ".join(python_words), mode="eval").body)
    except (SyntaxError, ValueError):
        return None


def _calculate(node: ast.expr) -> int:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_calculate(node.operand)
    if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
        return _ARITHMETIC[type(node.op)](_calculate(node.left), _calculate(node.right))
    raise ValueError("not plain arithmetic")
