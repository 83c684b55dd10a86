"""Finds, by indentation, the statements of a function that call no operator. They are most of a long test.

Such a statement is replaced by `pass`, and is parsed only if it turns out to bind a name that a call depends on.
Indentation misleads where a line inside brackets is not indented. But what opens a bracket and does not close it is
never idle. So the `pass` for such a line lands inside brackets, the text does not parse, and nothing is misread.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from schemacheck.readers.python.call_sites.words import Span, occurrences
from schemacheck.readers.python.files.parsing import parse

_STRING = rb'''"""(?>[^"\\]++|\\[\s\S]|"(?!""))*+"""|"(?>[^"\\\n]++|\\[\s\S])*+"'''
_STRING_OR_COMMENT = rb"%s|%s|#.*+" % (_STRING, _STRING.replace(b'"', b"'"))
# A line goes on for as long as a string does, and after a backslash.
_LINE = rb"""(?>[^\n"'#\\]++|%s|\\\n|.)*+""" % _STRING_OR_COMMENT
# A simple statement, or one clause of a compound one, from the line break before it.
_CLAUSE = re.compile(
    rb"\n(?P<indent>[ \t]*+)(?=[^\s#])(?P<first_word>\w*+)%s(?>\n(?:(?P=indent)[ \t)\]}]%s|[ \t]*+(?:#.*+)?$))*+"
    % (_LINE, _LINE),
    re.MULTILINE,
)
_LATER_CLAUSES = frozenset({b"elif", b"else", b"except", b"finally"})
# A `try` is not among them, since its last statements show whether it waits for an exception.
_SEARCHED_INSIDE = frozenset({b"if", b"for", b"while", b"with", b"def"})
_END_OF_HEADING = re.compile(rb":[ \t]*+(?:#.*+)?$", re.MULTILINE)
# These may expect an exception.
_NEVER_IDLE = re.compile(rb"\n[ \t]*+(?:async|with|try)\b")
_NOT_CODE = re.compile(_STRING_OR_COMMENT)
_BRACKETS_AS_ROUND = bytes.maketrans(b"[]{}", b"()()")
_DEFINED_NEXT = re.compile(rb"\b(?:def|class)\s+\Z")
_LONGEST_GAP = 20


class IdleStatement(NamedTuple):
    # From the line break before it.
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

    def parsed(self) -> ast.stmt:
        """With the lines and columns that it has in its file. Raises SyntaxError."""
        match parse(b"if True:" + self.text).body:
            case [ast.If(body=[statement])]:
                return ast.increment_lineno(statement, self.line - 2)
        raise SyntaxError("not one statement")


def idle_runs(data: bytes, function: Span, matters: Callable[[Span], bool]) -> Iterator[list[Span]]:
    """Each run of idle statements in a function, at any depth and in order. `function` starts at its `def`."""
    heading = _END_OF_HEADING.search(data, function.start, function.end)
    if heading is None:
        return

    def is_idle(clauses: list[re.Match[bytes]]) -> bool:
        span = _span_of(clauses)
        return not matters(span) and _can_wait(data[span.start : span.end])

    for are_idle, statements in groupby(_statements(data, heading.end(), function.end), is_idle):
        if are_idle:
            yield list(map(_span_of, statements))
            continue
        for clauses in statements:
            if clauses[0]["first_word"] in _SEARCHED_INSIDE:
                for clause in clauses:
                    yield from idle_runs(data, Span(*clause.span()), matters)


def _can_wait(statement: bytes) -> bool:
    # An import may give `raises` another name.
    if b"import" in statement or _NEVER_IDLE.search(statement):
        return False
    code = _NOT_CODE.sub(b"", statement).translate(_BRACKETS_AS_ROUND)
    return code.count(b"(") == code.count(b")")


def _statements(data: bytes, start: int, end: int) -> list[list[re.Match[bytes]]]:
    """Each statement of a block, as its clauses. A decorator is taken for a clause of what it decorates."""
    statements: list[list[re.Match[bytes]]] = []
    follows_decorator = False
    for clause in _CLAUSE.finditer(data, start, end):
        if statements and (follows_decorator or clause["first_word"] in _LATER_CLAUSES):
            statements[-1].append(clause)
        else:
            statements.append([clause])
        follows_decorator = data.startswith(b"@", clause.end("indent"))
    return statements


def _span_of(clauses: list[re.Match[bytes]]) -> Span:
    return Span(clauses[0].start(), clauses[-1].end())
