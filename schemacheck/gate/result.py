"""What a run gives: the public result, and what reports know beside it."""

from __future__ import annotations

import attrs

from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.rules.findings import Finding

JSON_FORMAT = 1


@attrs.frozen
class Summary:
    """`operators` counts the first baseline's schemas in scope, and `broken` the names with an open error."""

    operators: int
    broken: int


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


@attrs.frozen(kw_only=True)
class Outcome:
    """A result with the facts that only its wording needs. None of them is promised to programs."""

    result: Result
    # The labels of the sides that were compared with.
    baselines: tuple[str, ...] = ()
    base: str | None = None
    breaks_protected_operator: bool = False


def list_unresolved(side: Side) -> tuple[UnresolvedDeclaration, ...]:
    """Those with no name come first: of a name-only operator, at least the removal would be found."""
    gaps = sorted(
        side.unresolved or (), key=lambda gap: (gap.name is not None, gap.location.path, gap.location.line or 0)
    )
    return tuple(UnresolvedDeclaration(gap.location.path, gap.location.line, gap.reason) for gap in gaps)
