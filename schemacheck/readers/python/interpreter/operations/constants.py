"""Applying one of Python's real functions, which is done only when all its arguments are constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import strings
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import MISSING, Items, Value, is_constant, unknown


def apply(machine: Machine, function: Callable[..., Value], arguments: Sequence[Value]) -> Value:
    return for_each_option(machine, partial(_apply_once, machine, function), *arguments)


def _apply_once(machine: Machine, function: Callable[..., Value], *arguments: Value) -> Value:
    if not all(map(is_constant, arguments)):
        return unknown(function.__name__, *arguments)
    if function is str.replace and _replacing_is_too_long(arguments):
        return strings.too_long()
    try:
        result = function(*arguments)
    except (TypeError, ValueError, AttributeError, ArithmeticError):
        result = MISSING
    if isinstance(result, str):
        return strings.finished(machine, result, function.__name__, arguments)
    if isinstance(result, (list, tuple, range)):
        return _as_list(machine, result[: strings.LONGEST + 1])
    return result if is_constant(result) else unknown(function.__name__, *arguments)


def _replacing_is_too_long(arguments: Sequence[Value]) -> bool:
    texts = [argument for argument in arguments if isinstance(argument, str)]
    if len(texts) != 3:
        return False
    text, old, new = texts
    return text.count(old) * len(new) > strings.LONGEST


def _as_list(machine: Machine, values: Sequence[Value]) -> Value:
    if len(values) > strings.LONGEST:
        return strings.too_long()
    machine.spend(len(values) // 64)
    return Items("list", list(values), made_at=machine.moment)
