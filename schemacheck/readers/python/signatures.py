"""`inspect.signature`, and comparing the annotations in it: wrappers use both to adjust an inferred schema."""

from __future__ import annotations

import ast

from schemacheck.readers.python import definitions, expressions, names
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import MISSING, Class, Function, Imported, Instance, Table, Unknown, Value

_EMPTY = Imported("inspect", ("Parameter", "empty"))
# Each of these is a different object from the others, and from any generic type or union.
_OBJECTS = {
    **{f"builtins.{name}": name for name in ("int", "float", "bool", "str", "list", "tuple")},
    **{f"torch.{name}": name for name in ("Tensor", "dtype", "device", "Generator", "SymInt")},
    **dict.fromkeys((_EMPTY.dotted, "inspect.Signature.empty", "inspect._empty"), "empty"),
}
_GENERICS = ("typing.Optional", "typing.List", "typing.Tuple", "typing.Sequence", "builtins.list", "builtins.tuple")


def unwrapped(machine: Machine, function: Value) -> Value:
    seen = set()
    while isinstance(function, Function) and "__wrapped__" in function.attributes and function not in seen:
        seen.add(function)
        function = names.force(machine, function.attributes["__wrapped__"])
    return function


def is_replaced(function: Function) -> bool:
    return bool(function.attributes.keys() & {"__signature__", "__annotations__"})


def signature(machine: Machine, function: Value) -> Value:
    """MISSING unless the function is known and has only plain parameters."""
    function = unwrapped(machine, function)
    if not isinstance(function, Function) or is_replaced(function):
        return MISSING
    if function.node.args.vararg or function.node.args.kwarg:
        return MISSING
    machine.inspected[machine.calls[:1]] = function
    parameters: dict[Value, Value] = {
        one.arg: _record(
            "Parameter",
            name=one.arg,
            annotation=_annotation(machine, function, one.annotation),
            default=function.defaults.get(one.arg, _EMPTY),
        )
        for one in definitions.parameters(function)
    }
    returns = _annotation(machine, function, getattr(function.node, "returns", None))
    return _record("Signature", parameters=Table(parameters, doubt=machine.doubt), return_annotation=returns)


def _record(kind: str, **attributes: Value) -> Instance:
    return Instance(Class(kind), attributes={**attributes, "empty": _EMPTY})


def _annotation(machine: Machine, function: Function, node: ast.expr | None) -> Value:
    if node is None:
        return _EMPTY
    if function.scope.module.names.get("annotations") == Imported("__future__", ("annotations",)):
        return ast.unparse(node)
    return expressions.evaluate(machine, function.scope, node)


def same(left: Value, right: Value) -> bool | None:
    """Whether two annotations are one type, or None if that is not known."""
    kinds = _kind(left), _kind(right)
    return None if None in kinds or not any(kinds) else kinds[0] == kinds[1]


def _kind(value: Value) -> str | None:
    """The name of one of `_OBJECTS`, or empty for what is surely none of them."""
    if isinstance(value, Imported):
        return _OBJECTS.get(value.dotted)
    if isinstance(value, Unknown) and value.operation == "[]":
        return "" if isinstance(origin := value.parts[0], Imported) and origin.dotted in _GENERICS else None
    if isinstance(value, Unknown) and value.operation == "BitOr":
        return "" if None in value.parts else None
    return "" if value is None or isinstance(value, str | int | float | Class) else None
