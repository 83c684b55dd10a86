"""One whole `history`: how some operators changed from each source to the next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import attrs

from schemacheck.allowlist.patterns import scope
from schemacheck.config.settings import Settings
from schemacheck.errors import Error, nearest
from schemacheck.library.side import Side
from schemacheck.readers import builtin
from schemacheck.readers.loader import Loader
from schemacheck.rules.changes.differences import Difference, differences
from schemacheck.rules.levels import make_levels
from schemacheck.schema.names import family, namespace_of

# What an operator of the first source is said to be, since it may be far older than that source.
PRESENT = "present"


@attrs.frozen
class Event:
    # As in "2.7" or "v1.0".
    source: str
    difference: Difference


@attrs.frozen
class History:
    sources: tuple[str, ...]
    # For each overload, in the order of their names.
    events: dict[str, list[Event]]
    # For each source that has any, how many of its declarations are unresolved and may be of these operators.
    unresolved: dict[str, int]


class _Step(NamedTuple):
    name: str
    side: Side


def run_history(pattern: str, specs: Sequence[str], settings: Settings, loader: Loader) -> History:
    """With no `specs`, it is the history over the built-in releases."""
    matches = scope([pattern], [])
    levels = make_levels(settings.profile, settings.level)
    every_name: set[str] = set()
    steps = []
    for name, side in _load_each(specs, loader):
        every_name.update(side.operators)
        steps.append(_Step(name, side.within(matches)))
    if not any(step.side.operators for step in steps):
        raise _no_match(pattern, steps, every_name)

    events = defaultdict(list)
    for declaration in steps[0].side.declarations():
        present = Difference(declaration.name, PRESENT, False, None, declaration.text, (), ())
        events[declaration.name].append(Event(steps[0].name, present))
    for old, new in pairwise(steps):
        for difference in differences(old.side, new.side, levels):
            events[difference.op].append(Event(new.name, difference))
    unresolved = {step.name: len(step.side.unresolved) for step in steps if step.side.unresolved}
    return History(tuple(step.name for step in steps), dict(sorted(events.items())), unresolved)


def _load_each(specs: Sequence[str], loader: Loader) -> Iterator[_Step]:
    for spec in specs or [release.spec for release in builtin.releases()]:
        for one in loader.each_tag(spec):
            side = loader.load([one])
            if builtin.is_builtin(one):
                yield _Step(builtin.release_named(one).name, side.within(_is_in_every_build))
            else:
                yield _Step(side.label.removeprefix("git:"), side)


def _is_in_every_build(op: str) -> bool:
    return namespace_of(op) != builtin.BUILD_DEPENDENT_NAMESPACE


def _no_match(pattern: str, steps: Sequence[_Step], every_name: set[str]) -> Error:
    where = steps[0].name
    if len(steps) > 1:
        where = f"any of {steps[0].name} to {steps[-1].name}"
    suggestion = ""
    if "*" not in pattern:
        suggestion = nearest(pattern, sorted({family(name) for name in every_name}))
    return Error(f"no operator matches '{pattern}' in {where}.{suggestion}")
