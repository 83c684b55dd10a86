"""The entries that `allow add` writes: one for each open break, pinned to it."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import attrs
from msgspec import Struct

from schemacheck.allowlist.chains import Chains
from schemacheck.allowlist.coverage import Allowlist, is_cpp_reorder, is_shown_by_schemas
from schemacheck.allowlist.entry import NAME_ONLY, REMOVED, Entry
from schemacheck.allowlist.excusing import Terms, excuse_for_verdict
from schemacheck.allowlist.pins import pin_for
from schemacheck.rules.changes.pair import compare_pair, has_error
from schemacheck.rules.levels import Levels
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.names import exact_pattern
from schemacheck.schema.parser import parse


class Acceptance(Struct, frozen=True):
    """What the user says about the breaks, and on which day."""

    reason: str
    expires: datetime.date | None
    today: datetime.date


class _Break(NamedTuple):
    op: str
    was: str
    becomes: str


def entries_for(failing: Sequence[Verdict], allowlist: Allowlist, levels: Levels, accepted: Acceptance) -> list[Entry]:
    breaks: defaultdict[_Break, list[Verdict]] = defaultdict(list)
    for verdict in failing:
        breaks[_Break(verdict.finding.op, pin_for(verdict.old), pin_for(verdict.new))].append(verdict)
    protected = {verdict.finding.op for verdict in failing if verdict.protected}
    added: defaultdict[str, list[Entry]] = defaultdict(list)
    for (op, _, _), verdicts in breaks.items():
        terms = Terms(op, is_protected=op in protected, today=accepted.today)
        known = [*terms.in_force(allowlist.naming(op)).values(), *added[op]]
        # Two baselines may spell one old schema differently, or stand at two points of one chain.
        if _excuse_all(known, verdicts, levels, terms):
            continue
        direct = _direct_entry(verdicts, accepted, terms)
        ends = _ends_of_accepted_breaks(dict(enumerate(known)), verdicts, levels)
        continuing = (attrs.evolve(direct, was=end) for end in ends)
        working = (entry for entry in continuing if _excuse_all([*known, entry], verdicts, levels, terms))
        added[op].append(next(working, direct))
    return [entry for entries in added.values() for entry in entries]


def _excuse_all(entries: Sequence[Entry], verdicts: Sequence[Verdict], levels: Levels, terms: Terms) -> bool:
    return all(excuse_for_verdict(dict(enumerate(entries)), verdict, levels, terms).positions for verdict in verdicts)


def _direct_entry(verdicts: Sequence[Verdict], accepted: Acceptance, terms: Terms) -> Entry:
    """The entry that leads from the baseline's schema straight to today's."""
    rules: tuple[str, ...] = ()
    if not all(_is_shown_by_pins(verdict) for verdict in verdicts):
        # Naming one rule limits an entry to it, so if one must be named, all are.
        rules = tuple(sorted({verdict.finding.rule for verdict in verdicts}))
    with_cpp_names = any(is_cpp_reorder(verdict) for verdict in verdicts)
    return Entry(
        op=exact_pattern(terms.op),
        reason=accepted.reason,
        was=pin_for(verdicts[0].old, with_cpp_names=with_cpp_names),
        becomes=pin_for(verdicts[0].new, with_cpp_names=with_cpp_names),
        expires=accepted.expires,
        rules=rules,
        protected=terms.is_protected,
    )


def _is_shown_by_pins(verdict: Verdict) -> bool:
    """An operator that is only hidden is pinned as removed. That entry must not excuse a real removal later."""
    is_only_hidden = verdict.new is None and not verdict.change.rule.is_removal
    return is_shown_by_schemas(verdict) and not is_only_hidden


def _ends_of_accepted_breaks(known: Mapping[int, Entry], verdicts: Sequence[Verdict], levels: Levels) -> Iterator[str]:
    """Where earlier entries have led, latest first, if a break that they accepted is still there.

    A new entry goes on from there, so that the earlier ones stay in use, and their reasons reach the release notes.
    """
    old, new = verdicts[0].old, verdicts[0].new
    if old.text is None or new is None or new.text is None:
        return
    # The verdicts are only the open ones, and an earlier break is inherited once the base has it.
    since_the_baseline, _ = compare_pair(old.signature, new.signature, levels)
    standing = {(change.rule, change.argument) for change in since_the_baseline}
    for position in reversed(Chains(known, verdicts[0], levels).reached()):
        entry = known[position]
        # The new entry must not depend on one that lapses.
        if entry.becomes is None or entry.becomes in (REMOVED, NAME_ONLY) or entry.expires is not None:
            continue
        backward, _ = compare_pair(old.signature, parse(entry.becomes), levels)
        if has_error([change for change in backward if (change.rule, change.argument) in standing], levels):
            yield entry.becomes
