"""Protected operators: no ordinary entry, upgrader or override lets a break of one pass."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.allowlist.patterns import Patterns
from schemacheck.library.side import Side
from schemacheck.rules.verdicts import Verdict


class Protection:
    """An operator is protected if `protect` names it, or if either side tags it `core`."""

    def __init__(self, protect: Sequence[str], checked: Side) -> None:
        self._patterns = Patterns(protect)
        self._checked = checked

    def covers(self, verdict: Verdict) -> bool:
        op = verdict.finding.op
        return bool(self._patterns.matching(op)) or _is_core(op, verdict.baseline) or _is_core(op, self._checked)


def _is_core(op: str, side: Side) -> bool:
    return any("core" in declaration.tags for declaration in side.operators.get(op, ()))
