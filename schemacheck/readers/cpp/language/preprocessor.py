"""Goes through one file in order, keeping its macros up to date and expanding the stretches that are asked for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.budget import Budget, check_depth
from schemacheck.readers.cpp.language.directives import Directive
from schemacheck.readers.cpp.language.expansion import Expander
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.macro_arms import expand_with_arms
from schemacheck.readers.cpp.language.macro_table import MacroTable
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.tokens import DEPTH_CHANGE, Token

_FIRST_CALL = re.compile(rf"[\s{DIRECTIVE}]*+(\w++)\s*+\(")


class _OpenFile(Struct, frozen=True):
    file: File
    rest: Iterator[Token]


class Preprocessor:
    """An included file is a header, which only lends its macros, or a fragment, which is read where it is included."""

    def __init__(self, project: Project, file: File, defines: Mapping[str, str], budget: Budget) -> None:
        self._project = project
        self._file = file
        self._budget = budget
        self._next_directive = 0
        self.macros = MacroTable(project, file, defines, budget)
        self.headers = self.macros.headers
        # The paths of the fragments that have been read.
        self.fragments: set[str] = set()
        budget.earn(len(file.source.directives))

    def skip_to(self, offset: int) -> None:
        """Obeys the directives before the offset."""
        for directive in self._take_directives(offset):
            self.macros.follow(directive, self._file)

    def _take_directives(self, end: int) -> list[Directive]:
        directives = self._file.source.directives
        first = self._next_directive
        while self._next_directive < len(directives) and directives[self._next_directive].offset < end:
            self._next_directive += 1
        return directives[first : self._next_directive]

    def expand(self, start: int, end: int) -> list[Token]:
        """The expanded tokens of a stretch of the file, which must come after the stretches before it."""
        self.skip_to(start)
        # Those inside the stretch are obeyed as their tokens are read.
        self._take_directives(end)
        tokens = self._file.source.tokens(start, end)
        self._budget.earn(len(tokens))
        if self._project.weighs_conditions:
            return expand_with_arms(self._obeying_directives(tokens), self.macros, self._budget)
        return Expander(self.macros.definitions, self._budget).expand(self._obeying_directives(tokens))

    def _obeying_directives(self, tokens: Iterable[Token]) -> Iterator[Token]:
        """The tokens, each with its condition, with fragments put in and with marks in place of directives."""
        stack = [_OpenFile(self._file, iter(tokens))]
        brackets = 0
        condition = self.macros.condition
        while stack:
            file = stack[-1].file
            for token in stack[-1].rest:
                if token.text != DIRECTIVE:
                    if token.text in DEPTH_CHANGE:
                        brackets = max(0, brackets + DEPTH_CHANGE[token.text])
                    yield token if condition is ALWAYS else replace(token, condition=condition)
                elif directive := file.source.directive_at.get(token.offset):
                    if fragment := self._fragment(directive, token, stack, is_in_brackets=brackets > 0):
                        stack.append(_OpenFile(fragment, iter(self._fragment_tokens(fragment, token))))
                        break
                    if self._project.weighs_conditions:
                        # Whoever only looks ahead stops here, with the macros as they were.
                        yield token
                    yield from self._obey(directive, token, file)
                    condition = self.macros.condition
            else:
                stack.pop()

    def _obey(self, directive: Directive, at: Token, file: File) -> list[Token]:
        """Gives the mark that stands for the directive, if it leaves one."""
        test = self.macros.follow(directive, file)
        if directive.kind == "include":
            return [replace(at, text=f"#include {directive.subject}", condition=self.macros.condition)]
        if directive.kind in ("define", "undef"):
            return []
        return [replace(at, text=f"#{directive.kind} {directive.subject}".rstrip(), condition=test)]

    def _fragment(
        self, directive: Directive, at: Token, stack: list[_OpenFile], *, is_in_brackets: bool
    ) -> File | None:
        """The included file, if it is a fragment: one that is included inside brackets, or a list."""
        if directive.kind != "include":
            return None
        paths = self._project.resolve(directive.subject, stack[-1].file.path)
        if len(paths) != 1:
            return None
        included = self._project.file(paths[0])
        if not (is_in_brackets or self._is_list(included)) or any(each.file is included for each in stack):
            return None
        check_depth(len(stack), "includes", at)
        return included

    def _is_list(self, included: File) -> bool:
        """Whether the file starts by calling a macro that its includer has defined for it."""
        return self.macros.own.defines(_first_called_name(included))

    def _fragment_tokens(self, fragment: File, at: Token) -> list[Token]:
        if fragment.is_guarded and (fragment.path in self.fragments or fragment in self.headers):
            return []
        source = fragment.source
        if source.flaw:
            raise UnclosedError(at, f"{source.flaw.description} in {fragment.path}")
        if fragment.path not in self.fragments:
            self.fragments.add(fragment.path)
            self._budget.earn(len(source.tokens()))
        self._budget.spend_on_copy([at, *source.tokens()], at)
        return source.tokens()


@once_per_file
def _first_called_name(file: File) -> str:
    first_call = _FIRST_CALL.match(file.source.code)
    return first_call[1] if first_call else ""
