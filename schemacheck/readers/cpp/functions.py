"""Functions and lambdas whose bodies are read where they are called."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from schemacheck.readers.cpp.budget import Budget
from schemacheck.readers.cpp.groups import after_template, before_template, group, split
from schemacheck.readers.cpp.nesting import qualifier
from schemacheck.readers.cpp.tokens import CONDITIONALS, CONFLICT, INCLUDE, Token, spell, text_at

LIBRARY_TYPES = frozenset({"Library", "StableLibrary"})
# What may stand between a function's parameters and its body, as in `noexcept -> void`.
_LONGEST_SUFFIX = 12


class Parameter(NamedTuple):
    name: str
    type: frozenset[str]
    default: list[Token]

    @property
    def is_library(self) -> bool:
        return not LIBRARY_TYPES.isdisjoint(self.type)


class Function(NamedTuple):
    name: Token
    parameters: list[Parameter]
    body: list[Token]
    qualifier: tuple[str, ...]

    def accepts(self, arguments: int) -> bool:
        return arguments <= len(self.parameters) and all(each.default for each in self.parameters[arguments:])

    def spelling(self) -> str:
        return spell([self.name, *(token for each in self.parameters for token in each.default), *self.body])

    def declares(self) -> bool:
        return any(token.text in ("def", "class_") or token.text.startswith((CONFLICT, INCLUDE)) for token in self.body)


def definition(tokens: Sequence[Token], name: int, budget: Budget) -> tuple[Function, int] | None:
    """The function `name(...) {` or the lambda `name = [...](...) {`, and the index at which reading goes on."""
    index = after_template(tokens, name + 1, budget)
    is_lambda = text_at(tokens, index) == "=" and text_at(tokens, index + 1) == "["
    if is_lambda:
        index = group(tokens, index + 1, budget).end
    parameters: list[Token] = []
    if text_at(tokens, index) == "(":
        parameters, index, _ = group(tokens, index, budget)
    elif not is_lambda:
        return None
    for opener in range(index, index + _LONGEST_SUFFIX):
        text = text_at(tokens, opener)
        if text in ("{", ":"):
            brace = _after_initializers(tokens, opener, budget) if text == ":" else opener
            if text_at(tokens, brace) != "{":
                break
            body = group(tokens, brace, budget)
            # A constructor's initializers can hand the library on, so they are read as its first statement.
            first = [*tokens[opener:brace], tokens[brace]._replace(text=";")] if text == ":" else []
            declared = [_parameter(part) for part in split(parameters)]
            return Function(tokens[name], declared, first + body.tokens, qualifier(tokens, name)), body.resume
        if not (text.isidentifier() or text in ("->", "::", "&") or text.startswith(CONDITIONALS)):
            break
    return None


def _after_initializers(tokens: Sequence[Token], colon: int, budget: Budget) -> int:
    index = colon + 1
    while (text := text_at(tokens, index)) not in (";", ""):
        if text == "{" and not (tokens[index - 1].text.isidentifier() or tokens[index - 1].text == ">"):
            break
        budget.spend(1, tokens[index])
        index = group(tokens, index, budget).end if text in ("(", "{") else index + 1
    return index


def _parameter(tokens: list[Token]) -> Parameter:
    words = [token.text for token in tokens]
    equals = words.index("=") if "=" in words else len(words)
    name = next((word for word in reversed(words[:equals]) if word.isidentifier()), "")
    return Parameter(name, frozenset(words[:equals]), tokens[equals + 1 :])


def extract_helpers(tokens: list[Token], budget: Budget) -> tuple[list[Token], list[Function]]:
    """Takes the functions that have a `torch::Library` parameter out of the tokens."""
    kept: list[Token] = []
    helpers = []
    openers: list[int] = []
    index = done = 0
    while index < len(tokens):
        text = tokens[index].text
        index += 1
        if text in ("(", "{"):
            openers.append(index - 1)
        elif text in (")", "}"):
            del openers[-1:]
        elif text in LIBRARY_TYPES and openers and text_at(tokens, index) in ("&", "*"):
            name = before_template(tokens, openers[-1] - 1)
            if name >= done and text_at(tokens, name).isidentifier() and (found := definition(tokens, name, budget)):
                kept += tokens[done:name]
                helpers.append(found[0])
                index = done = found[1]
                openers.pop()
    return kept + tokens[done:], helpers
