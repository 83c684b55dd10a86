"""Lines for a terminal: coloured where that is wanted, and wrapped to its width."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import click
from msgspec import Struct

from schemacheck.reports.safety import printable
from schemacheck.reports.schema_layout import ADDED, REMOVED, UNCHANGED, Row, lay_out_change, lay_out_schema
from schemacheck.reports.wrapping import wrap, wrap_code

_SIGN_COLOURS = {REMOVED: "red", ADDED: "green", UNCHANGED: None}
# The room that a sign takes before a schema, as in "  - ".
_SIGN_WIDTH = 4


class Terminal(Struct, frozen=True):
    """Each method makes the text that it is given safe to print."""

    colour: bool
    width: int
    # Whether long runs of unchanged arguments are folded.
    fold: bool

    def paint(self, text: str, colour: str | None = None, *, bold: bool = False, underline: bool = False) -> str:
        text = printable(text)
        if not (self.colour and text and (colour or bold)):
            return text
        return click.style(text, fg=colour, bold=bold or None, underline=underline or None)

    def heading(self, op: str, place: str) -> Iterator[str]:
        name, place = self.paint(op, bold=True), printable(place)
        if len(op) + 2 + len(place) <= self.width:
            yield f"{name}  {place}"
        else:
            yield name
            yield from wrap("  ", place, self.width)

    def labelled(self, label: str, colour: str, text: str, indent: int = 0) -> list[str]:
        """A sentence after a coloured label, as in "error[argument-removed]: ..."."""
        margin = " " * indent
        lines = wrap(f"{margin}{label}: ", printable(text), self.width, indent=indent + 2)
        lines[0] = margin + self.paint(label, colour, bold=True) + lines[0].removeprefix(margin + label)
        return lines

    def prose(self, text: str, label: str = "") -> list[str]:
        return wrap(label, printable(text), self.width)

    def code(self, code: str, label: str) -> list[str]:
        return wrap_code(label, printable(code), self.width)

    def schema(self, schema: str, label: str, about: Collection[str] = ()) -> Iterator[str]:
        """One schema after a label. The arguments that `about` names are never folded away."""
        for line in lay_out_schema(schema, self.width - len(label), fold=self.fold, about=about):
            yield label + line
            label = " " * len(label)

    def change(self, old: str | None, new: str | None) -> Iterator[str]:
        """An operator's schema before and after. Either is None where there is none, or only a name."""
        if old is None:
            return
        if new is None or new == old:
            sign = REMOVED if new is None else UNCHANGED
            for line in lay_out_schema(old, self.width - _SIGN_WIDTH, fold=self.fold):
                yield f"  {self.paint(sign, _SIGN_COLOURS[sign])} {line}"
            return
        layout = lay_out_change(old, new, self.width - _SIGN_WIDTH, fold=self.fold)
        for row in layout.rows:
            yield self._row(row)
            if not self.colour and not layout.is_one_argument_a_line and (carets := _carets(row)):
                yield " " * _SIGN_WIDTH + carets

    def _row(self, row: Row) -> str:
        colour = _SIGN_COLOURS[row.sign]
        line = f"  {self.paint(row.sign, colour)} "
        for stretch in row.stretches:
            if stretch.marked:
                line += self.paint(stretch.text, colour, bold=True, underline=True)
            else:
                line += printable(stretch.text)
        return line


def _carets(row: Row) -> str:
    """The line that points at what is marked, where there is no colour to show it."""
    line = ""
    for stretch in row.stretches:
        filler = "^" if stretch.marked else " "
        line += filler * len(printable(stretch.text))
    return line.rstrip()
