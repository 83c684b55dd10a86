"""Compare first, excuse afterwards: gives each finding its status."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import attrs

from schemacheck.allowlist.entries import NAME_ONLY, REMOVED, Entry
from schemacheck.allowlist.patterns import Patterns
from schemacheck.errors import SchemaError
from schemacheck.gate.comparison import Comparison
from schemacheck.library.declarations import Declaration
from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.rules.changes.pair import compare_pair, has_error
from schemacheck.rules.findings import ALLOWED, INHERITED, UPGRADED, Finding
from schemacheck.rules.levels import Levels, make_levels
from schemacheck.rules.rule import BACKWARD, ERROR
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.parser import parse
from schemacheck.schema.spelling import Spelling, on_equal_terms
from schemacheck.schema.values import Signature, operator_name


def _readings(text: str, declaration: Declaration) -> Iterator[tuple[Signature, Signature]]:
    """An entry's schema beside a declaration's. The entry may have been copied from a side that shows less, or more."""
    for spelling in (Spelling.DECLARED, Spelling.PRINTED):
        yield on_equal_terms(parse(text), spelling, declaration.signature, declaration.origin.spelling)


def is_same(text: str, declaration: Declaration) -> bool:
    if text == NAME_ONLY or declaration.text is None:
        return text == NAME_ONLY and declaration.text is None
    if text == declaration.text:
        return True
    with suppress(SchemaError):
        return any(one == other for one, other in _readings(text, declaration))
    return False


def _became(text: str, verdict: Verdict, levels: Levels) -> bool:
    """Whether the operator is now what the entry says, or something later that does not add this break."""
    new, finding = verdict.new, verdict.finding
    if new is None or text == REMOVED:
        return new is None and text == REMOVED
    if text == NAME_ONLY or new.text is None or text == new.text:
        return is_same(text, new)
    pinned, now = next(_readings(text, new))
    backward, forward = compare_pair(pinned, now, levels)
    again = any((change.rule, change.argument) == (finding.rule, finding.argument) for change in backward + forward)
    return pinned.name == now.name and not again and not has_error(backward, levels)


def covers(entry: Entry, verdict: Verdict, levels: Levels) -> bool:
    """Whether an entry whose pattern matches is about this finding, leaving dates and protection aside."""
    rule = verdict.finding.rule
    if entry.rules and rule not in entry.rules:
        return False
    # An entry that is pinned to a change of schema says nothing about tags.
    if rule == "core-tag-dropped" and not entry.rules and entry.becomes and entry.was != entry.becomes:
        return False
    if entry.was and not is_same(entry.was, verdict.old):
        return False
    return not entry.becomes or _became(entry.becomes, verdict, levels)


class _Upgraders:
    def __init__(self, side: Side, levels: Levels) -> None:
        self._side, self._levels = side, levels
        self._by_name: defaultdict[str, list[str]] | None = None

    def has(self, old: Declaration) -> bool:
        if not self._side.upgraders or old.text is None:
            return False
        if self._by_name is None:
            self._by_name = defaultdict(list)
            for text in self._side.upgraders:
                with suppress(SchemaError):
                    self._by_name[operator_name(parse(text))].append(text)
        if self._levels.profile == "torch":
            return any(_equal_to_torch(parse(text), old.signature) for text in self._by_name[old.name])
        return any(is_same(text, old) for text in self._by_name[old.name])


def _equal_to_torch(one: Signature, other: Signature) -> bool:
    levels = make_levels("torch")
    return not any(has_error(compare_pair(a, b, levels)[0], levels) for a, b in ((one, other), (other, one)))


class Judge:
    def __init__(self, comparison: Comparison, entries: Sequence[Entry]) -> None:
        self._comparison, self._entries = comparison, entries
        self._today = comparison.settings.today
        self._patterns = Patterns(entry.op for entry in entries)
        self._protect = Patterns(comparison.settings.protect)
        sides = (comparison.checked, *comparison.baselines)
        self._upgraders = {side: _Upgraders(side, comparison.levels) for side in sides}
        self.notices: list[Notice] = []
        self.verdicts = [self._rule(verdict) for verdict in comparison.verdicts]

    def _rule(self, verdict: Verdict) -> Verdict:
        finding, levels = verdict.finding, self._comparison.levels
        sides = (verdict.baseline, self._comparison.checked)
        core = any("core" in d.tags for side in sides for d in side.operators.get(finding.op, ()))
        protected = core or bool(self._protect.matching(finding.op))
        about = [i for i in self._patterns.matching(finding.op) if covers(self._entries[i], verdict, levels)]
        entitled = [i for i in about if self._entries[i].protected or not protected]
        covering = tuple(i for i in entitled if self._entries[i].is_live(self._today))
        verdict = attrs.evolve(verdict, covering=covering, protected=protected)
        if finding.status == INHERITED:
            return verdict
        if covering:
            entry = max((self._entries[i] for i in covering), key=lambda entry: entry.expires or datetime.date.max)
            finding = attrs.evolve(finding, status=ALLOWED, excused_by=f"{entry.location}: {entry.reason}")
            self._warn_of_expiry(entry, finding)
        elif finding.direction == BACKWARD and self._is_upgraded(verdict, protected):
            finding = attrs.evolve(finding, status=UPGRADED, excused_by="an upgrader for the old schema")
        elif finding.level == ERROR:
            self.notices += [self._near_miss(self._entries[i], finding, i in entitled) for i in about]
        return attrs.evolve(verdict, finding=finding)

    def _is_upgraded(self, verdict: Verdict, protected: bool) -> bool:
        old, baseline = verdict.old, verdict.baseline
        if old.name != verdict.finding.op or not self._upgraders[self._comparison.checked].has(old):
            return False
        if protected:
            why = "the operator is protected"
        elif self._comparison.levels.profile == "torch":
            return True
        elif baseline.upgraders is None:
            why = f"{baseline.label} does not record upgraders, so it may be one for an earlier change"
        elif self._upgraders[baseline].has(old):
            why = f"{baseline.label} has it too, so it is one for an earlier change"
        else:
            return True
        self.notices.append(Notice("upgrader-refused", f"The upgrader for {old.name} does not excuse it: {why}."))
        return False

    def _warn_of_expiry(self, entry: Entry, finding: Finding) -> None:
        if entry.is_expiring(self._today) and finding.level == ERROR:
            message = f"The entry for {entry.op} is in use, and its last day is {entry.expires}."
            self.notices.append(Notice("entry-expiring", message, entry.location, "warning"))

    def _near_miss(self, entry: Entry, finding: Finding, entitled: bool) -> Notice:
        if entitled:
            message = f"The entry for {entry.op} would cover a break, but its last day was {entry.expires}."
            return Notice("entry-expired", message, entry.location, "warning")
        message = (
            f"{finding.op} is protected, so the entry for {entry.op} does not excuse it without `protected = true`."
        )
        return Notice("operator-protected", message, entry.location, "warning")
