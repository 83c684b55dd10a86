"""Tells the problems that a change brought from those that were there before it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.side import Side
from schemacheck.rules.problems.declarations import DECLARATIONS_DIFFER, declaration_faults
from schemacheck.rules.problems.faults import Fault
from schemacheck.rules.problems.judging import judge, kind_of, reachable
from schemacheck.rules.problems.subject import Subject


def inherited(faults: Sequence[Fault], earlier: Iterable[Fault]) -> set[Fault]:
    """Those of `faults` that an earlier side had too. Each earlier fault accounts for one, wherever that has moved."""
    new, old = list(faults), list(earlier)
    # The closest likenesses go first, so that of two like faults it is the new one that stays open.
    for likeness in (_with_line, _with_file, _with_text, _identity):
        new, old = _without_pairs(new, old, likeness)
    return set(faults).difference(_not_partly_mended(new, old))


def _without_pairs(
    new: list[Fault], old: list[Fault], likeness: Callable[[Fault], Hashable]
) -> tuple[list[Fault], list[Fault]]:
    """What is left of each list when the faults that are alike have been paired off."""
    waiting: dict[Hashable, list[Fault]] = defaultdict(list)
    for fault in old:
        waiting[likeness(fault)].append(fault)
    unpaired = []
    for fault in new:
        twins = waiting[likeness(fault)]
        if twins:
            twins.pop()
        else:
            unpaired.append(fault)
    return unpaired, [fault for twins in waiting.values() for fault in twins]


def _identity(fault: Fault) -> Hashable:
    return fault.identity


def _with_text(fault: Fault) -> Hashable:
    return fault.identity, fault.use_text


def _with_file(fault: Fault) -> Hashable:
    return fault.identity, fault.use_text, fault.location.path


def _with_line(fault: Fault) -> Hashable:
    return fault.identity, fault.use_text, fault.location.path, fault.location.line


def _not_partly_mended(new: list[Fault], old: list[Fault]) -> Iterator[Fault]:
    """A fault that has lost some of its causes and gained none is still the old one."""
    waiting: dict[tuple[str, str], dict[Hashable, list[Fault]]] = defaultdict(dict)
    for fault in old:
        waiting[fault.rule.id, fault.op].setdefault(fault.cause, []).append(fault)
    for fault in new:
        groups = waiting[fault.rule.id, fault.op].values()
        twins = next((group for group in groups if group and _has_no_new_cause(fault, group[0])), None)
        if twins:
            twins.pop()
        else:
            yield fault


def _has_no_new_cause(fault: Fault, old: Fault) -> bool:
    if isinstance(fault.cause, frozenset) and isinstance(old.cause, frozenset):
        return fault.cause <= old.cause
    return fault.cause == old.cause


def stands_against(fault: Fault, baseline: Side, subject: Subject) -> bool:
    """Whether a snapshot has the fault's operator, and the fault stands against that declaration too."""
    again = _found_against(fault, baseline, subject)
    return any(old.rule is fault.rule and _has_no_new_cause(fault, old) for old in again)


def _found_against(fault: Fault, baseline: Side, subject: Subject) -> Iterable[Fault]:
    if fault.use is None:
        declarations = _with_schemas_read_since(baseline.operators.get(fault.op, []), baseline, subject.library)
        # A snapshot is one file, whichever files its schemas came from.
        if fault.rule is DECLARATIONS_DIFFER and len({one.text for one in declarations}) > 1:
            return [fault]
        return declaration_faults(declarations)
    if not kind_of(fault.use).names_operator:
        return []
    recorded = reachable(fault.use, subject.overloads_of(baseline))
    declarations = _with_schemas_read_since(recorded, baseline, subject.library)
    return judge(fault.use, declarations, subject).faults if declarations else []


def _with_schemas_read_since(recorded: Sequence[Declaration], baseline: Side, checked: Side) -> list[Declaration]:
    """The first release read fewer schemas. A name that it stored for unchanged code stands for what is read now."""
    declarations = []
    for one in recorded:
        if one.text is None and _is_spelt_as_before(one.name, baseline, checked):
            declarations += checked.operators.get(one.name, [one])
        else:
            declarations.append(one)
    return declarations


def _is_spelt_as_before(op: str, baseline: Side, checked: Side) -> bool:
    if not baseline.has_earlier_digests:
        return False
    before = _digests_of(op, baseline.unresolved)
    return bool(before) and before == _digests_of(op, checked.earlier_unresolved)


def _digests_of(op: str, gaps: Sequence[Unresolved] | None) -> set[str]:
    return {gap.digest for gap in gaps or () if gap.name == op}
