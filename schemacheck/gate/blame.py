"""Tells the breaks that a change introduced from those that it inherited from its base."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from schemacheck.library.side import Side
from schemacheck.rules.changes.sides import compare_sides
from schemacheck.rules.levels import Levels
from schemacheck.rules.rule import BACKWARD, ERROR
from schemacheck.rules.verdicts import Verdict


class _Subject(NamedTuple):
    """What a finding is about."""

    op: str
    rule: str
    argument: str | None


class _Identity(NamedTuple):
    """Equal for the very same break, whatever else has changed in the operator."""

    subject: _Subject
    old_schema: str | None
    values: Hashable


def inheritance(baseline: Side, base: Side, own: Sequence[Verdict], levels: Levels) -> Callable[[Verdict], bool]:
    """A test for the verdicts against one baseline. `own` are those of the checked side against its base."""
    earlier = compare_sides(baseline, base, levels)
    already_there = {_identity(verdict) for verdict in earlier}
    # A change is known to be compatible only where the base has a schema to hold it against.
    already_broken = {op for op in _broken_operators(earlier) if _has_schemas(base, op)}
    harmlessly_changed = already_broken - _broken_operators(own)
    caused_here = {_subject(verdict) for verdict in own}

    def is_inherited(verdict: Verdict) -> bool:
        if _identity(verdict) in already_there:
            return True
        # A compatible schema does not vouch for a tag, which the base may not carry.
        if verdict.finding.rule == "core-tag-dropped":
            return False
        # A harmless change to a broken operator may make its old break look different.
        return verdict.finding.op in harmlessly_changed and _subject(verdict) not in caused_here

    return is_inherited


def _subject(verdict: Verdict) -> _Subject:
    return _Subject(verdict.finding.op, verdict.finding.rule, verdict.finding.argument)


def _identity(verdict: Verdict) -> _Identity:
    return _Identity(_subject(verdict), verdict.old.text, verdict.change.values)


def _broken_operators(verdicts: Sequence[Verdict]) -> set[str]:
    findings = (verdict.finding for verdict in verdicts)
    return {finding.op for finding in findings if finding.level == ERROR and finding.direction == BACKWARD}


def _has_schemas(side: Side, op: str) -> bool:
    return op in side.operators and all(declaration.text for declaration in side.operators[op])
