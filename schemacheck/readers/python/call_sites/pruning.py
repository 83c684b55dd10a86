"""Parses only the part of a file that matters. Parsing is most of the cost, and most code calls no operator."""

from __future__ import annotations

import ast
import bisect
import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from schemacheck.readers.python.call_sites.expectations import may_expect_failure, words_for_leaving
from schemacheck.readers.python.call_sites.idle_statements import IdleRun, idle_runs
from schemacheck.readers.python.call_sites.words import Span, occurrences
from schemacheck.readers.python.files.layout import NAME, byte_before, ends_midway
from schemacheck.readers.python.files.parsing import parse

# Each following line that is indented further than the first, closes a bracket, or is blank or a comment.
_REST = rb".*+(?>\n(?:(?P=indent)[ \t)\]}].*+|[ \t]*+(?:#.*+)?$))*+"
# The limit keeps a long run of lines that start with `@` from taking quadratic time.
_DECORATORS = rb"(?>@%s\n(?P=indent)){0,64}+" % _REST
_HEAD = rb"(?P<head>(?:def|class) %s)" % NAME
_DEFINITION = re.compile(rb"\n(?P<indent>[ \t]*+)%s%s%s" % (_DECORATORS, _HEAD, _REST), re.MULTILINE)
_INDENT = re.compile(rb"\n([ \t]*+)")
# A string may hold text that looks like code. If this lands in one, its comment ends the string and does not parse.
_PASS = b"pass  # \"\"\"$'''$"


class PrunedTree(Struct, frozen=True):
    module: ast.Module
    # The statements that a `pass` stands for, by the line of that `pass`.
    idle: Mapping[int, IdleRun]


def parse_around(data: bytes, offsets: Sequence[int], *, may_have_guards: bool) -> PrunedTree:
    """The file's tree, in which the functions and classes that hold none of the sorted `offsets` are empty.

    The other functions lose their idle statements, and their decorators too where no test can guard a call. Lines keep
    their numbers. Raises SyntaxError also where a string or a bracket that goes on at the left margin has misled it.
    """
    pruner = _Pruner(data, offsets, may_have_guards=may_have_guards)
    pruner.prune(0, len(data))
    return PrunedTree(parse(pruner.what_is_left()), pruner.idle)


class _Pruner:
    def __init__(self, data: bytes, offsets: Sequence[int], *, may_have_guards: bool) -> None:
        self._data = data
        self._offsets = offsets
        self._may_have_guards = may_have_guards
        self.idle: dict[int, IdleRun] = {}
        # What is left of the text before `_done`, which is on line `_line`.
        self._pieces: list[bytes] = []
        self._done = 0
        self._line = 1

    def what_is_left(self) -> bytes:
        return b"".join([*self._pieces, self._data[self._done :]])

    def prune(self, start: int, end: int) -> None:
        for definition in _DEFINITION.finditer(self._data, start, end):
            whole = Span(*definition.span())
            if not self._offsets_in(whole) and not ends_midway(definition[0]):
                self._replace(whole, b"\n%s%s(): %s" % (definition["indent"], definition["head"], _PASS))
            elif definition["head"].startswith(b"class"):
                self.prune(definition.end("head"), whole.end)
            elif _can_be_pruned(definition[0]):
                self._prune_function(definition)

    def _offsets_in(self, span: Span) -> Sequence[int]:
        return self._offsets[bisect.bisect(self._offsets, span.start) : bisect.bisect(self._offsets, span.end)]

    def _prune_function(self, definition: re.Match[bytes]) -> None:
        data = self._data
        decorators = Span(definition.start(), data.rfind(b"\n", 0, definition.start("head")))
        may_matter = self._may_have_guards or bool(self._offsets_in(decorators))
        if not may_matter and not may_expect_failure(data[decorators.start : decorators.end]):
            self._replace(decorators, b"")
        function = Span(definition.start("head"), definition.end())
        needed = self._offsets_in(function)
        if self._may_have_guards:
            # An early exit guards the calls after it, and what a function returns may be a test.
            needed = [*needed, *words_for_leaving(data, function)]
        for run in idle_runs(data, function, needed):
            self._replace_by_pass(run)

    def _replace_by_pass(self, span: Span) -> None:
        """The `pass` takes the last line, so that the blocks around it still end after all that they hold."""
        text = self._data[span.start : span.end]
        line_breaks = text.count(b"\n")
        indent = _INDENT.match(text)
        assert indent is not None
        self._replace(span, b"\n" * line_breaks + indent[1] + _PASS)
        self.idle[self._line] = IdleRun(text, line=self._line - line_breaks + 1)

    def _keep_up_to(self, offset: int) -> None:
        self._pieces.append(self._data[self._done : offset])
        self._line += self._pieces[-1].count(b"\n")
        self._done = offset

    def _replace(self, span: Span, text: bytes) -> None:
        """Blank lines make up for those that are lost."""
        self._keep_up_to(span.start)
        line_breaks = self._data.count(b"\n", span.start, span.end)
        self._pieces.append(text + b"\n" * (line_breaks - text.count(b"\n")))
        self._line += line_breaks
        self._done = span.end


def _can_be_pruned(function: bytes) -> bool:
    """With `global` or `nonlocal`, any statement may bind a name of another scope, which would not ask for it."""
    return not ends_midway(function) and not scope_statements(function)


def scope_statements(code: bytes) -> list[int]:
    """The offsets of its `global` and `nonlocal` statements. In a sentence, such a word mostly follows another."""
    words = [*occurrences("global", code), *occurrences("nonlocal", code)]
    return [word.start for word in words if byte_before(code, word.start) in (b"", b":", b";")]
