"""Macro definitions, and which of them a file's own directives leave in force."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.directives import Directive
from schemacheck.readers.cpp.language.logic import both, either
from schemacheck.readers.cpp.language.masking import mask
from schemacheck.readers.cpp.language.tokens import LineMap, Token, texts_of, tokenize


class MacroShape(Struct, frozen=True):
    # None for a macro that takes no brackets.
    parameters: tuple[str, ...] | None
    is_variadic: bool
    body: list[Token]


class Macro:
    """A definition: the text after the macro's name. Most are never used, so it is tokenised only on demand."""

    def __init__(self, text: str, *, is_from_build: bool = False) -> None:
        self._text = text
        self.is_from_build = is_from_build

    @cached_property
    def shape(self) -> MacroShape:
        text = self._text
        tokens = tokenize(text, mask(text, in_directive=True).code, LineMap("", text), 0, len(text))
        words = texts_of(tokens)
        if not text.startswith("(") or ")" not in words:
            return MacroShape(parameters=None, is_variadic=False, body=tokens)
        closer = words.index(")")
        parameters = []
        if listed := "".join(words[1:closer]):
            parameters = [name or "__VA_ARGS__" for name in listed.replace("...", "").split(",")]
        return MacroShape(tuple(parameters), is_variadic="..." in words[:closer], body=tokens[closer + 1 :])


# These two stand in place of a definition: the file does not say, and the file says `#undef`.
UNTOUCHED, REMOVED = Macro(""), Macro("")

Definitions = tuple[Macro, ...]
# What a name may stand for, each with the builds in which it does.
Choices = Mapping[Macro, Condition]
NOT_TOUCHED: Choices = {UNTOUCHED: ALWAYS}


def definitions_in(choices: Choices) -> Definitions:
    return tuple(macro for macro in choices if macro is not UNTOUCHED and macro is not REMOVED)


def possible_choices(choices: Choices) -> Choices:
    """Less those that no build has."""
    return {macro: condition for macro, condition in choices.items() if condition.can_hold()}


def add_choices(total: dict[Macro, Condition], choices: Choices, condition: Condition) -> None:
    """Adds to `total` that the name has these choices in the builds that meet `condition`."""
    for macro, own_condition in choices.items():
        joint = both(condition, own_condition)
        total[macro] = either(total[macro], joint) if macro in total else joint


class Predefined(Struct, frozen=True):
    """Macros that no file need define. Each text is what would follow the name after `#define`."""

    # These win over any definition. None keeps the name from being expanded at all.
    fixed: Mapping[str, Macro | None]
    # These hold where nothing else defines the name.
    usual: Mapping[str, Macro]
    # A long macro with a definition in each arm of an `#if` is worked out for each only if it holds one of these.
    words_of_interest: frozenset[str]


def build_macros(defines: Mapping[str, str]) -> dict[str, Macro]:
    """The macros that the build gives, as with `-DNAME=VALUE` or `-DNAME(a)=VALUE`."""
    macros: dict[str, Macro] = {}
    for head, value in defines.items():
        name, bracket, parameters = head.partition("(")
        macros.setdefault(name, Macro(f"{bracket}{parameters} {value}", is_from_build=True))
    return macros


class _Conditional:
    """An open `#if`, and what its arms have done to macros so far."""

    def __init__(self, outer: Condition) -> None:
        self.outer = outer
        self.spelling = ""
        # The builds that take the current arm, and those that take none so far.
        self.arm = self.no_arm = ALWAYS
        self.finished_arms = 0
        # For each name that the current arm has set, its choices before the conditional.
        self.before: dict[str, Choices] = {}
        # For each name that a finished arm has set: those arms, and its choices at the end of each.
        self.after: dict[str, list[tuple[Condition, Choices]]] = {}

    def enter_arm(self, spelling: str, test: Condition) -> None:
        self.spelling = spelling
        self.arm = both(self.no_arm, test)
        self.no_arm = both(self.no_arm, ~test)


class OwnMacros:
    """The macros that one file defines. Each arm starts afresh, and after `#endif` every arm's result is possible."""

    def __init__(self) -> None:
        self.choices: dict[str, Choices] = {}
        # The names that are defined only under their own `#ifndef`, and those that an `#undef` has named.
        self.fallbacks: set[str] = set()
        self.undefined: set[str] = set()
        # The builds that reach the point after the last directive.
        self.condition = ALWAYS
        self._open: list[_Conditional] = []

    def defines(self, name: str) -> bool:
        return bool(definitions_in(self.choices.get(name, NOT_TOUCHED)))

    def define(self, name: str, macro: Macro) -> None:
        if not self._open or self._open[-1].spelling != f"!defined({name})":
            self.fallbacks.discard(name)
            self._set(name, {macro: ALWAYS})
            return
        earlier = self.choices.get(name, NOT_TOUCHED)
        if not definitions_in(earlier) and name not in self.undefined:
            self.fallbacks.add(name)
        filled: dict[Macro, Condition] = {}
        for choice, condition in earlier.items():
            is_missing = choice is UNTOUCHED or choice is REMOVED
            add_choices(filled, {macro if is_missing else choice: condition}, ALWAYS)
        self._set(name, filled)

    def undefine(self, name: str) -> None:
        self.undefined.add(name)
        self.redefine(name, {REMOVED: ALWAYS})

    def redefine(self, name: str, choices: Choices) -> None:
        self.fallbacks.discard(name)
        self._set(name, choices)

    def _set(self, name: str, choices: Choices) -> None:
        if self._open:
            self._open[-1].before.setdefault(name, self.choices.get(name, NOT_TOUCHED))
        self.choices[name] = choices

    def begin_conditional(self) -> None:
        self._open.append(_Conditional(self.condition))

    def enter_arm(self, directive: Directive, test: Condition) -> None:
        if self._open:
            conditional = self._open[-1]
            conditional.enter_arm(directive.subject, test)
            self.condition = both(conditional.outer, conditional.arm)

    def leave_arm(self) -> None:
        if not self._open:
            return
        conditional = self._open[-1]
        for name, choices in conditional.before.items():
            conditional.after.setdefault(name, []).append((conditional.arm, self.choices[name]))
            self.choices[name] = choices
        conditional.before = {}
        conditional.finished_arms += 1

    def end_conditional(self) -> int:
        """Returns how much work that was."""
        if not self._open:
            return 0
        self.leave_arm()
        conditional = self._open.pop()
        self.condition = conditional.outer
        has_else = not conditional.spelling
        work = 0
        for name, arms in conditional.after.items():
            merged: dict[Macro, Condition] = {}
            some_arm = NEVER
            for arm, choices in arms:
                add_choices(merged, choices, arm)
                some_arm = either(some_arm, arm)
                work += len(choices)
            if not has_else or len(arms) < conditional.finished_arms:
                add_choices(merged, self.choices[name], ~some_arm)
                work += len(self.choices[name])
            self._set(name, merged)
        return work
