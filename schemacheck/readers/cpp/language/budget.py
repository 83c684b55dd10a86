"""Bounds the work that one file can cause."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck import limits
from schemacheck.errors import LimitError
from schemacheck.readers.cpp.language.tokens import Token

# How often a token that is really in the file may be handled before it counts against the limit.
_FREE_PASSES = 12
_CHARACTERS_PER_TOKEN = 32


class Budget:
    """Macros, includes, helpers and conditionals all multiply tokens, so all of them draw on one allowance."""

    def __init__(self) -> None:
        self._left = limits.MACRO_TOKENS

    def earn(self, tokens: int) -> None:
        """Allow for tokens that are really in a file, so that size alone never passes the limit."""
        self._left += tokens * _FREE_PASSES

    def spend(self, tokens: int, at: Token) -> None:
        self._left -= tokens
        if self._left < 0:
            raise _limit_error(at, "the code expands to too many tokens", "MACRO_TOKENS", limits.MACRO_TOKENS)

    def spend_on_copy(self, tokens: Sequence[Token], at: Token) -> None:
        """One long literal is as much work as many tokens."""
        characters = sum([len(token.text) for token in tokens])
        self.spend(len(tokens) + characters // _CHARACTERS_PER_TOKEN, at)

    def spend_on_text(self, characters: int, at: Token) -> None:
        if characters > limits.SCHEMA_CHARACTERS:
            raise _limit_error(at, "a string is too long", "SCHEMA_CHARACTERS", limits.SCHEMA_CHARACTERS)
        self.spend(characters // _CHARACTERS_PER_TOKEN, at)


def check_depth(depth: int, what: str, at: Token) -> None:
    if depth > limits.MACRO_DEPTH:
        raise _limit_error(at, f"{what} nest too deeply", "MACRO_DEPTH", limits.MACRO_DEPTH)


def _limit_error(at: Token, problem: str, name: str, value: int) -> LimitError:
    return LimitError(f"{at.path}:{at.line}: {problem}: the limit {name} is {value}")
