"""The effect of a statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from schemacheck.readers.python import calls, definitions, expressions, loops, names, operations
from schemacheck.readers.python.machine import Flow, Machine
from schemacheck.readers.python.values import (
    Arguments,
    Choice,
    Container,
    Imported,
    Instance,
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


def run_module(machine: Machine, scope: Scope, module: ast.Module) -> None:
    entry, machine.entry = machine.entry, None
    try:
        # A `raise` at the top level does not hide what follows it.
        for statement in module.body:
            run(machine, scope, [statement])
    finally:
        machine.entry = entry


def run(machine: Machine, scope: Scope, body: Sequence[ast.stmt]) -> Flow:
    for statement in body:
        if scope.source.path == machine.path:
            machine.line = statement.lineno
        machine.spend()
        flow = _HANDLERS.get(type(statement), _other)(machine, scope, statement)
        if flow not in (None, Flow.NEXT):
            return flow or Flow.NEXT
    return Flow.NEXT


def bind(machine: Machine, scope: Scope, name: str, value: Value) -> None:
    home = scope.outer.get(name, scope)
    shared = isinstance(value, Container) and (home.parent is None or home.body_of)
    if shared and isinstance(value, Container) and name in scope.source.text.grown:
        value.rest = value.rest or Unknown(f"added to {name}")
    machine.store(home.names, name, value)


def assign(machine: Machine, scope: Scope, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        bind(machine, scope, target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        rows = operations.each(machine, lambda one: items("tuple", _unpacked(machine, target.elts, one)), value)
        for index, part in enumerate(target.elts):
            inner = part.value if isinstance(part, ast.Starred) else part
            assign(machine, scope, inner, operations.each(machine, partial(operations.subscript, machine), rows, index))
    elif isinstance(target, ast.Attribute):
        for owner in options(expressions.evaluate(machine, scope, target.value)):
            names.set_attribute(machine, owner, target.attr, value)
    elif isinstance(target, ast.Subscript):
        key = expressions.evaluate(machine, scope, target.slice)
        for owner in options(names.force(machine, expressions.evaluate(machine, scope, target.value))):
            _set_item(machine, owner, key, value)


def _unpacked(machine: Machine, targets: Sequence[ast.expr], value: Value) -> list[Value]:
    members = operations.members(machine, value)
    values = members.values
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if members.exact and star is None and len(values) == len(targets):
        return values
    if members.exact and star is not None and len(values) >= len(targets) - 1:
        machine.spend(len(values))
        end = len(values) - (len(targets) - star - 1)
        return [*values[:star], items("list", values[star:end], machine.doubt), *values[end:]]
    return [unknown("[]", value, index) for index in range(len(targets))]


def _set_item(machine: Machine, owner: Value, index: Value, value: Value) -> None:
    if isinstance(owner, Table):
        operations.put(machine, owner, index, value)
    elif isinstance(owner, Items):
        machine.change(owner, value)
        if owner.exact and isinstance(index, int) and -len(owner.values) <= index < len(owner.values):
            owner.values[index] = value
        else:
            owner.rest = unknown("set", owner.rest, index, value)


def _other(machine: Machine, scope: Scope, node: ast.stmt) -> Flow | None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            expressions.evaluate(machine, scope, child)
    return _JUMPS.get(type(node))


def _assign(machine: Machine, scope: Scope, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = expressions.evaluate(machine, scope, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(machine, scope, target, value)


def _augment(machine: Machine, scope: Scope, node: ast.AugAssign) -> None:
    before, value = expressions.evaluate(machine, scope, node.target), expressions.evaluate(machine, scope, node.value)
    if isinstance(before, Items) and before.kind == "list" and isinstance(node.op, ast.Add):
        operations.extend(machine, before, value)
    else:
        work = partial(operations.binary, machine, type(node.op).__name__)
        assign(machine, scope, node.target, operations.each(machine, work, before, value))


def _delete(machine: Machine, scope: Scope, node: ast.Delete) -> None:
    for target in node.targets:
        owner = expressions.evaluate(machine, scope, target.value) if isinstance(target, ast.Subscript) else None
        if isinstance(owner, Container):
            owner.rest = unknown(ast.dump(target), owner.rest)


def _return(machine: Machine, scope: Scope, node: ast.Return) -> Flow:
    scope.returned.append(expressions.evaluate(machine, scope, node.value) if node.value else None)
    return Flow.LEAVE


def _if(machine: Machine, scope: Scope, node: ast.If) -> Flow:
    if _is_main_guard(node.test) and not scope.source.is_hot(node):
        return Flow.NEXT
    arms: list[Sequence[ast.stmt]] = []
    rest: Sequence[ast.stmt] = [node]
    while len(rest) == 1 and isinstance(link := rest[0], ast.If):
        verdict = expressions.decide(machine, scope, link.test)
        if verdict is None or _is_switch(scope, link):
            arms.append(link.body)
        elif verdict:
            rest = link.body
            break
        rest = link.orelse
    if arms:
        return machine.branch(scope, [partial(run, machine, scope, arm) for arm in (*arms, rest)])
    return run(machine, scope, rest)


def _is_switch(scope: Scope, node: ast.If) -> bool:
    """A flag can be set from elsewhere, so it never hides a declaration. A loop's or a call's own values may."""
    leaves = any(isinstance(arm[-1], ast.Return | ast.Raise) for arm in (node.body, node.orelse) if arm)
    guarded = scope.function.node if leaves and scope.function else node
    if isinstance(node.test, ast.Constant) or scope.loops or not scope.source.is_hot(guarded):
        return False
    tested = (one.id for one in ast.walk(node.test) if isinstance(one, ast.Name))
    return scope.entry or not any(map(scope.is_local, tested))


def _is_main_guard(test: ast.expr) -> bool:
    return (
        isinstance(test, ast.Compare)
        and calls.last_name(test.left) == "__name__"
        and isinstance(test.ops[0], ast.Eq)
        and getattr(test.comparators[0], "value", "") == "__main__"
    )


def _try(machine: Machine, scope: Scope, node: ast.Try | ast.TryStar) -> Flow:
    arms = [[*node.body, *node.orelse], *(handler.body for handler in node.handlers)]
    flow = machine.branch(scope, [partial(run, machine, scope, arm) for arm in arms])
    last = run(machine, scope, node.finalbody)
    return flow if last is Flow.NEXT else last


def _match(machine: Machine, scope: Scope, node: ast.Match) -> Flow:
    subject = expressions.evaluate(machine, scope, node.subject)

    def arm(case: ast.match_case) -> Flow:
        for pattern in ast.walk(case.pattern):
            if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                bind(machine, scope, name, unknown("match", subject))
        return run(machine, scope, case.body)

    arms: list[Callable[[], Flow]] = []
    for case in node.cases:
        fits = _fits(case.pattern, subject)
        if fits is not False:
            arms.append(partial(arm, case))
        if fits and not case.guard:
            return machine.branch(scope, arms)
    return machine.branch(scope, [*arms, lambda: Flow.NEXT])


def _fits(pattern: ast.pattern, subject: Value) -> bool | None:
    if isinstance(pattern, ast.MatchValue) and isinstance(pattern.value, ast.Constant):
        return pattern.value.value == subject if operations.is_constant(subject) else None
    return True if isinstance(pattern, ast.MatchAs) and not pattern.pattern else None


def _with(machine: Machine, scope: Scope, node: ast.With | ast.AsyncWith) -> Flow:
    for item in node.items:
        manager = expressions.evaluate(machine, scope, item.context_expr)
        if item.optional_vars:
            entered = names.later("with", [manager], partial(_entered, machine, manager))
            assign(
                machine, scope, item.optional_vars, entered if names.is_put_off(manager) else _entered(machine, manager)
            )
    # The manager may swallow an exception, so the code after it is always reached.
    flow = run(machine, scope, node.body)
    return Flow.NEXT if isinstance(node.body[-1], ast.Raise) else flow


def _entered(machine: Machine, manager: Value) -> Value:
    manager = names.force(machine, manager)
    if isinstance(manager, Choice):
        return either([_entered(machine, option) for option in manager.options])
    if isinstance(manager, Items) and manager.values:
        return either(manager.values)
    enter = names.attribute(machine, manager, "__enter__")
    return (
        calls.call(machine, enter, Arguments())
        if isinstance(manager, Instance) and not isinstance(enter, Unknown)
        else manager
    )


def _import(machine: Machine, scope: Scope, node: ast.Import) -> None:
    for alias in node.names:
        module = alias.name if alias.asname else alias.name.partition(".")[0]
        bind(machine, scope, alias.asname or module, names.module_named(scope, module, 0))


def _import_from(machine: Machine, scope: Scope, node: ast.ImportFrom) -> None:
    module = names.module_named(scope, node.module or "", node.level)
    for alias in node.names:
        if alias.name == "*":
            scope.module.stars.append(module)
        else:
            bind(machine, scope, alias.asname or alias.name, Imported(module.module, (alias.name,), module.importer))


def _outer(machine: Machine, scope: Scope, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        home = scope.module if isinstance(node, ast.Global) else scope.parent or scope
        while name not in home.names and home.parent:
            home = home.parent
        scope.outer[name] = home


_JUMPS: dict[type, Flow] = {ast.Raise: Flow.LEAVE, ast.Break: Flow.BREAK, ast.Continue: Flow.CONTINUE}

_HANDLERS: dict[type, Callable[[Machine, Scope, Any], Flow | None]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.Return: _return,
    ast.If: _if,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.Match: _match,
    ast.With: _with,
    ast.AsyncWith: _with,
    ast.Import: _import,
    ast.ImportFrom: _import_from,
    ast.Global: _outer,
    ast.Nonlocal: _outer,
    ast.While: lambda *where: loops.run_while(*where),
    ast.ClassDef: lambda *where: definitions.define_class(*where),
    **dict.fromkeys((ast.For, ast.AsyncFor), lambda *where: loops.run_for(*where)),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), lambda *where: definitions.define_function(*where)),
}
