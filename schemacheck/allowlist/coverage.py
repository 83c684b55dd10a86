"""Which entries are about a finding or a problem. Whether they are live, and entitled to excuse it, comes after."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.patterns import Patterns
from schemacheck.allowlist.pins import has_become, names_cpp_parameters, pin_is, pin_matches
from schemacheck.rules.changes.layout import ARGUMENTS_REORDERED
from schemacheck.rules.levels import Levels
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.verdicts import Verdict


class Allowlist:
    """The entries, ready to be asked. An answer gives them by their positions, since two entries may be equal."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self._patterns = Patterns(entry.op for entry in entries)

    def naming(self, op: str) -> dict[int, Entry]:
        """The entries whose pattern matches an operator."""
        return {position: self.entries[position] for position in self._patterns.matching(op)}

    def about_problem(self, problem: Problem) -> dict[int, Entry]:
        """An entry must name a problem's rule, so that accepting a break never hides a caller that is left behind."""
        about = {}
        for position, entry in self.naming(problem.op).items():
            # A pinned entry needs no date, so it must end when the operator changes again.
            if problem.rule in entry.rules and (entry.becomes is None or pin_is(entry.becomes, problem.schema)):
                about[position] = entry
        return about


def covers(entry: Entry, verdict: Verdict, levels: Levels) -> bool:
    """Whether an entry whose pattern matches is, by itself, about this finding."""
    if entry.rules and verdict.finding.rule not in entry.rules:
        return False
    if not is_shown_by_schemas(verdict) and not speaks_of(entry, verdict):
        return False
    if entry.was is not None and not pin_matches(entry.was, verdict.old):
        return False
    return entry.becomes is None or has_become(entry.becomes, verdict, levels)


def is_shown_by_schemas(verdict: Verdict) -> bool:
    """False for a dropped tag, a new condition, or C++ parameters of one type that have changed places."""
    if verdict.new is not None and is_cpp_reorder(verdict):
        pairs = zip(verdict.old.signature.arguments, verdict.new.signature.arguments, strict=False)
        return any(old.type != new.type for old, new in pairs)
    return verdict.change.rule.is_about_schema


def speaks_of(entry: Entry, verdict: Verdict) -> bool:
    """Whether an entry can be meant for what no schema shows. One that is pinned to a change of schema must say so."""
    if entry.rules:
        return verdict.finding.rule in entry.rules
    if entry.becomes is None or entry.was == entry.becomes:
        return True
    return is_cpp_reorder(verdict) and names_cpp_parameters(entry.becomes)


def is_cpp_reorder(verdict: Verdict) -> bool:
    return verdict.change.rule is ARGUMENTS_REORDERED and verdict.old.details.parameter_names is not None
