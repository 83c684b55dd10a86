"""One file with its outlines. All of it follows from the file's text, so both sides of a comparison share it."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property

from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.masking import FILLER
from schemacheck.readers.cpp.language.source import Source
from schemacheck.readers.cpp.signatures.declarations.balancing import balanced
from schemacheck.readers.cpp.signatures.declarations.outline import (
    BraceMap,
    Braces,
    Outline,
    Statement,
    closing,
    outline_of,
)

_MASKED_LITERAL = re.compile(f"""["'%]{FILLER}+""")


class OutlinedFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.path = source.origin.path
        self._insides: dict[int, Outline] = {}
        self._brace_maps: dict[Statement, BraceMap] = {}

    @cached_property
    def code(self) -> str:
        return balanced(self.source.code, self.source.directives)

    @cached_property
    def is_balanced(self) -> bool:
        """If it is not, the outline may have statements in the wrong namespace."""
        return self.code.count("{") == self.code.count("}")

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.code, 0, len(self.code))

    @cached_property
    def include_offsets(self) -> list[int]:
        return [directive.offset for directive in self.source.directives if directive.kind == "include"]

    @cached_property
    def is_conditional(self) -> list[bool]:
        """After each number of directives, whether an `#if` is open that is not an include guard."""
        found = [False]
        open_ifs = [False]
        for directive in self.source.directives:
            if directive.kind == "if":
                open_ifs.append(open_ifs[-1] or directive.offset not in self.source.include_guards)
            elif directive.kind == "endif" and len(open_ifs) > 1:
                open_ifs.pop()
            found.append(open_ifs[-1])
        return found

    def directives_before(self, offset: int) -> int:
        return bisect_left(self.source.directives, offset, key=lambda directive: directive.offset)

    def inside(self, opener: int) -> Outline:
        """The outline of the class or the block whose brace is at `opener`."""
        if opener not in self._insides:
            self._insides[opener] = outline_of(self.code, opener + 1, closing(self.code, opener, len(self.code)) - 1)
        return self._insides[opener]

    def braces_around(self, statement: Statement, offset: int) -> list[Braces]:
        """The braces of one statement that are open at `offset`, the outermost first."""
        if statement not in self._brace_maps:
            self._brace_maps[statement] = BraceMap(self.code, statement)
        return self._brace_maps[statement].around(offset)

    def without_comments(self, start: int, end: int) -> str:
        def restore(literal: re.Match[str]) -> str:
            return self.source.text[start + literal.start() : start + literal.end()]

        code = self.source.code[start:end]
        return _MASKED_LITERAL.sub(restore, code) if FILLER in code else code


@once_per_file
def outlined(file: File) -> OutlinedFile:
    return OutlinedFile(file.source)
