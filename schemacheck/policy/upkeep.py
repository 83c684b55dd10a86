"""What `allow add` would write, and how each entry stands for `allow list` and `allow prune`."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from schemacheck.errors import Error
from schemacheck.policy.allowlist import NAME_ONLY, REMOVED, Entry
from schemacheck.policy.comparison import Comparison
from schemacheck.policy.excuses import Judge, Ruling, covers, is_same
from schemacheck.policy.patterns import Patterns, scope
from schemacheck.policy.settings import Settings
from schemacheck.rules.findings import fails_gate, listed
from schemacheck.schema.names import exact_pattern
from schemacheck.schema.printer import one_line
from schemacheck.sources.side import Declaration

ACTIVE, EXPIRING, EXPIRED, UNUSED = "active", "expiring", "expired", "unused"


def _pin(declaration: Declaration | None) -> str:
    return REMOVED if declaration is None else one_line(declaration.text) if declaration.text else NAME_ONLY


def entries_to_add(
    comparison: Comparison, entries: Sequence[Entry], reason: str, expires: datetime.date | None, protected: bool
) -> list[Entry]:
    """One pinned entry for each open break."""
    breaks: defaultdict[tuple[str, str, str], list[Ruling]] = defaultdict(list)
    for ruling in Judge(comparison, entries).rulings:
        if fails_gate(ruling.finding):
            detection = ruling.judged.detection
            breaks[ruling.finding.op, _pin(detection.old), _pin(detection.new)].append(ruling)
    guarded = sorted({op for (op, _, _), rulings in breaks.items() if any(ruling.protected for ruling in rulings)})
    if guarded and not protected:
        raise Error(f"{listed(guarded)}: protected, so nothing was added. To accept that too, pass --protected")
    added: defaultdict[str, list[Entry]] = defaultdict(list)
    for (op, was, becomes), rulings in breaks.items():
        rules = tuple(sorted({ruling.finding.rule for ruling in rulings}))
        named = rules if "core-tag-dropped" in rules else ()
        # Two baselines may spell one old schema differently, and one entry does for both.
        if not any(all(covers(entry, r.judged, comparison.levels) for r in rulings) for entry in added[op]):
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
    for ruling in Judge(comparison, entries).rulings:
        for index in ruling.covering:
            excuses[index].add(ruling.finding.op)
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
