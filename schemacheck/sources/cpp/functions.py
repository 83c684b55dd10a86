"""Functions and lambdas whose bodies are read where they are called."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from schemacheck.sources.cpp.budget import Budget
from schemacheck.sources.cpp.groups import group, split
from schemacheck.sources.cpp.tokens import CONDITIONALS, CONFLICT, INCLUDE, Token, spell, text_at

_LIBRARY_TYPES = frozenset({"Library", "StableLibrary"})
# What may stand between a function's parameters and its body, as in `noexcept -> void`.
_LONGEST_SUFFIX = 12


class Parameter(NamedTuple):
    name: str
    is_library: bool
    default: list[Token]


class Function(NamedTuple):
    name: Token
    parameters: list[Parameter]
    body: list[Token]

    def accepts(self, arguments: int) -> bool:
        return arguments <= len(self.parameters) and all(each.default for each in self.parameters[arguments:])

    def spelling(self) -> str:
        return spell([self.name, *(token for each in self.parameters for token in each.default), *self.body])

    def declares(self) -> bool:
        return any(token.text in ("def", "class_") or token.text.startswith((CONFLICT, INCLUDE)) for token in self.body)


def definition(tokens: Sequence[Token], name: int, budget: Budget) -> tuple[Function, int] | None:
    """The function `name(...) {` or the lambda `name = [...](...) {`, and the index at which reading goes on."""
    index = name + 1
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
        if text == "{":
            body = group(tokens, opener, budget)
            return Function(tokens[name], [_parameter(part) for part in split(parameters)], body.tokens), body.resume
        if not (text.isidentifier() or text in ("->", "::", "&") or text.startswith(CONDITIONALS)):
            break
    return None


def _parameter(tokens: list[Token]) -> Parameter:
    words = [token.text for token in tokens]
    equals = words.index("=") if "=" in words else len(words)
    name = next((word for word in reversed(words[:equals]) if word.isidentifier()), "")
    return Parameter(name, not _LIBRARY_TYPES.isdisjoint(words[:equals]), tokens[equals + 1 :])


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
        elif text in _LIBRARY_TYPES and openers and text_at(tokens, index) in ("&", "*"):
            name = openers[-1] - 1
            if name >= done and text_at(tokens, name).isidentifier() and (found := definition(tokens, name, budget)):
                kept += tokens[done:name]
                helpers.append(found[0])
                index = done = found[1]
                openers.pop()
    return kept + tokens[done:], helpers
