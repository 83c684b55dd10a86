"""The value of an expression."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from schemacheck.readers.python.interpreter.guards import CERTAIN, Fork, both
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import containers, operators, strings
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.syntax import calls, definitions, loops, names, shapes, statements
from schemacheck.readers.python.interpreter.values import (
    Case,
    Imported,
    Items,
    Scope,
    Unknown,
    Value,
    either,
    is_constant,
    is_put_off,
    items,
    one_of,
    options,
    unknown,
)


def evaluate(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    machine.spend()
    return _HANDLERS.get(type(node), _other)(machine, scope, node)


class Decision(Struct, frozen=True):
    # Which way a test goes, or None if it may go either way.
    verdict: bool | None
    fork: Fork


def decide(machine: Machine, scope: Scope, test: ast.expr) -> Decision:
    outer_operands = machine.operands
    operands = machine.operands = {}
    try:
        verdict = _truth(machine, scope, _operand(machine, scope, test))
    finally:
        machine.operands = outer_operands
    changeable = machine.declared_global(scope.source)
    if changeable and not changeable.isdisjoint(shapes.names_in(test)):
        verdict = None
    return Decision(verdict, Fork(test, scope.source, scope.is_local, operands, scope.outer_homes))


def _operand(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    """Evaluate a test, or a part of one that `and`, `or` or `not` takes."""
    value = evaluate(machine, scope, node)
    if is_type_checking(value) and not machine.reads_as_earlier:
        value = False
    machine.operands[node] = value
    return value


def is_type_checking(value: Value) -> bool:
    return isinstance(value, Imported) and value.names[-1:] == ("TYPE_CHECKING",)


def _truth(machine: Machine, scope: Scope, value: Value) -> bool | None:
    if scope.is_entry:
        # Outside calls both arms count anyway, which does not need another file to be read.
        return operators.truth(value)
    return operators.truth(names.force(machine, value))


def _other(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    parts = [evaluate(machine, scope, child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    return unknown(type(node).__name__, *parts)


def _constant(machine: Machine, scope: Scope, node: ast.Constant) -> Value:
    if is_constant(node.value):
        return node.value
    if isinstance(node.value, int):
        # Python refuses to print a huge integer in decimal.
        return Unknown(hex(node.value))
    return Unknown(repr(node.value))


def _name(machine: Machine, scope: Scope, node: ast.Name) -> Value:
    return names.look_up(machine, scope, node.id)


def _attribute(machine: Machine, scope: Scope, node: ast.Attribute) -> Value:
    return names.attribute(machine, evaluate(machine, scope, node.value), node.attr)


def _f_string(machine: Machine, scope: Scope, node: ast.JoinedStr) -> Value:
    parts = [evaluate(machine, scope, part) for part in node.values]
    return for_each_option(machine, partial(strings.concatenate, machine), *parts)


def _f_string_field(machine: Machine, scope: Scope, node: ast.FormattedValue) -> Value:
    value = evaluate(machine, scope, node.value)
    conversion = f"!{chr(node.conversion)}" if node.conversion >= 0 else ""
    if not conversion and node.format_spec is None:
        return value

    def formatted(option: Value, specification: Value) -> Value:
        if not is_constant(option) or not isinstance(specification, str):
            return unknown("format", option, conversion, specification)
        template = f"{{0{conversion}:{specification}}}"
        return strings.fill(machine, template, [option], lambda: template.format(option))

    specification = evaluate(machine, scope, node.format_spec) if node.format_spec else ""
    return for_each_option(machine, formatted, value, specification)


def _binary(machine: Machine, scope: Scope, node: ast.BinOp) -> Value:
    # A long sum nests to the left, so it is walked without recursion.
    chain = [node]
    while isinstance(chain[-1].left, ast.BinOp):
        chain.append(chain[-1].left)
    value = evaluate(machine, scope, chain[-1].left)
    for link in reversed(chain):
        operation = partial(operators.binary, machine, type(link.op).__name__)
        value = for_each_option(machine, operation, value, evaluate(machine, scope, link.right))
    return value


def _unary(machine: Machine, scope: Scope, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        value = _operand(machine, scope, node.operand)
        verdict = _truth(machine, scope, value)
        return unknown("not", value) if verdict is None else not verdict
    value = evaluate(machine, scope, node.operand)
    if isinstance(node.op, ast.Invert):
        return unknown("~", value)
    sign = -1 if isinstance(node.op, ast.USub) else 1
    return for_each_option(machine, partial(operators.binary, machine, "Mult"), value, sign)


def _and_or(machine: Machine, scope: Scope, node: ast.BoolOp) -> Value:
    stops_on = isinstance(node.op, ast.Or)
    results: list[Value] = []
    # `flag and declare()` is an `if` too.
    reached = CERTAIN
    for operand in node.values[:-1]:
        with machine.under(reached):
            value = _operand(machine, scope, operand)
        results += [option for option in options(value) if _truth(machine, scope, option) in (stops_on, None)]
        if _truth(machine, scope, value) is stops_on:
            return either(results)
        reached = both(reached, Fork(operand, scope.source, scope.is_local, {operand: value}).went(not stops_on))
    with machine.under(reached):
        return either([*results, _operand(machine, scope, node.values[-1])])


def _compare(machine: Machine, scope: Scope, node: ast.Compare) -> Value:
    sides = [evaluate(machine, scope, side) for side in (node.left, *node.comparators)]
    name = type(node.ops[0]).__name__
    # As in `_truth`, no other file is read for a test whose arms both count.
    both_arms_count = scope.is_entry and not scope.loop_depth
    if len(sides) > 2 or (both_arms_count and any(map(is_put_off, sides))):
        return unknown(name, *sides)
    return for_each_option(machine, partial(operators.compare, machine, name), *sides)


def _conditional(machine: Machine, scope: Scope, node: ast.IfExp) -> Value:
    decision = decide(machine, scope, node.test)
    verdict, fork = decision.verdict, decision.fork
    if verdict is not None:
        return evaluate(machine, scope, node.body if verdict else node.orelse)
    results = []
    for guard, arm in ((fork.went(True), node.body), (fork.went(False), node.orelse)):
        with machine.under(guard):
            results.append(Case(guard, evaluate(machine, scope, arm)))
    return one_of(results)


def _subscript(machine: Machine, scope: Scope, node: ast.Subscript) -> Value:
    value = evaluate(machine, scope, node.value)
    if not isinstance(node.slice, ast.Slice):
        return for_each_option(machine, containers.subscript, value, evaluate(machine, scope, node.slice))
    bound_nodes = (node.slice.lower, node.slice.upper, node.slice.step)
    bounds = [evaluate(machine, scope, bound) if bound else None for bound in bound_nodes]
    return for_each_option(machine, partial(containers.sliced, machine), value, *bounds)


def sequence(machine: Machine, scope: Scope, kind: str, nodes: Sequence[ast.expr]) -> Items:
    """The members of a list, a tuple, a set or a call's positional arguments. Any may be starred."""
    if ast.Starred not in map(type, nodes):
        return items(kind, [evaluate(machine, scope, node) for node in nodes], machine.moment)
    iterables = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            iterables.append(evaluate(machine, scope, node.value))
        else:
            iterables.append(sequence(machine, scope, kind, [node]))
    return containers.collect(machine, kind, iterables)


