"""Functions and classes: defining them, running a function's body, and making an instance."""

from __future__ import annotations

import ast

from schemacheck.readers.python import calls, declaring, expressions, names, numeric, statements
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    MISSING,
    Arguments,
    Class,
    Container,
    Function,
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

_DEEPEST_CALL = 24
_STEPS_PER_CALL = 10
_BINDINGS = {
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
}


def make_function(
    machine: Machine, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
) -> Function:
    spec = node.args
    pairs = [
        *zip(reversed([*spec.posonlyargs, *spec.args]), reversed(spec.defaults), strict=False),
        *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
    ]
    defaults = {one.arg: expressions.evaluate(machine, scope, default) for one, default in pairs if default}
    function = Function(node, scope, defaults, scope.body_of)
    if scope.source.is_hot(node):
        machine.defined.append(function)
    return function


def define_function(machine: Machine, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = make_function(machine, scope, node)
    for decorator in node.decorator_list:
        function.binding = _BINDINGS.get(calls.last_name(decorator), function.binding)
    statements.bind(machine, scope, node.name, _decorated(machine, scope, node.decorator_list, function))


def define_class(machine: Machine, scope: Scope, node: ast.ClassDef) -> None:
    made = Class(node.name, node, tuple(expressions.evaluate(machine, scope, base) for base in node.bases))
    body = Scope(scope.source, scope, scope.entry, made.attributes, body_of=made)
    statements.run(machine, body, node.body)
    numeric.number_members(made)
    statements.bind(machine, scope, node.name, _decorated(machine, scope, node.decorator_list, made))


def _decorated(machine: Machine, scope: Scope, decorators: list[ast.expr], value: Value) -> Value:
    for node in reversed(decorators):
        outer, machine.decorated = machine.decorated, value
        try:
            decorator = expressions.evaluate(machine, scope, node)
            result = calls.call_at(machine, scope, node, decorator, Arguments([value]))
        finally:
            machine.decorated = outer
        # A decorator that cannot be followed is taken to keep the signature, as `functools.wraps` does.
        value = either(one if isinstance(one, Function | Class | Instance) else value for one in options(result))
    return value


def parameters(function: Function) -> list[ast.arg]:
    spec = function.node.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs]


def new_scope(function: Function) -> Scope:
    parent = function.scope
    while parent.body_of and parent.parent:
        parent = parent.parent
    return Scope(function.scope.source, parent, function=function)


def run_body(machine: Machine, function: Function, scope: Scope) -> Value:
    outer = machine.running
    machine.running = (*outer, function.node)
    scope.yielded = Items("generator", [], doubt=machine.doubt)
    try:
        if isinstance(function.node, ast.Lambda):
            return expressions.evaluate(machine, scope, function.node.body)
        statements.run(machine, scope, function.node.body)
    finally:
        machine.running = outer
    if scope.yielded.values or scope.yielded.rest:
        return scope.yielded
    return either(scope.returned or [None])


def follow(machine: Machine, function: Function, arguments: Arguments) -> Value:
    result = _result(machine, function, arguments)
    if result is not MISSING:
        return result
    if function.node in machine.declarers:
        declaring.lost(machine, "the calls that lead to it are too deep to follow", [function, *arguments.spelt()])
    lost = unknown("call", function, function.node, *arguments.spelt())
    for argument in arguments.all():
        if isinstance(argument, Table) or (isinstance(argument, Items) and argument.kind != "tuple"):
            argument.rest = lost
    return lost


def _result(machine: Machine, function: Function, arguments: Arguments) -> Value:
    """What a call returns, or MISSING if it is recursive, too deep or too slow."""
    node = function.node
    if len(machine.running) >= _DEEPEST_CALL or machine.running.count(node) >= 2 or node in machine.too_slow:
        return MISSING
    machine.spend(_STEPS_PER_CALL)
    scope = new_scope(function)
    scope.names.update(_bound(machine, function, arguments))
    if node not in machine.running:
        machine.called.add(node)
    try:
        if function.scope.source.is_hot(node):
            return run_body(machine, function, scope)
        result = machine.attempt(lambda: run_body(machine, function, scope))
    except RecursionError:
        return MISSING
    if result is MISSING:
        machine.too_slow.add(node)
    return result


def _bound(machine: Machine, function: Function, arguments: Arguments) -> dict[str, Value]:
    spec = function.node.args
    ordered = [one.arg for one in (*spec.posonlyargs, *spec.args)]
    bound = dict(zip(ordered, arguments.positional, strict=False))
    keywords = dict(arguments.keywords)
    rest = None if arguments.rest is None else unknown("each", arguments.rest)
    for one in parameters(function):
        machine.spend()
        if one.arg not in bound:
            bound[one.arg] = keywords.pop(one.arg, rest or function.defaults.get(one.arg, Unknown(one.arg)))
    extras: list[tuple[ast.arg | None, Container]] = [
        (spec.vararg, items("tuple", arguments.positional[len(ordered) :])),
        (spec.kwarg, Table(dict(keywords.items()), doubt=machine.doubt)),
    ]
    for parameter, container in extras:
        if parameter:
            container.rest = rest
            bound[parameter.arg] = container
    return bound


def instantiate(machine: Machine, made: Class, arguments: Arguments) -> Value:
    instance = Instance(made)
    initialiser = names.attribute(machine, instance, "__init__")
    if isinstance(initialiser, Unknown):
        # Dataclasses and named tuples take their annotated fields.
        fields = field_names(machine, made)
        instance.attributes.update(zip(fields, arguments.positional, strict=False), **arguments.keywords)
        if arguments.rest is not None:
            instance.attributes.update({name: unknown(name, arguments.rest) for name in fields})
        initialiser, arguments = names.attribute(machine, instance, "__post_init__"), Arguments()
    if not isinstance(initialiser, Unknown):
        calls.call(machine, initialiser, arguments)
    return instance


def field_names(machine: Machine, made: Class) -> list[str]:
    body = [line for one in reversed(names.lineage(machine, made)) if one.node for line in one.node.body]
    machine.spend(len(body))
    return list(dict.fromkeys(calls.last_name(line.target) for line in body if isinstance(line, ast.AnnAssign)))
