"""Takes tokens that hold conditionals apart into what each build sees."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.tokens import ENDIF, IF, NEXT_ARM, STOP, Token, has_marks

# More ways through the conditionals of one expression than this make it unresolved.
MOST_VARIANTS = 64

# Whether each test holds, by its spelling.
_Decisions = dict[str, bool]


class Variant(Struct, frozen=True):
    tokens: list[Token]
    # What a build must meet to see these tokens, beyond the conditionals that began before them.
    condition: Condition


def variants(tokens: list[Token], budget: Budget) -> list[Variant] | None:
    """The tokens as each build may see them, or None if there are too many ways."""
    if not has_marks(tokens):
        return [Variant(tokens, ALWAYS)]
    found: list[Variant] = []
    untried: list[_Decisions] = [{}]
    while untried:
        budget.spend(len(tokens), tokens[0])
        found.append(_Build(untried.pop(), untried).read(tokens))
        if len(found) + len(untried) > MOST_VARIANTS:
            return None
    return [variant for variant in found if variant.condition.can_hold()]


class _Build:
    """One way through the conditionals. It takes a new test as true, and leaves the other way in `untried`."""

    def __init__(self, decisions: _Decisions, untried: list[_Decisions]) -> None:
        self._decisions = decisions
        self._untried = untried
        self._condition = ALWAYS

    def read(self, tokens: Sequence[Token]) -> Variant:
        seen = []
        # For each open conditional: whether no later arm can be taken, and whether this arm is.
        settled: list[bool] = []
        taken = [True]
        for token in tokens:
            text = token.text
            if text.startswith(IF):
                settled.append(not taken[-1])
                taken.append(False)
            if settled and text.startswith((IF, *NEXT_ARM)):
                taken[-1] = not settled[-1] and self._takes(token)
                settled[-1] = settled[-1] or taken[-1]
            elif settled and text == ENDIF:
                settled.pop()
                taken.pop()
            elif taken[-1]:
                if text == STOP:
                    break
                seen.append(token)
        return Variant(seen, self._condition)

    def _takes(self, mark: Token) -> bool:
        is_taken = self._holds(mark.text.partition(" ")[2])
        self._condition = both(self._condition, mark.condition if is_taken else ~mark.condition)
        return is_taken

    def _holds(self, spelling: str) -> bool:
        test = spelling.removeprefix("!")
        if not test:
            return True
        if test not in self._decisions:
            if len(self._untried) <= MOST_VARIANTS:
                self._untried.append({**self._decisions, test: False})
            self._decisions[test] = True
        is_negated = test != spelling
        return self._decisions[test] != is_negated
