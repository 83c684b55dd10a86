"""Tells the breaks that a change introduced from those that it inherited from its base."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from schemacheck.rules.levels import Levels
from schemacheck.rules.rule import BACKWARD, ERROR
from schemacheck.rules.sides import Detection, compare_sides
from schemacheck.sources.side import Side


def _identity(detection: Detection) -> Hashable:
    change = detection.change
    return detection.finding.op, detection.old.text, change.rule, change.argument, change.values


def _broken(detections: Sequence[Detection]) -> set[str]:
    return {d.finding.op for d in detections if (d.finding.level, d.finding.direction) == (ERROR, BACKWARD)}


def inheritance(baseline: Side, base: Side, own: Sequence[Detection], levels: Levels) -> Callable[[Detection], bool]:
    """`own` is what the change itself does: the checked side compared with its base."""
    earlier = compare_sides(baseline, base, levels)
    same = set(map(_identity, earlier))
    # A change is known to be compatible only where the base has a schema to hold it against.
    comparable = {op for op in _broken(earlier) if op in base.operators and all(d.text for d in base.operators[op])}
    harmlessly_changed = comparable - _broken(own)
    caused = {(d.finding.op, d.change.rule, d.change.argument) for d in own}

    def is_inherited(detection: Detection) -> bool:
        op, change = detection.finding.op, detection.change
        if _identity(detection) in same:
            return True
        # A compatible schema does not vouch for a tag, which the base may not carry.
        return (
            change.rule != "core-tag-dropped"
            and op in harmlessly_changed
            and (op, change.rule, change.argument) not in caused
        )

    return is_inherited
