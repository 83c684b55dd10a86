"""A finding: the public form of a change that a rule objects to."""

from __future__ import annotations

import attrs

from schemacheck.library.places import Location
from schemacheck.rules.rule import ERROR

OPEN, INHERITED, ALLOWED, UPGRADED = "open", "inherited", "allowed", "upgraded"


@attrs.frozen
class Finding:
    """A change that a rule objects to. The public fields are the keys of the JSON report."""

    op: str
    rule: str
    level: str
    direction: str
    argument: str | None
    message: str
    fix: str
    example: str | None
    old: str | None
    new: str | None
    baseline: str | None = None
    location: Location | None = None
    status: str = OPEN
    excused_by: str | None = None


def fails_gate(finding: Finding) -> bool:
    return finding.level == ERROR and finding.status == OPEN
