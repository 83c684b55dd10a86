"""Runs a rule's own example."""

from __future__ import annotations

from schemacheck.library.side import Side
from schemacheck.readers.snapshot import END, FORMAT, HEADER, read_snapshot
from schemacheck.rules.changes.sides import compare_sides
from schemacheck.rules.findings import Finding
from schemacheck.rules.levels import make_levels
from schemacheck.rules.rule import OFF, Rule


def demonstrate(rule: Rule) -> list[Finding]:
    """The findings for the example, in a profile that has the rule on."""
    old, new = Side("old"), Side("new")
    for side, lines in ((old, rule.old), (new, rule.new)):
        read_snapshot(f"{HEADER} {FORMAT}\n# records: tags\n{lines}\n{END}", side.label, None, side)
    levels = make_levels("torch" if rule.default == OFF else "default")
    return [verdict.finding for verdict in compare_sides(old, new, levels)]
