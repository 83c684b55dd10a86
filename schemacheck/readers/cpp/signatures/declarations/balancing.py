"""Makes the brackets of a file match, where the arms of an `#if` each open or close their own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from schemacheck.readers.cpp.language.directives import Directive

# Conditionals deeper than this are left as they are, since each level counts its text again.
_DEEPEST = 32
_SPACE = ord(" ")


def balanced(code: str, directives: Iterable[Directive]) -> str:
    """The masked code, in which only one arm of each conditional keeps the brackets that it leaves unmatched."""
    conditionals = list(_conditionals(directives))
    if not conditionals:
        return code
    edited = bytearray(code, "ascii", "replace")
    for arms in conditionals:
        # An open brace becomes `;`, so that a function's heading in that arm is still seen as a declaration.
        _keep_one_arm(edited, arms, ord("{"), ord("}"), stand_in=ord(";"))
        _keep_one_arm(edited, arms, ord("("), ord(")"), stand_in=_SPACE)
    return edited.decode()


def _conditionals(directives: Iterable[Directive]) -> Iterator[list[tuple[int, int]]]:
    """Where the arms start and end, for each conditional that has several. Inner ones come first."""
    open_marks: list[list[int]] = []
    for directive in directives:
        if directive.kind == "if":
            open_marks.append([directive.offset])
        elif directive.kind in ("elif", "else") and open_marks:
            open_marks[-1].append(directive.offset)
        elif directive.kind == "endif" and open_marks:
            marks = open_marks.pop()
            if len(marks) > 1 and len(open_marks) < _DEEPEST:
                yield list(pairwise([*marks, directive.offset]))


def _keep_one_arm(code: bytearray, arms: list[tuple[int, int]], opener: int, closer: int, stand_in: int) -> None:
    surpluses = [code.count(opener, start, end) - code.count(closer, start, end) for start, end in arms]
    if not any(surpluses):
        return
    # Where all arms open a body, the last one leads into it. Otherwise a later `#if` with no `#else` usually
    # closes what the first arm opened.
    all_open = len(set(surpluses)) == 1 and surpluses[0] > 0
    for start, end in arms[:-1] if all_open else arms[1:]:
        for offset in _unmatched(code, start, end, opener, closer):
            code[offset] = stand_in if code[offset] == opener else _SPACE


def _unmatched(code: bytearray, start: int, end: int, opener: int, closer: int) -> list[int]:
    openers: list[int] = []
    closers = []
    for offset in range(start, end):
        if code[offset] == opener:
            openers.append(offset)
        elif code[offset] == closer and openers:
            openers.pop()
        elif code[offset] == closer:
            closers.append(offset)
    return openers + closers
