"""Functions and classes: defining them, running a function's body, and making an instance."""

from __future__ import annotations

import ast
from functools import partial

from schemacheck.readers.python.interpreter.guards import CERTAIN
from schemacheck.readers.python.interpreter.jumps import Flow
from schemacheck.readers.python.interpreter.machine import Machine, site_of
from schemacheck.readers.python.interpreter.operations import numeric
from schemacheck.readers.python.interpreter.syntax import calls, changes, expressions, fields, names, shapes, statements
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Binding,
    Class,
    Code,
    Function,
    FunctionNode,
    Instance,
    Items,
    Partial,
    Scope,
    Table,
    Unknown,
    Value,
    held_by,
    items,
    mapped,
    one_of,
    unknown,
)

_DEEPEST_CALL = 24
_DEEPEST_RECURSION = 2
_STEPS_PER_CALL = 10
_BINDINGS = {
    "staticmethod": Binding.STATIC,
    "classmethod": Binding.CLASS,
    "property": Binding.PROPERTY,
    "cached_property": Binding.PROPERTY,
}


def make_function(machine: Machine, scope: Scope, node: FunctionNode) -> Function:
    signature = node.args
    # Defaults belong to the last of the positional parameters.
    positional = zip(reversed([*signature.posonlyargs, *signature.args]), reversed(signature.defaults), strict=False)
    keyword_only = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    defaults = {}
    for parameter, default in (*positional, *keyword_only):
        if default:
            defaults[parameter.arg] = expressions.evaluate(machine, scope, default)
    function = Function(node, scope, defaults, owner=scope.body_of, guard=machine.whole_guard)
    if scope.source.is_relevant(node):
        machine.relevant_functions.append(function)
    return function


