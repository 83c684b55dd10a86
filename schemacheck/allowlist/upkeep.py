"""How each entry stands, for `allow list` and `allow prune`: in use, unused or expired."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import attrs

from schemacheck.allowlist.coverage import Allowlist
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.pins import pin_matches
from schemacheck.library.side import Side

ACTIVE, EXPIRING, EXPIRED, UNUSED = "active", "expiring", "expired", "unused"
# A pattern is too broad if it could excuse this many operators, and this many times as many as it does.
_BROAD_REACH, _BROAD_FACTOR = 5, 4


@attrs.frozen
class Standing:
    entry: Entry
    state: str
    # The operators that it excuses now.
    excuses: tuple[str, ...]
    # How many operators it could excuse.
    reach: int
    # Whether `allow prune` removes it.
    stale: bool

    @property
    def too_broad(self) -> bool:
        return self.reach >= max(_BROAD_REACH, _BROAD_FACTOR * len(self.excuses))


@attrs.frozen(kw_only=True)
class Evidence:
    """What one comparison shows about the entries."""

    checked: Side
    baselines: Sequence[Side]
    # The operators that each entry excuses, by the entry's position.
    excused: Mapping[int, Collection[str]]
    # The operators that `--only` and `--ignore` left out of the sides, and their test for any other name.
    out_of_scope: Collection[str]
    is_in_scope: Callable[[str], bool]


def standings(allowlist: Allowlist, evidence: Sequence[Evidence], today: datetime.date) -> list[Standing | None]:
    """One for each entry: the best that it has in any comparison.

    None stands for an entry that cannot be judged, since it reaches outside the scope and excuses nothing inside it.
    """
    in_each_comparison = [_standings(allowlist, shown, today) for shown in evidence]
    return [max(candidates, key=_claim_to_stay) for candidates in zip(*in_each_comparison, strict=True)]


def _claim_to_stay(standing: Standing | None) -> int:
    if standing is None:
        return 1
    if standing.stale:
        return 0
    return 2 if standing.excuses else 1


def _standings(allowlist: Allowlist, evidence: Evidence, today: datetime.date) -> list[Standing | None]:
    reach = _reach(allowlist, evidence.baselines)
    naming_checked = _naming_any(allowlist, evidence.checked.operators)
    naming_left_out = _naming_any(allowlist, evidence.out_of_scope)
    found: list[Standing | None] = []
    for position, entry in enumerate(allowlist.entries):
        excuses = tuple(sorted(evidence.excused.get(position, ())))
        # An operator that no baseline has yet counts too: a standing exemption may come with the operator itself.
        matches = bool(reach[position]) or (entry.was is None and position in naming_checked)
        is_in_scope = matches or evidence.is_in_scope(entry.op.removesuffix(".default"))
        if not excuses and (position in naming_left_out or not is_in_scope):
            found.append(None)
            continue
        state = _state(entry, excuses, today)
        is_standing_exemption = entry.permanent and matches
        stale = state == EXPIRED or (state == UNUSED and not is_standing_exemption)
        # A later entry of a chain excuses an operator although no baseline has the schema that it starts from.
        found.append(Standing(entry, state, excuses, len(reach[position].union(excuses)), stale))
    return found


def _state(entry: Entry, excuses: Collection[str], today: datetime.date) -> str:
    if not entry.is_live(today):
        return EXPIRED
    if not excuses:
        return UNUSED
    if entry.is_expiring(today):
        return EXPIRING
    return ACTIVE


def _naming_any(allowlist: Allowlist, operators: Iterable[str]) -> set[int]:
    return {position for name in operators for position in allowlist.naming(name)}


def _reach(allowlist: Allowlist, baselines: Sequence[Side]) -> defaultdict[int, set[str]]:
    """The operators of the baselines whose break each entry could excuse."""
    reach: defaultdict[int, set[str]] = defaultdict(set)
    for baseline in baselines:
        for name, declarations in baseline.operators.items():
            for position in allowlist.naming(name):
                was = allowlist.entries[position].was
                if was is None or any(pin_matches(was, declaration) for declaration in declarations):
                    reach[position].add(name)
    return reach
