"""Picks out and expands the statements of one file that may declare operators."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise

from schemacheck.readers.cpp.budget import Budget
from schemacheck.readers.cpp.constants import Constants
from schemacheck.readers.cpp.functions import extract_helpers
from schemacheck.readers.cpp.macros import BLOCK_PATTERN, QUIET_BLOCK
from schemacheck.readers.cpp.preprocessor import Preprocessor
from schemacheck.readers.cpp.project import MOST_SEARCHES, WORD, File, Project
from schemacheck.readers.cpp.source import Source
from schemacheck.readers.cpp.tokens import Token, text_at

# Apart, each starts with plain text, which `re` finds many times faster than it tries a choice.
_SIGNS = [
    re.compile(pattern)
    for pattern in (
        r"TORCH_LIBRARY(?<![A-Z]TORCH_LIBRARY)",
        r"Library\b",
        r"RegisterOperators\b",
        r"OperatorGeneratorArgs\s*+\(",
        r"class_\s*+<",
        r"PYBIND11_MODULE\b",
        r"\.\s*+(?:def(?:_\w++)?|op)\s*+\(",
        r"->def\b",
    )
]
_REGISTRATION = (
    rf"{BLOCK_PATTERN}|RegisterOperators|torch::(?:jit::)?(?:(?:selective_)?class_|Library)\b|\.def\(\s*+\"[^\"\n]*\("
)


class Unit:
    """One file, as the compiler would see the parts of it that matter."""

    def __init__(self, project: Project, file: File, macros: frozenset[str]) -> None:
        """`macros` are those that expand to a registration."""
        self.file = file
        self.budget = Budget()
        defines = project.tree.defines(file.path)
        self._preprocessor = Preprocessor(project, file, defines, self.budget)
        self.tokens, self.helpers = extract_helpers(self._statements(macros), self.budget)
        self.fragments = self._preprocessor.fragments
        self.constants = Constants(project, self._preprocessor.files, defines, self.budget)

    def sees(self, file: File) -> bool:
        """Whether that is this file or one that it includes."""
        return file in self._preprocessor.files or file.path in self.fragments

    def _statements(self, macros: frozenset[str]) -> list[Token]:
        source = self.file.source
        statements = []
        for start, end in self.file.keep((Unit, macros), lambda: _spans(source, macros)):
            statement = self._preprocessor.expand(start, end)
            statements += statement
            if _reaches_further(statement):
                return statements + self._preprocessor.expand(end, len(source.code))
        return statements


def seems_to_declare(source: Source, macros: frozenset[str]) -> bool:
    """For a file that does not parse, where we cannot even tell code from comments."""
    return re.search(_REGISTRATION, source.text) is not None or not macros.isdisjoint(WORD.findall(source.text))


def _spans(source: Source, macros: frozenset[str]) -> list[tuple[int, int]]:
    """Where the statements that hold a sign start and end. A block of nothing but kernels is not worth reading."""
    spans, end = [], 0
    for sign, following in pairwise([*_signs(source, macros), len(source.code)]):
        if sign >= end:
            start, end = source.statement_start(sign, end), source.statement_end(sign)
            if following < end or not source.code.startswith(f"{QUIET_BLOCK}(", sign):
                spans.append((start, end))
    return spans


def _signs(source: Source, macros: frozenset[str]) -> list[int]:
    code = source.code
    offsets = [match.start() for sign in _SIGNS for match in sign.finditer(code)]
    if len(macros) > MOST_SEARCHES or any(name in code for name in macros):
        offsets += [match.start() for match in WORD.finditer(code) if match[0] in macros]
    # Once the file has defined a macro that registers, an included list may be what uses it.
    later = dropwhile(lambda each: each.kind != "define" or each.subject not in macros, source.directives)
    return sorted(offsets + [directive.offset for directive in later if directive.kind == "include"])


def _reaches_further(statement: Sequence[Token]) -> bool:
    """Whether a macro left a block open, or a library variable was made, which any later statement may use."""
    words = [token.text for token in statement]
    return words.count("{") > words.count("}") or any(
        is_library_kind(statement, index) for index, word in enumerate(words) if word in ("DEF", "FRAGMENT")
    )


def is_library_kind(tokens: Sequence[Token], index: int) -> bool:
    """Whether this is the first argument in `Library(Library::DEF, "ns", ...)`."""
    before = text_at(tokens, index - 2), text_at(tokens, index - 1)
    return before in (("Library", "::"), ("Kind", "::")) and text_at(tokens, index + 1) == ","
