"""`inspect.signature`, and comparing the annotations in it. Wrappers use both to adjust what they register."""

from __future__ import annotations

import ast

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import (
    CONSTANTS,
    MISSING,
    Class,
    Function,
    Imported,
    Instance,
    Unknown,
    Value,
)
from schemacheck.readers.python.printing import as_code

_EMPTY = Imported("inspect", ("Parameter", "empty"))
_NAMES_OF_EMPTY = (_EMPTY.dotted, "inspect.Signature.empty", "inspect._empty")
# Each of these is a different object from the others, and from any generic type or union.
_DISTINCT_TYPES = {f"builtins.{name}" for name in ("int", "float", "bool", "str", "list", "tuple")}
_GENERICS = ("typing.Optional", "typing.List", "typing.Tuple", "typing.Sequence", "builtins.list", "builtins.tuple")
_SOME_OTHER_OBJECT = "other"


def unwrapped(machine: Machine, function: Value) -> Value:
    """The function behind any number of `functools.wraps`."""
    seen = set()
    while isinstance(function, Function) and "__wrapped__" in function.attributes and function not in seen:
        seen.add(function)
        function = machine.force(function.attributes["__wrapped__"])
    return function


def is_replaced(function: Function) -> bool:
    """Whether code has given the function another signature than the one that it was written with."""
    return "__signature__" in function.attributes or "__annotations__" in function.attributes


def has_lazy_annotations(function: Function) -> bool:
    return function.scope.module.names.get("annotations") == Imported("__future__", ("annotations",))


def signature(machine: Machine, function: Value) -> Value:
    """MISSING unless the function is known and has only plain parameters."""
    function = unwrapped(machine, function)
    if not isinstance(function, Function) or is_replaced(function):
        return MISSING
    if function.node.args.vararg or function.node.args.kwarg:
        return MISSING
    machine.inspected[machine.calls[:1]] = function
    parameters = machine.new_table()
    for parameter in function.parameters:
        parameters.entries[parameter.arg] = _record(
            "Parameter",
            name=parameter.arg,
            annotation=_annotation(machine, function, parameter.annotation),
            default=function.defaults.get(parameter.arg, _EMPTY),
        )
    returns = _annotation(machine, function, function.return_annotation)
    return _record("Signature", parameters=parameters, return_annotation=returns)


def _record(class_name: str, **attributes: Value) -> Instance:
    return Instance(Class(class_name), attributes={**attributes, "empty": _EMPTY})


def _annotation(machine: Machine, function: Function, node: ast.expr | None) -> Value:
    if node is None:
        return _EMPTY
    if has_lazy_annotations(function):
        return as_code(node)
    return machine.evaluate(function.scope, node)


def are_same_type(machine: Machine, left: Value, right: Value) -> bool | None:
    """Whether two annotations are one type, or None if that is not known."""
    left_identity = _identity(machine, left)
    right_identity = _identity(machine, right)
    if left_identity is None or right_identity is None or left_identity == right_identity == _SOME_OTHER_OBJECT:
        return None
    return left_identity == right_identity


def _identity(machine: Machine, value: Value) -> str | None:
    """The name of a distinct type, `_SOME_OTHER_OBJECT` for what is surely none of those, or None."""
    if isinstance(value, Imported):
        if value.dotted in _NAMES_OF_EMPTY:
            return _EMPTY.dotted
        if value.dotted in _DISTINCT_TYPES or machine.host.is_distinct_type(value):
            return value.dotted
    if isinstance(value, (*CONSTANTS, Class)) or _is_generic_or_optional(value):
        return _SOME_OTHER_OBJECT
    return None


def _is_generic_or_optional(value: Value) -> bool:
    if not isinstance(value, Unknown):
        return False
    if value.operation == "[]":
        origin = value.parts[0]
        return isinstance(origin, Imported) and origin.dotted in _GENERICS
    return value.operation == "BitOr" and None in value.parts
