"""One whole check, from settings to a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import attrs

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.reading import read_allowlist
from schemacheck.config.settings import Settings
from schemacheck.gate.comparison import Comparison, compare
from schemacheck.gate.excuses import Judge
from schemacheck.gate.outcomes import make_outcome
from schemacheck.gate.problem_excuses import excuse_problems
from schemacheck.gate.problem_search import NamedSide
from schemacheck.gate.result import Outcome
from schemacheck.library.notices import Notice
from schemacheck.readers.builtin import is_builtin
from schemacheck.readers.loader import Loader
from schemacheck.readers.specs import GIT
from schemacheck.rules.findings import fails_gate
from schemacheck.rules.verdicts import Verdict


def run_check(settings: Settings, loader: Loader) -> Outcome:
    entries = read_allowlist(settings.allowlist)
    comparison = compare(settings, loader)
    judge = Judge(comparison, entries)
    excused = excuse_problems(comparison.search.problems, entries, settings)
    outcome = make_outcome(
        checked=comparison.checked,
        operators=comparison.baselines[0].count(),
        findings=[verdict.finding for verdict in judge.verdicts],
        problems=excused.problems,
        search=comparison.search,
        notices=[*judge.notices, *excused.notices, *_for_review(comparison, entries, loader), *comparison.notices],
    )
    failing = [verdict for verdict in judge.verdicts if fails_gate(verdict.finding)]
    return attrs.evolve(
        outcome,
        baselines=tuple(baseline.label for baseline in comparison.baselines),
        base=comparison.base.label if comparison.base else None,
        breaks_protected_operator=any(verdict.protected for verdict in failing),
        may_be_behind_baseline=_may_be_behind(comparison, failing, loader),
    )


def _may_be_behind(comparison: Comparison, failing: Sequence[Verdict], loader: Loader) -> bool:
    """Whether a break could come of the baseline having moved on, which `--base` would show."""
    if comparison.base is not None:
        return False
    broken = {verdict.baseline for verdict in failing}
    specs = dict.fromkeys(comparison.settings.against)
    for spec, baseline in zip(specs, comparison.baselines, strict=True):
        if baseline not in broken:
            continue
        if spec.startswith(GIT):
            if not loader.revision_of(spec).is_ancestor_of_head():
                return True
        elif not is_builtin(spec):
            return True
    return False


def _for_review(comparison: Comparison, entries: Sequence[Entry], loader: Loader) -> Iterable[Notice]:
    """The change under review starts at the base, or else at the first baseline that is a git revision."""
    settings = comparison.settings
    sides = list(zip(dict.fromkeys(settings.against), comparison.baselines, strict=True))
    if settings.base and comparison.base:
        sides.insert(0, (settings.base, comparison.base))
    for spec, side in sides:
        if spec.startswith(GIT):
            # Only a run on git revisions pays for importing this.
            from schemacheck.gate.review import review

            return review(comparison, entries, loader, NamedSide([spec], side))
    return ()
