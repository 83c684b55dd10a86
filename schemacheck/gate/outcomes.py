"""Puts what `check` or `lint` found together as an outcome."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from schemacheck.gate.problem_search import ProblemSearch
from schemacheck.gate.result import (
    JSON_FORMAT,
    OperatorUses,
    Outcome,
    Result,
    Summary,
    UnresolvedDeclaration,
    UseCounts,
)
from schemacheck.library.notices import Notice
from schemacheck.library.side import SOURCE, Side
from schemacheck.rules.findings import OPEN, Finding
from schemacheck.rules.levels import Levels
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.rule import ERROR


def make_outcome(
    *,
    checked: Side,
    operators: int,
    findings: Sequence[Finding],
    problems: Sequence[Problem],
    search: ProblemSearch,
    notices: Iterable[Notice],
) -> Outcome:
    """`problems` are those of the search, in their order, each with its final status."""
    inspection = search.inspection
    everything: list[Finding | Problem] = [*findings, *problems]
    broken = {one.op for one in everything if one.level == ERROR and one.status == OPEN}
    result = Result(
        format=JSON_FORMAT,
        passed=not broken,
        summary=Summary(operators, len(broken), UseCounts(inspection.uses_found, inspection.uses_checked)),
        findings=tuple(findings),
        unresolved=_unresolved(checked),
        notices=tuple(dict.fromkeys(notices)),
        problems=tuple(problems),
    )
    use_texts, second_schemas = {}, {}
    for problem, fault in zip(problems, inspection.faults, strict=True):
        if fault.use_text and fault.use is None:
            second_schemas[problem] = fault.use_text
        elif fault.use_text:
            use_texts[problem] = fault.use_text
    return Outcome(
        result=result,
        problems_dated_by_snapshots=search.dated_by_snapshots,
        use_texts=use_texts,
        second_schemas=second_schemas,
        uses_by_operator=_uses_by_operator(findings, search),
        unchecked_uses=inspection.unchecked,
        unset_macros=tuple(sorted(checked.stand_ins)),
    )


def notices_of(side: Side, levels: Levels) -> Iterator[Notice]:
    """A side's own notices. An unknown type is one only where no problem says it better."""
    if SOURCE in side.kinds:
        # A comparison of snapshots does not pay for importing these.
        from schemacheck.readers.unknown_types import unknown_type_notices
        from schemacheck.rules.problems.declarations import SCHEMA_INVALID

        if not levels.is_on(SCHEMA_INVALID):
            yield from unknown_type_notices(side)
    yield from side.notices


def _unresolved(side: Side) -> tuple[UnresolvedDeclaration, ...]:
    """Those with no name come first: of a name-only operator, at least the removal would be found."""
    gaps = sorted(
        side.unresolved or (), key=lambda gap: (gap.name is not None, gap.location.path, gap.location.line or 0)
    )
    return tuple(UnresolvedDeclaration(gap.location.path, gap.location.line, gap.reason) for gap in gaps)


def _uses_by_operator(findings: Sequence[Finding], search: ProblemSearch) -> dict[str, OperatorUses]:
    inspection = search.inspection
    if search.subject is None:
        return {}
    if not inspection.uses_found and SOURCE not in search.subject.library.kinds:
        return {}  # a snapshot holds no uses, so "none found" would say nothing
    return {
        finding.op: OperatorUses(inspection.found_by_operator[finding.op], inspection.misfits_by_operator[finding.op])
        for finding in findings
    }
