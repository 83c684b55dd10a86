"""Arithmetic, comparisons and truth. An operator is named as its node in `ast` is: `Add`, `NotIn`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import containers, signatures, strings
from schemacheck.readers.python.interpreter.values import (
    CONSTANTS,
    INTEGER_BITS,
    Choice,
    Class,
    Function,
    Imported,
    Instance,
    Items,
    Partial,
    Table,
    Unknown,
    Value,
    is_constant,
    unknown,
)

_ON_CONSTANTS: dict[str, Callable[[Any, Any], Value]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitOr": operator.or_,
    "BitAnd": operator.and_,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}


def binary(machine: Machine, name: str, left: Value, right: Value) -> Value:
    if name == "Add" and isinstance(left, (str, Unknown)) and isinstance(right, (str, Unknown)):
        return strings.concatenate(machine, left, right)
    if name == "Mod" and isinstance(left, str):
        return strings.percent(machine, left, right)
    if name == "Mult" and isinstance(left, int) and isinstance(right, (str, Items)):
        left, right = right, left
    if name == "Mult" and isinstance(left, (str, Items)) and isinstance(right, int):
        return containers.repeated(machine, left, max(right, 0))
    if name in ("Add", "BitOr") and isinstance(left, Items):
        return containers.collect(machine, left.kind, [left, right])
    if name == "BitOr" and isinstance(left, Table):
        return containers.merge(machine, machine.new_table(), [left, right])
    if isinstance(left, CONSTANTS) and isinstance(right, CONSTANTS) and name in _ON_CONSTANTS:
        return _calculate(name, left, right)
    return unknown(name, left, right)


def _calculate(name: str, left: Value, right: Value) -> Value:
    if name in ("Pow", "LShift") and isinstance(right, int) and right > INTEGER_BITS:
        return unknown(name, left, right)
    try:
        result = _ON_CONSTANTS[name](left, right)
    except (ArithmeticError, TypeError, ValueError):
        return unknown(name, left, right)
    return result if is_constant(result) else unknown(name, left, right)


def truth(value: Value) -> bool | None:
    """`bool(value)`, or None if that is not known."""
    if isinstance(value, CONSTANTS):
        return bool(value)
    if isinstance(value, Items) and value.exact:
        return bool(value.values)
    if isinstance(value, Table) and value.exact:
        return bool(value.entries)
    if isinstance(value, Choice):
        verdicts = set(map(truth, value.options))
        return verdicts.pop() if len(verdicts) == 1 else None
    if isinstance(value, (Function, Class, Instance, Partial)):
        return True
    return None


def compare(machine: Machine, name: str, left: Value, right: Value) -> Value:
    if name in ("Is", "IsNot", "Eq", "NotEq"):
        same = signatures.are_same_type(machine, left, right)
        if same is not None:
            return same == (name in ("Is", "Eq"))
    if name in ("Is", "IsNot"):
        verdict = _are_identical(left, right)
    elif name in ("In", "NotIn"):
        verdict = _contains(machine, right, left)
    else:
        return binary(machine, name, left, right)
    if verdict is None:
        return unknown(name, left, right)
    return verdict == (name in ("Is", "In"))


def _are_identical(left: Value, right: Value) -> bool | None:
    """Identity is known only against None, True and False."""
    if isinstance(left, (Unknown, Imported)) or isinstance(right, (Unknown, Imported)):
        return None
    if isinstance(left, bool | None) or isinstance(right, bool | None):
        return left is right
    return None


def _contains(machine: Machine, container: Value, member: Value) -> bool | None:
    if isinstance(container, str):
        return member in container if isinstance(member, str) else None
    found = containers.members(machine, container)
    machine.spend(len(found.values) // 16)
    if not found.exact:
        return None
    if all(isinstance(value, CONSTANTS) for value in (member, *found.values)):
        return member in found.values
    verdicts = {signatures.are_same_type(machine, member, value) for value in found.values}
    if not verdicts or None in verdicts:
        return None
    return True in verdicts
