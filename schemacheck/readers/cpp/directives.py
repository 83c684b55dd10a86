"""A file's preprocessor directives, less the arms that `#if 0` and `#if 1` rule out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from schemacheck.readers.cpp.masking import FILLER, mask

_HEAD = re.compile(r"#(?:\s|/\*.*?\*/)*+(\w*)(?:\s|/\*.*?\*/)*+", re.DOTALL)
_NAME = re.compile(r'[\w$]+|"[^"]*"|<[^>]*>|')
_DEFINED = re.compile(r"(!?)defined(?:\((\w+)\)|(\w+))")
_OPENING, _CONTINUING = ("if", "ifdef", "ifndef"), ("elif", "elifdef", "elifndef", "else")
_ALWAYS, _NEVER = "1", "0"


class Directive(NamedTuple):
    """`kind` is if, elif, else, endif, define, undef or include. `subject` is its condition, macro or file."""

    offset: int
    kind: str
    subject: str = ""
    rest: str = ""


class _Conditional:
    def __init__(self, offset: int, *, settled: bool) -> None:
        self.offset = offset
        self.settled = settled  # No later arm can be taken.
        self.kept = False  # Some arm depends on the build, so the conditional is in the result.
        self.live = False

    def enter_arm(self, offset: int, condition: str) -> Directive | None:
        self.live = not self.settled and condition != _NEVER
        if not self.live:
            return None
        if condition == _ALWAYS:
            self.settled = True
            return Directive(offset, "else") if self.kept else None
        kind, self.kept = "elif" if self.kept else "if", True
        return Directive(offset, kind, condition)


class Directives:
    def __init__(self, lines: Iterable[tuple[int, str]], length: int) -> None:
        self.live: list[Directive] = []
        self.dead: list[tuple[int, int]] = []
        self.unmatched: list[int] = []
        self._open: list[_Conditional] = []
        dead_since = None
        for offset, line in lines:
            if directive := self._read(offset, line):
                self.live.append(directive)
            if not self._is_live():
                dead_since = offset if dead_since is None else dead_since
            elif dead_since is not None:
                self.dead.append((dead_since, offset))
                dead_since = None
        if dead_since is not None:
            self.dead.append((dead_since, length))
        self.unmatched += [conditional.offset for conditional in self._open]

    def _is_live(self) -> bool:
        return not self._open or self._open[-1].live

    def _read(self, offset: int, line: str) -> Directive | None:
        head = _HEAD.match(line)
        assert head
        kind, rest = head[1], line[head.end() :]
        if kind in _OPENING:
            self._open.append(_Conditional(offset, settled=not self._is_live()))
        if kind in _OPENING or kind in _CONTINUING or kind == "endif":
            return self._conditional(offset, kind, rest)
        if kind in ("define", "undef", "include", "import") and self._is_live():
            name = _NAME.match(rest)
            assert name
            return Directive(offset, "include" if kind == "import" else kind, name[0], rest[name.end() :])
        return None

    def _conditional(self, offset: int, kind: str, rest: str) -> Directive | None:
        if not self._open:
            self.unmatched.append(offset)
            return None
        if kind == "endif":
            return Directive(offset, "endif") if self._open.pop().kept else None
        return self._open[-1].enter_arm(offset, _condition(kind, rest))


def _condition(kind: str, rest: str) -> str:
    """One spelling for each test, with `!` in front of its opposite, so that related conditionals can be matched."""
    if kind == "else":
        return _ALWAYS
    code = mask(rest, in_directive=True).code.replace(FILLER, "") if "/" in rest else rest
    test = "".join(code.split())
    if kind.endswith("def"):
        return f"!defined({test})" if kind.endswith("ndef") else f"defined({test})"
    if match := _DEFINED.fullmatch(test):
        return f"{match[1]}defined({match[2] or match[3]})"
    if test.strip("()") in ("0", "false") or (test.startswith("0&&") and "||" not in test):
        return _NEVER
    if test.strip("()") in ("1", "true") or test.startswith("1||"):
        return _ALWAYS
    return test if test.removeprefix("!").isidentifier() else f"({test})"
