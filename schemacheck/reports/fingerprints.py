"""Names for findings and problems, by which a CI system follows each from one run to the next."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from schemacheck.reports.selection import Reported
from schemacheck.rules.findings import Finding


def fingerprints(everything: Iterable[Reported]) -> Iterator[str]:
    """They do not change when lines move or wording does, and no two are equal."""
    times_seen: Counter[Hashable] = Counter()
    for reported in everything:
        subject = reported.argument if isinstance(reported, Finding) else reported.location.path
        cause = reported.op, reported.rule, subject
        times_seen[cause] += 1
        yield hashlib.sha256(repr((*cause, times_seen[cause])).encode()).hexdigest()[:32]
