"""Loops and comprehensions: unrolled over the members that are known, and run once more for all those that are not."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from schemacheck.readers.python.interpreter.budget import IDLE_STEPS
from schemacheck.readers.python.interpreter.guards import CERTAIN, UNSURE, Fork, Guard, all_guards, both
from schemacheck.readers.python.interpreter.jumps import Flow
from schemacheck.readers.python.interpreter.machine import Arm, Machine
from schemacheck.readers.python.interpreter.operations import containers, methods
from schemacheck.readers.python.interpreter.syntax import expressions, shapes, statements
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Code,
    Items,
    Scope,
    Unknown,
    Value,
    is_constant,
    is_put_off,
    items,
    put_off,
    unknown,
)

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_IDLE_STEPS_IF_RELEVANT = 10 * IDLE_STEPS


def run_for(machine: Machine, scope: Scope, node: ast.For | ast.AsyncFor) -> Flow:
    if shapes.is_bookkeeping(machine, scope, node):
        return Flow.NEXT
    members = _looped_over(machine, scope, node, node.iter)
    if scope.is_entry and members.exact and not members.values and members.kind == "list":
        # Nobody writes a loop over nothing: other code fills this list.
        members = Items("list", [], rest=unknown("each", members))
    body = partial(statements.run, machine, scope, node.body)
    return _loop(machine, scope, node, partial(_repeat, machine, scope, node, node.target, members, body))


def run_while(machine: Machine, scope: Scope, node: ast.While) -> Flow:
    def body() -> Flow:
        expressions.evaluate(machine, scope, node.test)
        return statements.run(machine, scope, node.body)

    never_runs = isinstance(node.test, ast.Constant) and not node.test.value
    if never_runs and not machine.reads_as_earlier:
        return statements.run(machine, scope, node.orelse)
    turn = partial(_turn, machine, body)
    return _loop(machine, scope, node, partial(_any_number_of_times, machine, scope, node, turn))


def _loop(machine: Machine, scope: Scope, node: ast.For | ast.AsyncFor | ast.While, turns: Callable[[], Flow]) -> Flow:
    """Run a loop's turns and then its `else`. A `break` lands after both."""
    guard, first_jump = machine.guard, len(machine.jumps.pending)
    flow = turns()
    breaks = machine.jumps.since(first_jump, Flow.BREAK)
    if flow is Flow.NEXT:
        flow = statements.run(machine, scope, node.orelse)
    elif flow is Flow.BREAK and machine.reads_as_earlier:
        # That mode notes no jumps, so none lands.
        flow = Flow.NEXT
    flow = machine.land(breaks, flow)
    if breaks:
        machine.guard = guard
    return flow


def _turn(machine: Machine, body: Callable[[], Flow]) -> Flow:
    """Its tests are no condition for later turns, where the same text may have another meaning."""
    first_jump = len(machine.jumps.pending)
    with machine.under(CERTAIN):
        flow = body()
        return machine.land(machine.jumps.since(first_jump, Flow.CONTINUE), flow)


def evaluate_comprehension(machine: Machine, scope: Scope, node: Comprehension) -> Value:
    if not _can_wait(machine, scope, node):
        return _comprehension(machine, Scope(scope.source, scope, function=scope.function), node)
    names_now = {name: scope.names[name] for name in shapes.names_in(node) if name in scope.names}
    inner = Scope(scope.source, scope, names=names_now)
    return put_off("each", [], partial(_comprehension, machine, inner, node))


def _can_wait(machine: Machine, scope: Scope, node: Comprehension) -> bool:
    """A table that an imported module makes from another file's values is made only if it is needed."""
    if scope.parent or scope.source.path == machine.path or machine.reads_as_earlier or scope.source.is_relevant(node):
        return False
    used = [scope.names[name] for name in shapes.names_in(node) if name in scope.names]
    # A container or a function of this module could be changed meanwhile, or change something.
    return bool(used) and all(is_put_off(value) or is_constant(value) for value in used)


def _comprehension(machine: Machine, inner: Scope, node: Comprehension) -> Value:
    found = machine.new_items()
    _run_clause(machine, inner, node, 0, found)
    if isinstance(node, ast.DictComp):
        return containers.merge(machine, machine.new_table(), [found])
    return found


