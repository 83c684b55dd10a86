"""The order in which Python searches the ancestors of a class, which is known as C3."""

from __future__ import annotations

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import Class


def in_pythons_order(machine: Machine, start: Class, bases_of: Mapping[Class, list[Class]]) -> list[Class]:
    """`bases_of` has the class and each of its ancestors."""
    try:
        bases_first = list(TopologicalSorter(bases_of).static_order())
    except CycleError:
        # An import that is taken for the wrong file can make a class its own ancestor.
        return list(bases_of)
    orders: dict[Class, list[Class]] = {}
    for one in bases_first:
        inherited = [orders[base] for base in bases_of[one]]
        orders[one] = [one, *_merged(machine, [*inherited, bases_of[one]])]
    return orders[start]


def _merged(machine: Machine, orders: list[list[Class]]) -> list[Class]:
    """One order that keeps each of these. Python refuses a class that has none, so then any will do."""
    merged = []
    while orders := [order for order in orders if order]:
        machine.spend(sum(map(len, orders)) // 16)
        must_wait = {one for order in orders for one in order[1:]}
        first = next((order[0] for order in orders if order[0] not in must_wait), orders[0][0])
        merged.append(first)
        orders = [[one for one in order if one is not first] for order in orders]
    return merged
