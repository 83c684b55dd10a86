"""Lays schemas out for a terminal: on one line where they fit, and otherwise one argument a line."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from msgspec import Struct

from schemacheck.errors import SchemaError
from schemacheck.reports.lining_up import LinedUp, Pair, Stretch, line_up
from schemacheck.reports.safety import printable
from schemacheck.reports.wrapping import wrap
from schemacheck.schema.parser import parse
from schemacheck.wording import format_count

REMOVED, ADDED, UNCHANGED = "-", "+", " "
_INDENT = "    "
# A longer run of arguments that are of no interest keeps only its first and its last.
_LONGEST_UNFOLDED = 3


class Row(Struct, frozen=True):
    """One line of a schema. `sign` says which side has it."""

    sign: str
    stretches: list[Stretch]

    @property
    def text(self) -> str:
        return "".join(stretch.text for stretch in self.stretches)


class Layout(Struct, frozen=True):
    rows: list[Row]
    is_one_argument_a_line: bool = False


def lay_out_change(old: str, new: str, width: int, *, fold: bool) -> Layout:
    """Two schemas of one operator, with what differs marked."""
    lined_up = line_up(parse(old), parse(new))
    rows = [Row(REMOVED, _on_one_line(lined_up)), Row(ADDED, _on_one_line(lined_up.reversed()))]
    if all(len(row.text) <= width for row in rows):
        return Layout(rows)
    return Layout(list(_one_argument_a_line(lined_up, fold=fold)), is_one_argument_a_line=True)


def lay_out_schema(schema: str, width: int, *, fold: bool, about: Collection[str] = ()) -> list[str]:
    """One schema. The arguments that `about` names are never folded away."""
    if len(printable(schema)) <= width:
        return [printable(schema)]
    try:
        signature = parse(schema)
    except SchemaError:
        return wrap("", printable(schema), width, indent=len(_INDENT))
    lined_up = line_up(signature, signature)
    respelt = Row(UNCHANGED, _on_one_line(lined_up)).text
    if len(respelt) <= width:
        return [printable(respelt)]
    return [printable(row.text) for row in _one_argument_a_line(lined_up, fold=fold, about=about)]


def _on_one_line(lined_up: LinedUp) -> list[Stretch]:
    """The old schema."""
    stretches = [*lined_up.name.old_stretches(), Stretch("(")]
    present = [pair for pair in lined_up.parameters if pair.old]
    for index, pair in enumerate(present):
        if index > 0:
            stretches.append(Stretch(", "))
        stretches += pair.old_stretches()
    return [*stretches, Stretch(") -> "), *lined_up.returns.old_stretches()]


def _one_argument_a_line(lined_up: LinedUp, *, fold: bool, about: Collection[str] = ()) -> Iterator[Row]:
    def is_of_interest(pair: Pair) -> bool:
        last_word = re.findall(r"\w*$", pair.old.partition("=")[0])[0]
        return pair.differs or last_word in about

    yield from _rows(lined_up.name, after="(")
    for of_interest, run in groupby(lined_up.parameters, key=is_of_interest):
        pairs = list(run)
        if fold and not of_interest and len(pairs) > _LONGEST_UNFOLDED:
            yield from _rows(pairs[0], before=_INDENT, after=",")
            yield Row(UNCHANGED, [Stretch(f"{_INDENT}<{format_count(len(pairs) - 2, 'more argument')}>")])
            pairs = pairs[-1:]
        for pair in pairs:
            yield from _rows(pair, before=_INDENT, after=",")
    yield from _rows(lined_up.returns, before=") -> ")


def _rows(pair: Pair, before: str = "", after: str = "") -> Iterator[Row]:
    if not pair.differs:
        yield Row(UNCHANGED, [Stretch(before + pair.old + after)])
        return
    if pair.old:
        yield Row(REMOVED, [Stretch(before), *pair.old_stretches(), Stretch(after)])
    if pair.new:
        yield Row(ADDED, [Stretch(before), *pair.reversed().old_stretches(), Stretch(after)])
