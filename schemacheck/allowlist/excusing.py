"""Which entries excuse a finding or a problem today, and why others that are about it do not."""

from __future__ import annotations

import datetime
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.allowlist.chains import Chains
from schemacheck.allowlist.coverage import covers
from schemacheck.allowlist.entry import Entry
from schemacheck.library.notices import Notice
from schemacheck.rules.levels import Levels
from schemacheck.rules.rule import WARNING
from schemacheck.rules.verdicts import Verdict


class Excuse(Struct, frozen=True):
    # The positions of all the entries that excuse it, alone or in a chain. Empty if it is not excused.
    positions: tuple[int, ...]
    # What a report cites: the entry that lasts longest, or the links of a chain.
    cited: tuple[Entry, ...]
    # What to say if it is an error: that the excuse is about to lapse, or why an entry is none.
    notices: list[Notice]

    @property
    def citation(self) -> str:
        return " Then ".join(entry.citation for entry in self.cited)


class Terms(Struct, frozen=True):
    """What an entry must meet to excuse anything about one operator."""

    op: str
    is_protected: bool
    today: datetime.date

    def entitle(self, entry: Entry) -> bool:
        return entry.protected or not self.is_protected

    def in_force(self, entries: Mapping[int, Entry]) -> dict[int, Entry]:
        return {at: entry for at, entry in entries.items() if self.entitle(entry) and entry.is_live(self.today)}


def excuse_among(about: Mapping[int, Entry], terms: Terms) -> Excuse:
    """`about` are entries of which each alone would do."""
    in_force = terms.in_force(about)
    if not in_force:
        return Excuse((), (), [_why_not(entry, terms) for entry in about.values()])
    longest_lived = max(in_force.values(), key=lambda entry: entry.last_day)
    return _excuse(tuple(in_force), (longest_lived,), terms)


def excuse_for_verdict(entries: Mapping[int, Entry], verdict: Verdict, levels: Levels, terms: Terms) -> Excuse:
    """`entries` are those whose pattern matches the operator."""
    alone = excuse_among({at: entry for at, entry in entries.items() if covers(entry, verdict, levels)}, terms)
    chained = Chains(terms.in_force(entries), verdict, levels).covering()
    if alone.positions:
        return replace(alone, positions=tuple(dict.fromkeys([*chained, *alone.positions])))
    if chained:
        return _excuse(tuple(chained), tuple(entries[position] for position in chained), terms)
    # With no excuse, say which links would have made a chain if they were in force.
    links = {position: entries[position] for position in Chains(entries, verdict, levels).covering()}
    in_force = terms.in_force(links)
    missing = [_why_not(entry, terms) for position, entry in links.items() if position not in in_force]
    return Excuse((), (), alone.notices + missing)


def _excuse(positions: tuple[int, ...], cited: tuple[Entry, ...], terms: Terms) -> Excuse:
    warnings = []
    for entry in cited:
        if entry.is_expiring(terms.today):
            message = f"The entry for {entry.op} is in use, and its last day is {entry.expires}."
            warnings.append(Notice("entry-expiring", message, entry.location, WARNING))
    return Excuse(positions, cited, warnings)


def _why_not(entry: Entry, terms: Terms) -> Notice:
    if terms.entitle(entry):
        message = f"The entry for {entry.op} would cover a break, but its last day was {entry.expires}."
        return Notice("entry-expired", message, entry.location, WARNING)
    message = f"{terms.op} is protected, so the entry for {entry.op} does not excuse it without `protected = true`."
    return Notice("operator-protected", message, entry.location, WARNING)