def _list_tuple_or_set(machine: Machine, scope: Scope, node: ast.List | ast.Tuple | ast.Set) -> Value:
    return sequence(machine, scope, type(node).__name__.lower(), node.elts)


def _dict(machine: Machine, scope: Scope, node: ast.Dict) -> Value:
    table = machine.new_table()
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            containers.merge(machine, table, [evaluate(machine, scope, value)])
        else:
            containers.put(machine, table, evaluate(machine, scope, key), evaluate(machine, scope, value))
    return table


def _walrus(machine: Machine, scope: Scope, node: ast.NamedExpr) -> Value:
    value = evaluate(machine, scope, node.value)
    statements.assign(machine, scope, node.target, value)
    return value


def _yield(machine: Machine, scope: Scope, node: ast.Yield | ast.YieldFrom) -> Value:
    value = evaluate(machine, scope, node.value) if node.value else None
    if scope.yielded is not None:
        if isinstance(node, ast.Yield):
            containers.append(machine, scope.yielded, value)
        else:
            containers.extend(machine, scope.yielded, value)
    return Unknown("yield")


# A lambda puts off the look-up of a function in a module that may still be loading.
_HANDLERS: dict[type, Callable[[Machine, Scope, Any], Value]] = {
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Call: lambda machine, scope, node: calls.evaluate_call(machine, scope, node),
    ast.Lambda: lambda machine, scope, node: definitions.make_function(machine, scope, node),
    ast.JoinedStr: _f_string,
    ast.FormattedValue: _f_string_field,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _and_or,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.Subscript: _subscript,
    ast.Dict: _dict,
    ast.NamedExpr: _walrus,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _list_tuple_or_set),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp),
        lambda machine, scope, node: loops.evaluate_comprehension(machine, scope, node),
    ),
}
