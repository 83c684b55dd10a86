"""Finds, by indentation, the statements of a function that call no operator. They are most of a long test.

Each run of such statements is replaced by `pass`, and is parsed only if it may bind a name that a call depends on.
Indentation misleads where a line inside brackets is not indented. But a run whose brackets do not pair up is never
idle. So the `pass` for such a line lands inside brackets, the text does not parse, and nothing is misread.
"""

from __future__ import annotations

import ast
import bisect
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from schemacheck.readers.python.call_sites.words import Span, occurrences
from schemacheck.readers.python.files.layout import STRING_OR_COMMENT
from schemacheck.readers.python.files.parsing import parse

# A line goes on for as long as a string does, and after a backslash.
_LINE = rb"""(?>[^\n"'#\\]++|%s|\\\n|.)*+""" % STRING_OR_COMMENT
# A simple statement, or one clause of a compound one, from the line break before it.
_CLAUSE = re.compile(
    rb"\n(?P<indent>[ \t]*+)(?=[^\s#])(?P<first_word>@|\w*+)%s(?>\n(?:(?P=indent)[ \t)\]}]%s|[ \t]*+(?:#.*+)?$))*+"
    % (_LINE, _LINE),
    re.MULTILINE,
)
_LATER_CLAUSES = frozenset({b"elif", b"else", b"except", b"finally"})
# A `try` is not among them, since its last statements show whether it waits for an exception.
_SEARCHED_INSIDE = frozenset({b"if", b"for", b"while", b"with", b"def"})
_END_OF_HEADING = re.compile(rb":[ \t]*+(?:#.*+)?$", re.MULTILINE)
# These may expect an exception, and an import may give `raises` another name.
_NEVER_IDLE = (re.compile(rb"\n[ \t]*+(?:async|with|try)\b"), re.compile(rb"import\b"))
_NOT_CODE = re.compile(STRING_OR_COMMENT)
_BRACKETS_AS_ROUND = bytes.maketrans(b"[]{}", b"()()")
_DEFINED_NEXT = re.compile(rb"\b(?:def|class)\s+\Z")
_LONGEST_GAP = 20


class IdleRun(Struct, frozen=True):
    """Idle statements that follow each other in one block."""

    # From the line break before them.
    text: bytes
    line: int

    def may_bind(self, name: str) -> bool:
        spelt = name.encode()
        # Most mentions are those of a module, as in `torch.ones(1)`.
        if self.text.count(spelt) == self.text.count(spelt + b"."):
            return False
        for found in occurrences(name, self.text):
            is_only_used = self.text.startswith((b".", b"("), found.end)
            if not is_only_used or _DEFINED_NEXT.search(self.text, max(0, found.start - _LONGEST_GAP), found.start):
                return True
        return False

    def parsed(self) -> list[ast.stmt]:
        """With the lines and columns that they have in their file. Raises SyntaxError."""
        match parse(b"if True:" + self.text).body:
            case [ast.If(orelse=[]) as block]:
                return ast.increment_lineno(block, self.line - 2).body
        raise SyntaxError("not one block")


class _Statement:
    """One statement of a block: its clauses, and the offsets at which it starts and ends."""

    def __init__(self, first_clause: re.Match[bytes]) -> None:
        self.clauses = [first_clause]
        self.start, self.end = first_clause.span()

    def add(self, clause: re.Match[bytes]) -> None:
        self.clauses.append(clause)
        self.end = clause.end()


def idle_runs(data: bytes, function: Span, needed: Sequence[int]) -> Iterator[Span]:
    """Each run of idle statements in a function, at any depth and in order.

    `function` starts at its `def`. A statement that holds one of the `needed` offsets is not idle.
    """
    # A match may start at the line break before its statement, so its last byte stands for it.
    start, end = function.start, function.end
    never_idle = [found.end() - 1 for sign in _NEVER_IDLE for found in sign.finditer(data, start, end)]
    return _runs_under(data, function, sorted([*needed, *never_idle]))


def _runs_under(data: bytes, clause: Span, needed: Sequence[int]) -> Iterator[Span]:
    heading = _END_OF_HEADING.search(data, clause.start, clause.end)
    if heading is None:
        return

    def is_idle(span: Span | _Statement) -> bool:
        return bisect.bisect(needed, span.start) == bisect.bisect_left(needed, span.end)

    for _, alike in groupby(_statements(data, heading.end(), clause.end), is_idle):
        neighbours = list(alike)
        whole = Span(neighbours[0].start, neighbours[-1].end)
        # Asked again of the whole, since an odd line between two statements may be part of neither.
        if not is_idle(whole):
            for statement in neighbours:
                yield from _runs_inside(data, statement, needed)
        elif _brackets_pair_up(data[whole.start : whole.end]):
            yield whole


def _runs_inside(data: bytes, statement: _Statement, needed: Sequence[int]) -> Iterator[Span]:
    if statement.clauses[0]["first_word"] in _SEARCHED_INSIDE:
        for clause in statement.clauses:
            yield from _runs_under(data, Span(*clause.span()), needed)


def _brackets_pair_up(statements: bytes) -> bool:
    code = _NOT_CODE.sub(b"", statements).translate(_BRACKETS_AS_ROUND)
    return code.count(b"(") == code.count(b")")


def _statements(data: bytes, start: int, end: int) -> list[_Statement]:
    """Each statement of a block. A decorator is taken for a clause of what it decorates."""
    statements: list[_Statement] = []
    previous_word = b""
    for clause in _CLAUSE.finditer(data, start, end):
        word = clause["first_word"]
        if statements and (previous_word == b"@" or word in _LATER_CLAUSES):
            statements[-1].add(clause)
        else:
            statements.append(_Statement(clause))
        previous_word = word
    return statements
