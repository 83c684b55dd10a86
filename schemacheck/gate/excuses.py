"""Compare first, excuse afterwards: gives each finding its status, from the allowlist and the upgraders."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from schemacheck.allowlist.coverage import Allowlist
from schemacheck.allowlist.entry import Entry
from schemacheck.gate.comparison import Comparison
from schemacheck.gate.protection import Protection
from schemacheck.gate.upgraders import Upgraders
from schemacheck.library.notices import Notice
from schemacheck.rules.findings import ALLOWED, INHERITED, UPGRADED
from schemacheck.rules.rule import BACKWARD, ERROR, WARNING
from schemacheck.rules.verdicts import Verdict


class Judge:
    """Gives `verdicts`, the comparison's with their final status, and `notices` about the excuses."""

    def __init__(self, comparison: Comparison, entries: Sequence[Entry]) -> None:
        self._comparison = comparison
        self._today = comparison.settings.today
        self._allowlist = Allowlist(entries)
        self._protection = Protection(comparison.settings.protect, comparison.checked)
        self._upgraders = {side: Upgraders(side) for side in (comparison.checked, *comparison.baselines)}
        self.notices: list[Notice] = []
        self.verdicts = [self._judge(verdict) for verdict in comparison.verdicts]

    def _judge(self, verdict: Verdict) -> Verdict:
        entries = self._allowlist.entries
        about = self._allowlist.about_verdict(verdict, self._comparison.levels)
        verdict = attrs.evolve(verdict, protected=self._protection.covers(verdict))
        covering = [at for at in about if entries[at].is_live(self._today) and _is_entitled(entries[at], verdict)]
        verdict = attrs.evolve(verdict, covering=tuple(covering))
        finding = verdict.finding
        if finding.status == INHERITED:
            return verdict
        if covering:
            entry = max((entries[at] for at in covering), key=lambda entry: entry.last_day)
            if finding.level == ERROR and entry.is_expiring(self._today):
                self.notices.append(_expiring(entry))
            return _excused(verdict, ALLOWED, entry.citation)
        if finding.direction == BACKWARD and self._has_upgrader(verdict):
            refusal = self._why_the_upgrader_is_refused(verdict)
            if refusal is None:
                return _excused(verdict, UPGRADED, "an upgrader for the old schema")
            message = f"The upgrader for {finding.op} does not excuse it: {refusal}."
            self.notices.append(Notice("upgrader-refused", message))
        if finding.level == ERROR:
            self.notices += [_near_miss(entries[at], verdict) for at in about]
        return verdict

    def _has_upgrader(self, verdict: Verdict) -> bool:
        # A new overload that captures calls is shown beside an old one, whose upgrader says nothing about it.
        if verdict.old.name != verdict.finding.op:
            return False
        upgraders = self._upgraders[self._comparison.checked]
        if self._comparison.levels.profile == "torch":
            return upgraders.has_equivalent(verdict.old)
        return upgraders.has_exactly(verdict.old)

    def _why_the_upgrader_is_refused(self, verdict: Verdict) -> str | None:
        if verdict.protected:
            return "the operator is protected"
        if self._comparison.levels.profile == "torch":
            return None
        # An upgrader for an earlier change would otherwise exempt its operator for ever.
        baseline = verdict.baseline
        if baseline.upgraders is None:
            return f"{baseline.label} does not record upgraders, so it may be one for an earlier change"
        if self._upgraders[baseline].has_exactly(verdict.old):
            return f"{baseline.label} has it too, so it is one for an earlier change"
        return None


def _is_entitled(entry: Entry, verdict: Verdict) -> bool:
    return entry.protected or not verdict.protected


def _excused(verdict: Verdict, status: str, by: str) -> Verdict:
    return attrs.evolve(verdict, finding=attrs.evolve(verdict.finding, status=status, excused_by=by))


def _expiring(entry: Entry) -> Notice:
    message = f"The entry for {entry.op} is in use, and its last day is {entry.expires}."
    return Notice("entry-expiring", message, entry.location, WARNING)


def _near_miss(entry: Entry, verdict: Verdict) -> Notice:
    """Say why an entry that is about a break does not excuse it."""
    if _is_entitled(entry, verdict):
        message = f"The entry for {entry.op} would cover a break, but its last day was {entry.expires}."
        return Notice("entry-expired", message, entry.location, WARNING)
    message = (
        f"{verdict.finding.op} is protected, so the entry for {entry.op} does not excuse it without `protected = true`."
    )
    return Notice("operator-protected", message, entry.location, WARNING)
