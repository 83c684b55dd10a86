"""Finds helpers whose parameter is not spelt `torch::Library`, but is `auto`, a template's parameter or an alias.

Most such functions have nothing to do with operators, so one is looked for only when a call hands it a library.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from schemacheck.readers.cpp.functions import LIBRARY_TYPES, Function, definition
from schemacheck.readers.cpp.preprocessor import Preprocessor
from schemacheck.readers.cpp.project import File, Project
from schemacheck.readers.cpp.unit import Unit

_TYPE = r"[\w\s:]{0,200}?\b(\w++)[\s&*]*+"
_USING = rf"using\s++(\w++)\s*+={_TYPE};"
_TYPEDEF = rf"typedef\s{_TYPE}(\w++)\s*+;"
_TEMPLATE = r"template\s*+<([^;{}]{0,400})"
_TEMPLATE_PARAMETER = r"\w\s++(\w++)\s*+[,=>]"
# A statement that only calls the function ends before any brace opens.
_HEADING = r"\s*+(?:=\s*+\[|[(<][^;]{0,2000}?\{)"


def heads(file: File, name: str) -> list[int]:
    """Where a definition of `name` may start."""
    if not file.mentions(frozenset([name]), by_words=False) or file.source.problem:
        return []
    word = re.escape(name)
    return [match.start() for match in re.finditer(rf"{word}(?<!\w{word})(?={_HEADING})", file.source.code)]


def generic_helpers(project: Project, unit: Unit, offsets: Sequence[int]) -> Iterator[Function]:
    source = unit.file.source
    preprocessor = Preprocessor(project, unit.file, project.tree.defines(unit.file.path), unit.budget)
    end = 0
    for offset in offsets:
        if offset < end:
            continue
        start, end = source.statement_start(offset, end), source.statement_end(offset)
        tokens = preprocessor.expand(start, end)
        names = (i for i, token in enumerate(tokens) if token.offset == offset and token.origin is source.origin)
        if found := definition(tokens, next(names, len(tokens)), unit.budget):
            types = {"auto", *_library_names(preprocessor.files), *_template_parameters(unit.file)}
            if any(not types.isdisjoint(parameter.type) for parameter in found[0].parameters):
                unit.fragments |= preprocessor.fragments
                yield found[0]


def _template_parameters(file: File) -> set[str]:
    def search() -> set[str]:
        return set(re.findall(_TEMPLATE_PARAMETER, ";".join(re.findall(_TEMPLATE, file.source.code))))

    return file.keep(_template_parameters, search)


def _library_names(files: Sequence[File]) -> set[str]:
    aliases: dict[str, list[str]] = {}
    for file in files:
        for alias, meaning in _aliases(file):
            aliases.setdefault(meaning, []).append(alias)
    names = list(LIBRARY_TYPES)
    for name in names:
        names += aliases.pop(name, ())
    return set(names)


def _aliases(file: File) -> list[tuple[str, str]]:
    def search() -> list[tuple[str, str]]:
        code = file.source.code
        return re.findall(_USING, code) + [(alias, meaning) for meaning, alias in re.findall(_TYPEDEF, code)]

    return file.keep(_aliases, search)
