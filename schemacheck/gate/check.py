"""One whole check, from settings to a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import attrs

from schemacheck.allowlist.entries import Entry, read_allowlist
from schemacheck.config.settings import Settings
from schemacheck.gate.comparison import compare
from schemacheck.gate.excuses import Judge
from schemacheck.library.declarations import Unresolved
from schemacheck.library.notices import Notice
from schemacheck.readers.loader import GIT, Loader
from schemacheck.rules.findings import Finding, fails_gate

JSON_FORMAT = 1


@attrs.frozen
class Summary:
    """`operators` counts the first baseline's schemas in scope, and `broken` the names with an open error."""

    operators: int
    broken: int


@attrs.frozen
class UnresolvedDeclaration:
    path: str
    line: int | None
    reason: str


@attrs.frozen
class Result:
    """The JSON report's fields, as a value."""

    format: int
    passed: bool
    summary: Summary
    findings: tuple[Finding, ...]
    unresolved: tuple[UnresolvedDeclaration, ...]
    notices: tuple[Notice, ...]


def run_gate(settings: Settings, loader: Loader) -> tuple[Result, bool]:
    """The result, and whether an open break is of a protected operator."""
    entries = read_allowlist(settings.allowlist)
    comparison = compare(settings, loader)
    judge = Judge(comparison, entries)
    failing = [verdict for verdict in judge.verdicts if fails_gate(verdict.finding)]
    gaps = sorted(comparison.checked.unresolved or (), key=_worst_first)
    result = Result(
        JSON_FORMAT,
        not failing,
        Summary(comparison.baselines[0].count(), len({verdict.finding.op for verdict in failing})),
        tuple(verdict.finding for verdict in judge.verdicts),
        tuple(UnresolvedDeclaration(gap.location.path, gap.location.line, gap.reason) for gap in gaps),
        tuple(dict.fromkeys([*judge.notices, *_for_review(settings, entries, loader), *comparison.notices])),
    )
    return result, any(verdict.protected for verdict in failing)


def _worst_first(gap: Unresolved) -> tuple[bool, str, int]:
    """Of a name-only operator, at least the removal is found."""
    return gap.name is not None, gap.location.path, gap.location.line or 0


def _for_review(settings: Settings, entries: Sequence[Entry], loader: Loader) -> Iterable[Notice]:
    """The change under review starts at the base, or else at the first baseline that is a git revision."""
    start = next((spec for spec in (settings.base or "", *settings.against) if spec.startswith(GIT)), None)
    if start is None:
        return ()
    from schemacheck.gate.review import review

    return review(settings, entries, loader.revision_of(start))
