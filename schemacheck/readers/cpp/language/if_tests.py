"""Turns the tests of a function's `if` and `while` statements into conditions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.flags import places_that_set
from schemacheck.readers.cpp.language.logic import Meanings, Replacement, Words, both, condition_of, either, words_of
from schemacheck.readers.cpp.language.strings import Lookup, Reference
from schemacheck.readers.cpp.language.tokens import Token, as_written, spell
from schemacheck.readers.cpp.language.variants import variants


class IfTests:
    """Is given the tests in order.

    Tests with one text count as one test. So a variable that is set between two tests gets a new name in the second,
    with a prime: `ok`, and then `ok'`. `primes` has the names that our callers have tested, with their primes.
    """

    def __init__(self, tokens: Sequence[Token], lookup: Lookup, budget: Budget, primes: Mapping[str, int]) -> None:
        self._tokens = tokens
        self._lookup = lookup
        self._budget = budget
        self._primes = dict(primes)
        # Where each name was last tested.
        self._tested_at: dict[str, int] = {}

    def condition(self, test: list[Token], index: int, loop_start: int | None) -> Condition:
        """For the statement at `index`, in the loop that starts at `loop_start`.

        A test in which a macro has a value in each arm of a conditional is worked out for each.
        """
        builds = variants(test, self._budget)
        if builds is None:
            return condition_of(spell(test), Meanings())
        total = NEVER
        for build in builds:
            names = {token.text: token for token in build.tokens if token.text.isidentifier()}
            for name in names:
                self._note_test(name, index, loop_start)
            condition = condition_of(as_written(build.tokens), _Variables(names, self._lookup, self._primes))
            total = either(total, both(build.condition, condition))
        return total

    def primes_in(self, body: Sequence[Token]) -> dict[str, int]:
        """For a function that is called from here."""
        return {token.text: self._primes[token.text] for token in body if token.text in self._primes}

    def _note_test(self, name: str, index: int, loop_start: int | None) -> None:
        if name not in self._primes:
            self._primes[name] = 0
        elif self._is_set_since_last_test(name, index, loop_start):
            self._primes[name] += 1
        self._tested_at[name] = index

    def _is_set_since_last_test(self, name: str, index: int, loop_start: int | None) -> bool:
        last_test = self._tested_at.get(name, -1)
        places = self._places_that_set.get(name, [])
        first_after = bisect_right(places, last_test)
        if first_after == len(places):
            return False
        # In a loop, a later statement may have run already.
        return places[first_after] < index or (loop_start is not None and last_test < loop_start)

    @cached_property
    def _places_that_set(self) -> dict[str, list[int]]:
        return places_that_set(self._tokens)


class _Variables(Meanings):
    """Puts in the values of the variables and constants that a test names."""

    def __init__(self, names: Mapping[str, Token], lookup: Lookup, primes: Mapping[str, int]) -> None:
        self._names = names
        self._lookup = lookup
        self._primes = primes

    def replacements(self, words: Words, index: int) -> list[Replacement]:
        name = words[index]
        if name not in self._names:
            return []
        if values := self._values(words, index):
            return values
        if not self._primes[name]:
            return []
        primed = name + "'" * self._primes[name]
        return [Replacement(tuple(primed if word == name else word for word in words), ALWAYS)]

    def _values(self, words: Words, index: int) -> list[Replacement]:
        start = index
        while start >= 2 and words[start - 1] == "::" and words[start - 2].isidentifier():
            start -= 2
        is_member = start > 0 and words[start - 1] in (".", "->", "::")
        if is_member or words[index + 1 : index + 2] in (("(",), ("::",)):
            return []
        text = self._lookup(Reference(self._names[words[index]], words[start:index:2]), 0)
        if text is None:
            return []
        codes = [(case.code, case.condition) for case in text.cases] or [(text.code, ALWAYS)]
        if not all(code for code, _ in codes):
            return []
        return [
            Replacement((*words[:start], "(", *words_of(code.strip("{}")), ")", *words[index + 1 :]), condition)
            for code, condition in codes
        ]
