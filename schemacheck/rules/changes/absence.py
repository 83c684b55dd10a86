"""Says what happened to an operator that the new side lacks. It is called removed only if nothing else explains it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.side import SOURCE, Side
from schemacheck.rules.change import Change
from schemacheck.rules.changes import operators
from schemacheck.rules.changes.successors import successor_hints, without_namespace
from schemacheck.schema.names import family, namespace_of


class Absences:
    """`missing` are the old side's declarations of the operators that the new side lacks."""

    def __init__(self, missing: Sequence[Declaration], old: Side, new: Side) -> None:
        self._old = old
        self._hints = successor_hints(missing, old, new)
        self._families = set(map(family, new.operators))
        by_macros = []
        if SOURCE in new.kinds:
            by_macros = [declaration for declaration in new.declarations() if declaration.details.name_macros]
        self._namespaces_by_macros = {namespace_of(declaration.name) for declaration in by_macros}
        self._named_by_macros = defaultdict(list)
        for declaration in by_macros:
            if declaration.name not in old.operators:
                self._named_by_macros[without_namespace(declaration.name)].append(declaration)
        changed_gaps = _changed_nameless_gaps(old, new)
        self._changed_gap_in = {gap.location.path: gap for gap in reversed(changed_gaps)}
        self._added_gap = _added_gap(changed_gaps, old, new)

    def change_for(self, missing: Declaration) -> Change:
        if twin := self._twin_by_macros(missing):
            return operators.renaming_by_macros(twin.name, twin.details.name_macros)
        hint = self._hints.get(missing.name, "")
        gap = self._changed_gap_beside(missing.name)
        if gap is None and not hint:
            gap = self._added_gap
        if gap is not None:
            return operators.schema_hidden(gap, hint)
        return operators.removal(has_other_overloads=family(missing.name) in self._families, hint=hint)

    def _twin_by_macros(self, missing: Declaration) -> Declaration | None:
        """The same operator in another namespace, which a macro gives. A snapshot does not show the old macros."""
        # A macro with another value moves its whole namespace. If some of that is left, only this operator moved.
        if namespace_of(missing.name) in self._namespaces_by_macros:
            return None
        for twin in self._named_by_macros[without_namespace(missing.name)]:
            if twin.details.name_macros == missing.details.name_macros or not missing.origin.is_source:
                return twin
        return None

    def _changed_gap_beside(self, name: str) -> Unresolved | None:
        for declaration in self._old.operators[name]:
            if gap := self._changed_gap_in.get(declaration.origin.path):
                return gap
        return None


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
    changed = [gap for gap in _nameless(gaps) if gap.digest not in known]
    if not changed:
        return []
    # A gap that names an operator of its own line is only a part of that one, such as a default that is not known.
    names_at = defaultdict(set)
    for declaration in new.declarations():
        names_at[declaration.location].add(declaration.name)
    return [gap for gap in changed if names_at[gap.location].isdisjoint(gap.reason.split())]


def _added_gap(changed: Sequence[Unresolved], old: Side, new: Side) -> Unresolved | None:
    """A further gap, in a file that declared nothing before. An operator may have moved into it."""
    if len(_nameless(new.unresolved)) <= len(_nameless(old.unresolved)):
        return None
    old_paths = {declaration.origin.path for declaration in old.declarations()}
    old_paths.update(gap.location.path for gap in old.unresolved or ())
    return next((gap for gap in changed if gap.location.path not in old_paths), None)
