"""What a run gives: the public result, and what reports know beside it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import attrs
from msgspec import Struct

from schemacheck.library.notices import Notice
from schemacheck.rules.findings import Finding
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.problems.results import UncheckedUse

JSON_FORMAT = 1


@attrs.frozen
class UseCounts:
    """How many calls, kernels and nodes of models were found, and how many could be held to a schema."""

    found: int = 0
    checked: int = 0


@attrs.frozen
class Summary:
    # The schemas in scope: those of the first baseline, or for `lint` the library's own.
    operators: int
    # The names that have an open error, whether a finding or a problem.
    broken: int
    uses: UseCounts = attrs.Factory(UseCounts)


@attrs.frozen
class UnresolvedDeclaration:
    path: str
    line: int | None
    reason: str


@attrs.frozen
class Result:
    """The JSON report's fields, as a value."""

    format: int
    passed: bool
    summary: Summary
    findings: tuple[Finding, ...]
    unresolved: tuple[UnresolvedDeclaration, ...]
    notices: tuple[Notice, ...]
    problems: tuple[Problem, ...] = ()


class OperatorUses(Struct, frozen=True):
    found: int
    misfitting: int


@attrs.frozen(kw_only=True)
class Outcome:
    """A result with the facts that only its wording needs. None of them is promised to programs."""

    result: Result
    # The labels of the sides that were compared with. `lint` has none.
    baselines: tuple[str, ...] = ()
    base: str | None = None
    breaks_protected_operator: bool = False
    # Something is broken against a baseline that may be ahead of this branch, and there is no base to tell.
    may_be_behind_baseline: bool = False
    # Only snapshots could say which problems are old.
    problems_dated_by_snapshots: bool = False
    # Each problem's call or kernel, on one line.
    use_texts: Mapping[Problem, str] = attrs.Factory(dict)
    # For a problem between two declarations, the schema at the problem's own place.
    second_schemas: Mapping[Problem, str] = attrs.Factory(dict)
    # For each operator with a finding. Empty if no uses were looked for.
    uses_by_operator: Mapping[str, OperatorUses] = attrs.Factory(dict)
    unchecked_uses: Sequence[UncheckedUse] = ()
    # The namespace macros that have no value.
    unset_macros: tuple[str, ...] = ()
