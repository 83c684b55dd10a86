"""A finding together with what the gate knows about it."""

from __future__ import annotations

import attrs

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.change import Change
from schemacheck.rules.findings import Finding


@attrs.frozen
class Verdict:
    """Blame and excuses work on these values, never on wording or lines. Reports get only the `finding`."""

    finding: Finding
    change: Change
    old: Declaration
    new: Declaration | None
    baseline: Side
    # The positions of all the live allowlist entries that excuse the finding.
    covering: tuple[int, ...] = ()
    protected: bool = False
