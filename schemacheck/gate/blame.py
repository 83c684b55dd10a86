"""Tells the breaks that a change introduced from those that it inherited from its base."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from schemacheck.library.side import Side
from schemacheck.rules.changes.sides import compare_sides
from schemacheck.rules.levels import Levels
from schemacheck.rules.rule import BACKWARD, ERROR
from schemacheck.rules.verdicts import Verdict


def _identity(verdict: Verdict) -> Hashable:
    change = verdict.change
    return verdict.finding.op, verdict.old.text, change.rule, change.argument, change.values


def _broken(verdicts: Sequence[Verdict]) -> set[str]:
    return {d.finding.op for d in verdicts if (d.finding.level, d.finding.direction) == (ERROR, BACKWARD)}


def inheritance(baseline: Side, base: Side, own: Sequence[Verdict], levels: Levels) -> Callable[[Verdict], bool]:
    """`own` is what the change itself does: the checked side compared with its base."""
    earlier = compare_sides(baseline, base, levels)
    same = set(map(_identity, earlier))
    # A change is known to be compatible only where the base has a schema to hold it against.
    comparable = {op for op in _broken(earlier) if op in base.operators and all(d.text for d in base.operators[op])}
    harmlessly_changed = comparable - _broken(own)
    caused = {(d.finding.op, d.change.rule, d.change.argument) for d in own}

    def is_inherited(verdict: Verdict) -> bool:
        op, change = verdict.finding.op, verdict.change
        if _identity(verdict) in same:
            return True
        # A compatible schema does not vouch for a tag, which the base may not carry.
        return (
            change.rule != "core-tag-dropped"
            and op in harmlessly_changed
            and (op, change.rule, change.argument) not in caused
        )

    return is_inherited
