"""Collects the rules, in the order in which `explain` and the docs list them."""

from __future__ import annotations

from schemacheck.rules.changes import (
    aliasing,
    argument_types,
    availability,
    capture,
    defaults,
    forward,
    layout,
    operators,
    returns,
)
from schemacheck.rules.problems.catalogue import PROBLEM_RULES
from schemacheck.rules.rule import Rule

_FAMILIES = (operators, availability, capture, layout, defaults, argument_types, aliasing, returns, forward)

CHANGE_RULES: tuple[Rule, ...] = tuple(rule for family in _FAMILIES for rule in family.RULES)
RULES: dict[str, Rule] = {rule.id: rule for rule in (*CHANGE_RULES, *PROBLEM_RULES)}
