"""The entries that `allow add` writes: one for each open break, pinned to it."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from schemacheck.allowlist.coverage import covers, must_be_named
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.pins import pin_for
from schemacheck.rules.levels import Levels
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.names import exact_pattern


class _Break(NamedTuple):
    op: str
    was: str
    becomes: str


def entries_for(failing: Sequence[Verdict], levels: Levels, reason: str, expires: datetime.date | None) -> list[Entry]:
    breaks: defaultdict[_Break, list[Verdict]] = defaultdict(list)
    for verdict in failing:
        breaks[_Break(verdict.finding.op, pin_for(verdict.old), pin_for(verdict.new))].append(verdict)
    protected = {verdict.finding.op for verdict in failing if verdict.protected}
    added: defaultdict[str, list[Entry]] = defaultdict(list)
    for (op, was, becomes), verdicts in breaks.items():
        # Two baselines may spell one old schema differently, and one entry does for both.
        if any(all(covers(entry, verdict, levels) for verdict in verdicts) for entry in added[op]):
            continue
        entry = Entry(
            op=exact_pattern(op),
            reason=reason,
            was=was,
            becomes=becomes,
            expires=expires,
            rules=_rules_to_name(verdicts),
            protected=op in protected,
        )
        added[op].append(entry)
    return [entry for entries in added.values() for entry in entries]


def _rules_to_name(verdicts: Sequence[Verdict]) -> tuple[str, ...]:
    """Naming one rule limits an entry to it, so if one must be named, all are."""
    if not any(must_be_named(verdict) for verdict in verdicts):
        return ()
    return tuple(sorted({verdict.finding.rule for verdict in verdicts}))
