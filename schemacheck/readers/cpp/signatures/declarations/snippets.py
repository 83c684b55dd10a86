"""The text that is handed to the parser: a stretch of a file as each build sees it, with its macros expanded."""

from __future__ import annotations

import re
from collections.abc import Callable, Set
from functools import cached_property

from msgspec import Struct

from schemacheck.errors import LimitError
from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.tokens import words_in
from schemacheck.readers.cpp.language.variants import variants
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFile
from schemacheck.readers.cpp.signatures.declarations.outline import CLASS, MACRO_CALL, Outline, Statement, outline_of
from schemacheck.readers.cpp.signatures.declarations.text import text_of

_NAMESPACE_NAME = re.compile(r"[\w\s:]+")
# A preprocessor only goes forward. After this many fresh starts, it is cheaper to read all of a file's statements.
_MOST_RESTARTS = 16


class Snippet(Struct, frozen=True):
    text: str
    condition: Condition = ALWAYS


class ExpandedFile:
    """A file with the macros of its own includes and of the build. Those of a file that includes it are not seen."""

    def __init__(self, file: OutlinedFile, preprocess: Callable[[Budget], Preprocessor], macro_names: Set[str]) -> None:
        """Text that holds none of `macro_names` is not preprocessed."""
        self.file = file
        self._preprocess = preprocess
        self._macro_names = macro_names
        self._budget = Budget()
        self._snippets: dict[Statement, list[Snippet]] = {}
        self._preprocessor: Preprocessor | None = None
        self._directives_obeyed = 0
        self._restarts = 0

    @cached_property
    def outline(self) -> Outline:
        """The file's outline, made again if it says `namespace MY_NAMESPACE {`."""
        file, values = self.file, {}
        for statement in file.outline.namespaces:
            macro = statement.names[0]
            if macro not in self._macro_names or macro in values:
                continue
            start = file.code.index(macro, statement.start)
            texts = [snippet.text for snippet in self._between(start, start + len(macro))]
            if len(texts) == 1 and _NAMESPACE_NAME.fullmatch(texts[0]):
                values[macro] = texts[0]
        if not values:
            return file.outline
        return outline_of(file.code, 0, len(file.code), values)

    def condition_at(self, offset: int) -> Condition:
        index = self.file.directives_before(offset)
        if not self.file.is_conditional[index]:
            return ALWAYS
        return self._conditions[index]

    @cached_property
    def _conditions(self) -> list[Condition]:
        """The condition after each number of directives."""
        preprocessor = self._preprocess(Budget())
        conditions = [ALWAYS]
        for directive in self.file.source.directives:
            preprocessor.skip_to(directive.offset + 1)
            conditions.append(preprocessor.macros.condition)
        return conditions

    def snippets(self, statement: Statement) -> list[Snippet]:
        """One for each way to read the statement, or none if it cannot be read.

        A body is left out, unless it decides a type or a value.
        """
        if statement not in self._snippets:
            code = self.file.code
            has_body = statement.body < statement.end
            end, ending = statement.end, ""
            if has_body and statement.kind == CLASS:
                end, ending = statement.body, "{};"
            elif has_body and _is_plain_function(code[statement.start : statement.body]):
                end, ending = statement.body, ";"
            elif code[end - 1] == ";":
                # In the source it may be a brace that another arm closes.
                end, ending = end - 1, ";"
            found = self._between(statement.start, end)
            self._snippets[statement] = [Snippet(snippet.text + ending, snippet.condition) for snippet in found]
        if self._restarts == _MOST_RESTARTS:
            self._read_all()
        return self._snippets[statement]

    def _read_all(self) -> None:
        self._restarts += 1
        for statement in self.outline.statements:
            if statement.kind != MACRO_CALL:
                self.snippets(statement)

    def _between(self, start: int, end: int) -> list[Snippet]:
        text = self.file.without_comments(start, end)
        if DIRECTIVE not in text and self._macro_names.isdisjoint(words_in(text)):
            return [Snippet(text)]
        if self._preprocessor is None or self.file.directives_before(start) < self._directives_obeyed:
            self._preprocessor = self._preprocess(self._budget)
            self._restarts += 1
        self._directives_obeyed = self.file.directives_before(end)
        try:
            builds = variants(self._preprocessor.expand(start, end), self._budget)
        except (UnclosedError, LimitError):
            self._preprocessor = None
            return []
        return [Snippet(text_of(build.tokens), build.condition) for build in builds or ()]


def _is_plain_function(heading: str) -> bool:
    """Whether the text before a brace is a function's whole signature. A brace may also open a default or a lambda."""
    before_parameters = heading.partition("(")[0]
    if "(" not in heading or re.search(r"=\s*\[", before_parameters):
        return False
    return "->" in heading.rpartition(")")[2] or not re.search(r"\bauto\b", before_parameters)