def define_function(machine: Machine, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = make_function(machine, scope, node)
    for decorator in node.decorator_list:
        function.binding = _BINDINGS.get(shapes.last_name(decorator), function.binding)
    statements.bind(machine, scope, node.name, _decorated(machine, scope, node.decorator_list, function))


def define_class(machine: Machine, scope: Scope, node: ast.ClassDef) -> None:
    bases = tuple(expressions.evaluate(machine, scope, base) for base in node.bases)
    new_class = Class(node.name, node, bases, path=scope.source.path)
    body = Scope(scope.source, scope, names=new_class.attributes, is_entry=scope.is_entry, body_of=new_class)
    statements.run(machine, body, node.body)
    numeric.number_enum_members(new_class)
    statements.bind(machine, scope, node.name, _decorated(machine, scope, node.decorator_list, new_class))


def _decorated(machine: Machine, scope: Scope, decorators: list[ast.expr], value: Value) -> Value:
    for node in reversed(decorators):
        outer = machine.decorated
        machine.decorated = value
        try:
            decorator = expressions.evaluate(machine, scope, node)
            at_once = changes.may_change_its_owner(machine, decorator)
            result = calls.call_at(machine, scope, node, decorator, Arguments([value]), at_once=at_once)
        finally:
            machine.decorated = outer
        value = mapped(result, partial(_result_or_decorated, value))
    return value


def _result_or_decorated(decorated: Value, result: Value) -> Value:
    """A decorator that cannot be followed is taken to keep the signature, as `functools.wraps` does."""
    if isinstance(result, (Function, Class, Instance)):
        return result
    if isinstance(decorated, Function):
        decorated.decorated_as.append(result)
    return decorated


def new_scope(function: Function) -> Scope:
    """The scope for one call. A method does not see the names of its class's body."""
    parent = function.scope
    while parent.body_of and parent.parent:
        parent = parent.parent
    return Scope(function.scope.source, parent, function=function)


def run_body(machine: Machine, function: Function, scope: Scope) -> Value:
    outer = machine.running
    machine.running = (*outer, function.node)
    scope.yielded = machine.new_items("generator")
    guards = machine.guard, machine.callers_guard
    machine.callers_guard = machine.whole_guard
    machine.guard = CERTAIN
    first_jump = len(machine.jumps.pending)
    try:
        if isinstance(function.node, ast.Lambda):
            return expressions.evaluate(machine, scope, function.node.body)
        if scope.is_entry and not machine.is_isolated and not machine.reads_as_earlier:
            flow = _run_while_it_matters(machine, scope, function.node.body)
        else:
            flow = statements.run(machine, scope, function.node.body)
        machine.land(machine.jumps.since(first_jump, Flow.LEAVE), flow, _private_keywords(function, scope))
    finally:
        del machine.jumps.pending[first_jump:]
        machine.running = outer
        machine.guard, machine.callers_guard = guards
    if scope.yielded.values or scope.yielded.rest:
        return scope.yielded
    return one_of(scope.returned) if scope.returned else None


def _private_keywords(function: Function, scope: Scope) -> Value:
    """The `**kwargs` of a call, unless it has returned them. Only the closures that it goes on to make see them."""
    parameter = function.node.args.kwarg
    if parameter is None:
        return None
    table = scope.names.get(parameter.arg)
    is_returned = any(case.value is table for case in scope.returned)
    return None if is_returned else table


def _run_while_it_matters(machine: Machine, scope: Scope, body: list[ast.stmt]) -> Flow:
    """Run a function that has no caller. What follows its last relevant line is mostly of no use, and is skipped."""
    relevant = [index for index, statement in enumerate(body) if shapes.is_relevant_with_decorators(scope, statement)]
    end = relevant[-1] + 1 if relevant else 0
    functions_before = len(machine.relevant_functions)
    flow = statements.run(machine, scope, body[:end])
    if flow is not Flow.NEXT:
        return flow
    has_closure = len(machine.relevant_functions) > functions_before
    # What a method leaves in `self` is there for the class's other methods.
    is_method = scope.function is not None and scope.function.owner is not None
    leaves_state = scope.outer_homes or (is_method and shapes.sets_an_attribute(body[end:]))
    if has_closure or leaves_state or any(_may_be_an_alias(machine, value) for value in scope.names.values()):
        return statements.run(machine, scope, body[end:])
    return Flow.NEXT


def _may_be_an_alias(machine: Machine, value: Value) -> bool:
    """Whether a local name may stand for the API, as after `add = lib.define`."""
    return any(isinstance(one, Partial) or machine.host.leads_to_api(one) for one in held_by(value))


def follow(machine: Machine, function: Function, arguments: Arguments) -> Value:
    """The result of calling one of the project's functions."""
    result = _try_to_follow(machine, function, arguments)
    if result is not MISSING:
        return result
    machine.host.note_abandoned_call(function, arguments)
    result = unknown("call", function, function.node, *arguments.values_and_keywords())
    result.code = (Code(function.node, function.scope),)
    for argument in arguments.values():
        if isinstance(argument, Table) or (isinstance(argument, Items) and argument.kind != "tuple"):
            # The function may have added to it.
            argument.rest = result
    return result


def _try_to_follow(machine: Machine, function: Function, arguments: Arguments) -> Value:
    """What a call returns, or MISSING if it is recursive, too deep or too slow."""
    node = function.node
    if len(machine.running) >= _DEEPEST_CALL or machine.running.count(node) >= _DEEPEST_RECURSION:
        return MISSING
    if node in machine.too_slow:
        return MISSING
    machine.spend(_STEPS_PER_CALL)
    scope = new_scope(function)
    scope.names.update(_bound_parameters(machine, function, arguments))
    if node not in machine.running:
        machine.called.add(site_of(function))
    try:
        if function.scope.source.is_relevant(node):
            return run_body(machine, function, scope)
        result = machine.budget.attempt(lambda: run_body(machine, function, scope))
    except RecursionError:
        return MISSING
    if result is MISSING:
        machine.too_slow.add(node)
    return result


def _bound_parameters(machine: Machine, function: Function, arguments: Arguments) -> dict[str, Value]:
    signature = function.node.args
    positional_names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    bound = dict(zip(positional_names, arguments.positional, strict=False))
    keywords = dict(arguments.keywords)
    rest = None if arguments.rest is None else unknown("each", arguments.rest)
    for parameter in function.parameters:
        machine.spend()
        name = parameter.arg
        if name not in bound:
            bound[name] = keywords.pop(name, rest or function.defaults.get(name, Unknown(name)))
    if signature.vararg:
        extra_positionals = items("tuple", arguments.positional[len(positional_names) :])
        extra_positionals.rest = rest
        bound[signature.vararg.arg] = extra_positionals
    if signature.kwarg:
        bound[signature.kwarg.arg] = Table(dict(keywords.items()), made_at=machine.moment, rest=rest)
    return bound


def instantiate(machine: Machine, of: Class, arguments: Arguments) -> Value:
    instance = Instance(of)
    initialiser = names.attribute(machine, instance, "__init__")
    if isinstance(initialiser, Unknown):
        fields.fill(machine, instance, names.lineage(machine, of), arguments)
        initialiser = names.attribute(machine, instance, "__post_init__")
        arguments = Arguments()
    if not isinstance(initialiser, Unknown):
        calls.call(machine, initialiser, arguments)
    return instance
