"""Compare first, excuse afterwards: gives each finding its status, from the allowlist and the upgraders."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from schemacheck.allowlist.coverage import Allowlist
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.excusing import Terms, excuse_for_verdict
from schemacheck.gate.comparison import Comparison
from schemacheck.gate.protection import Protection
from schemacheck.gate.upgraders import Upgraders
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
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
        finding = verdict.finding
        terms = Terms(finding.op, is_protected=self._protection.covers(verdict), today=self._today)
        excuse = excuse_for_verdict(self._allowlist.naming(finding.op), verdict, self._comparison.levels, terms)
        verdict = attrs.evolve(verdict, covering=excuse.positions, protected=terms.is_protected)
        if finding.status == INHERITED:
            return verdict
        if not excuse.positions and finding.direction == BACKWARD and self._has_upgrader(verdict):
            refusal = self._why_the_upgrader_is_refused(verdict)
            if refusal is None:
                self._warn_if_it_may_be_core(verdict)
                return _excused(verdict, UPGRADED, "an upgrader for the old schema")
            message = f"The upgrader for {finding.op} does not excuse it: {refusal}."
            self.notices.append(Notice("upgrader-refused", message))
        if finding.level == ERROR:
            self.notices += excuse.notices
        if not excuse.positions:
            return verdict
        if not any(self._allowlist.entries[position].protected for position in excuse.positions):
            self._warn_if_it_may_be_core(verdict, excuse.cited[0].location)
        return _excused(verdict, ALLOWED, excuse.citation)

    def _warn_if_it_may_be_core(self, verdict: Verdict, entry_place: Location | None = None) -> None:
        if verdict.finding.level == ERROR and self._protection.may_be_core(verdict):
            message = (
                f"{verdict.finding.op} is a core operator in PyTorch's releases. Its break is excused only because "
                f"{verdict.baseline.label} has no tags. "
                "If the break is meant, give it an entry with `protected = true`."
            )
            self.notices.append(Notice("core-untagged", message, entry_place, WARNING))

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


def _excused(verdict: Verdict, status: str, by: str) -> Verdict:
    return attrs.evolve(verdict, finding=attrs.evolve(verdict.finding, status=status, excused_by=by))
