"""Remarks that a run makes beside its findings."""

from __future__ import annotations

import attrs

from schemacheck.library.places import Location


@attrs.frozen
class Notice:
    """Anything worth saying that is not a finding. It never fails the gate. The fields are keys of the JSON report."""

    kind: str
    message: str
    location: Location | None = None
    level: str = "note"
