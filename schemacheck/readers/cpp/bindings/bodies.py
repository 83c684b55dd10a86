"""The code around a declaration, and the calls that lead to it, in the form in which `origins` searches them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from schemacheck.readers.cpp.language.brackets import before_template
from schemacheck.readers.cpp.language.functions import FunctionParameter
from schemacheck.readers.cpp.language.statement_groups import StatementGroups
from schemacheck.readers.cpp.language.tokens import CLOSERS, CONDITIONALS, OPENERS, Token, text_at

_CHAIN_STARTS = frozenset({"class_", "selective_class_", "RegisterOperators"})
_JIT_ENTRIES = frozenset({"Operator", "OperatorGenerator", "OperatorGeneratorArgs"})
_STATEMENTS_WITH_BRACKETS = frozenset({"if", "constexpr", "for", "while", "switch"})
_MEMBER_ACCESS = (".", "->")
# In a long chain of calls, each has all the earlier ones as its target. Only so many of those tokens count.
_LONGEST_TARGET = 100


class Argument(Struct, frozen=True):
    parameter: FunctionParameter
    tokens: list[Token]


class Entry(Struct, frozen=True):
    """The call by which a helper's body is reached."""

    caller: Body
    # What the call is made on, as in `object.` or `Class<1>::`, and the template's arguments and defaults.
    target: Sequence[Token]
    arguments: Sequence[Argument]
    template_parameters: frozenset[str]
    # A lambda sees the variables around it.
    is_lambda: bool
    # The helper stands in the caller's file or in one of its headers, so its names may be defined there.
    is_compiled_with_caller: bool


class Body:
    """A block or a function. Few are ever searched, so its tokens and its library variables are asked for late."""

    def __init__(
        self,
        tokens: Callable[[], Sequence[Token]],
        compiled_path: str,
        libraries: Callable[[], Collection[str]],
        entry: Entry | None = None,
    ) -> None:
        self._tokens = tokens
        self._libraries = libraries
        self.compiled_path = compiled_path
        self.entry = entry

    @cached_property
    def groups(self) -> StatementGroups:
        """Registrations are left out. Each is watched on its own, and one is no part of another."""
        tokens = [token for token in self._tokens() if not token.text.startswith(CONDITIONALS)]
        return StatementGroups(_without_registrations(tokens, self._libraries()))


def target_of_call(tokens: Sequence[Token], statement_start: int, name: int) -> Sequence[Token]:
    """The part of its statement that leads up to the name of a member, or of a function in a template."""
    start = _start_of_name(tokens, name)
    is_in_template = (text_at(tokens, start - 2), text_at(tokens, start - 1)) == (">", "::")
    if is_in_template or text_at(tokens, start) in _MEMBER_ACCESS or text_at(tokens, start - 1) == "template":
        return tokens[max(statement_start, name - _LONGEST_TARGET) : name]
    return ()


def _without_registrations(tokens: Sequence[Token], libraries: Collection[str]) -> list[Token]:
    ends = {span.start: span.stop for span in _registrations(tokens, libraries)}
    kept: list[Token] = []
    index = 0
    while index < len(tokens):
        if index in ends:
            index = ends[index]
            continue
        text = tokens[index].text
        is_left_over = text in (";", ",") and text_at(kept, len(kept) - 1) in ("", ";", ",", "{", "}")
        if not is_left_over and text not in libraries:
            kept.append(tokens[index])
        index += 1
    return kept


def _registrations(tokens: Sequence[Token], libraries: Collection[str]) -> Iterator[range]:
    """The calls that register something, or that are handed a library."""
    openers: list[int] = []
    handed_a_library: set[int] = set()
    # The closing brackets of the calls that give something to register on.
    ends_of_chains: set[int] = set()
    for index, token in enumerate(tokens):
        if token.text in OPENERS:
            openers.append(index)
        elif openers and token.text in libraries and text_at(tokens, index + 1) in (",", ")"):
            handed_a_library.add(openers[-1])
        elif openers and token.text in CLOSERS:
            opener = openers.pop()
            name = before_template(tokens, opener - 1)
            word = text_at(tokens, name)
            if token.text != ")" or not word.isidentifier() or word in _STATEMENTS_WITH_BRACKETS:
                continue
            is_on_library = text_at(tokens, name - 2) in libraries or name - 2 in ends_of_chains
            is_method = text_at(tokens, name - 1) in _MEMBER_ACCESS and is_on_library
            if is_method or word in _CHAIN_STARTS:
                ends_of_chains.add(index)
            if is_method or word in _JIT_ENTRIES or opener in handed_a_library:
                yield range(_start_of_name(tokens, name), index + 1)


def _start_of_name(tokens: Sequence[Token], name: int) -> int:
    """With its namespaces, or with the dot before it."""
    start = name
    while text_at(tokens, start - 1) == "::" and text_at(tokens, start - 2).isidentifier():
        start -= 2
    if text_at(tokens, start - 1) in _MEMBER_ACCESS:
        return start - 1
    return start
