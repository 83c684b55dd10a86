"""One file, skimmed: its directives are known, and any statement of it can be tokenised on demand."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from schemacheck.readers.cpp.directives import Directive, Directives
from schemacheck.readers.cpp.masking import DIRECTIVE, FILLER, mask
from schemacheck.readers.cpp.tokens import CONFLICT, Origin, Token, spell, tokenize

_CONTINUATION = re.compile(r"\\[ \t]*\n")
_STRUCTURE = re.compile(f"[;(){{}}{DIRECTIVE}]")
_CONTINUES = re.compile(r"\s*+[.,;){]")


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        text = content.decode(errors="replace")
        for reserved in (CONFLICT, DIRECTIVE, FILLER):
            text = text.replace(reserved, " ")
        pieces = _CONTINUATION.split(text)
        self.text = "".join(pieces)
        self.origin = Origin(path, self.text, list(accumulate(map(len, pieces[:-1]))))
        masked = mask(self.text)
        directives = Directives(masked.directives, len(self.text))
        self.code = _blanked(masked.code, directives.dead)
        self.directives = directives.live
        problems = [
            (at, f"unterminated {what}") for at, what in masked.unterminated if not _within(directives.dead, at)
        ]
        problems += [(at, "unmatched conditional") for at in directives.unmatched]
        self.problem = min(problems, default=None)
        self._tokens: dict[tuple[int, int], list[Token]] = {}

    @cached_property
    def directive_at(self) -> dict[int, Directive]:
        return {directive.offset: directive for directive in self.directives}

    def tokens(self, start: int = 0, end: int | None = None) -> list[Token]:
        span = (start, len(self.code) if end is None else end)
        if span not in self._tokens:
            self._tokens[span] = tokenize(self.text, self.code, self.origin, *span)
        return self._tokens[span]

    def spelling(self) -> str:
        code = spell(token for token in self.tokens() if token.text != DIRECTIVE)
        return " ".join([code, *(word for each in self.directives for word in (each.subject, *each.rest.split()))])

    def statement_start(self, offset: int, earliest: int) -> int:
        for boundary in ";{}":
            earliest = max(earliest, self.code.rfind(boundary, earliest, offset) + 1)
        return earliest

    def statement_end(self, start: int) -> int:
        """Where the statement or definition ends. When conditionals unbalance it, this errs on the late side."""
        depth = conditionals = 0
        for match in _STRUCTURE.finditer(self.code, start):
            mark = match[0]
            if mark in "({":
                depth += 1
            elif mark == DIRECTIVE:
                directive = self.directive_at.get(match.start())
                if directive and directive.kind == "if" and (depth or conditionals):
                    conditionals += 1
                elif directive and directive.kind == "endif" and conditionals:
                    conditionals -= 1
            else:
                depth = max(0, depth - (mark != ";"))
                if depth or conditionals or mark == ")":
                    continue
                if mark == ";" or not _CONTINUES.match(self.code, match.end()):
                    return match.end()
        return len(self.code)


def _blanked(code: str, spans: list[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [code[done:start], " " * (end - start)]
        done = end
    return "".join([*pieces, code[done:]])


def _within(spans: list[tuple[int, int]], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]
