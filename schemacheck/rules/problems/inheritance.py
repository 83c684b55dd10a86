"""Tells the problems that a change brought from those that were there before it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from schemacheck.library.side import Side
from schemacheck.rules.problems.declarations import DECLARATIONS_DIFFER, declaration_faults
from schemacheck.rules.problems.faults import Fault
from schemacheck.rules.problems.judging import judge, kind_of, reachable
from schemacheck.rules.problems.subject import Subject

Likeness = Callable[[Fault, Fault], bool]


def inherited(faults: Sequence[Fault], earlier: Iterable[Fault]) -> set[Fault]:
    """Those of `faults` that an earlier side had too. Each earlier fault accounts for one, wherever that has moved."""
    unmatched: dict[tuple[str, str], list[Fault]] = defaultdict(list)
    for old in earlier:
        unmatched[old.rule.id, old.op].append(old)
    matched: set[Fault] = set()
    # The closest likenesses go first, so that of two like faults it is the new one that stays open.
    for is_alike in _LIKENESSES:
        for fault in faults:
            candidates = [] if fault in matched else unmatched[fault.rule.id, fault.op]
            twin = next((old for old in candidates if is_alike(fault, old)), None)
            if twin is not None:
                candidates.remove(twin)
                matched.add(fault)
    return matched


def _has_no_new_cause(fault: Fault, old: Fault) -> bool:
    if isinstance(fault.cause, frozenset) and isinstance(old.cause, frozenset):
        return fault.cause <= old.cause
    return fault.cause == old.cause


def _has_same_cause(fault: Fault, old: Fault) -> bool:
    return fault.cause == old.cause


def _has_same_text(fault: Fault, old: Fault) -> bool:
    return fault.cause == old.cause and fault.use_text == old.use_text


def _is_in_same_file(fault: Fault, old: Fault) -> bool:
    return _has_same_text(fault, old) and fault.location.path == old.location.path


def _is_on_same_line(fault: Fault, old: Fault) -> bool:
    return _is_in_same_file(fault, old) and fault.location.line == old.location.line


_LIKENESSES: tuple[Likeness, ...] = (
    _is_on_same_line,
    _is_in_same_file,
    _has_same_text,
    _has_same_cause,
    _has_no_new_cause,
)


def stands_against(fault: Fault, baseline: Side, subject: Subject) -> bool:
    """Whether a snapshot has the fault's operator, and the fault stands against that declaration too."""
    again = _found_against(fault, baseline, subject)
    return any(old.rule is fault.rule and _has_no_new_cause(fault, old) for old in again)


def _found_against(fault: Fault, baseline: Side, subject: Subject) -> Iterable[Fault]:
    if fault.use is None:
        declarations = baseline.operators.get(fault.op, [])
        # A snapshot is one file, whichever files its schemas came from.
        if fault.rule is DECLARATIONS_DIFFER and len({one.text for one in declarations}) > 1:
            return [fault]
        return declaration_faults(declarations)
    if not kind_of(fault.use).names_operator:
        return []
    declarations = reachable(fault.use, subject.overloads_of(baseline))
    return judge(fault.use, declarations, subject).faults if declarations else []
