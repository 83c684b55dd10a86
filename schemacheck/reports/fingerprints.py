"""Names for findings, by which a CI system follows each from one run to the next."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from schemacheck.rules.findings import Finding


def fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """They do not change when lines move or wording does, and no two are equal."""
    times_seen: Counter[Hashable] = Counter()
    for finding in findings:
        cause = finding.op, finding.rule, finding.argument
        times_seen[cause] += 1
        yield hashlib.sha256(repr((*cause, times_seen[cause])).encode()).hexdigest()[:32]
