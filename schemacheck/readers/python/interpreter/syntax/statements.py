"""The effect of a statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from schemacheck.readers.python.interpreter.guards import CERTAIN, UNSURE, Fork, both
from schemacheck.readers.python.interpreter.jumps import Flow, Jump
from schemacheck.readers.python.interpreter.machine import Arm, Machine
from schemacheck.readers.python.interpreter.operations import containers, operators
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.syntax import calls, definitions, expressions, loops, names, shapes
from schemacheck.readers.python.interpreter.values import (
    Arguments,
    Case,
    Choice,
    Container,
    Imported,
    Instance,
    Items,
    Scope,
    StarImport,
    Table,
    Unknown,
    Value,
    either,
    is_put_off,
    items,
    mapped,
    options,
    put_off,
    unknown,
)


def run_module(machine: Machine, scope: Scope, module: ast.Module) -> None:
    entry_function = machine.entry_function
    machine.entry_function = None
    try:
        # Each statement is run alone, so that a `raise` at the top level does not hide what follows it.
        for statement in module.body:
            run(machine, scope, [statement])
    finally:
        machine.entry_function = entry_function


def run(machine: Machine, scope: Scope, body: Sequence[ast.stmt]) -> Flow:
    for statement in body:
        if scope.source.path == machine.path:
            machine.line = statement.lineno
        machine.spend()
        flow = _HANDLERS.get(type(statement), _other)(machine, scope, statement)
        if flow is not None and flow is not Flow.NEXT:
            return flow
    return Flow.NEXT


def do_nothing() -> Flow:
    """The arm of a branch that is left out, as `else` may be."""
    return Flow.NEXT


def bind(machine: Machine, scope: Scope, name: str, value: Value) -> None:
    home = scope.outer_homes.get(name, scope)
    outlives_calls = home.parent is None or home.body_of is not None
    is_waiting_comprehension = isinstance(value, Unknown) and value.operation == "each" and is_put_off(value)
    is_container = is_waiting_comprehension or isinstance(value, Container)
    if is_container and outlives_calls and name in machine.grown_in_functions(scope.source):
        if is_waiting_comprehension:
            value = put_off("each", [value], partial(_left_open, machine, name, value))
        else:
            _left_open(machine, name, value)
    if name not in home.names and machine.moment:
        if home.body_of is not None:
            machine.keep_what_shows_through(home.names, name, partial(names.attribute, machine, home.body_of, name))
        elif home.star_imports:
            machine.keep_what_shows_through(home.names, name, partial(names.look_up, machine, home, name))
    for star in home.star_imports:
        star.earlier_names.discard(name)
    machine.store(home.names, name, value)


def _left_open(machine: Machine, name: str, container: Value) -> Value:
    """A container that functions add to may have members that callers anywhere have given it."""
    container = machine.force(container)
    if isinstance(container, Container) and container.rest is None:
        container.rest = Unknown(f"added to {name}")
    return container


def assign(machine: Machine, scope: Scope, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        bind(machine, scope, target.id, value)
    elif isinstance(target, ast.Starred):
        assign(machine, scope, target.value, value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        row = for_each_option(machine, lambda option: items("tuple", _unpacked(machine, target.elts, option)), value)
        for index, part in enumerate(target.elts):
            assign(machine, scope, part, for_each_option(machine, containers.subscript, row, index))
    elif isinstance(target, ast.Attribute):
        for owner in options(machine.to_be_changed(expressions.evaluate(machine, scope, target.value))):
            machine.set_attribute(owner, target.attr, value)
    elif isinstance(target, ast.Subscript):
        key = expressions.evaluate(machine, scope, target.slice)
        for owner in options(names.force(machine, expressions.evaluate(machine, scope, target.value))):
            containers.set_item(machine, owner, key, value)


def _unpacked(machine: Machine, targets: Sequence[ast.expr], value: Value) -> list[Value]:
    """One value for each of the targets in `a, *b, c = value`."""
    members = containers.members(machine, value)
    values = members.values
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if members.exact and star is None and len(values) == len(targets):
        return values
    if members.exact and star is not None and len(values) >= len(targets) - 1:
        machine.spend(len(values))
        end = len(values) - (len(targets) - star - 1)
        return [*values[:star], items("list", values[star:end], machine.moment), *values[end:]]
    return [unknown("[]", value, index) for index in range(len(targets))]


def _other(machine: Machine, scope: Scope, node: ast.stmt) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            expressions.evaluate(machine, scope, child)


def _expression(machine: Machine, scope: Scope, node: ast.Expr) -> None:
    if isinstance(node.value, ast.Call):
        machine.spend()
        calls.evaluate_call(machine, scope, node.value, is_for_effect=True)
    else:
        expressions.evaluate(machine, scope, node.value)


def _assignment(machine: Machine, scope: Scope, node: ast.Assign) -> None:
    value = expressions.evaluate(machine, scope, node.value)
    for target in node.targets:
        assign(machine, scope, target, value)


def _annotated_assignment(machine: Machine, scope: Scope, node: ast.AnnAssign) -> None:
    if node.value:
        assign(machine, scope, node.target, expressions.evaluate(machine, scope, node.value))


def _augmented_assignment(machine: Machine, scope: Scope, node: ast.AugAssign) -> None:
    before = expressions.evaluate(machine, scope, node.target)
    operand = expressions.evaluate(machine, scope, node.value)
    target = before
    if isinstance(operand, Items):
        # `names += [...]` changes the list in place, so every other name for it must see that.
        target = machine.to_be_changed(before)
    if isinstance(target, Items) and target.kind == "list" and isinstance(node.op, ast.Add):
        containers.extend(machine, target, operand)
    elif isinstance(target, Table) and isinstance(operand, Table) and _can_merge_in_place(machine, target):
        containers.merge(machine, target, [operand])
    else:
        operation = partial(operators.binary, machine, type(node.op).__name__)
        assign(machine, scope, node.target, for_each_option(machine, operation, before, operand))


def _can_merge_in_place(machine: Machine, table: Table) -> bool:
    """For `table |= {...}`. In a branch the name gets a new dict instead, which keeps the two arms' values apart."""
    return not machine.is_under_later_branch(table) and not machine.reads_as_earlier


