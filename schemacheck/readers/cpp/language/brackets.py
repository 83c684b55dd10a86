"""Finds where brackets close, in tokens that hold every arm of their conditionals."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.tokens import CLOSERS, CONDITIONALS, DEPTH_CHANGE, ELSE, ENDIF, IF, STOP, Token

_LONGEST_TEMPLATE = 200
_ANGLE_CHANGE = {"<": 1, ">": -1}
# In place of a depth: the bracket has closed in this arm.
_CLOSED = -1


class UnclosedError(Exception):
    """The file does not parse."""

    def __init__(self, at: Token, problem: str) -> None:
        super().__init__(problem)
        self.at = at


class Group(Struct, frozen=True):
    """What stands between two brackets."""

    tokens: list[Token]
    # The index after the closer.
    end: int
    # Where reading goes on. That is before `end` if an arm was left out.
    resume: int


class _ArmDepths:
    """The bracket depth at the start of a conditional, and at the end of each of its arms."""

    def __init__(self, depth: int) -> None:
        self._start = depth
        self._ends: list[int] = []
        self._has_else = False

    def next_arm(self, mark: str, depth: int) -> int:
        self._ends.append(depth)
        self._has_else = mark == ELSE
        return self._start

    def after_endif(self, depth: int) -> int:
        for end in [*self._ends, depth]:
            if end != _CLOSED:
                return end
        return _CLOSED if self._has_else else self._start


def group(tokens: Sequence[Token], opener: int, budget: Budget, stop: str = "") -> Group:
    """The tokens after `opener`, up to its closer or an outermost `stop`.

    Conditionals that begin inside are kept whole, with a STOP mark in an arm that ends the group. Of those that began
    earlier, only the arm that we are in is followed.
    """
    inside: list[Token] = []
    conditionals: list[_ArmDepths] = []
    depth = 0
    resume = len(tokens)
    index = opener
    while (index := index + 1) < len(tokens):
        token = tokens[index]
        text = token.text
        if text not in DEPTH_CHANGE and text[0] != "#" and text != stop and depth != _CLOSED:
            # Most tokens are such, and need none of the tests below.
            inside.append(token)
            continue
        if text[0] == "#" and text.startswith(CONDITIONALS):
            if not conditionals and not text.startswith(IF):
                if text != ENDIF:
                    resume = min(resume, index)
                    index = find_endif(tokens, index)
                continue
            depth = _depth_after_mark(text, depth, conditionals)
            inside.append(token)
        elif depth == 0 and (text in CLOSERS or text == stop):
            depth = _CLOSED
            resume = min(resume, index + 1)
            if conditionals:
                inside.append(replace(token, text=STOP))
        elif depth != _CLOSED:
            depth += DEPTH_CHANGE.get(text, 0)
            inside.append(token)
        if depth == _CLOSED and not conditionals:
            budget.spend(index - opener, tokens[opener])
            return Group(inside, index + 1, resume)
    raise UnclosedError(tokens[opener], "a bracket is never closed")


def _depth_after_mark(mark: str, depth: int, conditionals: list[_ArmDepths]) -> int:
    if mark.startswith(IF):
        conditionals.append(_ArmDepths(depth))
        return depth
    if mark == ENDIF:
        return conditionals.pop().after_endif(depth)
    return conditionals[-1].next_arm(mark, depth)


def find_endif(tokens: Sequence[Token], start: int) -> int:
    """The index of the `#endif` of the conditional that is open at `start`."""
    depth = 1
    for index in range(start, len(tokens)):
        text = tokens[index].text
        if text.startswith(IF):
            depth += 1
        elif text == ENDIF:
            depth -= 1
        if depth == 0:
            return index
    return len(tokens)


def split_arguments(tokens: Sequence[Token]) -> list[list[Token]]:
    """Arguments or parameters. An outermost `<` is taken to open template arguments."""
    if not tokens:
        return []
    parts: list[list[Token]] = [[]]
    depth = angles = 0
    for token in tokens:
        text = token.text
        if text in DEPTH_CHANGE:
            depth += DEPTH_CHANGE[text]
        elif depth == 0 and text in _ANGLE_CHANGE:
            angles = max(0, angles + _ANGLE_CHANGE[text])
        elif text == "," and depth == angles == 0:
            parts.append([])
            continue
        parts[-1].append(token)
    return parts


def after_template(tokens: Sequence[Token], start: int, budget: Budget) -> int:
    """The index after the template arguments at `start`, or `start` if there are none."""
    depth = 0
    for index in range(start, len(tokens)):
        text = tokens[index].text
        budget.spend(1, tokens[index])
        depth += _ANGLE_CHANGE.get(text, 0)
        if depth == 0 and index > start:
            return index + 1
        if depth <= 0 or text == ";":
            break
    return start


def before_template(tokens: Sequence[Token], end: int) -> int:
    """The index before the template arguments that close at `end`, or `end` if there are none."""
    depth = 0
    for index in range(end, max(-1, end - _LONGEST_TEMPLATE), -1):
        text = tokens[index].text
        depth -= _ANGLE_CHANGE.get(text, 0)
        if depth == 0 and index < end:
            return index - 1
        if depth <= 0 or text == ";":
            break
    return end
