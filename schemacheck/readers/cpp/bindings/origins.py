"""Where the values and types in an unresolved declaration come from, as text that changes when they may have.

A name leads to the statements that share variables with it. A parameter leads to the argument of the call, and from
there to the caller's statements.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec import Struct

from schemacheck.readers.cpp.bindings.bodies import Body, Entry
from schemacheck.readers.cpp.language.definitions import Definitions
from schemacheck.readers.cpp.language.functions import heading_of
from schemacheck.readers.cpp.language.tokens import Token, names_in, shortened, spell, text_at, texts_of


class _Passage(Struct, frozen=True):
    """Code that a declaration depends on."""

    spelling: str
    names: frozenset[str]
    # Only the types of its names matter, so a function counts by its signature and not by its body.
    only_types: bool


class Origins:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._spellings: dict[tuple[_Passage, str], str] = {}

    def of(self, body: Body, *, values: Iterable[str] = (), types: Iterable[str] = ()) -> str:
        """Empty if the names lead to no other statement and to no argument."""
        wanted = [_Passage("", frozenset(values), only_types=False), _Passage("", frozenset(types), only_types=True)]
        # The passages of helpers that take the meaning of their names from the file that calls them.
        inner: list[_Passage] = []
        parts: list[str] = []
        while True:
            groups = _groups_behind(wanted, body)
            parts += sorted(self._spelling(group, body.compiled_path) for group in groups)
            if body.entry is None:
                break
            reached = wanted + groups
            wanted = _handed_over(body.entry, reached)
            if not body.entry.is_compiled_with_caller:
                inner = []
            elif wanted:
                inner += reached
            caller = body.entry.caller
            parts += sorted(self._spelling(passage, caller.compiled_path) for passage in inner)
            parts += [self._spelling(passage, caller.compiled_path) for passage in wanted]
            if body.entry.is_lambda:
                wanted += reached
            body = caller
        return shortened(" ".join(filter(None, parts)))

    def signatures(self, names: Iterable[str], compiled_path: str) -> str:
        return self._spelling(_Passage("", frozenset(names), only_types=True), compiled_path)

    def _spelling(self, passage: _Passage, compiled_path: str) -> str:
        """With the definitions of its names."""
        key = passage, compiled_path
        if key not in self._spellings:
            search = self._definitions.signatures_behind if passage.only_types else self._definitions.behind
            definitions = search(passage.names, compiled_path) if passage.names else []
            self._spellings[key] = shortened(" ".join([passage.spelling, *definitions]))
        return self._spellings[key]


def _groups_behind(wanted: Sequence[_Passage], body: Body) -> list[_Passage]:
    groups = {
        _Passage(group.spelling, group.names, passage.only_types)
        for passage in wanted
        if passage.names
        for group in body.groups.of(passage.names)
    }
    return list(groups)


def _handed_over(entry: Entry, reached: Sequence[_Passage]) -> list[_Passage]:
    """The parts of the call that the helper's passages depend on. An argument also gives a template its type."""
    for_values = [passage for passage in reached if passage.names and not passage.only_types]
    handed = []
    if entry.target and any(passage.names for passage in reached):
        handed.append(_passage(entry.target, only_types=not for_values))
    for argument in entry.arguments:
        name = argument.parameter.name
        words = argument.parameter.type_words
        # A pointer to a function has its name among the words of its type.
        typed_by = words if "(" in words else {name} | (words & entry.template_parameters)
        if any(name in passage.names for passage in for_values):
            handed.append(_passage(argument.tokens, only_types=False))
        elif any(typed_by & passage.names for passage in reached):
            handed.append(_passage(argument.tokens, only_types=True))
    return handed


def _passage(tokens: Sequence[Token], *, only_types: bool) -> _Passage:
    heading = heading_of(tokens)
    is_lambda_with_written_result = text_at(heading, 0) == "[" and "->" in texts_of(heading)
    if only_types and is_lambda_with_written_result:
        tokens = heading
    return _Passage(spell(tokens), names_in(tokens), only_types)
