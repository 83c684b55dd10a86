"""Groups the statements of a body by the variables that they share.

Whatever gives a variable its value has to name it. So a variable's group holds all that makes its value, be that a
constructor, a stream or a loop, and none of those has to be understood.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from schemacheck.readers.cpp.language.tokens import (
    DEPTH_CHANGE,
    Token,
    names_in,
    shortened,
    spell,
    text_at,
)

# After a `;` or a `}`, each of these continues the statement.
_CONTINUATIONS = frozenset({"else", "catch", ";", ",", ".", "(", "[", "="})
# Many statements have these in common, and that does not relate them.
_KEYWORDS = frozenset(
    {"if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return", "try", "catch"}
    | {"auto", "const", "constexpr", "void", "bool", "char", "int", "long", "float", "double", "size_t", "int64_t"}
    | {"true", "false", "nullptr", "sizeof", "static_cast", "mutable", "noexcept"}
)


class StatementGroup(Struct, frozen=True):
    spelling: str
    names: frozenset[str]


class StatementGroups:
    def __init__(self, tokens: Sequence[Token]) -> None:
        """The tokens hold no marks of conditionals. Each token's own condition counts instead."""
        self._statements = list(_statements(tokens))
        variables = {name for statement in self._statements for name in _variables(statement)}
        self._variables = [variables.intersection(_plain_names(statement)) for statement in self._statements]
        self._naming: dict[str, list[int]] = {}
        for index, named in enumerate(self._variables):
            for variable in named:
                self._naming.setdefault(variable, []).append(index)
        self._groups: dict[str, StatementGroup] = {}

    def of(self, names: Iterable[str]) -> set[StatementGroup]:
        """The groups of those names that are variables here."""
        return {self._group_of(name) for name in names if name in self._naming}

    def _group_of(self, variable: str) -> StatementGroup:
        if variable not in self._groups:
            variables, pending = {variable}, [variable]
            members: set[int] = set()
            while pending:
                for index in set(self._naming[pending.pop()]) - members:
                    members.add(index)
                    pending += self._variables[index] - variables
                    variables |= self._variables[index]
            tokens = [token for index in sorted(members) for token in self._statements[index]]
            self._groups |= dict.fromkeys(variables, StatementGroup(_spelling(tokens), names_in(tokens)))
        return self._groups[variable]


def _statements(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """The outermost ones, each with all that it holds."""
    start = depth = 0
    for index, token in enumerate(tokens):
        if index == start and token.text.startswith("{%"):
            # A Jinja tag between two statements belongs to neither.
            start += 1
        depth = max(0, depth + DEPTH_CHANGE.get(token.text, 0))
        if depth == 0 and token.text in (";", "}") and text_at(tokens, index + 1) not in _CONTINUATIONS:
            yield tokens[start : index + 1]
            start = index + 1
    yield tokens[start:]


def _plain_names(statement: Sequence[Token]) -> Iterator[str]:
    return (token.text for index, token in enumerate(statement) if _is_plain_name(statement, index))


def _is_plain_name(tokens: Sequence[Token], index: int) -> bool:
    """It is neither a member nor a keyword."""
    word = tokens[index].text
    return word.isidentifier() and word not in _KEYWORDS and text_at(tokens, index - 1) not in (".", "->", "::")


def _variables(statement: Sequence[Token]) -> Iterator[str]:
    """Its plain names, less those that are only called, or stand as a type or a namespace."""
    for index, token in enumerate(statement):
        if not _is_plain_name(statement, index):
            continue
        before, after = text_at(statement, index - 1), text_at(statement, index + 1)
        is_constructed = before == ">" or (before.isidentifier() and before not in ("else", "return"))
        is_called = after == "(" and not is_constructed
        if not (is_called or after == "::" or after.isidentifier()):
            yield token.text


def _spelling(tokens: Sequence[Token]) -> str:
    runs = groupby((token for token in tokens if token.text != ";"), key=lambda token: token.condition)
    return shortened(" ".join(f"{condition.sorted()} {spell(run)}" for condition, run in runs))
