"""Applies `[[overrides]]`: compares two sides with each operator's own levels, and lowers what `breaks` lowers."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from schemacheck import files
from schemacheck.allowlist.patterns import Patterns
from schemacheck.config.overrides import Override
from schemacheck.config.settings import Settings
from schemacheck.gate.protection import Protection
from schemacheck.library.declarations import Declaration
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.library.side import Side
from schemacheck.rules.changes.sides import compare_sides
from schemacheck.rules.levels import Levels, make_levels
from schemacheck.rules.problems.faults import Fault
from schemacheck.rules.rule import LEVELS, OFF, WARNING
from schemacheck.rules.verdicts import Verdict

# The levels that overrides set for one operator, as pairs of rule and level.
_OwnLevels = frozenset[tuple[str, str]]


class Overrides:
    def __init__(self, settings: Settings, levels: Levels, checked: Side) -> None:
        self._settings = settings
        self._levels = levels
        self._protection = Protection(settings.protect, checked)
        self._patterns = [Patterns(override.op) for override in settings.overrides]

    def compare(self, old: Side, new: Side) -> list[Verdict]:
        return self.apply_breaks(self.compare_ignoring_breaks(old, new))

    def compare_ignoring_breaks(self, old: Side, new: Side) -> list[Verdict]:
        """Apply only the `level` tables. An error is then a real break, even where `breaks` lets it pass."""
        if not any(override.level for override in self._settings.overrides):
            return compare_sides(old, new, self._levels)
        # Levels decide which findings are made at all, so the sides are compared once for each set of them.
        own_levels = {
            op: self._own_levels(op, _source_paths(old.operators.get(op, ())))
            for op in old.operators.keys() | new.operators.keys()
        }
        verdicts = []
        for own in set(own_levels.values()):
            found = compare_sides(old, new, self._levels_with(own))
            verdicts += [verdict for verdict in found if own_levels[verdict.finding.op] == own]
        return sorted(verdicts, key=lambda verdict: verdict.finding.op)

    def apply_breaks(self, verdicts: Iterable[Verdict]) -> list[Verdict]:
        """Lower each finding to the highest level that its operator allows, and drop those that are then off."""
        kept = []
        for verdict in verdicts:
            level = max(verdict.finding.level, self._highest_level(verdict), key=LEVELS.index)
            if level == verdict.finding.level:
                kept.append(verdict)
            elif level != OFF:
                kept.append(attrs.evolve(verdict, finding=attrs.evolve(verdict.finding, level=level)))
        return kept

    def levels_for(self, fault: Fault) -> Levels:
        """`breaks` does not touch problems, but `level` does. With no declaration, a glob is held against the use."""
        paths = [fault.location.path]
        if fault.declaration is not None:
            paths = _source_paths([fault.declaration])
        return self._levels_with(self._own_levels(fault.op, paths))

    def notices(self, baselines: Sequence[Side]) -> Iterator[Notice]:
        """A snapshot does not say which file declares an operator, so a glob would do nothing there, in silence."""
        place = Location(files.shown(self._settings.config_file or "."))
        for override in self._settings.overrides:
            for baseline in baselines:
                if override.glob and not all(found.origin.is_source for found in baseline.declarations()):
                    message = (
                        f"The override for {', '.join(override.subjects())} has a `glob`, which cannot match in "
                        f"{baseline.label}: a snapshot does not say where an operator is declared. "
                        "Name the operators with `op`."
                    )
                    yield Notice("override-unused", message, place, WARNING)

    def _highest_level(self, verdict: Verdict) -> str:
        highest = verdict.finding.level
        declarations = verdict.baseline.operators[verdict.old.name]
        for override in self._matching(verdict.finding.op, _source_paths(declarations)):
            highest = override.breaks or highest
        if highest == verdict.finding.level:
            return highest
        if self._protection.covers(verdict) or self._protection.may_be_core(verdict):
            return verdict.finding.level
        return highest

    def _own_levels(self, op: str, paths: Sequence[str]) -> _OwnLevels:
        levels: dict[str, str] = {}
        for override in self._matching(op, paths):
            levels |= override.level
        return frozenset(levels.items())

    def _levels_with(self, own: _OwnLevels) -> Levels:
        if not own:
            return self._levels
        return make_levels(self._settings.profile, {**self._settings.level, **dict(own)}, self._settings.forward)

    def _matching(self, op: str, paths: Sequence[str]) -> Iterator[Override]:
        """In the order of the configuration, in which later ones win."""
        for override, patterns in zip(self._settings.overrides, self._patterns, strict=True):
            if override.op and not patterns.matching(op):
                continue
            # An operator that is also declared outside the globs is no prototype.
            if not override.glob or (paths and all(_matches_a_glob(override, path) for path in paths)):
                yield override


def _source_paths(declarations: Sequence[Declaration]) -> list[str]:
    """The files that declare an operator, or none if any of them is not known."""
    if not all(declaration.origin.is_source for declaration in declarations):
        return []
    return [declaration.origin.path for declaration in declarations]


def _matches_a_glob(override: Override, path: str) -> bool:
    absolute = Path(os.path.abspath(path))
    return any(glob.matches(absolute.as_posix(), absolute.name) for glob in override.glob)
