"""Expands a macro that has a definition in each arm of an `#if` as if that `#if` stood around its use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.directive_follower import MOST_CHOICES, are_exclusive
from schemacheck.readers.cpp.language.expansion import Expander, TokenInput
from schemacheck.readers.cpp.language.logic import both, either
from schemacheck.readers.cpp.language.macro_table import MacroTable
from schemacheck.readers.cpp.language.macros import Definitions, Macro, definitions_in
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.tokens import (
    CONDITIONALS,
    CONFLICT,
    ELIF,
    ELSE,
    ENDIF,
    IF,
    Token,
    has_marks,
    has_whole_conditionals,
    texts_of,
)
from schemacheck.readers.cpp.language.variants import Variant

# So many words, in all the definitions together, are always worked out.
_SHORT = 60


class _Assumption(Struct, frozen=True):
    """A definition for some of the macros that have several, and the builds in which they have those."""

    macros: Mapping[str, Macro]
    condition: Condition


def expand_with_arms(tokens: Iterable[Token], macros: MacroTable, budget: Budget) -> list[Token]:
    """Where the definitions cannot be told apart by their conditions, a CONFLICT token stays."""
    result: list[Token] = []
    rest = iter(tokens)
    for token in rest:
        if macros.definitions(token.text):
            result += _expand_first_use(chain([token], rest), macros, budget)
        elif token.text != DIRECTIVE:
            result.append(token)
    return result


def _expand_first_use(tokens: Iterator[Token], macros: MacroTable, budget: Budget) -> list[Token]:
    """Also expands whatever had to be taken from `tokens` to see where that use ends."""
    expander = Expander(macros.definitions, budget)
    pending = expander.input(tokens)
    result: list[Token] = []
    use_start = 0
    for token in pending:
        if macros.definitions(token.text):
            result += expander.step(token, pending)
        else:
            result.append(token)
        if pending.has_pushed_tokens():
            continue
        if expander.conflicting and _is_worth_expanding(result[use_start:], macros):
            result[use_start:] = _expand_again(pending, macros, budget, result[use_start:])
        if not pending.has_pushed_tokens():
            break
        expander.conflicting.clear()
        use_start = len(result)
    return result


def _is_worth_expanding(tokens: list[Token], macros: MacroTable) -> bool:
    """Macros for logging and checking are long, nest, and differ between builds. Their arms would multiply."""
    words = [word for token in tokens for word in token.text.split(CONFLICT)]
    return len(words) <= _SHORT or not macros.words_of_interest.isdisjoint(words)


def _expand_again(pending: TokenInput, macros: MacroTable, budget: Budget, first_result: list[Token]) -> list[Token]:
    use = list(pending.consumed)
    # The macro may stand for the name of a function or of another macro, so its arguments go into each arm too.
    call = pending.take_call()
    arms = _arms(use + call, macros, budget)
    if not arms:
        pending.push(call)
        del pending.consumed[: len(use)]
        return first_result
    del pending.consumed[: len(use) + len(call)]
    if len(arms) == 1:
        return arms[0].tokens
    return _as_conditional(arms, use[0])


def _arms(use: list[Token], macros: MacroTable, budget: Budget) -> list[Variant]:
    """Each thing that the use can expand to. Empty if that cannot be worked out."""
    if has_marks(use) and not has_whole_conditionals(use):
        return []
    arms: dict[tuple[str, ...], Variant] = {}
    assumptions = [_Assumption({}, ALWAYS)]
    for count, assumption in enumerate(assumptions):
        if count > 4 * MOST_CHOICES:
            return []
        expander = _expander(assumption, macros, budget)
        tokens = expander.expand(use)
        if not expander.conflicting:
            same = arms.get(texts_of(tokens))
            condition = either(same.condition, assumption.condition) if same else assumption.condition
            arms[texts_of(tokens)] = Variant(tokens, condition)
            continue
        name = expander.conflicting[-1]
        choices = macros.tests.choices(name)
        choices = {macro: choices[macro] for macro in definitions_in(choices)}
        if len(choices) > MOST_CHOICES or not are_exclusive(choices):
            return []
        for macro, condition in choices.items():
            joint = both(assumption.condition, condition)
            if not joint.excludes(use[0].condition):
                assumptions.append(_Assumption({**assumption.macros, name: macro}, joint))
    return list(arms.values())


def _expander(assumption: _Assumption, macros: MacroTable, budget: Budget) -> Expander:
    def definitions(name: str) -> Definitions:
        if name in assumption.macros:
            return (assumption.macros[name],)
        return macros.definitions(name)

    return Expander(definitions, budget)


def _as_conditional(arms: list[Variant], at: Token) -> list[Token]:
    result = []
    for number, arm in enumerate(arms):
        if number == 0:
            mark = f"{IF}({arm.condition})"
        elif number < len(arms) - 1:
            mark = f"{ELIF}({arm.condition})"
        else:
            mark = ELSE
        result.append(replace(at, text=mark, condition=arm.condition))
        for token in arm.tokens:
            if not token.text.startswith(CONDITIONALS):
                token = replace(token, condition=both(token.condition, arm.condition))
            result.append(token)
    return [*result, replace(at, text=ENDIF, condition=ALWAYS)]
