"""The schema that `torch.library.infer_schema` gives for a function's annotations and defaults."""

from __future__ import annotations

import ast
from functools import partial

from schemacheck.readers.python import defaults, definitions, expressions, hints, names, operations, signatures
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    MISSING,
    Function,
    Imported,
    Items,
    Unknown,
    Value,
    options,
    unknown,
)

_OBSTACLE = "cannot infer: "


def infer(machine: Machine, function: Value, mutates: Value, tags: Value) -> Value:
    """The schema from its opening bracket on. What cannot be inferred is an unknown part that says why."""
    return operations.each(machine, partial(_schema, machine, tag_names(machine, tags)), function, mutates)


def obstacle(schema: Value) -> str:
    """Why a schema is not known."""
    waiting, seen = [schema], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Unknown) and value not in seen:
            if value.operation.startswith(_OBSTACLE):
                return value.operation.removeprefix(_OBSTACLE)
            seen.add(value)
            waiting += reversed(value.parts)
    return "its schema is computed when the code runs"


def tag_names(machine: Machine, tags: Value) -> frozenset[str]:
    found = []
    for one in options(names.force(machine, tags)):
        found += [names.force(machine, tag) for tag in one.values] if isinstance(one, Items) else [one]
    dotted = [tag.dotted.rpartition(".") for one in found for tag in options(one) if isinstance(tag, Imported)]
    return frozenset(name for front, _, name in dotted if front in ("torch.Tag", "torch._C.Tag"))


def _cannot(reason: str, *parts: Value) -> Unknown:
    return unknown(_OBSTACLE + reason, *parts)


def _schema(machine: Machine, tags: frozenset[str], function: Value, mutates: Value) -> Value:
    function = signatures.unwrapped(machine, function)
    pieces: list[Value]
    if not isinstance(function, Function):
        pieces = [_cannot("its function is not known", function, mutates)]
    elif function.node.args.posonlyargs or function.node.args.vararg or function.node.args.kwarg:
        pieces = [_cannot("its function has positional-only or variable arguments", function, mutates)]
    elif signatures.is_replaced(function):
        pieces = [
            _cannot("its function's signature is set when the code runs", function, *function.attributes.values())
        ]
    else:
        pieces = _pieces(machine, function, _mutated(machine, mutates), tags)
    return operations.each(machine, partial(operations.concatenate, machine), "(", *pieces)


def _mutated(machine: Machine, mutates: Value) -> frozenset[Value] | str | Unknown:
    if mutates is None or mutates is MISSING:
        return frozenset()
    if mutates == "unknown":
        return "unknown"
    members = operations.members(machine, mutates)
    found = frozenset(names.force(machine, member) for member in members.values)
    if members.exact and not isinstance(mutates, str) and all(isinstance(name, str) for name in found):
        return found
    return _cannot("its mutates_args is not known", mutates)


def _pieces(
    machine: Machine, function: Function, mutated: frozenset[Value] | str | Unknown, tags: frozenset[str]
) -> list[Value]:
    pieces: list[Value] = [mutated] if isinstance(mutated, Unknown) else []
    written = []
    parameters = definitions.parameters(function)
    for index, parameter in enumerate(parameters):
        pieces.append((", " if index else "") + ("*, " if index == len(function.node.args.args) else ""))
        kind = _type(machine, function, parameter.annotation, parameter.arg)
        named = isinstance(mutated, frozenset) and parameter.arg in mutated
        if isinstance(kind, str) and kind.startswith("Tensor") and (named or mutated == "unknown"):
            written.append(f"Tensor(a{index}!)")
            kind = written[-1] + kind.removeprefix("Tensor")
        elif named:
            kind = _cannot(f"'{parameter.arg}' is in mutates_args and is not known to be a tensor", kind)
        pieces += [kind, f" {parameter.arg}"]
        if parameter.arg in function.defaults:
            default = function.defaults[parameter.arg]
            pieces += ["=", operations.each(machine, partial(_default, machine, parameter.arg), default)]
    if isinstance(mutated, frozenset) and (strays := mutated - {parameter.arg for parameter in parameters}):
        pieces.append(_cannot("its mutates_args names no parameter", *sorted(map(str, strays))))
    returns = _type(machine, function, getattr(function.node, "returns", None), "")
    if "inplace" in tags:
        returns = "Tensor(a0!)"
    elif "out" in tags and written:
        returns = written[0] if len(written) == 1 else f"({', '.join(written)})"
    return [*pieces, ") -> ", returns]


def _type(machine: Machine, function: Function, node: ast.expr | None, parameter: str) -> Value:
    what = f"the type of '{parameter}'" if parameter else "its return type"
    if node is None:
        return _cannot(f"{what} is not annotated")
    value = expressions.evaluate(machine, function.scope, node)
    read = hints.parameter_type if parameter else hints.return_type
    return read(machine, function.scope, value) or _cannot(f"{what} is not one that is known to have a schema", value)


def _default(machine: Machine, parameter: str, value: Value) -> Value:
    return defaults.written(machine, value) or _cannot(f"the default of '{parameter}' is not known", value)
