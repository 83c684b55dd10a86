"""One whole `diff`: every change, the reasons that the allowlist gives for it, and the version bump that it needs."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from schemacheck.allowlist.coverage import Allowlist
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.excusing import Terms, excuse_for_verdict
from schemacheck.config.settings import Settings
from schemacheck.gate.overrides import Overrides
from schemacheck.gate.protection import Protection
from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.rules.changes.differences import Difference, differences_given
from schemacheck.rules.levels import make_levels
from schemacheck.rules.rule import ERROR
from schemacheck.rules.verdicts import Verdict

MAJOR, MINOR, NONE = "major", "minor", "none"


@attrs.frozen
class ListedChange:
    difference: Difference
    # Those of the entries that cover it, in the order in which it came about.
    reasons: tuple[str, ...]
    # It breaks callers, and an override's `breaks` says that the library promises nothing there.
    exempt: bool

    @property
    def is_error(self) -> bool:
        return self.difference.breaking and not self.exempt


@attrs.frozen
class ChangeList:
    # The labels of the two sides.
    old: str
    new: str
    changes: Sequence[ListedChange]
    notices: Sequence[Notice]

    @property
    def bump(self) -> str:
        if any(change.is_error for change in self.changes):
            return MAJOR
        return MINOR if self.changes else NONE


def list_changes(old: Side, new: Side, entries: Sequence[Entry], settings: Settings) -> ChangeList:
    levels = make_levels(settings.profile, settings.level)
    overrides = Overrides(settings, levels, new)
    allowlist = Allowlist(entries)
    protection = Protection(settings.protect, new)

    def reasons_for(verdict: Verdict) -> list[str]:
        op = verdict.finding.op
        terms = Terms(op, is_protected=protection.covers(verdict), today=settings.today)
        excuse = excuse_for_verdict(allowlist.naming(op), verdict, levels, terms)
        return [entries[position].reason for position in excuse.positions]

    verdicts = overrides.compare_ignoring_breaks(old, new)
    verdict_of = {verdict.finding: verdict for verdict in verdicts}
    changes = []
    for difference in differences_given(old, new, verdicts):
        own = [verdict_of[finding] for finding in difference.findings]
        reasons = dict.fromkeys(reason for verdict in own for reason in reasons_for(verdict))
        is_error = any(verdict.finding.level == ERROR for verdict in overrides.apply_breaks(own))
        changes.append(ListedChange(difference, tuple(reasons), exempt=difference.breaking and not is_error))
    return ChangeList(old.label, new.label, changes, list(overrides.notices([old])))
