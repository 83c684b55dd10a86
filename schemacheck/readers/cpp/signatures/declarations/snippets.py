"""The text that is handed to the parser: a stretch of a file as each build sees it, with its macros expanded."""

from __future__ import annotations

import re
from collections.abc import Callable, Set
from functools import cached_property
from typing import NamedTuple

from schemacheck.errors import LimitError
from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.tokens import WORD
from schemacheck.readers.cpp.language.variants import variants
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFile
from schemacheck.readers.cpp.signatures.declarations.outline import Outline, outline_of
from schemacheck.readers.cpp.signatures.declarations.text import text_of

_NAMESPACE_NAME = re.compile(r"[\w\s:]+")


class Snippet(NamedTuple):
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
        self._snippets: dict[tuple[int, int], list[Snippet]] = {}
        self._preprocessor: Preprocessor | None = None
        self._directives_obeyed = 0

    @cached_property
    def outline(self) -> Outline:
        """The file's outline, made again if it says `namespace MY_NAMESPACE {`."""
        file, values = self.file, {}
        for macro in sorted(file.outline.namespace_names & self._macro_names):
            start = file.code.index(macro, file.outline.by_name[macro][0].start)
            texts = [snippet.text for snippet in self.between(start, start + len(macro))]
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

    def between(self, start: int, end: int) -> list[Snippet]:
        """One snippet for each way to read the stretch, or none if it cannot be read."""
        if (start, end) not in self._snippets:
            text = self.file.without_comments(start, end)
            if DIRECTIVE not in text and self._macro_names.isdisjoint(WORD.findall(text)):
                self._snippets[start, end] = [Snippet(text)]
            else:
                self._snippets[start, end] = self._expand(start, end)
        return self._snippets[start, end]

    def _expand(self, start: int, end: int) -> list[Snippet]:
        # A preprocessor only goes forward.
        if self._preprocessor is None or self.file.directives_before(start) < self._directives_obeyed:
            self._preprocessor = self._preprocess(self._budget)
        self._directives_obeyed = self.file.directives_before(end)
        try:
            builds = variants(self._preprocessor.expand(start, end), self._budget)
        except (UnclosedError, LimitError):
            self._preprocessor = None
            return []
        return [Snippet(text_of(build.tokens), build.condition) for build in builds or ()]
