"""Which entries are about a finding or a problem. Whether they are live, and entitled to excuse it, comes after."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.patterns import Patterns
from schemacheck.allowlist.pins import has_become, pin_matches
from schemacheck.rules.levels import Levels
from schemacheck.rules.verdicts import Verdict


class Allowlist:
    """The entries, ready to be asked. An answer gives positions in `entries`, since two entries may be equal."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self._patterns = Patterns(entry.op for entry in entries)

    def naming(self, op: str) -> list[int]:
        """The entries whose pattern matches an operator."""
        return self._patterns.matching(op)

    def about_verdict(self, verdict: Verdict, levels: Levels) -> list[int]:
        return [at for at in self.naming(verdict.finding.op) if covers(self.entries[at], verdict, levels)]

    def about_problem(self, op: str, rule: str) -> list[int]:
        """An entry must name a problem's rule, so that accepting a break never hides a caller that is left behind."""
        return [at for at in self.naming(op) if rule in self.entries[at].rules]


def must_be_named(verdict: Verdict) -> bool:
    """Whether a finding is about something that no schema shows, so that a pinned entry must name its rule."""
    return verdict.finding.rule == "core-tag-dropped"


def covers(entry: Entry, verdict: Verdict, levels: Levels) -> bool:
    """Whether an entry whose pattern matches is about this finding."""
    if entry.rules and verdict.finding.rule not in entry.rules:
        return False
    pins_a_change_of_schema = entry.becomes is not None and entry.was != entry.becomes
    if pins_a_change_of_schema and not entry.rules and must_be_named(verdict):
        return False
    if entry.was is not None and not pin_matches(entry.was, verdict.old):
        return False
    return entry.becomes is None or has_become(entry.becomes, verdict, levels)
