"""Tells from the bytes after a lead whether it may be called. As with all clues, too many do no harm."""

from __future__ import annotations

import re

from schemacheck.readers.python.files.layout import (
    ATTRIBUTES,
    BLANKS,
    CLOSERS,
    GAP,
    LONGEST_STATEMENT,
    NAME,
    NEXT_MARK,
    OPENERS,
)

_CALLED = re.compile(rb"%s%s\(" % (ATTRIBUTES, BLANKS))
# Inside brackets, a call's arguments may start on a later line. Outside them, that line is another statement.
_CALLED_ON_ANY_LINE = re.compile(rb"%s%s\(" % (ATTRIBUTES, GAP))
# What follows a value that its bracket may hand on: the bracket's end, another choice, or `torch.compile`'s keywords.
_MAY_BE_HANDED_ON = re.compile(rb"%s%s(?:\)|if\b|or\b|,%s(?:\)|\*\*|%s%s=))" % (ATTRIBUTES, GAP, GAP, NAME, GAP))


def is_called(data: bytes, end: int) -> bool:
    """Whether a call comes after `end`, with nothing but attributes between."""
    return _CALLED.match(data, end) is not None


def may_be_called_in_brackets(data: bytes, end: int) -> bool:
    """As the lead `f` is in `(f)(x)`, `(f if new else g)(x)` and `torch.compile(f, dynamic=True)(x)`."""
    limit = end + LONGEST_STATEMENT
    while not _CALLED_ON_ANY_LINE.match(data, end):
        if not _MAY_BE_HANDED_ON.match(data, end):
            return False
        end_of_bracket = _end_of_open_bracket(data, end, limit)
        if end_of_bracket is None:
            return False
        end = end_of_bracket
    return True


def _end_of_open_bracket(data: bytes, start: int, limit: int) -> int | None:
    depth = 1
    for found in NEXT_MARK.finditer(data, start, limit):
        if found[1] in OPENERS:
            depth += 1
        elif found[1] in CLOSERS:
            depth -= 1
            if depth == 0:
                return found.end()
    return None
