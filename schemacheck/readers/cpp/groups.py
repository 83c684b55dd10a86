"""Finds where brackets close, in tokens that hold every arm of their conditionals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from schemacheck.readers.cpp.budget import Budget
from schemacheck.readers.cpp.tokens import CLOSERS, CONDITIONALS, ELSE, ENDIF, IF, NEXT_ARM, OPENERS, STOP, Token

# More ways through the conditionals of one expression than this make it unresolved.
_MOST_VARIANTS = 64
_LONGEST_TEMPLATE = 200
_ENDED = -1


class UnclosedError(Exception):
    def __init__(self, at: Token, problem: str) -> None:
        super().__init__(problem)
        self.at = at


class Group(NamedTuple):
    """`end` is the index after the closer. Reading goes on at `resume`, which is earlier if an arm was left out."""

    tokens: list[Token]
    end: int
    resume: int


class _Arms:
    """The bracket depth at the start of a conditional, and at the end of each of its arms."""

    def __init__(self, depth: int) -> None:
        self.start = depth
        self.ends: list[int] = []
        self.has_else = False

    def depth_after(self, mark: str, depth: int) -> int:
        self.ends.append(depth)
        if mark != ENDIF:
            self.has_else = mark == ELSE
            return self.start
        return next((end for end in self.ends if end != _ENDED), _ENDED if self.has_else else self.start)


def group(tokens: Sequence[Token], opener: int, budget: Budget, stop: str = "") -> Group:
    """The tokens after `opener`, up to its closer or an outermost `stop`.

    Conditionals that begin inside are kept whole, with a STOP mark in an arm that ends the group. Of those that began
    earlier, only the arm that we are in is followed.
    """
    inside: list[Token] = []
    conditionals: list[_Arms] = []
    depth, index, resume = 0, opener, len(tokens)
    while (index := index + 1) < len(tokens):
        token = tokens[index]
        text = token.text
        if text[0] == "#" and text.startswith(CONDITIONALS):
            if text.startswith(IF):
                conditionals.append(_Arms(depth))
            elif conditionals:
                depth = (conditionals.pop() if text == ENDIF else conditionals[-1]).depth_after(text, depth)
            else:
                if text != ENDIF:
                    resume, index = min(resume, index), endif(tokens, index)
                continue
            inside.append(token)
        elif depth == 0 and (text in CLOSERS or text == stop):
            depth, resume = _ENDED, min(resume, index + 1)
            if conditionals:
                inside.append(token._replace(text=STOP))
        elif depth != _ENDED:
            depth += (text in OPENERS) - (text in CLOSERS)
            inside.append(token)
        if depth == _ENDED and not conditionals:
            budget.spend(index - opener, tokens[opener])
            return Group(inside, index + 1, resume)
    raise UnclosedError(tokens[opener], "a bracket is never closed")


def endif(tokens: Sequence[Token], start: int) -> int:
    """The index of the `#endif` of the conditional that is open at `start`."""
    depth = 1
    for index in range(start, len(tokens)):
        depth += tokens[index].text.startswith(IF) - (tokens[index].text == ENDIF)
        if not depth:
            return index
    return len(tokens)


def variants(tokens: list[Token], budget: Budget) -> list[list[Token]] | None:
    """The tokens as each build may see them, or None if there are too many ways."""
    if not any(token.text[0] == "#" for token in tokens):
        return [tokens]
    found: list[list[Token]] = []
    builds: list[dict[str, bool]] = [{}]
    while builds:
        budget.spend(len(tokens), tokens[0])
        found.append(_as_built(tokens, builds.pop(), builds))
        if len(found) + len(builds) > _MOST_VARIANTS:
            return None
    return found


def _as_built(tokens: list[Token], build: dict[str, bool], others: list[dict[str, bool]]) -> list[Token]:
    """Takes a test that `build` has not decided as true, and adds the build where it is false to `others`."""

    def holds(mark: str) -> bool:
        condition = mark.partition(" ")[2]
        test = condition.removeprefix("!")
        if test and test not in build:
            if len(others) <= _MOST_VARIANTS:
                others.append({**build, test: False})
            build[test] = True
        return not test or build[test] == (test == condition)

    result = []
    settled: list[bool] = []
    live = [True]
    for token in tokens:
        if not settled and token.text.startswith((*NEXT_ARM, ENDIF)):
            result.append(token)
            continue
        if token.text.startswith(IF):
            settled.append(not live[-1])
            live.append(False)
        if token.text.startswith((IF, *NEXT_ARM)):
            live[-1] = not settled[-1] and holds(token.text)
            settled[-1] |= live[-1]
        elif token.text == ENDIF:
            del settled[-1], live[-1]
        elif live[-1] and token.text == STOP:
            break
        elif live[-1]:
            result.append(token)
    return result


def split(tokens: Sequence[Token]) -> list[list[Token]]:
    """Arguments or parameters. An outermost `<` is taken to open template arguments."""
    parts: list[list[Token]] = [[]]
    depth = angles = 0
    for token in tokens:
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth == 0:
            angles = max(0, angles + (token.text == "<") - (token.text == ">"))
        if token.text == "," and depth == angles == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts if tokens else []


def after_template(tokens: Sequence[Token], start: int, budget: Budget) -> int:
    """The index after the template arguments at `start`, or `start` if there are none."""
    depth = 0
    for index in range(start, len(tokens)):
        budget.spend(1, tokens[index])
        depth += (tokens[index].text == "<") - (tokens[index].text == ">")
        if depth <= 0 or tokens[index].text == ";":
            return index + 1 if depth == 0 and index > start else start
    return start


def before_template(tokens: Sequence[Token], end: int) -> int:
    """The index before the template arguments that close at `end`, or `end` if there are none."""
    depth = 0
    for index in range(end, max(-1, end - _LONGEST_TEMPLATE), -1):
        depth += (tokens[index].text == ">") - (tokens[index].text == "<")
        if depth <= 0 or tokens[index].text == ";":
            return index - 1 if depth == 0 and index < end else end
    return end
