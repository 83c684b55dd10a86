"""Guesses what took a removed operator's place."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.schema.names import family, split_name
from schemacheck.schema.subtyping import erase

_NEIGHBOURS = 4


def _shape(declaration: Declaration) -> Hashable:
    """A schema less its name and its defaults."""
    if declaration.text is None or declaration.parse_error():
        return None
    signature = declaration.signature
    return tuple((a.name, erase(a.type)) for a in signature.arguments), tuple(erase(r.type) for r in signature.returns)


def _local(name: str) -> str:
    """A name less its namespace. A method keeps its class."""
    namespace, _, rest = name.rpartition("::")
    return f"{namespace.partition('.')[2]}::{rest}"


def _likeness(one: str, other: str) -> float:
    words, others = (set(split_name(name)[1].lower().split("_")) - {""} for name in (one, other))
    return 1.0 if family(one) == family(other) else len(words & others) / max(len(words | others), 1)


def _near(names: list[str], name: str) -> list[str]:
    """The sorted neighbours only, so that renaming every operator at once takes linear time."""
    place = bisect(names, name)
    return names if len(names) <= 10 * _NEIGHBOURS else names[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]


def successors(removed: Sequence[Declaration], old: Side, new: Side) -> dict[str, str]:
    """For each removed name that has a likely successor, a sentence that names it."""
    wanted = {_local(declaration.name) for declaration in removed}
    twins, added = defaultdict(list), defaultdict(list)
    endings = {name.rpartition("::")[2] for name in wanted}
    for name in new.operators:
        if name.rpartition("::")[2] in endings and _local(name) in wanted:
            twins[_local(name)].append(name)
    for name in sorted(new.operators.keys() - old.operators.keys()):
        added[_shape(new.operators[name][0])].append(name)
    for names in twins.values():
        names.sort()
    removed_shapes = Counter(map(_shape, removed))
    found = {}
    for declaration in removed:
        name, shape = declaration.name, _shape(declaration)
        moved = [
            twin
            for twin in _near(twins[_local(name)], name)
            if twin not in old.operators or _shape(new.operators[twin][0]) == shape
        ]
        alike = _near(added[shape], name) if shape else []
        best = max(alike, key=lambda candidate: _likeness(name, candidate), default=None)
        only_pair = len(alike) == removed_shapes[shape] == 1
        if moved:
            found[name] = f"It may have moved to `{min(moved, key=lambda twin: twin in old.operators)}`."
        elif best and (_likeness(name, best) >= 0.5 or (only_pair and split_name(best)[0] == split_name(name)[0])):
            found[name] = f"It may have been renamed: `{best}` is new, with the same signature."
    return found
