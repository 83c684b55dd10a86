"""The value of an expression."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from schemacheck.readers.python import calls, definitions, loops, names, operations, statements
from schemacheck.readers.python.machine import Flow, Machine
from schemacheck.readers.python.values import (
    Items,
    Scope,
    Table,
    Unknown,
    Value,
    either,
    items,
    options,
    unknown,
)

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    machine.spend()
    return _HANDLERS.get(type(node), _other)(machine, scope, node)


def decide(machine: Machine, scope: Scope, test: ast.expr) -> bool | None:
    """Which way a test goes, or None if it may go either way."""
    verdict = _truth(machine, scope, evaluate(machine, scope, test))
    rebound = scope.source.text.rebound
    if verdict is not None and rebound and any(getattr(node, "id", "") in rebound for node in ast.walk(test)):
        return None
    return verdict


def _truth(machine: Machine, scope: Scope, value: Value) -> bool | None:
    # Outside calls both arms count anyway, which does not need another file to be read.
    return operations.truth(value if scope.entry else names.force(machine, value))


def _other(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    parts = [evaluate(machine, scope, child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    return unknown(type(node).__name__, *parts)


def _constant(machine: Machine, scope: Scope, node: ast.Constant) -> Value:
    if operations.is_constant(node.value):
        return node.value
    return Unknown(hex(node.value) if isinstance(node.value, int) else repr(node.value))


def _name(machine: Machine, scope: Scope, node: ast.Name) -> Value:
    return names.look_up(machine, scope, node.id)


def _attribute(machine: Machine, scope: Scope, node: ast.Attribute) -> Value:
    return names.attribute(machine, evaluate(machine, scope, node.value), node.attr)


def _joined(machine: Machine, scope: Scope, node: ast.JoinedStr) -> Value:
    parts = [evaluate(machine, scope, part) for part in node.values]
    return operations.each(machine, partial(operations.concatenate, machine), *parts)


def _formatted(machine: Machine, scope: Scope, node: ast.FormattedValue) -> Value:
    value = evaluate(machine, scope, node.value)
    if node.conversion < 0 and node.format_spec is None:
        return value
    conversion = f"!{chr(node.conversion)}" if node.conversion >= 0 else ""

    def formatted(one: Value, spec: Value) -> Value:
        if not operations.is_constant(one) or not isinstance(spec, str):
            return unknown("format", one, conversion, spec)
        template = f"{{0{conversion}:{spec}}}"
        return operations.fill(machine, template, [one], lambda: template.format(one))

    spec = evaluate(machine, scope, node.format_spec) if node.format_spec else ""
    return operations.each(machine, formatted, value, spec)


def _binary(machine: Machine, scope: Scope, node: ast.BinOp) -> Value:
    # A long sum nests to the left, so it is walked without recursion.
    chain = [node]
    while isinstance(chain[-1].left, ast.BinOp):
        chain.append(chain[-1].left)
    value = evaluate(machine, scope, chain[-1].left)
    for link in reversed(chain):
        work = partial(operations.binary, machine, type(link.op).__name__)
        value = operations.each(machine, work, value, evaluate(machine, scope, link.right))
    return value


def _unary(machine: Machine, scope: Scope, node: ast.UnaryOp) -> Value:
    value = evaluate(machine, scope, node.operand)
    if isinstance(node.op, ast.Not):
        verdict = _truth(machine, scope, value)
        return unknown("not", value) if verdict is None else not verdict
    if isinstance(node.op, ast.Invert):
        return unknown("~", value)
    sign = -1 if isinstance(node.op, ast.USub) else 1
    return operations.each(machine, partial(operations.binary, machine, "Mult"), value, sign)


def _boolean(machine: Machine, scope: Scope, node: ast.BoolOp) -> Value:
    stops_on = isinstance(node.op, ast.Or)
    results: list[Value] = []
    for operand in node.values[:-1]:
        value = evaluate(machine, scope, operand)
        results += [one for one in options(value) if _truth(machine, scope, one) in (stops_on, None)]
        if _truth(machine, scope, value) is stops_on:
            return either(results)
    return either([*results, evaluate(machine, scope, node.values[-1])])


def _compare(machine: Machine, scope: Scope, node: ast.Compare) -> Value:
    sides = [evaluate(machine, scope, side) for side in (node.left, *node.comparators)]
    name = type(node.ops[0]).__name__
    if len(sides) > 2 or (scope.entry and not scope.loops and any(map(names.is_put_off, sides))):
        return unknown(name, *sides)
    return operations.each(machine, partial(operations.compare, machine, name), *sides)


def _conditional(machine: Machine, scope: Scope, node: ast.IfExp) -> Value:
    verdict = decide(machine, scope, node.test)
    arms = [node.body, node.orelse] if verdict is None else [node.body if verdict else node.orelse]
    return either([evaluate(machine, scope, arm) for arm in arms])


def _subscript(machine: Machine, scope: Scope, node: ast.Subscript) -> Value:
    value = evaluate(machine, scope, node.value)
    if isinstance(node.slice, ast.Slice):
        ends = (node.slice.lower, node.slice.upper, node.slice.step)
        bounds = [evaluate(machine, scope, end) if end else None for end in ends]
        return operations.each(machine, partial(operations.cut, machine), value, *bounds)
    return operations.each(machine, partial(operations.subscript, machine), value, evaluate(machine, scope, node.slice))


def sequence(machine: Machine, scope: Scope, kind: str, nodes: Sequence[ast.expr]) -> Items:
    if not any(isinstance(node, ast.Starred) for node in nodes):
        return items(kind, [evaluate(machine, scope, node) for node in nodes], machine.doubt)
    runs = [
        evaluate(machine, scope, node.value)
        if isinstance(node, ast.Starred)
        else sequence(machine, scope, kind, [node])
        for node in nodes
    ]
    return operations.collect(machine, kind, runs)


def _display(machine: Machine, scope: Scope, node: ast.List | ast.Tuple | ast.Set) -> Value:
    return sequence(machine, scope, type(node).__name__.lower(), node.elts)


def _dict(machine: Machine, scope: Scope, node: ast.Dict) -> Value:
    table = Table({}, doubt=machine.doubt)
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            operations.merge(machine, table, [evaluate(machine, scope, value)])
        else:
            operations.put(machine, table, evaluate(machine, scope, key), evaluate(machine, scope, value))
    return table


def _comprehension(machine: Machine, scope: Scope, node: _Comprehension) -> Value:
    inner = Scope(scope.source, scope, function=scope.function)
    found = Items("list", [], doubt=machine.doubt)

    def clause(index: int) -> Flow:
        if index == len(node.generators):
            is_pair = isinstance(node, ast.DictComp)
            parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            values = sequence(machine, inner, "tuple", parts)
            operations.extend(machine, found, items("list", [values]) if is_pair else values)
            return Flow.NEXT
        generator = node.generators[index]

        def body() -> Flow:
            verdicts = [decide(machine, inner, test) for test in generator.ifs]
            found.unsure |= None in verdicts
            return Flow.NEXT if False in verdicts else clause(index + 1)

        members = loops.looped_over(machine, inner, node, generator.iter)
        operations.inherit(found, members)
        return loops.repeat(machine, inner, node, generator.target, members, body)

    clause(0)
    return (
        operations.merge(machine, Table({}, doubt=machine.doubt), [found]) if isinstance(node, ast.DictComp) else found
    )


def _named(machine: Machine, scope: Scope, node: ast.NamedExpr) -> Value:
    value = evaluate(machine, scope, node.value)
    statements.assign(machine, scope, node.target, value)
    return value


def _yield(machine: Machine, scope: Scope, node: ast.Yield | ast.YieldFrom) -> Value:
    value = evaluate(machine, scope, node.value) if node.value else None
    if scope.yielded is not None:
        operations.extend(machine, scope.yielded, items("list", [value]) if isinstance(node, ast.Yield) else value)
    return Unknown("yield")


_HANDLERS: dict[type, Callable[[Machine, Scope, Any], Value]] = {
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Call: lambda machine, scope, node: calls.evaluate_call(machine, scope, node),
    ast.Lambda: lambda machine, scope, node: definitions.make_function(machine, scope, node),
    ast.JoinedStr: _joined,
    ast.FormattedValue: _formatted,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.Subscript: _subscript,
    ast.Dict: _dict,
    ast.NamedExpr: _named,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _display),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
}
