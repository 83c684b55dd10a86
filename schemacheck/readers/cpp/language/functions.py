"""The definitions of functions and lambdas, whose bodies are read where they are called."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.language.brackets import after_template, before_template, group, split_arguments
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.nesting import qualifier_before
from schemacheck.readers.cpp.language.tokens import CONDITIONALS, DEPTH_CHANGE, Token, spell, text_at, texts_of

# How many tokens may stand between a function's parameters and its body, as in `noexcept -> void`.
_LONGEST_SUFFIX = 12
# The same for the tokens between the word `template` and the function's name.
_LONGEST_HEADING = 200


class FunctionParameter(Struct, frozen=True):
    name: str
    # Every word before the default.
    type_words: frozenset[str]
    default: list[Token]


class Function(Struct, frozen=True):
    name: Token
    parameters: list[FunctionParameter]
    body: list[Token]
    qualifier: tuple[str, ...]
    # The index at which reading goes on, in the tokens that it was found in.
    resume: int
    template_parameters: Sequence[FunctionParameter] = ()

    def accepts(self, count: int) -> bool:
        """Whether it can be called with so many arguments."""
        return count <= len(self.parameters) and all(parameter.default for parameter in self.parameters[count:])

    def takes(self, types: Collection[str]) -> bool:
        return any(not parameter.type_words.isdisjoint(types) for parameter in self.parameters)

    def spelling(self) -> str:
        defaults = [token for parameter in self.parameters for token in parameter.default]
        return spell([self.name, *defaults, *self.body])


def function_at(tokens: Sequence[Token], name: int, budget: Budget) -> Function | None:
    """The function `name(...) {` or the lambda `name = [...](...) {`, if one is defined there."""
    index = after_template(tokens, name + 1, budget)
    is_lambda = text_at(tokens, index) == "=" and text_at(tokens, index + 1) == "["
    if is_lambda:
        index = group(tokens, index + 1, budget).end
    parameters = []
    if text_at(tokens, index) == "(":
        brackets = group(tokens, index, budget)
        parameters = [_parameter(part) for part in split_arguments(brackets.tokens)]
        index = brackets.end
    elif not is_lambda:
        return None
    brace = _after_suffix(tokens, index)
    initializers = []
    if text_at(tokens, brace) == ":":
        colon, brace = brace, _after_initializers(tokens, brace, budget)
        initializers = list(tokens[colon:brace])
    if text_at(tokens, brace) != "{":
        return None
    if initializers:
        # A constructor's initializers can hand an argument on, so they are read as its first statement.
        initializers.append(replace(tokens[brace], text=";"))
    body = group(tokens, brace, budget)
    return Function(
        name=tokens[name],
        parameters=parameters,
        body=initializers + body.tokens,
        qualifier=qualifier_before(tokens, name),
        resume=body.resume,
        template_parameters=_template_parameters(tokens, name, budget),
    )


def heading_of(tokens: Sequence[Token]) -> Sequence[Token]:
    """What stands before a definition's body. A default such as `= {}` is part of it."""
    depth = 0
    for index, token in enumerate(tokens):
        if token.text == "{" and depth == 0:
            return tokens[:index]
        depth += DEPTH_CHANGE.get(token.text, 0)
    return tokens


def _template_parameters(tokens: Sequence[Token], name: int, budget: Budget) -> list[FunctionParameter]:
    """Those of the last `template <...>` between the start of the definition and its name."""
    for index in range(name - 1, max(-1, name - _LONGEST_HEADING), -1):
        if tokens[index].text in (";", "{", "}"):
            break
        if tokens[index].text == "template":
            end = after_template(tokens, index + 1, budget)
            return [_parameter(part) for part in split_arguments(tokens[index + 2 : end - 1])]
    return []


def _after_suffix(tokens: Sequence[Token], start: int) -> int:
    index = start
    while index < start + _LONGEST_SUFFIX - 1:
        text = text_at(tokens, index)
        if not (text.isidentifier() or text in ("->", "::", "&") or text.startswith(CONDITIONALS)):
            break
        index += 1
    return index


def _after_initializers(tokens: Sequence[Token], colon: int, budget: Budget) -> int:
    index = colon + 1
    while (text := text_at(tokens, index)) not in (";", ""):
        previous = tokens[index - 1].text
        if text == "{" and not (previous.isidentifier() or previous == ">"):
            break
        budget.spend(1, tokens[index])
        if text in ("(", "{"):
            index = group(tokens, index, budget).end
        else:
            index += 1
    return index


def _parameter(tokens: list[Token]) -> FunctionParameter:
    words = texts_of(tokens)
    equals = words.index("=") if "=" in words else len(words)
    name = next((word for word in reversed(words[:equals]) if word.isidentifier()), "")
    return FunctionParameter(name, frozenset(words[:equals]), tokens[equals + 1 :])


class Extraction(Struct, frozen=True):
    functions: list[Function]
    other_tokens: list[Token]


def extract_functions(tokens: list[Token], types: Collection[str], budget: Budget) -> Extraction:
    """Takes out the functions that have a reference or a pointer to one of these types as a parameter."""
    functions = []
    kept: list[Token] = []
    openers: list[int] = []
    index = done = 0
    while index < len(tokens):
        text = tokens[index].text
        if text in ("(", "{"):
            openers.append(index)
        elif text in (")", "}") and openers:
            openers.pop()
        index += 1
        if text not in types or not openers or text_at(tokens, index) not in ("&", "*"):
            continue
        name = before_template(tokens, openers[-1] - 1)
        if name >= done and text_at(tokens, name).isidentifier() and (function := function_at(tokens, name, budget)):
            functions.append(function)
            kept += tokens[done:name]
            index = done = function.resume
            openers.pop()
    return Extraction(functions, kept + tokens[done:])
