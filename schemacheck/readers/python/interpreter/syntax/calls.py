"""Calls: which are followed now, which are put off, and which belong to the host or the standard library."""

from __future__ import annotations

import ast

from schemacheck.readers.python.interpreter.machine import Machine, Site
from schemacheck.readers.python.interpreter.operations import methods, standard
from schemacheck.readers.python.interpreter.syntax import changes, definitions, expressions, names
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Case,
    Choice,
    Class,
    Function,
    Imported,
    Instance,
    Items,
    Partial,
    Scope,
    Super,
    Table,
    Unknown,
    Value,
    cases,
    is_put_off,
    name_of,
    one_of,
    put_off,
    unknown,
)

_SUPER = Imported("builtins", ("super",))


def evaluate_call(machine: Machine, scope: Scope, node: ast.Call, *, is_for_effect: bool = False) -> Value:
    """`is_for_effect` says that the call is a statement of its own, whose result is thrown away."""
    callee = expressions.evaluate(machine, scope, node.func)
    method = scope.function
    if method and method.owner and callee == _SUPER:
        receiver = scope.names.get(method.parameters[0].arg) if method.parameters else None
        return Super(method.owner, receiver)
    arguments = _arguments(machine, scope, node)
    at_once = changes.may_change_a_value(machine, scope, node, callee, arguments, is_for_effect=is_for_effect)
    return call_at(machine, scope, node, callee, arguments, at_once=at_once)


def _arguments(machine: Machine, scope: Scope, node: ast.Call) -> Arguments:
    given = expressions.sequence(machine, scope, "tuple", node.args)
    if given.exact:
        arguments = Arguments(given.values)
    else:
        first_star = next(index for index, argument in enumerate(node.args) if isinstance(argument, ast.Starred))
        arguments = Arguments(given.values[:first_star], rest=given)
    for keyword in node.keywords:
        value = expressions.evaluate(machine, scope, keyword.value)
        if keyword.arg:
            arguments.keywords[keyword.arg] = value
        else:
            _add_keywords(machine, arguments, names.force(machine, value))
    return arguments


def _add_keywords(machine: Machine, arguments: Arguments, mapping: Value) -> None:
    """`**mapping`."""
    if isinstance(mapping, Table):
        machine.spend(len(mapping.entries))
        arguments.keywords.update({key: value for key, value in mapping.entries.items() if isinstance(key, str)})
    if not isinstance(mapping, Table) or not mapping.exact:
        arguments.rest = unknown("**", arguments.rest, mapping)


def call_at(
    machine: Machine, scope: Scope, node: ast.expr, callee: Value, arguments: Arguments, *, at_once: bool = False
) -> Value:
    """A call that is written in the code. `node` is the call, or the decorator that is applied."""
    outer_calls = machine.calls
    machine.calls = (*outer_calls, Site(scope.source.path, node.lineno, node.col_offset))
    try:
        callee_node = node.func if isinstance(node, ast.Call) else node
        if not at_once and _can_wait(machine, scope, callee_node, callee, arguments):
            parts = [callee, *arguments.values_and_keywords()]
            return put_off("call", parts, lambda: call(machine, callee, arguments))
        return call(machine, callee, arguments)
    finally:
        machine.calls = outer_calls


def _can_wait(machine: Machine, scope: Scope, callee_node: ast.expr, callee: Value, arguments: Arguments) -> bool:
    """A call is followed at once if it may matter to the host or change something, and otherwise when it is needed."""
    host = machine.host
    if isinstance(callee, Function):
        return machine.entry_function is not None and _only_gives_a_value(machine, callee, arguments)
    if not is_put_off(callee) or host.is_modelled(callee) or standard.is_modelled(callee):
        return False
    name = name_of(callee)
    if name in scope.source.words or name in methods.CHANGING or scope.source.is_relevant(callee_node):
        return False
    return not host.must_follow(callee, arguments)


def _only_gives_a_value(machine: Machine, function: Function, arguments: Arguments) -> bool:
    """For a module that has been run to its end: whether a call gives the same later, and does nothing else."""
    source = function.scope.source
    if function.scope.parent or machine.declared_global(source) or source.is_relevant(function.node):
        return False
    if any(isinstance(value, (Items, Table, Instance)) for value in arguments.values()):
        return False
    return not any(machine.host.leads_to_api(value) for value in (function, *arguments.values()))


def call(machine: Machine, callee: Value, arguments: Arguments) -> Value:
    machine.spend()
    host = machine.host
    result = host.intercept(callee, arguments)
    if result is not MISSING:
        return result
    forced = names.force(machine, callee)
    if isinstance(forced, Choice):
        return _call_each(machine, forced, arguments)
    if forced is not callee:
        result = host.intercept(forced, arguments)
    if result is MISSING:
        result = host.call(forced, arguments)
    if result is MISSING:
        result = _call_by_kind(machine, host.as_class(forced), arguments)
    return result


def _call_each(machine: Machine, callees: Choice, arguments: Arguments) -> Value:
    results = []
    for callee in cases(callees):
        if callee.value is not None:
            with machine.under(callee.guard):
                results.append(Case(callee.guard, call(machine, callee.value, arguments)))
    return one_of(results)


def _call_by_kind(machine: Machine, callee: Value, arguments: Arguments) -> Value:
    if isinstance(callee, Partial):
        return call(machine, callee.callee, _joined(callee.arguments, arguments))
    if isinstance(callee, Function):
        return definitions.follow(machine, callee, arguments)
    if isinstance(callee, Class):
        return definitions.instantiate(machine, callee, arguments)
    if isinstance(callee, Instance):
        return call(machine, names.attribute(machine, callee, "__call__"), arguments)
    result = MISSING
    if isinstance(callee, Imported):
        result = standard.call(machine, callee, arguments)
    elif isinstance(callee, Unknown) and callee.is_attribute and callee.parts:
        result = methods.call(machine, callee.parts[0], name_of(callee), arguments)
    if result is MISSING:
        result = _unknown_result(machine, callee, arguments)
    return result


def _joined(earlier: Arguments, later: Arguments) -> Arguments:
    rest = earlier.rest
    if later.rest is not None:
        rest = unknown("**", earlier.rest, later.rest)
    return Arguments(earlier.positional + later.positional, earlier.keywords | later.keywords, rest)


def _unknown_result(machine: Machine, callee: Value, arguments: Arguments) -> Unknown:
    machine.host.note_unknown_call(callee, arguments)
    result = unknown("call", callee, *arguments.values_and_keywords())
    # A caller that knows the arguments of an unknown function still does not know its result.
    result.from_caller &= standard.reshapes(callee)
    return result
