"""Upgraders let saved TorchScript models run on a changed operator, so one for the old schema may excuse a break."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from schemacheck.allowlist.pins import pin_matches
from schemacheck.errors import SchemaError
from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.changes.pair import compare_pair, has_error
from schemacheck.rules.levels import make_levels
from schemacheck.schema.parser import parse
from schemacheck.schema.values import Signature, operator_name


class Upgraders:
    """The old schemas that one side has upgraders for."""

    def __init__(self, side: Side) -> None:
        self._schemas = side.upgraders or set()

    @cached_property
    def _by_operator(self) -> defaultdict[str, list[str]]:
        """Parsed only when there is a break to excuse."""
        by_operator = defaultdict(list)
        for schema in self._schemas:
            with suppress(SchemaError):
                by_operator[operator_name(parse(schema))].append(schema)
        return by_operator

    def has_exactly(self, old: Declaration) -> bool:
        return any(pin_matches(schema, old) for schema in self._by_operator[old.name])

    def has_equivalent(self, old: Declaration) -> bool:
        """Whether there is one for a schema that PyTorch cannot tell from the old one."""
        if old.text is None:
            return False
        schemas = map(parse, self._by_operator[old.name])
        return any(_are_equivalent(schema, old.signature) for schema in schemas)


def _are_equivalent(one: Signature, other: Signature) -> bool:
    levels = make_levels("torch")
    for old, new in ((one, other), (other, one)):
        backward, _ = compare_pair(old, new, levels)
        if has_error(backward, levels):
            return False
    return True
