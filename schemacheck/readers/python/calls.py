"""Calls: which are followed now, which are put off, and which belong to PyTorch or the standard library."""

from __future__ import annotations

import ast

from schemacheck.readers.python import declaring, definitions, expressions, methods, names, numeric, standard, torch_api
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    MISSING,
    Arguments,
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
    either,
    unknown,
)

_CHANGING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault", "remove", "clear")


def last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def name_of(value: Value) -> str:
    """The last name by which a value is known, whatever alias the code at hand uses."""
    if isinstance(value, Imported):
        return value.dotted.rpartition(".")[2]
    if isinstance(value, Function):
        return getattr(value.node, "name", "")
    if isinstance(value, Class):
        return value.name
    return value.operation.removeprefix(".") if isinstance(value, Unknown) else ""


def evaluate_call(machine: Machine, scope: Scope, node: ast.Call) -> Value:
    callee = expressions.evaluate(machine, scope, node.func)
    if callee == Imported("builtins", ("super",)) and scope.function and scope.function.owner:
        receiver = next((scope.names[one.arg] for one in definitions.parameters(scope.function)), None)
        return Super(scope.function.owner, receiver)
    return call_at(machine, scope, node, callee, _arguments(machine, scope, node))


def _arguments(machine: Machine, scope: Scope, node: ast.Call) -> Arguments:
    given = expressions.sequence(machine, scope, "tuple", node.args)
    arguments = Arguments(given.values) if given.exact else Arguments(_before_star(node, given), rest=given)
    for keyword in node.keywords:
        value = expressions.evaluate(machine, scope, keyword.value)
        if keyword.arg:
            arguments.keywords[keyword.arg] = value
            continue
        value = names.force(machine, value)
        if isinstance(value, Table):
            machine.spend(len(value.entries))
            arguments.keywords.update({key: one for key, one in value.entries.items() if isinstance(key, str)})
        if not isinstance(value, Table) or not value.exact:
            arguments.rest = unknown("**", arguments.rest, value)
    return arguments


def _before_star(node: ast.Call, given: Items) -> list[Value]:
    return given.values[: next(index for index, one in enumerate(node.args) if isinstance(one, ast.Starred))]


def call_at(machine: Machine, scope: Scope, node: ast.expr, callee: Value, arguments: Arguments) -> Value:
    outer = machine.calls
    machine.calls = (*outer, (scope.source.path, node.lineno, node.col_offset))
    try:
        written = node.func if isinstance(node, ast.Call) else node
        if _can_wait(machine, scope, written, callee, arguments):
            return names.later("call", [callee, *arguments.spelt()], lambda: call(machine, callee, arguments))
        return call(machine, callee, arguments)
    finally:
        machine.calls = outer


def _can_wait(machine: Machine, scope: Scope, written: ast.expr, callee: Value, arguments: Arguments) -> bool:
    """A call is followed at once if it may declare or change something, and otherwise when its result is needed."""
    if isinstance(callee, Function):
        return machine.entry is not None and _only_gives_a_value(machine, callee, arguments)
    if not names.is_put_off(callee) or torch_api.is_known(callee) or standard.is_known(callee):
        return False
    words = scope.source.words
    return not (
        name_of(callee) in words
        or name_of(callee) in _CHANGING_METHODS
        or name_of(callee) in machine.declarer_names
        or scope.source.is_hot(written)
        or "mutates_args" in arguments.keywords
        or any(declaring.can_declare(machine, argument) for argument in arguments.all())
    )


def _only_gives_a_value(machine: Machine, function: Function, arguments: Arguments) -> bool:
    """For a module that has been run to its end: whether a call gives the same later, and does nothing else."""
    source = function.scope.source
    if function.scope.parent or source.text.rebound or source.is_hot(function.node):
        return False
    changeable = any(isinstance(value, Items | Table | Instance) for value in arguments.all())
    return not changeable and not any(declaring.can_declare(machine, one) for one in (function, *arguments.all()))


def call(machine: Machine, callee: Value, arguments: Arguments) -> Value:
    machine.spend()
    if wrapper := declaring.configured(machine, callee):
        return declaring.call_wrapper(machine, wrapper, callee, arguments)
    forced = names.force(machine, callee)
    if isinstance(forced, Choice):
        return either([call(machine, option, arguments) for option in forced.options if option is not None])
    if forced is not callee and declaring.configured(machine, forced):
        return call(machine, forced, arguments)
    if library := torch_api.library(machine, forced, arguments):
        return library
    callee = torch_api.as_class(forced)
    if isinstance(callee, Partial):
        given = callee.arguments
        rest = given.rest if arguments.rest is None else unknown("**", given.rest, arguments.rest)
        joined = Arguments(given.positional + arguments.positional, given.keywords | arguments.keywords, rest)
        return call(machine, callee.callee, joined)
    if isinstance(callee, Function):
        return definitions.follow(machine, callee, arguments)
    if isinstance(callee, Class):
        return definitions.instantiate(machine, callee, arguments)
    if isinstance(callee, Instance):
        return call(machine, names.attribute(machine, callee, "__call__"), arguments)
    return _call_outside(machine, callee, arguments)


def _call_outside(machine: Machine, callee: Value, arguments: Arguments) -> Value:
    result = MISSING
    if isinstance(callee, Imported):
        result = torch_api.call(machine, callee, arguments)
        result = standard.call(machine, callee, arguments) if result is MISSING else result
        result = numeric.call(machine, callee, arguments) if result is MISSING else result
    elif isinstance(callee, Unknown) and callee.operation.startswith(".") and callee.parts:
        result = methods.call(machine, callee.parts[0], name_of(callee), arguments)
    if result is MISSING:
        declaring.suspect(machine, callee, arguments)
        result = opaque = unknown("call", callee, *arguments.spelt())
        opaque.from_caller &= standard.passes_on(callee)
    return result
