"""Which releases of PyTorch can open which archive.

No snapshot shows this. It was found by saving small models with real releases, and loading them with the others.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.models import Layout, SavedModel
from schemacheck.rules.problems.faults import FITS, Fault, Judgement
from schemacheck.rules.problems.models.rules import MODEL_FORMAT
from schemacheck.rules.problems.subject import Subject


class Minor(NamedTuple):
    """A minor release of PyTorch."""

    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


OLDEST_TRIED, NEWEST_TRIED = Minor(1, 10), Minor(2, 14)


class Readers(Struct, frozen=True):
    """The releases that open an archive."""

    first: Minor
    last: Minor = NEWEST_TRIED

    def __str__(self) -> str:
        if self.last == NEWEST_TRIED:
            return f"PyTorch {self.first} or later"
        if self.first == self.last:
            return f"PyTorch {self.first}"
        return f"PyTorch {self.first} to {self.last}"


class Format(Struct, frozen=True):
    layout: Layout
    # The versions of the archive that the row is for, both ends included.
    lowest: tuple[int, ...]
    highest: tuple[int, ...]
    readers: Readers


_ANY_MINOR = 10**9
_FORMATS = (
    Format(Layout.SCRIPT, (1,), (6,), Readers(OLDEST_TRIED)),
    Format(Layout.SCRIPT, (7,), (9,), Readers(Minor(1, 11))),
    Format(Layout.SCRIPT, (10,), (10,), Readers(Minor(1, 12))),
    # A loader refuses a graph of any major version but its own.
    Format(Layout.EXPORT_FLAT, (1, 0), (1, 0), Readers(Minor(2, 1), Minor(2, 1))),
    Format(Layout.EXPORT_FLAT, (2, 0), (2, 0), Readers(Minor(2, 2), Minor(2, 2))),
    # 2.4 needs the example inputs, which 2.3 did not save.
    Format(Layout.EXPORT_FLAT, (5, 0), (5, 1), Readers(Minor(2, 3), Minor(2, 3))),
    Format(Layout.EXPORT_FLAT, (5, 2), (5, _ANY_MINOR), Readers(Minor(2, 3), Minor(2, 4))),
    Format(Layout.EXPORT_FLAT, (7, 0), (7, _ANY_MINOR), Readers(Minor(2, 5), Minor(2, 5))),
    # 2.6 refuses the fields that 2.7 added.
    Format(Layout.EXPORT_FLAT, (8, 0), (8, 2), Readers(Minor(2, 6))),
    Format(Layout.EXPORT_FLAT, (8, 3), (8, _ANY_MINOR), Readers(Minor(2, 7))),
    Format(Layout.EXPORT_PICKLED_WEIGHTS, (8, 0), (8, _ANY_MINOR), Readers(Minor(2, 8))),
    Format(Layout.EXPORT, (8, 0), (8, _ANY_MINOR), Readers(Minor(2, 9))),
    # Earlier releases have no loader for a package at all.
    Format(Layout.COMPILED, (), (), Readers(Minor(2, 5))),
)


def readers_of(model: SavedModel) -> Readers | None:
    """None if no release that was tried opens it."""
    for row in _FORMATS:
        if row.layout is model.layout and row.lowest <= model.version <= row.highest:
            return row.readers
    return None


def release_given(subject: Subject) -> Minor | None:
    """The release of PyTorch whose schemas were given. A snapshot of a registry names it in its credit."""
    named = set()
    for side in subject.declared.sides:
        for credit in side.credits:
            if match := re.search(r"\bPyTorch (\d{1,4})\.(\d{1,4})\b", credit):
                named.add(Minor(int(match[1]), int(match[2])))
    return named.pop() if len(named) == 1 else None


def check_format(model: SavedModel, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    if model.unchecked is not None:
        return Judgement(unchecked=model.unchecked)
    release = release_given(subject)
    if release is None:
        return Judgement(unchecked="the release of PyTorch that must open it is not known")
    if not OLDEST_TRIED <= release <= NEWEST_TRIED:
        return Judgement(unchecked=f"the archives that PyTorch {release} opens are not known")
    readers = readers_of(model)
    if readers is None or not readers.first <= release <= readers.last:
        return Judgement((_unreadable(model, readers),))
    if model.layout is Layout.COMPILED:
        return Judgement(unchecked="most of its calls are compiled code, which is not read")
    return FITS


def _unreadable(model: SavedModel, readers: Readers | None) -> Fault:
    what = model.layout.value
    if model.layout in (Layout.SCRIPT, Layout.EXPORT_FLAT) or readers is None:
        what += f" (version {'.'.join(map(str, model.version))})"
    if readers is None:
        message = f"This is {what}, which no release up to PyTorch {NEWEST_TRIED} opens."
        fix = "Save the model again with the release that must run it."
    else:
        message = f"This is {what}. Opening it takes {readers}."
        fix = f"Run it on {readers}, or save it again with the release that must run it."
    return Fault(rule=MODEL_FORMAT, op=model.op, message=message, fix=fix, location=model.location)
