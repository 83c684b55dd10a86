"""Tells the variables that a function only reads from those that it may change."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.readers.cpp.language.tokens import Token, text_at

# Before `=`, these make an assignment such as `|=`, which is tokenised in two parts.
_COMPOUND = frozenset("|&^-*/%")
_STEPS = (("+", "+"), ("-", "-"))


def changeable_names(tokens: Sequence[Token]) -> set[str]:
    return {
        token.text
        for index, token in enumerate(tokens)
        if token.text.isidentifier() and _may_change_flag(tokens, index)
    }


def is_whole_test(tokens: Sequence[Token], index: int) -> bool:
    """Whether the word is all that an `if` tests. That looks like a call, and is none."""
    before = (text_at(tokens, index - 2), text_at(tokens, index - 1))
    return before in (("if", "("), ("constexpr", "(")) and text_at(tokens, index + 1) == ")"


def has_address_taken(tokens: Sequence[Token], index: int) -> bool:
    return text_at(tokens, index - 1) == "&" and text_at(tokens, index - 2) in ("(", ",", "=")


def is_written_to(tokens: Sequence[Token], index: int) -> bool:
    """The word is assigned to, stepped or read into. To take its address, or a plain reference, counts too."""
    second_before, before, _, after, second_after = (text_at(tokens, index + step) for step in range(-2, 3))
    if after == "=":
        is_declaration = before.isidentifier() and before not in ("else", "do")
        return not is_declaration
    if after == "+=" or (after in _COMPOUND and second_after == "="):
        return True
    if (second_before, before) in (*_STEPS, (">", ">")) or (after, second_after) in _STEPS:
        return True
    if before == "=" and text_at(tokens, index - 3) == "&":
        return not _declares_const(tokens, index - 3)
    return has_address_taken(tokens, index)


def _declares_const(tokens: Sequence[Token], ampersand: int) -> bool:
    """Whether the type before the `&` has `const`, as `const std::string&` has."""
    index = ampersand - 1
    while (word := text_at(tokens, index)).isidentifier() or word == "::":
        if word == "const":
            return True
        index -= 1
    return False


def _may_change_flag(tokens: Sequence[Token], index: int) -> bool:
    if is_written_to(tokens, index):
        return True
    before, after = text_at(tokens, index - 1), text_at(tokens, index + 1)
    if before == "&":
        return text_at(tokens, index - 2) != "&"
    # A function may take it by reference.
    return before in ("(", ",", "{") and after in (",", ")", "}") and not is_whole_test(tokens, index)
