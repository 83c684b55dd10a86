"""Follows one file's directives in order, and works out the test of each conditional from the macros in force."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import combinations

from schemacheck.library.conditions import ALWAYS, Condition, any_of, unknown_test
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.directives import Directive
from schemacheck.readers.cpp.language.logic import (
    Meanings,
    Replacement,
    Words,
    call_arguments,
    condition_of,
    opaque_test,
    words_of,
)
from schemacheck.readers.cpp.language.macros import (
    NOT_TOUCHED,
    REMOVED,
    UNTOUCHED,
    Choices,
    Macro,
    OwnMacros,
    add_choices,
    possible_choices,
)
from schemacheck.readers.cpp.language.source import Source
from schemacheck.readers.cpp.language.tokens import as_written

# A macro with more possible definitions than this has no known value.
MOST_CHOICES = 16
# A compiler for GPUs reads a file once for the host and again for each device. Only the host's code registers anything.
_ONLY_FOR_DEVICES = frozenset({"__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__", "__SYCL_DEVICE_ONLY__"})


class DirectiveFollower:
    """This base class works out no test. That is enough to tell which definitions a macro can have."""

    def __init__(self, budget: Budget) -> None:
        self.own = OwnMacros()
        self._budget = budget

    def follow(self, directive: Directive, source: Source) -> Condition:
        """Obeys any directive but an include. For one that opens an arm, returns the arm's own test."""
        own = self.own
        test = ALWAYS
        if directive.kind == "define":
            own.define(directive.subject, source.macro_at(directive))
        elif directive.kind == "undef":
            own.undefine(directive.subject)
        elif directive.kind == "endif":
            self._budget.spend(own.end_conditional(), source.place(directive.offset))
        elif directive.kind != "include":
            if directive.kind == "if":
                own.begin_conditional()
            else:
                own.leave_arm()
            if directive.kind != "else":
                test = self._test(directive, source)
            own.enter_arm(directive, test)
        return test

    def _test(self, directive: Directive, source: Source) -> Condition:
        return unknown_test(directive.subject)


class TestingFollower(DirectiveFollower, Meanings):
    """Works out tests. `given` are the build's macros, and `outside` says what other files make of a name."""

    def __init__(self, budget: Budget, given: Mapping[str, Macro], outside: Callable[[str], Choices]) -> None:
        super().__init__(budget)
        self._given = given
        self._outside = outside

    def _test(self, directive: Directive, source: Source) -> Condition:
        if directive.offset in source.include_guards:
            return ALWAYS
        return condition_of(directive.test, self)

    def choices(self, name: str) -> Choices:
        """What the name can stand for here. `UNTOUCHED` means that the build decides."""
        if name in self._given:
            return {self._given[name]: ALWAYS}
        choices = over(self.own.choices.get(name, NOT_TOUCHED), lambda: self._outside(name))
        if name in _ONLY_FOR_DEVICES:
            choices = over(choices, lambda: {REMOVED: ALWAYS})
        if len(choices) > MOST_CHOICES:
            return choices
        return possible_choices(choices)

    def is_defined(self, name: str) -> Condition:
        by_the_build = super().is_defined(name)
        choices = self.choices(name)
        if not choices or len(choices) > MOST_CHOICES:
            return by_the_build
        cases = []
        for macro, condition in choices.items():
            if macro is UNTOUCHED:
                cases.append(condition & by_the_build)
            elif macro is not REMOVED:
                cases.append(condition)
        defined = any_of(cases)
        return defined if (~defined).can_hold() else ALWAYS

    def replacements(self, words: Words, index: int) -> list[Replacement]:
        choices = self.choices(words[index])
        if choices.keys() <= {UNTOUCHED} or len(choices) > MOST_CHOICES:
            return []
        replacements = [Replacement(_replaced(words, index, macro), choices[macro]) for macro in choices]
        if are_exclusive(choices) or len({each.words for each in replacements}) == 1:
            return replacements
        # Two headers of one name disagree, and only the build's search path says which is meant.
        return [
            Replacement(each.words, each.condition & opaque_test(f"{words[index]} is {_body_text(macro)}"))
            for each, macro in zip(replacements, choices, strict=True)
        ]


def over(own: Choices, underneath: Callable[[], Choices]) -> Choices:
    """A file's choices for a name, with what it leaves untouched filled in from elsewhere."""
    if UNTOUCHED not in own:
        return own
    merged = {macro: condition for macro, condition in own.items() if macro is not UNTOUCHED}
    add_choices(merged, underneath(), own[UNTOUCHED])
    return merged


def are_exclusive(choices: Choices) -> bool:
    """Whether each build has at most one of the choices."""
    return all(first.excludes(second) for first, second in combinations(choices.values(), 2))


def _body_text(macro: Macro) -> str:
    return as_written(macro.shape.body)


def _replaced(words: Words, index: int, macro: Macro) -> Words:
    """A test's words with one macro put in. Where that takes pasting or the like, they stay as they are."""
    name = words[index]
    if macro is UNTOUCHED:
        return words
    body = ("0",) if macro is REMOVED else words_of(_body_text(macro))
    parameters = macro.shape.parameters
    if parameters is None:
        return tuple(new for word in words for new in (body if word == name else (word,)))
    arguments = call_arguments(words, index + 1)
    if arguments is None or "##" in body or len(arguments) != max(len(parameters), 1):
        return words
    values = dict(zip(parameters, arguments, strict=False))
    # Each argument is followed by a comma or the closer.
    call_end = index + 2 + sum(len(argument) + 1 for argument in arguments)
    filled = [new for word in body for new in values.get(word, (word,))]
    return (*words[:index], *filled, *words[call_end:])
