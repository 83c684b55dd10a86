"""Applying an operation to operands that may each be one of several values."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

from schemacheck.readers.python.interpreter.guards import all_guards
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import (
    MOST_OPTIONS,
    Case,
    Choice,
    Value,
    blurred,
    cases,
    is_pending,
    one_of,
    options,
    put_off,
)


def for_each_option(machine: Machine, operation: Callable[..., Value], *operands: Value) -> Value:
    """`operation` on every combination of the operands' options. It is put off while an operand is."""
    if any(map(is_pending, operands)):
        return put_off("of", operands, lambda: _combine(machine, operation, operands))
    return _combine(machine, operation, operands)


def _combine(machine: Machine, operation: Callable[..., Value], operands: Sequence[Value]) -> Value:
    forced = list(map(machine.force, operands))
    if Choice not in map(type, forced):
        return operation(*forced)
    count = math.prod(len(options(operand)) for operand in forced)
    if count > MOST_OPTIONS:
        return operation(*map(_as_one_value, forced))
    machine.spend(count * len(forced))
    results = []
    for combination in itertools.product(*map(cases, forced)):
        guard = all_guards(case.guard for case in combination)
        results.append(Case(guard, operation(*(case.value for case in combination))))
    return one_of(results)


def _as_one_value(value: Value) -> Value:
    return blurred(value.options) if isinstance(value, Choice) else value
