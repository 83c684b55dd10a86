"""Tells the breaks that a change introduced from those that it inherited from its base."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec import Struct

from schemacheck.gate.overrides import Overrides
from schemacheck.library.side import Side
from schemacheck.rules.rule import BACKWARD, ERROR
from schemacheck.rules.verdicts import Verdict


class _Subject(Struct, frozen=True):
    """What a finding is about."""

    op: str
    rule: str
    argument: str | None


class _Identity(Struct, frozen=True):
    """Equal for the very same break, whatever else has changed in the operator."""

    subject: _Subject
    old_schema: str | None
    values: Hashable


class _Inheritance(Struct, frozen=True):
    """What the base did to one baseline."""

    findings: set[_Identity]
    # The operators that are certainly gone from the base.
    removed: set[str]
    # The operators that the base had broken already, and that this change does not break further.
    harmlessly_changed: set[str]


class Blame:
    """Compares the base with the other sides only once there is a finding to ask about."""

    def __init__(self, base: Side, checked: Side, overrides: Overrides) -> None:
        self._base = base
        self._checked = checked
        # A break that `breaks` lets pass is still no harmless change.
        self._compare = overrides.compare_ignoring_breaks
        self._inheritances: dict[Side, _Inheritance] = {}

    def is_inherited(self, verdict: Verdict) -> bool:
        inheritance = self._inheritance(verdict.baseline)
        if _identity(verdict) in inheritance.findings:
            return True
        # A new unresolved declaration, which might be this operator, does not make its removal this change's doing.
        if verdict.new is None and verdict.finding.op in inheritance.removed:
            return True
        # A compatible schema does not vouch for a tag, which the base may not carry.
        if not verdict.change.rule.is_about_schema:
            return False
        # A harmless change to a broken operator may make its old break look different.
        return verdict.finding.op in inheritance.harmlessly_changed and _subject(verdict) not in self._caused_here

    @cached_property
    def _own_verdicts(self) -> list[Verdict]:
        """What the change itself does."""
        return self._compare(self._base, self._checked)

    @cached_property
    def _caused_here(self) -> set[_Subject]:
        return {_subject(verdict) for verdict in self._own_verdicts}

    def _inheritance(self, baseline: Side) -> _Inheritance:
        if baseline not in self._inheritances:
            earlier = self._compare(baseline, self._base)
            # A change is known to be compatible only where the base has a schema to hold it against.
            already_broken = {op for op in _broken_operators(earlier) if _has_schemas(self._base, op)}
            self._inheritances[baseline] = _Inheritance(
                findings={_identity(verdict) for verdict in earlier},
                removed={verdict.finding.op for verdict in earlier if _is_removed(verdict, self._base)},
                harmlessly_changed=already_broken - _broken_operators(self._own_verdicts),
            )
        return self._inheritances[baseline]


def _subject(verdict: Verdict) -> _Subject:
    return _Subject(verdict.finding.op, verdict.finding.rule, verdict.finding.argument)


def _identity(verdict: Verdict) -> _Identity:
    return _Identity(_subject(verdict), verdict.old.text, verdict.change.values)


def _is_removed(verdict: Verdict, side: Side) -> bool:
    return verdict.change.rule.is_removal and verdict.finding.op not in side.operators


def _broken_operators(verdicts: Sequence[Verdict]) -> set[str]:
    findings = (verdict.finding for verdict in verdicts)
    return {finding.op for finding in findings if finding.level == ERROR and finding.direction == BACKWARD}


def _has_schemas(side: Side, op: str) -> bool:
    return op in side.operators and all(declaration.text for declaration in side.operators[op])
