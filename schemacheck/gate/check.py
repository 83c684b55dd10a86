"""One whole check, from settings to a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.reading import read_allowlist
from schemacheck.config.settings import Settings
from schemacheck.gate.comparison import compare
from schemacheck.gate.excuses import Judge
from schemacheck.gate.result import JSON_FORMAT, Outcome, Result, Summary, list_unresolved
from schemacheck.library.notices import Notice
from schemacheck.readers.loader import Loader
from schemacheck.readers.specs import GIT
from schemacheck.rules.findings import fails_gate


def run_check(settings: Settings, loader: Loader) -> Outcome:
    entries = read_allowlist(settings.allowlist)
    comparison = compare(settings, loader)
    judge = Judge(comparison, entries)
    failing = [verdict for verdict in judge.verdicts if fails_gate(verdict.finding)]
    notices = [*judge.notices, *_for_review(settings, entries, loader), *comparison.notices]
    result = Result(
        format=JSON_FORMAT,
        passed=not failing,
        summary=Summary(
            operators=comparison.baselines[0].count(), broken=len({verdict.finding.op for verdict in failing})
        ),
        findings=tuple(verdict.finding for verdict in judge.verdicts),
        unresolved=list_unresolved(comparison.checked),
        notices=tuple(dict.fromkeys(notices)),
    )
    return Outcome(
        result=result,
        baselines=tuple(baseline.label for baseline in comparison.baselines),
        base=comparison.base.label if comparison.base else None,
        breaks_protected_operator=any(verdict.protected for verdict in failing),
    )


def _for_review(settings: Settings, entries: Sequence[Entry], loader: Loader) -> Iterable[Notice]:
    """The change under review starts at the base, or else at the first baseline that is a git revision."""
    start = next((spec for spec in (settings.base or "", *settings.against) if spec.startswith(GIT)), None)
    if start is None:
        return ()
    from schemacheck.gate.review import review

    return review(settings, entries, loader.revision_of(start))
