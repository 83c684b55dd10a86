"""The rules about problems, in the order in which the manual lists them."""

from __future__ import annotations

from schemacheck.rules.rule import Rule

PROBLEM_RULES: tuple[Rule, ...] = ()
