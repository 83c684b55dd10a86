"""One entry of the allowlist."""

from __future__ import annotations

import datetime

import attrs

from schemacheck.library.places import Location

# What `was` and `becomes` may hold in place of a schema.
REMOVED, NAME_ONLY = "removed", "name-only"
# In the order in which they are written.
KEYS = ("op", "reason", "was", "becomes", "expires", "permanent", "rules", "protected")
# A failing report suggests `allow add` with this reason, for the user to replace.
PLACEHOLDER_REASON = "Why this break is acceptable"
_WARNING_DAYS = 7


@attrs.frozen(kw_only=True)
class Entry:
    """The fields are the keys of an `[[allow]]` table. Two entries are equal wherever they stand."""

    op: str
    reason: str
    was: str | None = None
    becomes: str | None = None
    expires: datetime.date | None = None
    permanent: bool = False
    rules: tuple[str, ...] = ()
    protected: bool = False
    location: Location | None = attrs.field(default=None, eq=False)

    @property
    def is_pinned(self) -> bool:
        """Whether it names one change, from one schema to another. It can then hide nothing else."""
        return self.was is not None and self.becomes is not None

    @property
    def citation(self) -> str:
        """What a report says that a finding was excused by."""
        return f"{self.location}: {self.reason}"

    @property
    def last_day(self) -> datetime.date:
        return self.expires or datetime.date.max

    def is_live(self, today: datetime.date) -> bool:
        return today <= self.last_day

    def is_expiring(self, today: datetime.date) -> bool:
        return self.expires is not None and 0 <= (self.expires - today).days <= _WARNING_DAYS
