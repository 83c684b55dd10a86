"""What the dispatcher meets when it calls a value: the parameters that it must fill, and what comes back."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.places import Location
from schemacheck.library.uses.python_kernels import Parameter, Passing
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import Function, FunctionNode, Partial, Unknown, Value, options
from schemacheck.readers.python.torch_api.kernels.forwarding import forwarded_to, gives_back_results, is_forwarder
from schemacheck.readers.python.torch_api.names import dotted_name, operator_of

_BY_PLACE = (Passing.POSITIONAL_ONLY, Passing.POSITIONAL_OR_KEYWORD)
# These decorators pass a call on as it is, and give back its result.
_PLAIN_DECORATORS = {
    *("builtins.staticmethod", "builtins.classmethod", "typing.no_type_check"),
    *("torch.no_grad", "torch.enable_grad", "torch.inference_mode", "torch.compiler.disable", "torch._dynamo.disable"),
}
_MOST_LAYERS = 8
# Kernels share most of their parameters. One object for each is quicker to store and restore.
_parameter = lru_cache(maxsize=4096)(Parameter)


class Callee(Struct, frozen=True):
    """A function as the dispatcher sees it."""

    location: Location
    name: str
    parameters: tuple[Parameter, ...]
    returned_lengths: tuple[int, ...]


class NotFollowed(Struct, frozen=True):
    reason: str


_UNKNOWN = NotFollowed("its function is not known")
_DECORATED = NotFollowed("its function is behind a decorator that cannot be followed")
_FORWARDS = NotFollowed("its function passes `*args` on in a way that cannot be followed")


def callee_of(machine: Machine, value: Value, layers: int = _MOST_LAYERS) -> Callee | NotFollowed:
    value = machine.force(value)
    if layers and isinstance(value, Partial):
        return _partly_called(callee_of(machine, value.callee, layers - 1), value)
    if not layers or not isinstance(value, Function):
        return _UNKNOWN
    if operator_of(value) is not None:
        return NotFollowed("its function is another operator")
    if not all(_leaves_alone(machine, result, value) for result in value.decorated_as):
        return _DECORATED
    if is_forwarder(value):
        return _forwarding(machine, value, layers)
    return _as_written(value)


def _forwarding(machine: Machine, function: Function, layers: int) -> Callee | NotFollowed:
    own_lengths = _returned_lengths(function.node)
    inner = forwarded_to(machine, function)
    if inner is None:
        callee: Callee | NotFollowed = _DECORATED if "__wrapped__" in function.attributes else _FORWARDS
    else:
        callee = callee_of(machine, inner, layers - 1)
    if isinstance(callee, NotFollowed):
        # The tuples that it returns itself can be checked, whatever it calls.
        return _as_written(function) if own_lengths else callee
    if gives_back_results(function, _results(function.node)):
        return callee
    return replace(callee, returned_lengths=own_lengths)


def _as_written(function: Function) -> Callee | NotFollowed:
    if function.node.args.vararg and "__wrapped__" in function.attributes:
        return _DECORATED
    location = Location(function.scope.source.path, function.node.lineno)
    return Callee(location, function.name, tuple(_parameters(function)), _returned_lengths(function.node))


def _leaves_alone(machine: Machine, result: Value, function: Function) -> bool:
    """Whether a decorator that gave `result` keeps the function's way of being called."""
    for option in options(machine.force(result)):
        decorator = option
        # `@no_grad()` is a call of what a call gave.
        while isinstance(decorator, Unknown) and decorator.operation == "call":
            decorator = decorator.parts[0]
        if option is not function and dotted_name(decorator) not in _PLAIN_DECORATORS:
            return False
    return True


def _parameters(function: Function) -> Iterator[Parameter]:
    signature = function.node.args
    for one in signature.posonlyargs:
        yield _parameter(one.arg, Passing.POSITIONAL_ONLY, one.arg in function.defaults)
    for one in signature.args:
        yield _parameter(one.arg, Passing.POSITIONAL_OR_KEYWORD, one.arg in function.defaults)
    if signature.vararg:
        yield Parameter(signature.vararg.arg, Passing.EXTRA_POSITIONALS)
    for one in signature.kwonlyargs:
        yield _parameter(one.arg, Passing.KEYWORD_ONLY, one.arg in function.defaults)
    if signature.kwarg:
        yield Parameter(signature.kwarg.arg, Passing.EXTRA_KEYWORDS)


def _partly_called(callee: Callee | NotFollowed, partial: Partial) -> Callee | NotFollowed:
    """A bound method, or `functools.partial`. As in `inspect.signature`, a keyword given closes the places after it."""
    given = partial.arguments
    if isinstance(callee, NotFollowed):
        return callee
    if given.rest is not None:
        return NotFollowed("the arguments that `functools.partial` gives its function are not known")
    to_fill = len(given.positional)
    places_are_closed = False
    parameters = []
    for parameter in callee.parameters:
        if to_fill and parameter.passing in _BY_PLACE:
            to_fill -= 1
            continue
        if parameter.name in given.keywords and parameter.passing is not Passing.POSITIONAL_ONLY:
            places_are_closed |= parameter.passing is Passing.POSITIONAL_OR_KEYWORD
            parameter = replace(parameter, has_default=True)
        if places_are_closed and parameter.passing is Passing.EXTRA_POSITIONALS:
            continue
        if places_are_closed and parameter.passing is Passing.POSITIONAL_OR_KEYWORD:
            parameter = replace(parameter, passing=Passing.KEYWORD_ONLY)
        parameters.append(parameter)
    return replace(callee, parameters=tuple(parameters))


@lru_cache(maxsize=256)
def _returned_lengths(function: FunctionNode) -> tuple[int, ...]:
    """The length of each tuple that it returns, if every `return` is a tuple written out."""
    lengths = []
    for result in _results(function):
        if not isinstance(result, ast.Tuple) or any(isinstance(member, ast.Starred) for member in result.elts):
            return ()
        lengths.append(len(result.elts))
    return tuple(lengths)


@lru_cache(maxsize=256)
def _results(function: FunctionNode) -> list[ast.expr | None]:
    if isinstance(function, ast.Lambda):
        return [function.body]
    results = []
    waiting: list[ast.AST] = list(reversed(function.body))
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Return):
            results.append(node.value)
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for field in ("finalbody", "orelse", "handlers", "cases", "body"):
                waiting += reversed(getattr(node, field, ()))
    return results
