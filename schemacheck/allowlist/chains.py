"""Pinned entries chain: one for A to B and one for B to C together cover the change from A to C."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from schemacheck.allowlist.coverage import is_shown_by_schemas, speaks_of
from schemacheck.allowlist.entry import NAME_ONLY, REMOVED, Entry
from schemacheck.allowlist.pins import has_become, leads_to, pin_matches
from schemacheck.rules.changes.pair import compare_pair, has_error
from schemacheck.rules.levels import Levels
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.parser import parse


class Chains:
    """The ways in which some entries of one operator lead on from the old schema of a verdict."""

    def __init__(self, entries: Mapping[int, Entry], verdict: Verdict, levels: Levels) -> None:
        self._verdict = verdict
        self._levels = levels
        self._links = {position: entry for position, entry in entries.items() if self._can_be_a_link(entry)}

    def reached(self) -> list[int]:
        """The entries that start at the old schema, and then those that follow on from them, nearest first."""
        first = [position for position, link in self._links.items() if pin_matches(link.was or "", self._verdict.old)]
        return _closure(first, self._links, self._comes_before)

    def covering(self) -> list[int]:
        """The entries on the ways that end at the new schema, nearest to the old one first."""
        if len(self._links) < 2:
            return []
        reached = self.reached()
        last = [at for at in reached if has_become(self._links[at].becomes or "", self._verdict, self._levels)]
        on_the_way = set(_closure(last, reached, lambda later, earlier: self._comes_before(earlier, later)))
        if not is_shown_by_schemas(self._verdict):
            # No step of the schema vouches for it, so one of the entries must be for this very thing.
            spoken_of = any(speaks_of(self._links[position], self._verdict) for position in on_the_way)
            if not spoken_of:
                return []
        # An entry for other rules may lead up to or on from the break, but is no chain by itself.
        if len(on_the_way) < 2:
            return []
        return [position for position in reached if position in on_the_way]

    def _comes_before(self, earlier: int, later: int) -> bool:
        return leads_to(self._links[earlier].becomes or "", self._links[later].was or "", self._verdict, self._levels)

    def _can_be_a_link(self, entry: Entry) -> bool:
        """An entry for other rules is a link only if those are all that its own step breaks."""
        if entry.was is None or entry.becomes is None:
            return False
        if not entry.rules or self._verdict.finding.rule in entry.rules:
            return True
        if {entry.was, entry.becomes} & {NAME_ONLY, REMOVED}:
            return False
        backward, forward = compare_pair(parse(entry.was), parse(entry.becomes), self._levels)
        unnamed = [change for change in backward + forward if change.rule.id not in entry.rules]
        brings_this_break = any(change.rule is self._verdict.change.rule for change in unnamed)
        return not brings_this_break and not has_error(unnamed, self._levels)


def _closure(starts: Iterable[int], among: Iterable[int], is_step: Callable[[int, int], bool]) -> list[int]:
    """`starts`, and all that any number of steps lead to from them, nearest first."""
    found = list(starts)
    rest = set(among) - set(found)
    for current in found:  # the list grows as the loop runs
        following = sorted(candidate for candidate in rest if is_step(current, candidate))
        rest.difference_update(following)
        found.extend(following)
    return found
