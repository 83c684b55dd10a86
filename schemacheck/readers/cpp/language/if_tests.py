"""Turns the tests of `if`, `while` and `case` into conditions, and tells them from the tests of the build."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.library.conditions import ALWAYS, NEVER, Condition, unknown_test
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.logic import Meanings, Replacement, Words, both, condition_of, either, words_of
from schemacheck.readers.cpp.language.strings import Lookup, Reference
from schemacheck.readers.cpp.language.tokens import Token, as_written, spell
from schemacheck.readers.cpp.language.variants import variants

_A_VALUE_CHANGES = unknown_test("a tested value changes")


class IfTests:
    """A macro has one value in a build. A test that is made as the code runs may come out differently each time.

    `run_time_tests` gathers the texts of the second kind. A function shares it with those that it calls.
    """

    def __init__(self, lookup: Lookup, budget: Budget, run_time_tests: set[str]) -> None:
        self._lookup = lookup
        self._budget = budget
        self._run_time_tests = run_time_tests

    def condition(self, tokens: list[Token]) -> Condition:
        """A test in which a macro has a value in each arm of a conditional is worked out for each."""
        builds = variants(tokens, self._budget)
        if builds is None:
            return self.condition_as_written(spell(tokens))
        total = NEVER
        for build in builds:
            variables = _Variables(build.tokens, self._lookup)
            test = condition_of(as_written(build.tokens), variables)
            self._run_time_tests |= test.tests() - variables.tests_of_the_build
            total = either(total, both(build.condition, test))
        return total

    def condition_as_written(self, text: str) -> Condition:
        test = condition_of(text, Meanings())
        self._run_time_tests |= test.tests()
        return test

    def builds_where_possible(self, condition: Condition) -> Condition:
        """The builds in which it may hold, however the run-time tests come out."""
        return condition.ignoring(self._run_time_tests)

    def builds_where_certain(self, condition: Condition) -> Condition:
        return ~self.builds_where_possible(~condition)

    def reconciled(self, conditions: Sequence[Condition], builds: Condition) -> Condition:
        """For conditions that contradict each other, in the order in which they were met. The later ones win."""
        if not builds.can_hold():
            return NEVER
        total = builds
        for condition in reversed(conditions):
            if not total.excludes(condition):
                total = both(condition, total)
        return both(total, _A_VALUE_CHANGES)


class _Variables(Meanings):
    """Puts in the values of the variables and constants that a test names."""

    def __init__(self, tokens: Sequence[Token], lookup: Lookup) -> None:
        self._tokens = {token.text: token for token in tokens}
        self._lookup = lookup
        # Those that choose between the values.
        self.tests_of_the_build: set[str] = set()

    def replacements(self, words: Words, index: int) -> list[Replacement]:
        start = index
        while start >= 2 and words[start - 1] == "::" and words[start - 2].isidentifier():
            start -= 2
        is_member = start > 0 and words[start - 1] in (".", "->", "::")
        if words[index] not in self._tokens or is_member or words[index + 1 : index + 2] in (("(",), ("::",)):
            return []
        text = self._lookup(Reference(self._tokens[words[index]], words[start:index:2]), 0)
        if text is None:
            return []
        codes = [(case.code, case.condition) for case in text.cases] or [(text.code, ALWAYS)]
        if not all(code for code, _ in codes):
            return []
        for case in text.cases:
            self.tests_of_the_build |= case.condition.tests()
        return [
            Replacement((*words[:start], "(", *words_of(code.strip("{}")), ")", *words[index + 1 :]), condition)
            for code, condition in codes
        ]
