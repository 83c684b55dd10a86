"""Finds every problem of a subject, and counts the uses that were looked at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

import attrs

from schemacheck.library.side import Side
from schemacheck.library.uses.use import Use
from schemacheck.rules.levels import Levels
from schemacheck.rules.problems.faults import Fault, Judgement
from schemacheck.rules.problems.judging import KINDS, judge, reachable
from schemacheck.rules.problems.subject import Subject
from schemacheck.rules.rule import ERROR, OFF, WARNING


@attrs.frozen
class UncheckedUse:
    use: Use
    # As in "call".
    noun: str
    reason: str


@attrs.define
class Inspection:
    # In the order of their places. Those that are ignored inline, or whose rule is off, are left out.
    faults: list[Fault] = attrs.Factory(list)
    uses_found: int = 0
    unchecked: list[UncheckedUse] = attrs.Factory(list)
    # Both are keyed by the name of an overload. A call that names none counts for each that it could reach, or
    # could reach on an earlier side.
    found_by_operator: Counter[str] = attrs.Factory(Counter)
    misfits_by_operator: Counter[str] = attrs.Factory(Counter)
    # The namespaces that a model needs and that no source gave.
    missing_namespaces: set[str] = attrs.Factory(set)

    @property
    def uses_checked(self) -> int:
        return self.uses_found - len(self.unchecked)


def every_operator(name: str) -> bool:
    return True


def inspect(subject: Subject, levels: Levels, in_scope: Callable[[str], bool] = every_operator) -> Inspection:
    """`in_scope` is `--only` and `--ignore`. Pass the sides whole: a use may fit an overload that is out of scope."""
    inspection = Inspection()
    for use in subject.library.uses:
        if in_scope(use.op):
            judgement = judge(use, reachable(use, subject.declared), subject)
            _record(use, judgement, subject.library, levels, inspection)
    return inspection


def _record(use: Use, judgement: Judgement, side: Side, levels: Levels, inspection: Inspection) -> None:
    inspection.uses_found += 1
    if judgement.unchecked is not None:
        inspection.unchecked.append(UncheckedUse(use, KINDS[type(use)].noun, judgement.unchecked))
    for fault in judgement.faults:
        level = levels.of[fault.rule.id]
        if level == ERROR and not fault.certain:
            level = WARNING
        if level != OFF and fault.rule.id not in side.ignores.get(fault.location, ()):
            inspection.faults.append(attrs.evolve(fault, level=level))
