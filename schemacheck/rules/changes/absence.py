"""Says what happened to an operator that the new side lacks. It is called removed only if nothing else explains it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.side import Side
from schemacheck.rules.change import Change
from schemacheck.rules.changes import operators
from schemacheck.rules.changes.successors import successor_hints, without_namespace
from schemacheck.schema.names import family


class Absences:
    """`missing` are the old side's declarations of the operators that the new side lacks."""

    def __init__(self, missing: Sequence[Declaration], old: Side, new: Side) -> None:
        self._old = old
        self._hints = successor_hints(missing, old, new)
        self._families = set(map(family, new.operators))
        self._named_by_macros = defaultdict(list)
        for name in sorted(new.operators.keys() - old.operators.keys()):
            if new.operators[name][0].details.name_macros:
                self._named_by_macros[without_namespace(name)].append(new.operators[name][0])
        changed_gaps = _changed_nameless_gaps(old, new)
        self._changed_gap_in = {gap.location.path: gap for gap in reversed(changed_gaps)}
        self._added_gap = _added_gap(changed_gaps, old, new)

    def change_for(self, missing: Declaration) -> Change:
        if twin := self._twin_by_macros(missing):
            return operators.renaming_by_macros(twin.name, twin.details.name_macros)
        hint = self._hints.get(missing.name, "")
        if not hint and (gap := self._gap_that_may_hide(missing.name)):
            return operators.schema_hidden(gap)
        return operators.removal(has_other_overloads=family(missing.name) in self._families, hint=hint)

    def _twin_by_macros(self, missing: Declaration) -> Declaration | None:
        """The same operator in another namespace, which a macro gives. A snapshot does not show the old macros."""
        for twin in self._named_by_macros[without_namespace(missing.name)]:
            if twin.details.name_macros == missing.details.name_macros or not missing.origin.is_source:
                return twin
        return None

    def _gap_that_may_hide(self, name: str) -> Unresolved | None:
        for declaration in self._old.operators[name]:
            if gap := self._changed_gap_in.get(declaration.origin.path):
                return gap
        return self._added_gap


def _nameless(gaps: Sequence[Unresolved] | None) -> list[Unresolved]:
    """The unresolved declarations that could be of any operator."""
    return [gap for gap in gaps or () if gap.name is None]


def _changed_nameless_gaps(old: Side, new: Side) -> list[Unresolved]:
    if old.unresolved is None:
        return []
    gaps = new.unresolved
    if old.has_earlier_digests and new.earlier_unresolved is not None:
        gaps = new.earlier_unresolved
    known = {gap.digest for gap in old.unresolved}
    return [gap for gap in _nameless(gaps) if gap.digest not in known]


def _added_gap(changed: Sequence[Unresolved], old: Side, new: Side) -> Unresolved | None:
    """One of the changed gaps that is no mere edit of an old one. An operator may have moved into it."""
    old_paths, new_paths = ([gap.location.path for gap in _nameless(side.unresolved)] for side in (old, new))
    if len(new_paths) <= len(old_paths):
        return None
    with_more = Counter(new_paths) - Counter(old_paths)
    return next((gap for gap in changed if gap.location.path in with_more), None)
