"""Shows an old and a new schema in one spelling, and finds the part of each that differs."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import groupby

from schemacheck.schema.parser import parse
from schemacheck.schema.printer import show_default, show_type
from schemacheck.schema.values import Argument, Signature, full_name

WIDTH = 110
Line = list[tuple[str, bool]]


def _piece(argument: Argument) -> str:
    text, default = f"{show_type(argument.type)} {argument.name}".rstrip(), argument.default
    if default is None:
        return text
    return f"{text}={default.written if default.kind == 'int' and default.written else show_default(default)}"


def _parameters(signature: Signature) -> list[tuple[object, str]]:
    """Each with a key that is blind to spelling."""
    pieces: list[tuple[object, str]] = [
        ((a.name, show_type(a.type), a.default), _piece(a)) for a in signature.arguments
    ]
    star = next((index for index, argument in enumerate(signature.arguments) if argument.keyword_only), None)
    if star is not None:
        pieces.insert(star, ("*", "*"))
    return pieces + [("...", "...")] * signature.more_arguments


def _returns(signature: Signature) -> str:
    results = [*map(_piece, signature.returns), *["..."] * signature.more_returns]
    return results[0] if len(results) == 1 and not results[0].startswith("(") else f"({', '.join(results)})"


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


def marked(old_text: str, new_text: str, whole: bool) -> tuple[Line, Line]:
    """Each schema as runs of text, marked or not. Unless `whole`, a long one loses what is far from a change."""
    old, new = parse(old_text), parse(new_text)
    before, after = _parameters(old), _parameters(new)
    sides: tuple[list[Line], list[Line]] = ([], [])
    long = not whole and max(len(old_text), len(new_text)) > WIDTH
    matcher = SequenceMatcher(None, [key for key, _ in before], [key for key, _ in after], autojunk=len(before) > 200)
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        olds, news = [text for _, text in before[i:i_end]], [text for _, text in after[j:j_end]]
        if tag == "equal" and long and len(olds) > 3:
            olds = news = [olds[0], f"<{len(olds) - 2} more>", olds[-1]]
        if tag == "replace" and len(olds) == len(news):
            for was, now in map(_within, olds, news):
                sides[0].append(was)
                sides[1].append(now)
        else:
            sides[0].extend([(text, tag != "equal")] for text in olds)
            sides[1].extend([(text, tag != "equal")] for text in news)
    names, returns = _within(full_name(old), full_name(new)), _within(_returns(old), _returns(new))
    return _joined(names[0], sides[0], returns[0]), _joined(names[1], sides[1], returns[1])


def _joined(name: Line, parameters: list[Line], returns: Line) -> Line:
    listed = [run for parameter in parameters for run in (*parameter, (", ", False))][:-1]
    runs = [run for run in (*name, ("(", False), *listed, (") -> ", False), *returns) if run[0]]
    return [("".join(text for text, _ in group), mark) for mark, group in groupby(runs, key=lambda run: run[1])]
