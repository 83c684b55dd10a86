"""What an inspection gives: the faults, and the counts of the uses that were looked at."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import attrs

from schemacheck.library.notices import Notice
from schemacheck.library.uses.use import Use
from schemacheck.rules.problems.faults import Fault


class UncheckedUse(NamedTuple):
    use: Use
    # As in "call".
    noun: str
    reason: str


@attrs.define
class Inspection:
    # In the order of their places. Those that are ignored inline, or whose rule is off, are left out.
    faults: list[Fault] = attrs.Factory(list)
    uses_found: int = 0
    unchecked: list[UncheckedUse] = attrs.Factory(list)
    # Both are keyed by the name of an overload. A call that names none counts for each that it could reach, or
    # could reach on an earlier side.
    found_by_operator: Counter[str] = attrs.Factory(Counter)
    misfits_by_operator: Counter[str] = attrs.Factory(Counter)
    # The namespaces that a model needs and that no source gave.
    missing_namespaces: set[str] = attrs.Factory(set)
    # One for each file that may hold calls and could not be read.
    notices: list[Notice] = attrs.Factory(list)

    @property
    def uses_checked(self) -> int:
        return self.uses_found - len(self.unchecked)