def _delete(machine: Machine, scope: Scope, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            owner = expressions.evaluate(machine, scope, target.value)
            if not machine.reads_as_earlier:
                owner = names.force(machine, owner)
            if isinstance(owner, Container):
                owner.rest = unknown(machine.as_tree(target), owner.rest)


def _return(machine: Machine, scope: Scope, node: ast.Return) -> Flow:
    value = expressions.evaluate(machine, scope, node.value) if node.value else None
    scope.returned.append(Case(machine.guard, value))
    return machine.jump(Flow.LEAVE)


def _raise(machine: Machine, scope: Scope, node: ast.Raise) -> Flow:
    _for_its_effect(machine, scope, node)
    machine.has_raised = True
    return Flow.LEAVE


def _for_its_effect(machine: Machine, scope: Scope, node: ast.stmt) -> None:
    """The message of a `raise` and the test of an `assert` are worked out only on a relevant line."""
    if machine.reads_as_earlier or scope.source.is_relevant(node):
        _other(machine, scope, node)


def _if(machine: Machine, scope: Scope, node: ast.If) -> Flow:
    if shapes.is_main_guard(node.test) and not scope.source.is_relevant(node):
        return Flow.NEXT
    # A chain of `elif`s is one branch with many arms, so that a long one needs no recursion.
    arms: list[Arm] = []
    otherwise: Sequence[ast.stmt] = [node]
    none_so_far = CERTAIN
    while len(otherwise) == 1 and isinstance(otherwise[0], ast.If):
        link = otherwise[0]
        if shapes.only_checks_input(machine, scope, link):
            otherwise = []
            break
        decision = expressions.decide(machine, scope, link.test)
        verdict, fork = decision.verdict, decision.fork
        if verdict is not None and shapes.is_for_type_checkers(machine, scope, link):
            _import_for_annotations(machine, scope, link.orelse if verdict else link.body)
        elif verdict is None or shapes.is_switch(scope, link):
            # Where the other way only raises, the test checks the input and switches nothing off.
            taken = UNSURE if shapes.ends_by_raising(link.orelse) else fork.went(True)
            arms.append(Arm(both(none_so_far, taken), partial(run, machine, scope, link.body)))
            none_so_far = both(none_so_far, UNSURE if shapes.ends_by_raising(link.body) else fork.went(False))
            verdict = None
        if verdict:
            otherwise = link.body
            break
        otherwise = link.orelse
    if not arms:
        return run(machine, scope, otherwise)
    return machine.branch(scope, [*arms, Arm(none_so_far, partial(run, machine, scope, otherwise))])


def _import_for_annotations(machine: Machine, scope: Scope, never_run: Sequence[ast.stmt]) -> None:
    """An import under `TYPE_CHECKING` never runs, but it does say what a name means that nothing else binds."""
    imports = Scope(scope.source)
    run(machine, imports, [statement for statement in never_run if isinstance(statement, ast.Import | ast.ImportFrom)])
    for name, value in imports.names.items():
        if name not in scope.names:
            bind(machine, scope, name, value)


def _try(machine: Machine, scope: Scope, node: ast.Try | ast.TryStar) -> Flow:
    fork = Fork(node, scope.source, scope.is_local)
    arms = [Arm(fork.went(True), partial(run, machine, scope, [*node.body, *node.orelse]))]
    arms += [Arm(fork.went(False), partial(run, machine, scope, handler.body)) for handler in node.handlers]
    guard, first_jump = machine.guard, len(machine.jumps.pending)
    flow = machine.branch(scope, arms)
    if not node.finalbody:
        return flow
    # The jumps out of the `try` land at its `finally`, and set off again after it.
    jumps = machine.jumps.since(first_jump, Flow.LEAVE)
    onward = machine.guard
    if jumps:
        machine.land(jumps, flow)
        machine.guard = guard
    final_flow = run(machine, scope, node.finalbody)
    if final_flow is not Flow.NEXT:
        return final_flow
    if jumps:
        _jump_again(machine, jumps)
        machine.guard = onward
    return flow


def _jump_again(machine: Machine, jumps: Sequence[Jump]) -> None:
    for jump in jumps:
        machine.guard = jump.guard
        machine.jump(jump.flow)


def _match(machine: Machine, scope: Scope, node: ast.Match) -> Flow:
    subject = expressions.evaluate(machine, scope, node.subject)
    arms: list[Arm] = []
    none_so_far = CERTAIN
    for case in node.cases:
        fits = shapes.fits(case.pattern, subject)
        if fits is False:
            continue
        run_case = partial(_run_case, machine, scope, case, subject)
        if fits and not case.guard:
            return machine.branch(scope, [*arms, Arm(none_so_far, run_case)])
        fork = Fork(shapes.as_test(node.subject, case), scope.source, scope.is_local)
        arms.append(Arm(both(none_so_far, fork.went(True)), run_case))
        none_so_far = both(none_so_far, fork.went(False))
    return machine.branch(scope, [*arms, Arm(none_so_far, do_nothing)])


def _run_case(machine: Machine, scope: Scope, case: ast.match_case, subject: Value) -> Flow:
    for pattern in ast.walk(case.pattern):
        captured = getattr(pattern, "name", None) or getattr(pattern, "rest", None)
        if captured:
            bind(machine, scope, captured, unknown("match", subject))
    return run(machine, scope, case.body)


def _with(machine: Machine, scope: Scope, node: ast.With | ast.AsyncWith) -> Flow:
    for item in node.items:
        manager = expressions.evaluate(machine, scope, item.context_expr)
        if not item.optional_vars:
            continue
        if is_put_off(manager):
            entered: Value = put_off("with", [manager], partial(_entered, machine, manager))
        else:
            entered = _entered(machine, manager)
        assign(machine, scope, item.optional_vars, entered)
    flow = run(machine, scope, node.body)
    # The manager may swallow an exception, so the code after it is always reached.
    return Flow.NEXT if isinstance(node.body[-1], ast.Raise) else flow


def _entered(machine: Machine, manager: Value) -> Value:
    """What `with manager as name` binds."""
    manager = names.force(machine, manager)
    if isinstance(manager, Choice):
        return mapped(manager, partial(_entered, machine))
    if isinstance(manager, Items) and manager.values:
        # A function under `contextlib.contextmanager` gives what it yields.
        return either(manager.values)
    enter = names.attribute(machine, manager, "__enter__")
    if isinstance(manager, Instance) and not isinstance(enter, Unknown):
        return machine.call(enter, Arguments())
    return manager


def _import(machine: Machine, scope: Scope, node: ast.Import) -> None:
    for alias in node.names:
        module = alias.name if alias.asname else alias.name.partition(".")[0]
        bind(machine, scope, alias.asname or module, names.module_named(machine, scope, module, level=0))


def _import_from(machine: Machine, scope: Scope, node: ast.ImportFrom) -> None:
    module = names.module_named(machine, scope, node.module or "", node.level)
    for alias in node.names:
        if alias.name == "*":
            scope.module.star_imports.append(StarImport(module, machine.guard, set(scope.module.names)))
        else:
            bind(machine, scope, alias.asname or alias.name, Imported(module.module, (alias.name,), module.importer))


def _global_or_nonlocal(machine: Machine, scope: Scope, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        home = scope.module if isinstance(node, ast.Global) else scope.parent or scope
        while name not in home.names and home.parent:
            home = home.parent
        scope.outer_homes[name] = home


# A lambda puts off the look-up of a function in a module that may still be loading.
_HANDLERS: dict[type, Callable[[Machine, Scope, Any], Flow | None]] = {
    ast.Expr: _expression,
    ast.Assign: _assignment,
    ast.AnnAssign: _annotated_assignment,
    ast.AugAssign: _augmented_assignment,
    ast.Delete: _delete,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Break: lambda machine, scope, node: machine.jump(Flow.BREAK),
    ast.Continue: lambda machine, scope, node: machine.jump(Flow.CONTINUE),
    ast.Assert: _for_its_effect,
    ast.If: _if,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.Match: _match,
    ast.With: _with,
    ast.AsyncWith: _with,
    ast.Import: _import,
    ast.ImportFrom: _import_from,
    ast.Global: _global_or_nonlocal,
    ast.Nonlocal: _global_or_nonlocal,
    ast.While: lambda machine, scope, node: loops.run_while(machine, scope, node),
    ast.For: lambda machine, scope, node: loops.run_for(machine, scope, node),
    ast.AsyncFor: lambda machine, scope, node: loops.run_for(machine, scope, node),
    ast.ClassDef: lambda machine, scope, node: definitions.define_class(machine, scope, node),
    ast.FunctionDef: lambda machine, scope, node: definitions.define_function(machine, scope, node),
    ast.AsyncFunctionDef: lambda machine, scope, node: definitions.define_function(machine, scope, node),
}
