"""A file's preprocessor directives, less the arms that `#if 0` and `#if 1` rule out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from schemacheck.readers.cpp.language.masking import FILLER, Excerpt, mask

_HEAD = re.compile(r"#(?>\s|/\*.*?\*/)*+(\w*)(?>\s|/\*.*?\*/)*+", re.DOTALL)
_NAME = re.compile(r'[\w$]+|"[^"]*"|<[^>]*>|')
_DEFINED = re.compile(r"(!?)defined(?:\((\w+)\)|(\w+))")
_OPENING = ("if", "ifdef", "ifndef")
_CONTINUING = ("elif", "elifdef", "elifndef", "else")
_TRUE, _FALSE = "1", "0"


class Directive(Struct, frozen=True):
    offset: int
    # One of if, elif, else, endif, define, undef and include.
    kind: str
    # The macro, the included file with its quotes, or the test with no white space.
    subject: str = ""
    # What follows the subject, such as a macro's parameters and body.
    rest: str = ""
    # For if and elif, the test as an expression.
    test: str = ""


class Span(Struct, frozen=True, order=True):
    start: int
    end: int


class _OpenConditional:
    def __init__(self, offset: int, *, is_settled: bool) -> None:
        self.offset = offset
        # No later arm can be taken.
        self.is_settled = is_settled
        # Some arm depends on the build, so the conditional is among the live directives.
        self.is_kept = False
        self.arm_is_live = False

    def enter_arm(self, offset: int, test: str) -> Directive | None:
        spelling = _spell_test(test)
        self.arm_is_live = not self.is_settled and spelling != _FALSE
        if not self.arm_is_live:
            return None
        if spelling == _TRUE:
            self.is_settled = True
            return Directive(offset, "else") if self.is_kept else None
        kind = "elif" if self.is_kept else "if"
        self.is_kept = True
        return Directive(offset, kind, spelling, test=test)


class Directives:
    def __init__(self, lines: Iterable[Excerpt], file_length: int) -> None:
        self.live: list[Directive] = []
        # The stretches that no build compiles.
        self.dead: list[Span] = []
        # The offsets of conditional directives that lack their partner.
        self.unmatched: list[int] = []
        self._open: list[_OpenConditional] = []
        dead_since = None
        for line in lines:
            if directive := self._read(line.offset, line.text):
                self.live.append(directive)
            if dead_since is None and not self._is_live():
                dead_since = line.offset
            elif dead_since is not None and self._is_live():
                self.dead.append(Span(dead_since, line.offset))
                dead_since = None
        if dead_since is not None:
            self.dead.append(Span(dead_since, file_length))
        self.unmatched += [conditional.offset for conditional in self._open]

    def _is_live(self) -> bool:
        return not self._open or self._open[-1].arm_is_live

    def _read(self, offset: int, line: str) -> Directive | None:
        head = _HEAD.match(line)
        assert head
        kind, rest = head[1], line[head.end() :]
        if kind in _OPENING:
            self._open.append(_OpenConditional(offset, is_settled=not self._is_live()))
        if kind in _OPENING or kind in _CONTINUING or kind == "endif":
            return self._read_conditional(offset, kind, rest)
        if kind == "import":
            kind = "include"
        if kind not in ("define", "undef", "include") or not self._is_live():
            return None
        name = _NAME.match(rest)
        assert name
        return Directive(offset, kind, name[0], rest[name.end() :])

    def _read_conditional(self, offset: int, kind: str, rest: str) -> Directive | None:
        if not self._open:
            self.unmatched.append(offset)
            return None
        if kind == "endif":
            return Directive(offset, "endif") if self._open.pop().is_kept else None
        return self._open[-1].enter_arm(offset, _test_of(kind, rest))


def _test_of(kind: str, rest: str) -> str:
    if kind == "else":
        return _TRUE
    if "/" in rest:
        rest = mask(rest, in_directive=True).code.replace(FILLER, "")
    if kind.endswith("ndef"):
        return f"!defined({rest})"
    if kind.endswith("def"):
        return f"defined({rest})"
    return rest


def _spell_test(expression: str) -> str:
    """A spelling with `!` in front of its opposite's, so that related conditionals can be matched."""
    test = "".join(expression.split())
    if match := _DEFINED.fullmatch(test):
        return f"{match[1]}defined({match[2] or match[3]})"
    if test.strip("()") in ("0", "false") or (test.startswith("0&&") and "||" not in test):
        return _FALSE
    if test.strip("()") in ("1", "true") or test.startswith("1||"):
        return _TRUE
    if test.removeprefix("!").isidentifier():
        return test
    return f"({test})"


def include_guards(directives: Sequence[Directive], code: str) -> frozenset[int]:
    """The offsets of each `#ifndef G` that only keeps a stretch from being read twice.

    Such a conditional has one arm, which defines G with no value to speak of, and holds more than that.
    """
    guards = set()
    open_ifs: list[int] = []
    definitions: dict[int, int] = {}
    for index, directive in enumerate(directives):
        if directive.kind == "if":
            open_ifs.append(index)
        elif not open_ifs:
            continue
        elif directive.kind in ("elif", "else"):
            definitions.pop(open_ifs[-1], None)
            open_ifs[-1] = index
        elif directive.kind == "define" and _defines_guard(directives[open_ifs[-1]], directive):
            definitions[open_ifs[-1]] = index
        elif directive.kind == "endif" and (opening := open_ifs.pop()) in definitions:
            start = directives[opening].offset
            # Each directive leaves one character in the code.
            if index - opening > 2 or len(code[start : directive.offset].split()) > 2:
                guards.add(start)
    return frozenset(guards)


def _defines_guard(opening: Directive, definition: Directive) -> bool:
    if opening.kind != "if" or opening.subject != f"!defined({definition.subject})":
        return False
    return mask(definition.rest, in_directive=True).code.strip() in ("", "1", definition.subject)
