"""Shows an old and a new schema in one spelling, and finds the part of each that differs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from schemacheck.schema.parser import parse
from schemacheck.schema.printer import show_argument, show_returns
from schemacheck.schema.values import Argument, Signature, full_name

WIDTH = 110
Line = list[tuple[str, bool]]


def _piece(argument: Argument) -> str:
    """As we print it, except that a named number keeps its name."""
    text, default = show_argument(argument), argument.default
    return f"{text.rpartition('=')[0]}={default.written}" if default and default.kind == "int" else text


def _parameters(signature: Signature) -> list[tuple[str, str]]:
    """The name and the text of each."""
    pieces = [(argument.name, _piece(argument)) for argument in signature.arguments]
    star = next((index for index, argument in enumerate(signature.arguments) if argument.keyword_only), None)
    if star is not None:
        pieces.insert(star, ("*", "*"))
    return pieces + [("...", "...")] * signature.more_arguments


def _shared(one: list[str], other: list[str]) -> int:
    """The length of their common start."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _within(old: str, new: str) -> tuple[Line, Line]:
    """Marks what lies between the words that two texts start and end with."""
    olds, news = (re.findall(r"\w+|\W", text) for text in (old, new))
    start = _shared(olds, news)
    end = _shared(olds[start:][::-1], news[start:][::-1])

    def cut(words: list[str]) -> Line:
        stop = len(words) - end
        return [("".join(words[:start]), False), ("".join(words[start:stop]), True), ("".join(words[stop:]), False)]

    return cut(olds), cut(news)


def _lined_up(old: Signature, new: Signature) -> Iterator[tuple[str, str]]:
    """Pairs of parameters. One that has no partner is paired with nothing."""
    before, after = _parameters(old), _parameters(new)
    defaults = {(a.name, a.type, a.default): _piece(a) for a in old.arguments}
    respelt = {_piece(a): defaults.get((a.name, a.type, a.default)) for a in new.arguments}
    matcher = SequenceMatcher(None, [name for name, _ in before], [name for name, _ in after])
    for _, i, i_end, j, j_end in matcher.get_opcodes():
        olds = [text for _, text in before[i:i_end]]
        news = [respelt.get(text) or text for _, text in after[j:j_end]]
        if len(olds) == len(news):
            yield from zip(olds, news, strict=True)
        else:
            yield from [*((text, "") for text in olds), *(("", text) for text in news)]


def marked(old_text: str, new_text: str, whole: bool) -> tuple[Line, Line]:
    """Each schema as runs of text, marked or not. Unless `whole`, a long one loses what is far from a change."""
    old, new = parse(old_text), parse(new_text)
    long = not whole and max(len(old_text), len(new_text)) > WIDTH
    pieces = []
    for same, group in groupby(_lined_up(old, new), key=lambda pair: pair[0] == pair[1]):
        pairs = list(group)
        if same and long and len(pairs) > 3:
            pairs = [pairs[0], (f"<{len(pairs) - 2} more>", f"<{len(pairs) - 2} more>"), pairs[-1]]
        pieces += [_within(*pair) for pair in pairs]
    names = _within(full_name(old), full_name(new))
    returns = _within(show_returns(old, _piece), show_returns(new, _piece))
    before, after = (_joined(names[side], [piece[side] for piece in pieces], returns[side]) for side in (0, 1))
    return before, after


def _joined(name: Line, parameters: list[Line], returns: Line) -> Line:
    present = [parameter for parameter in parameters if any(text for text, _ in parameter)]
    listed = [run for parameter in present for run in (*parameter, (", ", False))][:-1]
    runs = [run for run in (*name, ("(", False), *listed, (") -> ", False), *returns) if run[0]]
    return [("".join(text for text, _ in group), mark) for mark, group in groupby(runs, key=lambda run: run[1])]
