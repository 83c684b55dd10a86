"""What an inspection gives: the faults, and the counts of the uses that were looked at."""

from __future__ import annotations

from collections import Counter

from msgspec import Struct, field

from schemacheck.library.notices import Notice
from schemacheck.library.uses.use import Use
from schemacheck.rules.problems.faults import Fault


class UncheckedUse(Struct, frozen=True):
    use: Use
    # As in "call".
    noun: str
    reason: str


class Inspection(Struct):
    # In the order of their places. Those that are ignored inline, or whose rule is off, are left out.
    faults: list[Fault] = field(default_factory=list)
    uses_found: int = 0
    unchecked: list[UncheckedUse] = field(default_factory=list)
    # Both are keyed by the name of an overload. A call that names none counts for each that it could reach, or
    # could reach on an earlier side.
    found_by_operator: Counter[str] = field(default_factory=Counter)
    misfits_by_operator: Counter[str] = field(default_factory=Counter)
    # The namespaces that a model needs and that no source gave.
    missing_namespaces: set[str] = field(default_factory=set)
    # One for each file that may hold calls and could not be read.
    notices: list[Notice] = field(default_factory=list)

    @property
    def uses_checked(self) -> int:
        return self.uses_found - len(self.unchecked)
