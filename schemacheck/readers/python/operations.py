"""Operators on values. Each gives an unknown value where an operand is unknown, and none builds a huge one."""

from __future__ import annotations

import itertools
import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from schemacheck import limits
from schemacheck.readers.python import names, signatures
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    CONSTANTS,
    MOST_OPTIONS,
    Choice,
    Class,
    Container,
    Function,
    Instance,
    Items,
    Partial,
    Table,
    Unknown,
    Value,
    blurred,
    either,
    items,
    options,
    unknown,
)

LONGEST = limits.SCHEMA_CHARACTERS
_CHARACTERS_PER_STEP = 256
_INTEGER_BITS = 256
# Stands for an unknown part while a string is put together.
HOLE = "\0"
# A field that could be padded without bound: one with a width or precision of four digits, or a computed one.
_WIDE_FIELD = re.compile(r"%(?:\(\w*+\))?+[-+ #\d.]{0,12}?(?:\d{4}|\*)|\{[^{}:]*+:[^{}]*?(?:\d{4}|\{)")

_ARITHMETIC: dict[str, Callable[[Any, Any], Value]] = {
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


def each(machine: Machine, work: Callable[..., Value], *operands: Value) -> Value:
    """`work` on every combination of the operands' options."""
    if any(map(names.is_pending, operands)):
        return names.later("of", list(operands), lambda: _each(machine, work, operands))
    return _each(machine, work, operands)


def _each(machine: Machine, work: Callable[..., Value], operands: Sequence[Value]) -> Value:
    forced = [names.force(machine, operand) for operand in operands]
    count = math.prod(len(operand.options) for operand in forced if isinstance(operand, Choice))
    if count == 1:
        return work(*forced)
    if count > MOST_OPTIONS:
        return work(*(blurred(one.options) if isinstance(one, Choice) else one for one in forced))
    machine.spend(count * len(forced))
    return either(work(*combination) for combination in itertools.product(*map(options, forced)))


def too_long() -> Unknown:
    return Unknown("too long", limit=f"SCHEMA_CHARACTERS ({LONGEST}) on the length of a string or a list")


def finished(machine: Machine, text: str, operation: str, parts: Sequence[Value]) -> Value:
    """A string that was just built, or as much of its start as is known."""
    if len(text) > LONGEST:
        return too_long()
    machine.spend(len(text) // _CHARACTERS_PER_STEP)
    return unknown(operation, *parts, prefix=text.partition(HOLE)[0]) if HOLE in text else text


def shown(value: Value) -> Value:
    """A constant as it is, and anything else as a string with a hole."""
    return value if isinstance(value, CONSTANTS) else value.prefix + HOLE if isinstance(value, Unknown) else HOLE


def concatenate(machine: Machine, *parts: Value) -> Value:
    pieces = [str(shown(part)) for part in parts]
    return too_long() if sum(map(len, pieces)) > LONGEST else finished(machine, "".join(pieces), "+", parts)


def fill(machine: Machine, template: str, values: Sequence[Value], work: Callable[[], str]) -> Value:
    """The result of `work`, which formats `values` into `template`."""
    widest = max((len(value) for value in map(shown, values) if isinstance(value, str)), default=0)
    if widest * (template.count("{") + template.count("%")) > 16 * LONGEST:
        return too_long()
    try:
        text = HOLE if _WIDE_FIELD.search(template) else work()
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        text = HOLE
    # `!r` and `%r` escape a hole.
    return finished(machine, text.replace(repr(HOLE)[1:-1], HOLE), "format", [template, *values])


def _percent(machine: Machine, template: str, given: Value) -> Value:
    if isinstance(given, Table) and given.exact:
        keys = list(given.entries)

        def by_key(*values: Value) -> Value:
            return fill(machine, template, values, lambda: template % dict(zip(keys, map(shown, values), strict=True)))

        return each(machine, by_key, *given.entries.values())

    def in_order(*values: Value) -> Value:
        return fill(machine, template, values, lambda: template % tuple(map(shown, values)))

    return each(machine, in_order, *(given.values if isinstance(given, Items) and given.kind == "tuple" else [given]))


def binary(machine: Machine, name: str, left: Value, right: Value) -> Value:
    if name == "Add" and isinstance(left, str | Unknown) and isinstance(right, str | Unknown):
        return concatenate(machine, left, right)
    if name == "Mod" and isinstance(left, str):
        return _percent(machine, left, right)
    if name == "Mult" and isinstance(left, int) and isinstance(right, str | Items):
        left, right = right, left
    if name == "Mult" and isinstance(left, str | Items) and isinstance(right, int):
        return _repeat(machine, left, max(right, 0))
    if name in ("Add", "BitOr") and isinstance(left, Items):
        return collect(machine, left.kind, [left, right])
    if name == "BitOr" and isinstance(left, Table):
        return merge(machine, Table({}, doubt=machine.doubt), [left, right])
    if isinstance(left, CONSTANTS) and isinstance(right, CONSTANTS) and name in _ARITHMETIC:
        return _calculate(name, left, right)
    return unknown(name, left, right)


def _calculate(name: str, left: Value, right: Value) -> Value:
    if name in ("Pow", "LShift") and isinstance(right, int) and right > _INTEGER_BITS:
        return unknown(name, left, right)
    try:
        result = _ARITHMETIC[name](left, right)
    except (ArithmeticError, TypeError, ValueError):
        return unknown(name, left, right)
    return result if is_constant(result) else unknown(name, left, right)


def is_constant(value: Value) -> bool:
    return isinstance(value, CONSTANTS) and not (isinstance(value, int) and value.bit_length() > _INTEGER_BITS)


def _repeat(machine: Machine, value: str | Items, count: int) -> Value:
    if max(1, len(value if isinstance(value, str) else value.values)) * count > LONGEST:
        return too_long()
    if isinstance(value, str):
        return finished(machine, value * count, "*", [value, count])
    machine.spend(len(value.values) * count // 16)
    return Items(value.kind, value.values * count, rest=value.rest, unsure=value.unsure, doubt=machine.doubt)


def members(machine: Machine, value: Value) -> Items:
    """What iterating over a value gives. The result is not to be changed."""
    value = names.force(machine, value)
    if isinstance(value, Items):
        return value
    if isinstance(value, Table):
        machine.spend(len(value.entries))
        return Items("list", list(value.entries), rest=value.rest, unsure=value.unsure)
    if isinstance(value, str):
        machine.spend(len(value))
        return Items("list", list(value))
    if isinstance(value, Choice):
        union = collect(machine, "list", [option for option in value.options if option is not None])
        union.unsure = True
        return union
    rest = unknown("each", value)
    return Items("list", [], rest=rest, from_caller=rest.from_caller)


def collect(machine: Machine, kind: str, iterables: Sequence[Value]) -> Items:
    result = Items(kind, [], doubt=machine.doubt)
    for iterable in iterables:
        extend(machine, result, iterable)
    if kind == "set":
        result.values = list(dict.fromkeys(result.values))
    return result


def extend(machine: Machine, target: Items, iterable: Value) -> None:
    more = members(machine, iterable)
    if len(target.values) + len(more.values) > LONGEST:
        target.rest = too_long()
        return
    machine.change(target, *more.values)
    target.values += more.values
    inherit(target, more)


def inherit(target: Container, origin: Container) -> None:
    target.unsure |= origin.unsure
    if origin.rest:
        target.rest = unknown("more", target.rest, origin.rest)
        target.from_caller |= origin.rest.from_caller


def put(machine: Machine, table: Table, key: Value, value: Value) -> None:
    key = names.force(machine, key)
    machine.change(table, key, value)
    overwritten = key in table.entries and machine.doubt > table.doubt
    table.entries[key] = either([table.entries[key], value]) if overwritten else value
    table.unsure |= isinstance(key, Unknown | Choice)


def merge(machine: Machine, table: Table, others: Sequence[Value]) -> Table:
    for other in others:
        other = names.force(machine, other)
        pairs = members(machine, other)
        inherit(table, pairs)
        for pair in pairs.values:
            if isinstance(other, Table):
                put(machine, table, pair, other.entries[pair])
            else:
                put(machine, table, subscript(machine, pair, 0), subscript(machine, pair, 1))
    return table


def subscript(machine: Machine, value: Value, index: Value) -> Value:
    if isinstance(value, Table) and index in value.entries:
        return value.entries[index]
    sequence = value.values if isinstance(value, Items) and value.exact else value
    if isinstance(sequence, str | list) and isinstance(index, int) and -len(sequence) <= index < len(sequence):
        return sequence[index]
    return unknown("[]", value, index)


def cut(machine: Machine, value: Value, *bounds: Any) -> Value:
    if all(isinstance(bound, int | None) for bound in bounds) and bounds[2] != 0:
        if isinstance(value, str):
            return finished(machine, value[slice(*bounds)], "[:]", [value, *bounds])
        if isinstance(value, Items) and value.exact:
            machine.spend(len(value.values))
            return items(value.kind, value.values[slice(*bounds)], machine.doubt)
    return unknown("[:]", value, *bounds)


def truth(value: Value) -> bool | None:
    if isinstance(value, CONSTANTS):
        return bool(value)
    if isinstance(value, Items | Table) and value.exact:
        return bool(value.values if isinstance(value, Items) else value.entries)
    if isinstance(value, Choice):
        verdicts = set(map(truth, value.options))
        return verdicts.pop() if len(verdicts) == 1 else None
    return True if isinstance(value, Function | Class | Instance | Partial) else None


def compare(machine: Machine, name: str, left: Value, right: Value) -> Value:
    if name in ("Is", "IsNot", "Eq", "NotEq") and (verdict := signatures.same(left, right)) is not None:
        return verdict == (name in ("Is", "Eq"))
    verdict = None
    if name in ("Is", "IsNot"):
        if not any(isinstance(side, Unknown) or names.is_put_off(side) for side in (left, right)):
            verdict = left is right if any(isinstance(side, bool | None) for side in (left, right)) else None
    elif name in ("In", "NotIn"):
        verdict = _contains(machine, right, left)
    else:
        return binary(machine, name, left, right)
    return unknown(name, left, right) if verdict is None else verdict == (name in ("Is", "In"))


def _contains(machine: Machine, container: Value, member: Value) -> bool | None:
    if isinstance(container, str):
        return member in container if isinstance(member, str) else None
    found = members(machine, container)
    machine.spend(len(found.values) // 16)
    if found.exact and isinstance(member, CONSTANTS) and all(isinstance(one, CONSTANTS) for one in found.values):
        return member in found.values
    verdicts = {signatures.same(member, one) for one in found.values}
    return True in verdicts if found.exact and verdicts and None not in verdicts else None
