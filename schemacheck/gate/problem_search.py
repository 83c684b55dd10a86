"""The records of a search for problems, and whether a run needs one. `gate/problems.py` does the searching."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, field

from schemacheck.config.settings import Settings
from schemacheck.library.notices import Notice
from schemacheck.library.side import SOURCE, Side
from schemacheck.rules.findings import INHERITED
from schemacheck.rules.problems.faults import Fault, Problem
from schemacheck.rules.problems.results import Inspection
from schemacheck.rules.rule import OFF, Levels

if TYPE_CHECKING:
    from schemacheck.rules.problems.subject import Subject


class NamedSide(Struct, frozen=True):
    """A side with all its operators, and the sources that named it."""

    specs: Sequence[str]
    side: Side


class ProblemSearch(Struct, frozen=True):
    """What was found. With no `subject`, nothing was looked at."""

    subject: Subject | None = None
    inspection: Inspection = field(default_factory=Inspection)
    # The label of the side that has each inherited fault.
    inherited_from: dict[Fault, str] = field(default_factory=dict)
    # Only snapshots could say which faults are old.
    dated_by_snapshots: bool = False
    notices: list[Notice] = field(default_factory=list)

    @property
    def problems(self) -> list[Problem]:
        """One for each fault, in their order. Each is open or inherited: the allowlist comes after."""
        problems = []
        for fault in self.inspection.faults:
            if fault in self.inherited_from:
                problems.append(fault.as_problem(INHERITED, self.inherited_from[fault]))
            else:
                problems.append(fault.as_problem())
        return problems


def any_problem_rule_is_on(levels: Levels, settings: Settings) -> bool:
    """An override may turn one on for some operators."""
    if not settings.level and not settings.overrides:
        return levels.profile != "torch"
    # The rules are imported late, here and elsewhere, because a comparison of snapshots needs none of them.
    from schemacheck.rules.problems.catalogue import PROBLEM_RULES

    overridden = {rule for override in settings.overrides for rule, level in override.level.items() if level != OFF}
    return any(levels.is_on(rule) or rule.id in overridden for rule in PROBLEM_RULES)


def may_have_problems(checked: Side, settings: Settings) -> bool:
    """A snapshot or a registry has none by itself. It has no uses, and torch has accepted its schemas."""
    return bool(SOURCE in checked.kinds or checked.uses or settings.used_by or settings.dependencies)
