"""Runs the gate for the `allow` commands: to find the breaks to accept, and the entries that are still needed."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Sequence

import attrs

from schemacheck.allowlist.additions import entries_for
from schemacheck.allowlist.coverage import Allowlist
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.patterns import scope
from schemacheck.allowlist.upkeep import Evidence, Standing, standings
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.comparison import Comparison
from schemacheck.gate.excuses import Judge
from schemacheck.rules.findings import fails_gate
from schemacheck.wording import format_names

# The settings that decide which entries a check needs, besides its sources and baselines.
_JUDGING_FIELDS = frozenset({"profile", "level", "forward", "protect", "exclude", "define"})


def entries_to_add(
    comparison: Comparison, entries: Sequence[Entry], reason: str, expires: datetime.date | None, *, protected: bool
) -> list[Entry]:
    """One pinned entry for each open break. Those of protected operators are refused unless `protected`."""
    failing = [verdict for verdict in Judge(comparison, entries).verdicts if fails_gate(verdict.finding)]
    guarded = sorted({verdict.finding.op for verdict in failing if verdict.protected})
    if guarded and not protected:
        raise Error(f"{format_names(guarded)}: protected, so nothing was added. To accept that too, pass --protected")
    return entries_for(failing, comparison.levels, reason, expires)


def gates_to_keep(settings: Settings) -> list[Settings]:
    """The checks whose entries must stay: the one asked for, and the configured one if flags have changed it."""
    configured = settings.configured
    # A break that the base inherits today was open once, and its entry is the record of why it was accepted.
    asked = attrs.evolve(settings, base=None, against=settings.against + configured.get("against", ()), strict=False)
    replaced = settings.flagged & _JUDGING_FIELDS
    if "sources" in settings.flagged and "sources" in configured:
        replaced |= {"sources"}
    if "against" not in configured or not replaced:
        return [asked]
    defaults = Settings(settings.today)
    restored = {field: configured.get(field, getattr(defaults, field)) for field in replaced}
    return [asked, attrs.evolve(asked, **restored, against=configured["against"], flagged=settings.flagged - replaced)]


def standings_in(comparisons: Sequence[Comparison], entries: Sequence[Entry]) -> list[Standing | None]:
    evidence = [_evidence(comparison, entries) for comparison in comparisons]
    return standings(Allowlist(entries), evidence, comparisons[0].settings.today)


def _evidence(comparison: Comparison, entries: Sequence[Entry]) -> Evidence:
    excused: defaultdict[int, set[str]] = defaultdict(set)
    for verdict in Judge(comparison, entries).verdicts:
        for position in verdict.covering:
            excused[position].add(verdict.finding.op)
    return Evidence(
        checked=comparison.checked,
        baselines=comparison.baselines,
        excused=excused,
        out_of_scope=comparison.out_of_scope,
        is_in_scope=scope(comparison.settings.only, comparison.settings.ignore),
    )
