"""Of the entries that are about a finding or a problem, which excuse it today, and why the others do not."""

from __future__ import annotations

import datetime
from collections.abc import Mapping

from schemacheck.allowlist.entry import Entry
from schemacheck.library.notices import Notice
from schemacheck.rules.rule import WARNING


class Candidates:
    """`entries` are those that are about one finding or problem of `op`, by their positions in the allowlist."""

    def __init__(self, op: str, entries: Mapping[int, Entry], today: datetime.date, *, is_protected: bool) -> None:
        self._op = op
        self._entries = entries
        self._today = today
        self._is_protected = is_protected
        self.in_force = [position for position, entry in entries.items() if self.is_in_force(entry)]

    def is_in_force(self, entry: Entry) -> bool:
        return self._is_entitled(entry) and entry.is_live(self._today)

    def _is_entitled(self, entry: Entry) -> bool:
        return entry.protected or not self._is_protected

    def longest_lived(self) -> Entry:
        return max((self._entries[position] for position in self.in_force), key=lambda entry: entry.last_day)

    def notices(self) -> list[Notice]:
        """What to say of an error: that its excuse is about to lapse, or why no entry excuses it."""
        if self.in_force:
            return expiry_warnings([self.longest_lived()], self._today)
        return [self.why_not(entry) for entry in self._entries.values()]

    def why_not(self, entry: Entry) -> Notice:
        if self._is_entitled(entry):
            message = f"The entry for {entry.op} would cover a break, but its last day was {entry.expires}."
            return Notice("entry-expired", message, entry.location, WARNING)
        message = f"{self._op} is protected, so the entry for {entry.op} does not excuse it without `protected = true`."
        return Notice("operator-protected", message, entry.location, WARNING)


def expiry_warnings(entries_in_use: list[Entry], today: datetime.date) -> list[Notice]:
    notices = []
    for entry in entries_in_use:
        if entry.is_expiring(today):
            message = f"The entry for {entry.op} is in use, and its last day is {entry.expires}."
            notices.append(Notice("entry-expiring", message, entry.location, WARNING))
    return notices
