"""One file as the compiler would see the parts of it that matter."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from schemacheck.readers.cpp.bindings.settings import Settings
from schemacheck.readers.cpp.bindings.stretches import Stretch, find_stretches
from schemacheck.readers.cpp.bindings.vocabulary import C_API_OPENERS, LIBRARY_TYPES, STRING_WRAPPERS
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.constants import Constants, Initializers
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.functions import Function, extract_functions
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.tokens import Token, text_at, texts_of


class Unit:
    def __init__(
        self, file: File, stretches: Sequence[Stretch], initializers: Initializers, settings: Settings
    ) -> None:
        project = initializers.project
        self.file = file
        self.budget = Budget()
        self._library_kinds = library_kinds(settings)
        self._preprocessor = Preprocessor(project, file, project.tree.defines(file.path), self.budget)
        # The paths of the files that were read where this one includes them.
        self.fragments = self._preprocessor.fragments
        self.constants = Constants(file, self._preprocessor.headers, initializers, STRING_WRAPPERS, self.budget)
        # Each holds blocks of kernels and nothing that declares.
        self.kernel_statements: list[list[Token]] = []
        extraction = extract_functions(self._expand(stretches), LIBRARY_TYPES, self.budget)
        # The functions that take a library, and the statements outside them.
        self.helpers = extraction.functions
        self.tokens = extraction.other_tokens

    def sees(self, file: File) -> bool:
        """Whether that is this file or one that it includes."""
        return file is self.file or file in self._preprocessor.headers or file.path in self.fragments

    @cached_property
    def helpers_by_name(self) -> dict[str, list[Function]]:
        helpers: dict[str, list[Function]] = {}
        for helper in self.helpers:
            helpers.setdefault(helper.name.text, []).append(helper)
        return helpers

    @cached_property
    def called_names(self) -> frozenset[str]:
        names = set()
        for tokens in [self.tokens, *(helper.body for helper in self.helpers)]:
            for index, token in enumerate(tokens):
                if text_at(tokens, index + 1) in ("(", "<") and not follows_a_type(tokens, index):
                    names.add(token.text)
        return frozenset(names)

    def _expand(self, stretches: Sequence[Stretch]) -> list[Token]:
        tokens: list[Token] = []
        for stretch in stretches:
            if stretch.only_kernels:
                # A kernel that cannot be read must not cost the file its declarations.
                with suppress(UnclosedError):
                    self.kernel_statements.append(self._preprocessor.expand(stretch.start, stretch.end))
                continue
            statement = self._preprocessor.expand(stretch.start, stretch.end)
            tokens += statement
            if self._reaches_further(statement):
                return tokens + self._preprocessor.expand(stretch.end, len(self.file.source.code))
        return tokens

    def _reaches_further(self, statement: Sequence[Token]) -> bool:
        """Whether a macro left a block open, or a library variable was made, which any later statement may use."""
        words = texts_of(statement)
        if words.count("{") > words.count("}") or any(opener in words for opener in C_API_OPENERS):
            return True
        kinds = self._library_kinds
        return any(is_library_kind(statement, index) for index, word in enumerate(words) if word in kinds)


class Units:
    """Makes the units of one side, each when it is first needed."""

    def __init__(self, project: Project, settings: Settings, declaring_files: frozenset[File]) -> None:
        self.project = project
        self.settings = settings
        self.declaring_files = declaring_files
        self._initializers = Initializers(project)
        self._units: dict[File, Unit] = {}

    def of(self, file: File) -> Unit:
        """Raises `UnclosedError` if the file does not parse."""
        if file not in self._units:
            if flaw := file.source.flaw:
                raise UnclosedError(file.source.place(flaw.offset), flaw.description)
            stretches = find_stretches(file, self.settings, may_declare=file in self.declaring_files)
            self._units[file] = Unit(file, stretches, self._initializers, self.settings)
        return self._units[file]


def library_kinds(settings: Settings) -> tuple[str, ...]:
    """The first arguments of `Library(Library::DEF, "ns", ...)` that are followed."""
    if settings.as_first_release:
        return ("DEF", "FRAGMENT")
    return ("DEF", "FRAGMENT", "IMPL")


def is_library_kind(tokens: Sequence[Token], index: int) -> bool:
    """Whether the word at `index` stands where `DEF` does in `Library(Library::DEF, "ns", ...)`."""
    before = text_at(tokens, index - 2), text_at(tokens, index - 1)
    return before in (("Library", "::"), ("Kind", "::")) and text_at(tokens, index + 1) == ","


def follows_a_type(tokens: Sequence[Token], index: int) -> bool:
    """Whether the name at `index` is being declared, as far as the word before it tells."""
    before = text_at(tokens, index - 1)
    return before.isidentifier() and before not in ("else", "return")
