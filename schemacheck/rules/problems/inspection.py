"""Finds every problem of a subject, and counts the uses that were looked at."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import attrs
from msgspec.structs import replace

from schemacheck.library.declarations import Declaration
from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.rules.problems.declarations import declaration_faults, is_judged
from schemacheck.rules.problems.faults import Fault
from schemacheck.rules.problems.judging import judge, kind_of, reachable
from schemacheck.rules.problems.kind import UseKind
from schemacheck.rules.problems.results import Inspection, UncheckedUse
from schemacheck.rules.problems.subject import Subject
from schemacheck.rules.rule import ERROR, OFF, WARNING, Levels
from schemacheck.schema.names import namespace_of

USES_UNREAD = "uses-unread"


def every_operator(name: str) -> bool:
    return True


def inspect(
    subject: Subject,
    levels: Levels,
    in_scope: Callable[[str], bool] = every_operator,
    levels_for: Callable[[Fault], Levels] | None = None,
) -> Inspection:
    """`in_scope` is `--only` and `--ignore`. Pass the sides whole: a use may fit an overload that is out of scope.

    `levels_for` gives the levels that hold for one fault, where overrides make them differ from the run's.
    """
    inspector = _Inspector(levels_for or (lambda fault: levels), in_scope)
    inspector.inspect_declarations(subject.library)
    inspector.inspect_uses(subject.library.uses, subject.library, subject)
    if subject.used_by is not None:
        # A file may be among the sources and in `used-by` as well.
        seen = {use.location for use in subject.library.uses}
        others = [use for use in subject.used_by.uses if use.location not in seen]
        inspector.inspect_uses(others, subject.used_by, attrs.evolve(subject, sees_used_by=True))
    inspector.inspection.faults.sort(key=lambda fault: (fault.location.path, fault.location.line or 0))
    return inspector.inspection


class _Reach(NamedTuple):
    declarations: list[Declaration]
    # Their names, and those that the use could reach on an earlier side.
    overloads: set[str]


class _Inspector:
    def __init__(self, levels_for: Callable[[Fault], Levels], in_scope: Callable[[str], bool]) -> None:
        self._levels_for = levels_for
        self._in_scope = in_scope
        # By the operator that a use names, whether it takes any overload, and the subject.
        self._reaches: dict[tuple[str, bool, Subject], _Reach] = {}
        self.inspection = Inspection()

    def inspect_declarations(self, side: Side) -> None:
        for name, declarations in side.operators.items():
            if self._in_scope(name) and (judged := list(filter(is_judged, declarations))):
                self._report(declaration_faults(judged), side)

    def inspect_uses(self, uses: Iterable[Use], side: Side, subject: Subject) -> None:
        for use in uses:
            if isinstance(use, UnreadFile):
                message = f"The uses in this file were not checked. {use.unchecked}"
                if not message.endswith((".", "?")):
                    message += "."
                self.inspection.notices.append(Notice(USES_UNREAD, message, use.location, WARNING))
            elif not use.op or not kind_of(use).names_operator or self._in_scope(use.op):
                self._inspect_use(use, side, subject)

    def _inspect_use(self, use: Use, side: Side, subject: Subject) -> None:
        inspection, kind = self.inspection, kind_of(use)
        declarations, overloads = self._reach(use, kind, subject)
        judgement = judge(use, declarations, subject)

        inspection.uses_found += 1
        if judgement.unchecked is not None:
            inspection.unchecked.append(UncheckedUse(use, kind.noun, judgement.unchecked))
        for overload in overloads:
            inspection.found_by_operator[overload] += 1
        if judgement.faults:
            self._report(judgement.faults, side)
            inspection.misfits_by_operator.update(overloads)
        elif kind.is_model and kind.names_operator and use.op and use.unchecked is None and not declarations:
            inspection.missing_namespaces.add(namespace_of(use.op))

    def _reach(self, use: Use, kind: UseKind, subject: Subject) -> _Reach:
        """An operator has many uses."""
        key = use.op, kind.takes_any_overload(use), subject
        if key not in self._reaches:
            declarations = reachable(use, subject.declared)
            overloads = {one.name for one in declarations + reachable(use, subject.declared_earlier)}
            self._reaches[key] = _Reach(declarations, overloads)
        return self._reaches[key]

    def _report(self, faults: Iterable[Fault], side: Side) -> None:
        for fault in faults:
            level = self._levels_for(fault).level_of(fault.rule)
            if level == ERROR and not fault.certain:
                level = WARNING
            if level != OFF and fault.rule.id not in side.ignores.get(fault.location, ()):
                self.inspection.faults.append(replace(fault, level=level))
