"""Finds helpers whose parameter is not spelt `torch::Library`, but is `auto`, a template's parameter or an alias.

Most such functions have nothing to do with operators, so one is looked for only when a call hands it a library.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.readers.cpp.bindings.unit import Unit
from schemacheck.readers.cpp.bindings.vocabulary import LIBRARY_TYPES
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.functions import Function, function_at
from schemacheck.readers.cpp.language.headers import IncludedHeaders
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.project import Project

_TYPE = r"[\w\s:]{0,200}?\b(\w++)[\s&*]*+"
_USING = rf"using\s++(\w++)\s*+={_TYPE};"
_TYPEDEF = rf"typedef\s{_TYPE}(\w++)\s*+;"
_TEMPLATE = r"template\s*+<([^;{}]{0,400})"
_TEMPLATE_PARAMETER = r"\w\s++(\w++)\s*+[,=>]"
# A statement that only calls the function ends before any brace opens.
_HEADING = r"\b(\w++)(?=\s*+(?:=\s*+\[|[(<][^;{]{0,2000}+\{))"


class GenericHelper(Struct, frozen=True):
    function: Function
    # The files that were read where it includes them.
    fragments: frozenset[str]


def possible_definitions(file: File, name: str) -> Sequence[int]:
    """The offsets at which a definition of `name` may start."""
    return _headings(file).get(name, ())


@once_per_file
def _headings(file: File) -> dict[str, list[int]]:
    offsets: dict[str, list[int]] = {}
    if not file.source.flaw:
        for match in re.finditer(_HEADING, file.source.code):
            offsets.setdefault(match[1], []).append(match.start())
    return offsets


def find_generic_helpers(project: Project, unit: Unit, offsets: Sequence[int]) -> Iterator[GenericHelper]:
    source = unit.file.source
    preprocessor = Preprocessor(project, unit.file, project.tree.defines(unit.file.path), unit.budget)
    end = 0
    for offset in offsets:
        if offset < end:
            continue
        start, end = source.statement_start(offset, end), source.statement_end(offset)
        tokens = preprocessor.expand(start, end)
        names = (i for i, token in enumerate(tokens) if token.offset == offset and token.origin is source.origin)
        function = function_at(tokens, next(names, len(tokens)), unit.budget)
        if function is None:
            continue
        library_names = _library_names(unit.file, preprocessor.headers)
        if function.takes({"auto", *library_names}) or function.takes(_template_parameters(unit.file)):
            yield GenericHelper(function, frozenset(preprocessor.fragments))


@once_per_file
def _template_parameters(file: File) -> set[str]:
    return set(re.findall(_TEMPLATE_PARAMETER, ";".join(re.findall(_TEMPLATE, file.source.code))))


def _library_names(file: File, headers: IncludedHeaders) -> set[str]:
    """`Library` and its aliases."""
    names = set(LIBRARY_TYPES)
    pending = list(names)
    while pending:
        name = pending.pop()
        for each in [file, *headers.defining(name, _aliases_by_meaning)]:
            fresh = _aliases_by_meaning(each).get(name, set()) - names
            names |= fresh
            pending += fresh
    return names


@once_per_file
def _aliases_by_meaning(file: File) -> dict[str, set[str]]:
    aliases: dict[str, set[str]] = {}
    for alias, meaning in re.findall(_USING, file.source.code):
        aliases.setdefault(meaning, set()).add(alias)
    for meaning, alias in re.findall(_TYPEDEF, file.source.code):
        aliases.setdefault(meaning, set()).add(alias)
    return aliases
