"""One file, skimmed: its directives are known, and any statement of it can be tokenised on demand."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from schemacheck.readers.cpp.language.directives import Directive, Directives, Span, include_guards
from schemacheck.readers.cpp.language.macros import Macro
from schemacheck.readers.cpp.language.masking import DIRECTIVE, FILLER, Flaw, mask
from schemacheck.readers.cpp.language.tokens import CONFLICT, LineMap, Token, decode, spell, tokenize

_CONTINUATION = re.compile(r"\\[ \t]*\n")
_STRUCTURE = re.compile(f"[;(){{}}{DIRECTIVE}]")
# After a closing brace, this shows that the statement goes on.
_CONTINUES = re.compile(r"\s*+[.,;){]")


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        pieces = _CONTINUATION.split(_decode(content))
        self.text = "".join(pieces)
        self.origin = LineMap(path, self.text, joins=list(accumulate(map(len, pieces[:-1]))))
        masked = mask(self.text)
        directives = Directives(masked.directives, len(self.text))
        # The text with comments, the insides of literals, directives and dead arms blanked out.
        self.code = _blanked(masked.code, directives.dead)
        self.directives = directives.live
        self.template_tags = masked.template_tags
        flaws = [flaw for flaw in masked.flaws if not _is_within(directives.dead, flaw.offset)]
        flaws += [Flaw(offset, "unmatched conditional") for offset in directives.unmatched]
        # The first reason why the file does not parse, if there is one.
        self.flaw = min(flaws, default=None)
        self._tokens: dict[tuple[int, int], list[Token]] = {}
        self._macros: dict[int, Macro] = {}

    @cached_property
    def directive_at(self) -> dict[int, Directive]:
        return {directive.offset: directive for directive in self.directives}

    @cached_property
    def include_guards(self) -> frozenset[int]:
        return include_guards(self.directives, self.code)

    def macro_at(self, definition: Directive) -> Macro:
        """The same object each time, so that a definition can be known by its identity."""
        if definition.offset not in self._macros:
            self._macros[definition.offset] = Macro(definition.rest)
        return self._macros[definition.offset]

    def place(self, offset: int) -> Token:
        """An empty token, which serves to name a place."""
        return Token("", self.origin, offset)

    def tokens(self, start: int = 0, end: int | None = None) -> list[Token]:
        if end is None:
            end = len(self.code)
        if (start, end) not in self._tokens:
            self._tokens[start, end] = tokenize(self.text, self.code, self.origin, start, end)
        return self._tokens[start, end]

    def spelling(self) -> str:
        """The whole file with no trace of layout or comments."""
        words = [spell(token for token in self.tokens() if token.text != DIRECTIVE)]
        for directive in self.directives:
            words += [directive.subject, *directive.rest.split()]
        return " ".join(words)

    def statement_start(self, offset: int, earliest: int) -> int:
        start = earliest
        for boundary in ";{}":
            start = max(start, self.code.rfind(boundary, start, offset) + 1)
        return start

    def statement_end(self, start: int) -> int:
        """Where the statement or definition ends. When conditionals unbalance it, this errs on the late side."""
        depth = conditionals = 0
        for match in _STRUCTURE.finditer(self.code, start):
            mark = match[0]
            if mark in "({":
                depth += 1
            elif mark in ")}":
                depth = max(0, depth - 1)
            elif mark == DIRECTIVE and (directive := self.directive_at.get(match.start())):
                if directive.kind == "if" and (depth or conditionals):
                    conditionals += 1
                elif directive.kind == "endif" and conditionals:
                    conditionals -= 1
            if depth or conditionals:
                continue
            if mark == ";" or (mark == "}" and not _CONTINUES.match(self.code, match.end())):
                return match.end()
        return len(self.code)


def _decode(content: bytes) -> str:
    text = decode(content)
    for reserved in (CONFLICT, DIRECTIVE, FILLER):
        text = text.replace(reserved, " ")
    return text


def _blanked(code: str, spans: list[Span]) -> str:
    pieces = []
    done = 0
    for span in spans:
        pieces += [code[done : span.start], " " * (span.end - span.start)]
        done = span.end
    return "".join([*pieces, code[done:]])


def _is_within(spans: list[Span], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span.start)
    return index > 0 and offset < spans[index - 1].end
