"""Protected operators: no ordinary entry, upgrader or override lets a break of one pass."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.allowlist.patterns import Patterns
from schemacheck.library.side import Side
from schemacheck.readers.builtin import tags_in_releases
from schemacheck.rules.changes.operators import CORE
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.names import namespace_of


class Protection:
    """An operator is protected if `protect` names it, or if either side tags it `core`."""

    def __init__(self, protect: Sequence[str], checked: Side) -> None:
        self._patterns = Patterns(protect)
        self._checked = checked

    def covers(self, verdict: Verdict) -> bool:
        op = verdict.finding.op
        return bool(self._patterns.matching(op)) or _is_core(op, verdict.baseline) or _is_core(op, self._checked)

    def may_be_core(self, verdict: Verdict) -> bool:
        """Whether PyTorch's releases tag it `core`, where neither side can say. A plain dump has no tags."""
        op = verdict.finding.op
        declarations = [*verdict.baseline.operators.get(op, ()), *self._checked.operators.get(op, ())]
        if namespace_of(op) != "aten" or any(declaration.origin.has_tags for declaration in declarations):
            return False
        return CORE in tags_in_releases(op)


def _is_core(op: str, side: Side) -> bool:
    return any(CORE in declaration.tags for declaration in side.operators.get(op, ()))
