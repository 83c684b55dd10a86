"""What `allow add` would write, and how each entry stands for `allow list` and `allow prune`."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from schemacheck.allowlist.entries import NAME_ONLY, REMOVED, Entry
from schemacheck.allowlist.patterns import Patterns, scope
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.comparison import Comparison
from schemacheck.gate.excuses import Judge, covers, is_same
from schemacheck.library.declarations import Declaration
from schemacheck.rules.findings import fails_gate
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.names import exact_pattern
from schemacheck.schema.printer import one_line
from schemacheck.wording import format_names

ACTIVE, EXPIRING, EXPIRED, UNUSED = "active", "expiring", "expired", "unused"


def _pin(declaration: Declaration | None) -> str:
    return REMOVED if declaration is None else one_line(declaration.text) if declaration.text else NAME_ONLY


def entries_to_add(
    comparison: Comparison, entries: Sequence[Entry], reason: str, expires: datetime.date | None, protected: bool
) -> list[Entry]:
    """One pinned entry for each open break."""
    breaks: defaultdict[tuple[str, str, str], list[Verdict]] = defaultdict(list)
    for verdict in Judge(comparison, entries).verdicts:
        if fails_gate(verdict.finding):
            breaks[verdict.finding.op, _pin(verdict.old), _pin(verdict.new)].append(verdict)
    guarded = sorted({op for (op, _, _), verdicts in breaks.items() if any(verdict.protected for verdict in verdicts)})
    if guarded and not protected:
        raise Error(f"{format_names(guarded)}: protected, so nothing was added. To accept that too, pass --protected")
    added: defaultdict[str, list[Entry]] = defaultdict(list)
    for (op, was, becomes), verdicts in breaks.items():
        rules = tuple(sorted({verdict.finding.rule for verdict in verdicts}))
        named = rules if "core-tag-dropped" in rules else ()
        # Two baselines may spell one old schema differently, and one entry does for both.
        if not any(all(covers(entry, r, comparison.levels) for r in verdicts) for entry in added[op]):
            added[op].append(Entry(exact_pattern(op), reason, was, becomes, expires, False, named, op in guarded))
    return [entry for group in added.values() for entry in group]


@attrs.frozen
class Standing:
    """`excuses` are the operators that the entry excuses now, and `reach` counts those that it could."""

    entry: Entry
    state: str
    excuses: tuple[str, ...]
    reach: int
    stale: bool

    @property
    def too_broad(self) -> bool:
        return self.reach >= max(5, 4 * len(self.excuses))


def gates_to_keep(settings: Settings) -> list[Settings]:
    """The checks whose entries must stay: the one asked for, and the configured one if flags have changed it."""
    configured: Mapping[str, Any] = settings.configured
    asked = attrs.evolve(settings, base=None, against=settings.against + configured.get("against", ()), strict=False)
    replaced = settings.flagged & {"profile", "level", "forward", "protect", "exclude", "define"}
    replaced |= settings.flagged & {"sources"} & configured.keys()
    if "against" not in configured or not replaced:
        return [asked]
    plain = Settings(settings.today)
    restored = {key: configured.get(key, getattr(plain, key)) for key in replaced}
    return [asked, attrs.evolve(asked, **restored, against=configured["against"], flagged=settings.flagged - replaced)]


def standings(comparisons: Sequence[Comparison], entries: Sequence[Entry]) -> list[Standing | None]:
    """One for each entry, the best that it has in any comparison.

    None is an entry that reaches outside the scope and excuses nothing inside it.
    """
    each = zip(*(_standings(comparison, entries) for comparison in comparisons), strict=True)
    return [min(found, key=lambda s: (bool(s and s.stale), not (s and s.excuses))) for found in each]


def _standings(comparison: Comparison, entries: Sequence[Entry]) -> list[Standing | None]:
    today, patterns = comparison.settings.today, Patterns(entry.op for entry in entries)
    excuses: defaultdict[int, set[str]] = defaultdict(set)
    for verdict in Judge(comparison, entries).verdicts:
        for index in verdict.covering:
            excuses[index].add(verdict.finding.op)
    reach: defaultdict[int, set[str]] = defaultdict(set)
    for name, group in (item for side in comparison.baselines for item in side.operators.items()):
        for index in patterns.matching(name):
            was = entries[index].was
            if was is None or any(is_same(was, declaration) for declaration in group):
                reach[index].add(name)
    upcoming = {i for name in comparison.checked.operators for i in patterns.matching(name) if not entries[i].was}
    outside = {index for name in comparison.out_of_scope for index in patterns.matching(name)}
    in_scope = scope(comparison.settings.only, comparison.settings.ignore)

    def standing(index: int, entry: Entry) -> Standing | None:
        matches = bool(reach[index]) or index in upcoming
        if not excuses[index] and (index in outside or not (matches or in_scope(entry.op.removesuffix(".default")))):
            return None
        in_use = EXPIRING if entry.is_expiring(today) else ACTIVE
        state = EXPIRED if not entry.is_live(today) else in_use if excuses[index] else UNUSED
        stale = state == EXPIRED or (state == UNUSED and not (entry.permanent and matches))
        return Standing(entry, state, tuple(sorted(excuses[index])), len(reach[index]), stale)

    return [standing(index, entry) for index, entry in enumerate(entries)]
