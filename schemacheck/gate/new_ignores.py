"""Finds the `schemacheck: ignore[...]` comments that a change adds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schemacheck.gate.comparison import Comparison
from schemacheck.gate.loading import load_used_by
from schemacheck.gate.problem_search import NamedSide
from schemacheck.library.places import Location
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader

_BLANKS_AND_COMMENTS = re.compile(rb"\s+|(?:#|//|/\*).*")


class Ignore(NamedTuple):
    place: Location
    rule: str
    # What stands on its line, less blanks and comments.
    code: bytes


def new_ignores(comparison: Comparison, loader: Loader, start: NamedSide) -> list[Ignore]:
    """An ignore is known by its rule and the code on its line, so one that only moves, even to another file, is old."""
    subject = comparison.search.subject
    if subject is None:
        return []
    now = _ignores_in([subject.library, subject.used_by])
    # Most changes add none, and the sources that are already read are often enough to show it.
    if not _added(now, _ignores_in([start.side])):
        return []
    earlier = [loader.with_uses(start.side), load_used_by(comparison.settings, loader, start.specs)]
    return _added(now, _ignores_in(earlier))


def _ignores_in(sides: Iterable[Side | None]) -> list[Ignore]:
    # A file may be both a source and in `used-by`.
    found = {}
    for side in filter(None, sides):
        for place, rules in side.ignores.items():
            code = _BLANKS_AND_COMMENTS.sub(b"", side.ignored_lines[place])
            found[place] = [Ignore(place, rule, code) for rule in sorted(rules)]
    return [ignore for ignores in found.values() for ignore in ignores]


def _added(now: Sequence[Ignore], before: Sequence[Ignore]) -> list[Ignore]:
    unclaimed = Counter((ignore.rule, ignore.code) for ignore in before)
    # Of several alike, those in a file that had one before are taken for the old ones.
    old_files = {ignore.place.path for ignore in before}
    added = []
    for ignore in sorted(now, key=lambda ignore: ignore.place.path not in old_files):
        if unclaimed[ignore.rule, ignore.code] > 0:
            unclaimed[ignore.rule, ignore.code] -= 1
        else:
            added.append(ignore)
    return added
