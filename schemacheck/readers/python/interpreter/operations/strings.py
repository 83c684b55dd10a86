"""Putting strings together. Where a part is unknown, the start of the result is still kept."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from schemacheck import limits
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import CONSTANTS, Items, Table, Unknown, Value, known_start, unknown

# The longest string or list that is built.
LONGEST = limits.SCHEMA_CHARACTERS
_CHARACTERS_PER_STEP = 256
# Stands for an unknown part while a string is put together.
_HOLE = "\0"
# A field that could be padded without bound: one with a width or precision of four digits, or a computed one.
_WIDE_FIELD = re.compile(r"%(?>\(\w*+\))?+[-+ #\d.]{0,12}?(?:\d{4}|\*)|\{[^{}:]*+:[^{}]*?(?:\d{4}|\{)")


def too_long() -> Unknown:
    return Unknown("too long", limit=f"SCHEMA_CHARACTERS ({LONGEST}) on the length of a string or a list")


def finished(machine: Machine, text: str, operation: str, parts: Sequence[Value]) -> Value:
    """A string that was just built, or as much of its start as is known."""
    if len(text) > LONGEST:
        return too_long()
    machine.spend(len(text) // _CHARACTERS_PER_STEP)
    if _HOLE in text:
        return unknown(operation, *parts, prefix=text.partition(_HOLE)[0])
    return text


def constant_or_hole(value: Value) -> Value:
    """A constant as it is, and anything else as a string with a hole."""
    if isinstance(value, CONSTANTS):
        return value
    return known_start(value) + _HOLE


def concatenate(machine: Machine, *parts: Value) -> Value:
    pieces = [str(constant_or_hole(part)) for part in parts]
    if sum(map(len, pieces)) > LONGEST:
        return too_long()
    return finished(machine, "".join(pieces), "+", parts)


def fill(machine: Machine, template: str, values: Sequence[Value], format_text: Callable[[], str]) -> Value:
    """The result of `format_text`, which puts `values` into `template`, unless that could be huge."""
    widest = max((len(text) for text in map(constant_or_hole, values) if isinstance(text, str)), default=0)
    fields = template.count("{") + template.count("%")
    if widest * fields > 16 * LONGEST:
        return too_long()
    try:
        text = _HOLE if _WIDE_FIELD.search(template) else format_text()
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        text = _HOLE
    # `!r` and `%r` escape a hole.
    return finished(machine, text.replace(repr(_HOLE)[1:-1], _HOLE), "format", [template, *values])


def percent(machine: Machine, template: str, operand: Value) -> Value:
    """`template % operand`."""
    if isinstance(operand, Table) and operand.exact:
        keys = list(operand.entries)

        def by_key(*values: Value) -> Value:
            fields = dict(zip(keys, map(constant_or_hole, values), strict=True))
            return fill(machine, template, values, lambda: template % fields)

        return for_each_option(machine, by_key, *operand.entries.values())

    def in_order(*values: Value) -> Value:
        return fill(machine, template, values, lambda: template % tuple(map(constant_or_hole, values)))

    if isinstance(operand, Items) and operand.kind == "tuple":
        return for_each_option(machine, in_order, *operand.values)
    return for_each_option(machine, in_order, operand)