def _run_clause(machine: Machine, scope: Scope, node: Comprehension, index: int, found: Items) -> Flow:
    """Run one `for` of a comprehension. Past the last, add a member to `found`."""
    if index == len(node.generators):
        containers.extend(machine, found, _members_of_one_turn(machine, scope, node))
        return Flow.NEXT
    clause = node.generators[index]

    def body() -> Flow:
        decisions = [expressions.decide(machine, scope, test) for test in clause.ifs]
        verdicts = [decision.verdict for decision in decisions]
        found.unsure |= None in verdicts
        if False in verdicts:
            return Flow.NEXT
        guard = all_guards(decision.fork.went(True) for decision in decisions if decision.verdict is None)
        count_before = len(found.values)
        with machine.under(guard):
            flow = _run_clause(machine, scope, node, index + 1, found)
        if guard is not CERTAIN:
            found.guards.update(dict.fromkeys(found.values[count_before:], guard))
        return flow

    members = _looped_over(machine, scope, node, clause.iter)
    containers.inherit_doubts(found, members)
    return _repeat(machine, scope, node, clause.target, members, body)


def _members_of_one_turn(machine: Machine, scope: Scope, node: Comprehension) -> Value:
    """For a dict, they are pairs of a key and a value."""
    if not isinstance(node, ast.DictComp):
        return expressions.sequence(machine, scope, "tuple", [node.elt])
    if node.value is None:
        # From Python 3.15 on, as in `{**table for table in tables}`.
        table = containers.merge(machine, machine.new_table(), [expressions.evaluate(machine, scope, node.key)])
        return methods.call(machine, table, "items", Arguments())
    return items("list", [expressions.sequence(machine, scope, "tuple", [node.key, node.value])])


def _looped_over(machine: Machine, scope: Scope, loop: ast.stmt | ast.expr, iterable_node: ast.expr) -> Items:
    iterable = expressions.evaluate(machine, scope, iterable_node)
    if is_put_off(iterable) and shapes.is_past_last_relevant_line(scope, loop):
        # Such a loop is not worth reading other files for.
        iterable = unknown("each", iterable)
    return containers.members(machine, iterable)


def _repeat(
    machine: Machine,
    scope: Scope,
    node: ast.stmt | ast.expr,
    target: ast.expr,
    members: Items,
    body: Callable[[], Flow],
) -> Flow:
    def turn(member: Value) -> Flow:
        statements.assign(machine, scope, target, member)
        return _turn(machine, body)

    def unrolled() -> Flow:
        for member in list(members.values):
            machine.spend()
            if members.unsure:
                _perhaps(machine, scope, members.guards.get(member, UNSURE), partial(turn, member))
                continue
            flow = turn(member)
            if flow in (Flow.BREAK, Flow.LEAVE):
                return flow
        return Flow.NEXT

    steps = _IDLE_STEPS_IF_RELEVANT if scope.source.is_relevant(node) else IDLE_STEPS
    count_before = len(members.values)
    scope.loop_depth += 1
    try:
        flow = machine.budget.attempt(unrolled, steps)
    finally:
        scope.loop_depth -= 1
    if isinstance(flow, Flow) and flow is not Flow.NEXT:
        return flow
    has_grown = len(members.values) > count_before and not machine.reads_as_earlier
    unseen = members.rest
    if flow is MISSING or has_grown:
        unseen = unknown("each", members)
    if unseen:
        return _any_number_of_times(machine, scope, node, partial(turn, unseen))
    return Flow.NEXT


def _any_number_of_times(machine: Machine, scope: Scope, node: ast.stmt | ast.expr, body: Callable[[], Flow]) -> Flow:
    """One turn stands for all, so what a turn carries over to the next is forgotten first."""
    if node not in machine.assigned_in_loop:
        stored = [part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]
        machine.assigned_in_loop[node] = list(dict.fromkeys(stored))
    machine.spend(len(machine.assigned_in_loop[node]))
    for name in machine.assigned_in_loop[node]:
        before = scope.names.get(name, MISSING)
        is_forgotten = isinstance(before, Unknown) and before.operation == "loop"
        if before is not MISSING and not is_forgotten:
            forgotten = unknown("loop", before)
            forgotten.code = (Code(node, scope),)
            machine.store(scope.names, name, forgotten)
    guard = UNSURE
    if scope.source.is_relevant(node) and (test := shapes.entry_test_of(node)):
        guard = both(UNSURE, Fork(test, scope.source, scope.is_local).went(True))
    _perhaps(machine, scope, guard, body)
    return Flow.NEXT


def _perhaps(machine: Machine, scope: Scope, guard: Guard, body: Callable[[], Flow]) -> None:
    """A turn that may not happen. Whether it does says nothing about the turns and the code after it."""
    with machine.under(CERTAIN):
        machine.branch(scope, [Arm(guard, body), Arm(UNSURE, statements.do_nothing)])
