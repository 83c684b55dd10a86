"""Lists, tuples, sets and dicts, some of whose members may be unknown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from schemacheck.readers.python.interpreter.guards import CERTAIN, Guard, any_guard, both
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import strings
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Choice,
    Container,
    Items,
    Table,
    Unknown,
    Value,
    cases,
    either,
    items,
    unknown,
)


def members(machine: Machine, value: Value) -> Items:
    """What iterating over a value gives. The result is not to be changed."""
    value = machine.force(value)
    if isinstance(value, Items):
        return value
    if isinstance(value, Table):
        machine.spend(len(value.entries))
        return Items("list", list(value.entries), rest=value.rest, unsure=value.unsure, guards=value.guards)
    if isinstance(value, str):
        machine.spend(len(value))
        return Items("list", list(value))
    if isinstance(value, Choice):
        return _members_of_any(machine, value)
    rest = unknown("each", value)
    return Items("list", [], rest=rest, from_caller=rest.from_caller)


def _members_of_any(machine: Machine, choice: Choice) -> Items:
    union = machine.new_items()
    guards_of: dict[Value, list[Guard]] = {}
    for case in cases(choice):
        if case.value is None:
            continue
        found = members(machine, case.value)
        extend(machine, union, found)
        for member in found.values:
            guards_of.setdefault(member, []).append(both(case.guard, found.guards.get(member, CERTAIN)))
    union.unsure = True
    union.guards = {member: any_guard(guards) for member, guards in guards_of.items()}
    return union


def collect(machine: Machine, kind: str, iterables: Sequence[Value]) -> Items:
    """A new container with the members of all the iterables."""
    result = machine.new_items(kind)
    for iterable in iterables:
        extend(machine, result, iterable)
    if kind == "set":
        result.values = list(dict.fromkeys(result.values))
    return result


def derived(machine: Machine, rows: Iterable[Value], origins: Iterable[Items]) -> Items:
    """A new list of rows, which is as uncertain as the containers that they were made from."""
    result = machine.new_items()
    for row in rows:
        machine.note_change(result, row)
        result.values.append(row)
    for origin in origins:
        inherit_doubts(result, origin)
    return result


def append(machine: Machine, target: Items, member: Value) -> None:
    extend(machine, target, items("list", [member]))


def extend(machine: Machine, target: Items, iterable: Value) -> None:
    more = members(machine, iterable)
    if len(target.values) + len(more.values) > strings.LONGEST:
        target.rest = strings.too_long()
        return
    machine.note_change(target, *more.values)
    target.values += more.values
    inherit_doubts(target, more)


def inherit_doubts(target: Container, origin: Container) -> None:
    target.unsure |= origin.unsure
    target.guards.update(origin.guards)
    if origin.rest:
        target.rest = unknown("more", target.rest, origin.rest)
        target.from_caller |= origin.rest.from_caller


def put(machine: Machine, table: Table, key: Value, value: Value) -> None:
    key = machine.force(key)
    machine.note_change(table, key, value)
    old = table.entries.get(key, MISSING)
    table.entries[key] = value
    if old is not MISSING:
        machine.if_change_is_in_doubt(table, partial(_keep_as_option, table, key, old))
    table.unsure |= type(key) in (Unknown, Choice)


def pop(machine: Machine, table: Table, key: Value) -> None:
    machine.note_change(table)
    if table.exact and key in table.entries:
        machine.if_change_is_in_doubt(table, partial(_keep_as_option, table, key, table.entries.pop(key)))


def _keep_as_option(table: Table, key: Value, old: Value) -> None:
    table.entries[key] = either([old, table.entries.get(key, MISSING)])


def merge(machine: Machine, table: Table, others: Sequence[Value]) -> Table:
    """`table.update(other)` for each of the others, which are dicts or hold pairs."""
    for other in others:
        other = machine.force(other)
        found = members(machine, other)
        inherit_doubts(table, found)
        for member in found.values:
            if isinstance(other, Table):
                put(machine, table, member, other.entries[member])
            else:
                put(machine, table, subscript(member, 0), subscript(member, 1))
    return table


def subscript(value: Value, index: Value) -> Value:
    if isinstance(value, Table) and index in value.entries:
        return value.entries[index]
    sequence = value.values if isinstance(value, Items) and value.exact else value
    if isinstance(sequence, (str, list)) and isinstance(index, int) and -len(sequence) <= index < len(sequence):
        return sequence[index]
    return unknown("[]", value, index)


def set_item(machine: Machine, owner: Value, index: Value, value: Value) -> None:
    if isinstance(owner, Table):
        put(machine, owner, index, value)
    elif isinstance(owner, Items):
        machine.note_change(owner, value)
        if owner.exact and isinstance(index, int) and -len(owner.values) <= index < len(owner.values):
            # If a jump skips this, the list is unsure, and the old member may still be in it.
            machine.if_change_is_in_doubt(owner, partial(owner.values.append, owner.values[index]))
            owner.values[index] = value
        else:
            owner.rest = unknown("set", owner.rest, index, value)


def sliced(machine: Machine, value: Value, start: Any, stop: Any, step: Any) -> Value:
    bounds = (start, stop, step)
    if all(isinstance(bound, int | None) for bound in bounds) and step != 0:
        if isinstance(value, str):
            return strings.finished(machine, value[start:stop:step], "[:]", [value, *bounds])
        if isinstance(value, Items) and value.exact:
            machine.spend(len(value.values))
            return items(value.kind, value.values[start:stop:step], machine.moment)
    return unknown("[:]", value, *bounds)


def repeated(machine: Machine, value: str | Items, count: int) -> Value:
    """`value * count`."""
    size = len(value) if isinstance(value, str) else len(value.values)
    if max(1, size) * count > strings.LONGEST:
        return strings.too_long()
    if isinstance(value, str):
        return strings.finished(machine, value * count, "*", [value, count])
    machine.spend(size * count // 16)
    values = value.values * count
    return Items(value.kind, values, rest=value.rest, unsure=value.unsure, made_at=machine.moment)
