"""Pins: the values of `was` and `becomes`. Each is a schema, or says that the operator is removed or name-only."""

from __future__ import annotations

from contextlib import suppress

from schemacheck.allowlist.entry import NAME_ONLY, REMOVED
from schemacheck.errors import SchemaError
from schemacheck.library.declarations import Declaration
from schemacheck.rules.changes.pair import compare_pair, has_error
from schemacheck.rules.levels import Levels
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.parser import parse
from schemacheck.schema.printer import one_line
from schemacheck.schema.spelling import Spelling, on_equal_terms


def pin_for(declaration: Declaration | None) -> str:
    if declaration is None:
        return REMOVED
    if declaration.text is None:
        return NAME_ONLY
    return one_line(declaration.text)


def pin_matches(pin: str, declaration: Declaration) -> bool:
    """Whether a pin is this declaration's schema, in any spelling."""
    if pin == NAME_ONLY or declaration.text is None:
        return pin == NAME_ONLY and declaration.text is None
    if pin == declaration.text:
        return True
    with suppress(SchemaError):
        # The pin may have been copied from source, or from a dump, which shows less.
        for spelling in (Spelling.DECLARED, Spelling.PRINTED):
            pinned, declared = on_equal_terms(parse(pin), spelling, declaration.signature, declaration.origin.spelling)
            if pinned == declared:
                return True
    return False


def has_become(pin: str, verdict: Verdict, levels: Levels) -> bool:
    """Whether the operator is now what the pin says, or something later that does not bring the verdict's break."""
    new = verdict.new
    if new is None or pin == REMOVED:
        return new is None and pin == REMOVED
    if pin == NAME_ONLY or new.text is None or pin == new.text:
        return pin_matches(pin, new)
    pinned, now = on_equal_terms(parse(pin), Spelling.DECLARED, new.signature, new.origin.spelling)
    backward, forward = compare_pair(pinned, now, levels)
    if pinned.name != now.name or has_error(backward, levels):
        return False
    this_break = verdict.change.rule, verdict.change.argument
    return all((change.rule, change.argument) != this_break for change in backward + forward)
