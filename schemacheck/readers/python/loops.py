"""Loops: unrolled over the members that are known, and run once more for all those that are not."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from schemacheck.readers.python import expressions, names, operations, statements
from schemacheck.readers.python.machine import IDLE_STEPS, Flow, Machine
from schemacheck.readers.python.values import MISSING, Items, Scope, Unknown, Value, unknown


def run_for(machine: Machine, scope: Scope, node: ast.For | ast.AsyncFor) -> Flow:
    members = looped_over(machine, scope, node, node.iter)
    if scope.entry and members.exact and not members.values and members.kind == "list":
        # Nobody writes a loop over nothing: other code fills this list.
        members = Items("list", [], rest=unknown("each", members))
    flow = repeat(machine, scope, node, node.target, members, lambda: statements.run(machine, scope, node.body))
    if flow is Flow.NEXT:
        return statements.run(machine, scope, node.orelse)
    return Flow.NEXT if flow is Flow.BREAK else flow


def looped_over(machine: Machine, scope: Scope, loop: ast.stmt | ast.expr, node: ast.expr) -> Items:
    iterable = expressions.evaluate(machine, scope, node)
    function = scope.function.node if scope.function else None
    if function and names.is_put_off(iterable) and scope.source.is_hot(function):
        # A loop after a declaring function's last hot line is not worth reading other files for.
        in_passing = not scope.source.has_hot_line(loop.lineno, function.end_lineno or loop.lineno)
        iterable = unknown("each", iterable) if in_passing else iterable
    return operations.members(machine, iterable)


def run_while(machine: Machine, scope: Scope, node: ast.While) -> Flow:
    def body() -> Flow:
        expressions.evaluate(machine, scope, node.test)
        return statements.run(machine, scope, node.body)

    _any_number_of_times(machine, scope, node, body)
    return statements.run(machine, scope, node.orelse)


def repeat(
    machine: Machine,
    scope: Scope,
    node: ast.stmt | ast.expr,
    target: ast.expr,
    members: Items,
    body: Callable[[], Flow],
) -> Flow:
    def turn(member: Value) -> Flow:
        statements.assign(machine, scope, target, member)
        return body()

    def unrolled() -> Flow:
        for member in members.values[:]:
            machine.spend()
            if members.unsure:
                machine.branch(scope, [partial(turn, member), lambda: Flow.NEXT])
            elif (flow := turn(member)) in (Flow.BREAK, Flow.LEAVE):
                return flow
        return Flow.NEXT

    scope.loops += 1
    try:
        flow = machine.attempt(unrolled, IDLE_STEPS * (10 if scope.source.is_hot(node) else 1))
    finally:
        scope.loops -= 1
    rest = unknown("each", members) if flow is MISSING else members.rest
    if rest and flow in (MISSING, Flow.NEXT):
        _any_number_of_times(machine, scope, node, lambda: turn(rest))
    return flow if isinstance(flow, Flow) else Flow.NEXT


def _any_number_of_times(machine: Machine, scope: Scope, node: ast.AST, body: Callable[[], Flow]) -> None:
    """One turn stands for all, so what a turn carries over to the next is forgotten first."""
    if node not in machine.assigned:
        found = (one.id for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
        machine.assigned[node] = list(dict.fromkeys(found))
    machine.spend(len(machine.assigned[node]))
    for name in machine.assigned[node]:
        before = scope.names.get(name, MISSING)
        if before is not MISSING and not (isinstance(before, Unknown) and before.operation == "loop"):
            machine.store(scope.names, name, unknown("loop", before))
    machine.branch(scope, [body, lambda: Flow.NEXT])
