"""Runs the gate for the `allow` commands: to find the breaks to accept, and the entries that are still needed."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from schemacheck.allowlist.additions import Acceptance, entries_for
from schemacheck.allowlist.coverage import Allowlist
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.patterns import scope
from schemacheck.allowlist.upkeep import Evidence, Standing, standings
from schemacheck.config.file import is_bare_revision
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.comparison import Comparison
from schemacheck.gate.excuses import Judge
from schemacheck.gate.problem_excuses import excuse_problems
from schemacheck.gate.protection import Protection
from schemacheck.rules.findings import OPEN, fails_gate
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.rule import ERROR
from schemacheck.wording import format_names

# The settings that decide which entries a check needs, besides its sources and baselines.
_JUDGING_FIELDS = frozenset({"profile", "level", "forward", "protect", "exclude", "define", "used_by", "dependencies"})


def entries_to_add(
    comparison: Comparison, entries: Sequence[Entry], accepted: Acceptance, *, protected: bool
) -> list[Entry]:
    """One pinned entry for each open break. Those of protected operators are refused unless `protected`."""
    failing = [verdict for verdict in Judge(comparison, entries).verdicts if fails_gate(verdict.finding)]
    if protected:
        protection = Protection(comparison.settings.protect, comparison.checked)
        failing = [attrs.evolve(one, protected=one.protected or protection.may_be_core(one)) for one in failing]
    guarded = sorted({verdict.finding.op for verdict in failing if verdict.protected})
    if guarded and not protected:
        raise Error(f"{format_names(guarded)}: protected, so nothing was added. To accept that too, pass --protected")
    return entries_for(failing, Allowlist(entries), comparison.levels, accepted)


def left_behind(comparison: Comparison, entries: Sequence[Entry]) -> list[Problem]:
    """The problems that fail the gate. Accepting a break excuses none of them."""
    problems = excuse_problems(comparison.search.problems, entries, comparison.settings).problems
    return [problem for problem in problems if problem.status == OPEN and problem.level == ERROR]


def gates_to_keep(settings: Settings) -> list[Settings]:
    """The checks whose entries must stay: the one asked for, and the configured one if flags have changed it."""
    configured = settings.configured
    configured_baselines: tuple[str, ...] = configured.get("against", ())
    # A break that the base inherits today was open once, and its entry is the record of why it was accepted.
    settings = attrs.evolve(settings, base=None, strict=False)
    replaced = settings.flagged & _JUDGING_FIELDS
    shared_baselines = configured_baselines
    if "sources" in settings.flagged:
        # A bare revision stands for the configured sources as they were, whatever else is checked here.
        shared_baselines = tuple(source for source in configured_baselines if not is_bare_revision(source))
        if "sources" in configured or shared_baselines != configured_baselines:
            replaced |= {"sources"}
    asked = attrs.evolve(settings, against=settings.against + shared_baselines)
    if not configured_baselines or not replaced:
        return [asked]
    defaults = Settings(settings.today, sources=(str(settings.home),))
    restored = {field: configured.get(field, getattr(defaults, field)) for field in replaced}
    return [asked, attrs.evolve(asked, **restored, against=configured_baselines, flagged=settings.flagged - replaced)]


def standings_in(comparisons: Sequence[Comparison], entries: Sequence[Entry]) -> list[Standing | None]:
    evidence = [_evidence(comparison, entries) for comparison in comparisons]
    return standings(Allowlist(entries), evidence, comparisons[0].settings.today)


def _evidence(comparison: Comparison, entries: Sequence[Entry]) -> Evidence:
    excused = excuse_problems(comparison.search.problems, entries, comparison.settings).covered
    for verdict in Judge(comparison, entries).verdicts:
        for position in verdict.covering:
            excused.setdefault(position, set()).add(verdict.finding.op)
    return Evidence(
        checked=comparison.checked,
        baselines=comparison.baselines,
        excused=excused,
        out_of_scope=comparison.out_of_scope,
        is_in_scope=scope(comparison.settings.only, comparison.settings.ignore),
    )
