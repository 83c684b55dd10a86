"""Turns tokens into source text that a parser can read, and back."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.readers.cpp.language.masking import mask
from schemacheck.readers.cpp.language.tokens import CONFLICT, LineMap, Token, conflict_words, tokenize


def text_of(tokens: Sequence[Token]) -> str:
    """Operators such as `<<` are several tokens, so spaces are kept as they were."""
    pieces = []
    previous = ""
    for token in tokens:
        text = token.text
        if text[0] == CONFLICT:
            # Its value is not known, so it counts as a macro from outside the tree.
            text = conflict_words(token)[0]
        if token.spaced or (_is_in_word(text[0]) and _is_in_word(previous[-1:])):
            pieces.append(" ")
        pieces.append(text)
        previous = text
    return "".join(pieces).strip()


def _is_in_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def tokens_of(text: str) -> list[Token]:
    return tokenize(text, mask(text, in_directive=True).code, LineMap("", text), 0, len(text))
