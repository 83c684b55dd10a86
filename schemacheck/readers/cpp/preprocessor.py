"""Goes through one file in order, keeping its macros up to date and expanding the statements that are asked for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from schemacheck.readers.cpp.budget import Budget, check_depth
from schemacheck.readers.cpp.directives import Directive
from schemacheck.readers.cpp.expansion import Expander
from schemacheck.readers.cpp.groups import UnclosedError
from schemacheck.readers.cpp.macros import Macros
from schemacheck.readers.cpp.masking import DIRECTIVE
from schemacheck.readers.cpp.project import File, Project
from schemacheck.readers.cpp.tokens import CLOSERS, OPENERS, Token

_FIRST_CALL = re.compile(rf"[\s{DIRECTIVE}]*+(\w++)\s*+\(")


class Preprocessor:
    def __init__(self, project: Project, file: File, defines: Mapping[str, str], budget: Budget) -> None:
        self._project, self._file, self._budget = project, file, budget
        self._macros = Macros(defines)
        self._applied = 0
        self._seen = {file.path}
        self.files = [file]
        self.fragments: set[str] = set()
        budget.earn(len(file.source.directives))

    def expand(self, start: int, end: int) -> list[Token]:
        """The expanded tokens of a stretch of the file, which must come after the stretches before it."""
        source = self._file.source
        directives = source.directives
        while self._applied < len(directives) and (directive := directives[self._applied]).offset < end:
            if directive.offset < start:
                self._apply(directive, self._file)
            self._applied += 1
        tokens = source.tokens(start, end)
        self._budget.earn(len(tokens))
        return Expander(self._macros, self._budget).expand(self._followed(tokens))

    def _followed(self, tokens: Iterable[Token]) -> Iterator[Token]:
        """Obeys each directive in turn. A list, or any include inside brackets, is a fragment: it is read in place."""
        stack = [(self._file, iter(tokens))]
        brackets = 0
        while stack:
            file, rest = stack[-1]
            for token in rest:
                if token.text != DIRECTIVE:
                    brackets = max(0, brackets + (token.text in OPENERS) - (token.text in CLOSERS))
                    yield token
                elif directive := file.source.directive_at.get(token.offset):
                    is_inside = directive.kind == "include" and (brackets or self._is_list(directive, file))
                    if is_inside and (fragment := self._fragment(directive, token, [entry[0] for entry in stack])):
                        stack.append((fragment, iter(self._fragment_tokens(fragment, token))))
                        break
                    self._apply(directive, file)
                    if directive.kind not in ("define", "undef"):
                        mark = f"#{directive.kind} {directive.subject}"
                        yield token._replace(text=mark.rstrip() if directive.kind in ("else", "endif") else mark)
            else:
                stack.pop()

    def _is_list(self, directive: Directive, includer: File) -> bool:
        """Whether the included file starts by calling a macro that the includer has defined for it."""
        paths = self._project.resolve(directive.subject, includer.path)
        first = _FIRST_CALL.match(self._project.file(paths[0]).source.code) if len(paths) == 1 else None
        return first is not None and any(self._macros.own.choices.get(first[1], ()))

    def _fragment(self, directive: Directive, at: Token, includers: list[File]) -> File | None:
        paths = self._project.resolve(directive.subject, includers[-1].path)
        if len(paths) != 1 or (fragment := self._project.file(paths[0])) in includers:
            return None
        check_depth(len(includers), "includes", at)
        return fragment

    def _fragment_tokens(self, fragment: File, at: Token) -> list[Token]:
        if fragment.is_guarded and fragment.path in self._seen:
            return []
        self._seen.add(fragment.path)
        if fragment.source.problem:
            raise UnclosedError(at, f"{fragment.source.problem[1]} in {fragment.path}")
        if fragment.path not in self.fragments:
            self.fragments.add(fragment.path)
            self._budget.earn(len(fragment.source.tokens()))
        self._budget.spend_on_copy([at, *fragment.source.tokens()], at)
        return fragment.source.tokens()

    def _apply(self, directive: Directive, file: File) -> None:
        if directive.kind == "include":
            for header in self._project.headers(directive.subject, file.path, self._seen):
                self.files.append(header)
                self._macros.include(header.exports)
        elif work := self._macros.apply(directive):
            self._budget.spend(work, Token("", file.source.origin, directive.offset))
