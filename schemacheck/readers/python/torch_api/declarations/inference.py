"""The schema that `torch.library.infer_schema` gives for a function's annotations and defaults."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import containers, signatures, strings
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Function,
    Items,
    Unknown,
    Value,
    options,
    unknown,
)
from schemacheck.readers.python.torch_api.declarations import defaults, hints, refusals
from schemacheck.readers.python.torch_api.names import dotted_name

# An unknown part of a schema starts its operation with this, and goes on to say why it is unknown.
_OBSTACLE = "cannot infer: "


class Tags(Struct, frozen=True):
    names: frozenset[str] = frozenset()
    # False if there may be more.
    are_known: bool = True


class _Mutation(Struct, frozen=True):
    """What `mutates_args` says."""

    names: frozenset[Value] = frozenset()
    every_tensor: bool = False
    # Set where `mutates_args` could not be read.
    obstacle: Unknown | None = None


def infer(machine: Machine, function: Value, mutates: Value, tags: Value) -> Value:
    """The schema from its opening bracket on. What cannot be inferred is an unknown part that says why."""
    return for_each_option(machine, partial(_schema, machine, read_tags(machine, tags).names), function, mutates)


def call_infer_schema(machine: Machine, arguments: Arguments) -> Value:
    mutates = arguments.get_or_unknown(1, "mutates_args", MISSING)
    function = arguments.get_or_unknown(0, "prototype_function")
    schema = infer(machine, function, mutates, arguments.keywords.get("tags"))

    def with_name(name: Value, text: Value) -> Value:
        return text if name is None else strings.concatenate(machine, name, text)

    return for_each_option(machine, with_name, arguments.get_or_unknown(None, "op_name"), schema)


def obstacle(schema: Value) -> str:
    """Why a schema is not known."""
    for part in unknown_parts(schema):
        if part.operation.startswith(_OBSTACLE):
            return part.operation.removeprefix(_OBSTACLE)
    return "its schema is computed when the code runs"


def unknown_parts(schema: Value) -> Iterator[Unknown]:
    waiting = [schema]
    seen = set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Unknown) and value not in seen:
            yield value
            seen.add(value)
            waiting += reversed(value.parts)


def read_tags(machine: Machine, tags: Value) -> Tags:
    """What `tags=` gives, which is one tag or several."""
    members: list[Value] = []
    are_known = True
    for option in options(machine.force(tags)):
        if isinstance(option, Items):
            members += map(machine.force, option.values)
            are_known &= option.rest is None
        elif option is not None:
            members.append(option)
    names = set()
    for member in members:
        for tag in options(member):
            module, _, name = dotted_name(tag).rpartition(".")
            if module in ("torch.Tag", "torch._C.Tag"):
                names.add(name)
            else:
                are_known = False
    return Tags(frozenset(names), are_known)


def refusal(machine: Machine, function: Value, mutates: Value) -> str | None:
    """Why inferring certainly fails, if it does."""
    function = signatures.unwrapped(machine, machine.force(function))
    if not isinstance(function, Function) or function.decorated_as or signatures.is_replaced(function):
        return None
    files = {function.scope.source.path, *(site.path for site in machine.calls)}
    if any(machine.source(path).text.offsets("__annotations__") for path in files):
        # Some code on the way may fill them in.
        return None
    return refusals.refusal(machine, function, _mutation(machine, machine.force(mutates)).names)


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
        reason = "its function's signature is set when the code runs"
        pieces = [_cannot(reason, function, *function.attributes.values())]
    else:
        pieces = _pieces(machine, function, _mutation(machine, mutates), tags)
    return for_each_option(machine, partial(strings.concatenate, machine), "(", *pieces)


def _mutation(machine: Machine, mutates: Value) -> _Mutation:
    if mutates is None or mutates is MISSING:
        return _Mutation()
    if mutates == "unknown":
        return _Mutation(every_tensor=True)
    members = containers.members(machine, mutates)
    names = frozenset(map(machine.force, members.values))
    if members.exact and not isinstance(mutates, str) and all(isinstance(name, str) for name in names):
        return _Mutation(names)
    return _Mutation(obstacle=_cannot("its mutates_args is not known", mutates))


def _pieces(machine: Machine, function: Function, mutation: _Mutation, tags: frozenset[str]) -> list[Value]:
    """The strings and unknown parts that follow the opening bracket."""
    pieces: list[Value] = [mutation.obstacle] if mutation.obstacle else []
    written_tensors = []
    for index, parameter in enumerate(function.parameters):
        name = parameter.arg
        kind = _parameter_type(machine, function, parameter)
        is_tensor = isinstance(kind, str) and kind.startswith("Tensor")
        if is_tensor and (name in mutation.names or mutation.every_tensor):
            written_tensors.append(f"Tensor(a{index}!)")
            kind = written_tensors[-1] + str(kind).removeprefix("Tensor")
        elif name in mutation.names:
            kind = _cannot(f"'{name}' is in mutates_args and is not known to be a tensor", kind)
        pieces += [_separator(function, index), kind, f" {name}"]
        if name in function.defaults:
            pieces += ["=", for_each_option(machine, partial(_default, machine, name), function.defaults[name])]
    strays = mutation.names - {parameter.arg for parameter in function.parameters}
    if strays:
        pieces.append(_cannot("its mutates_args names no parameter", *sorted(map(str, strays))))
    return [*pieces, ") -> ", _returns(machine, function, tags, written_tensors)]


def _separator(function: Function, index: int) -> str:
    """What stands before a parameter."""
    separator = ", " if index else ""
    if index == len(function.node.args.args):
        separator += "*, "
    return separator


def _parameter_type(machine: Machine, function: Function, parameter: ast.arg) -> Value:
    subject = f"the type of '{parameter.arg}'"
    if parameter.annotation is None:
        return _cannot(f"{subject} is not annotated")
    annotation = machine.evaluate(function.scope, parameter.annotation)
    return hints.parameter_type(machine, function.scope, annotation) or _no_schema_type(subject, annotation)


def _returns(machine: Machine, function: Function, tags: frozenset[str], written_tensors: list[str]) -> Value:
    if "inplace" in tags:
        return "Tensor(a0!)"
    if "out" in tags and len(written_tensors) == 1:
        return written_tensors[0]
    if "out" in tags and written_tensors:
        return f"({', '.join(written_tensors)})"
    if function.return_annotation is None:
        return _cannot("its return type is not annotated")
    annotation = machine.evaluate(function.scope, function.return_annotation)
    return hints.return_type(machine, function.scope, annotation) or _no_schema_type("its return type", annotation)


def _no_schema_type(subject: str, annotation: Value) -> Unknown:
    return _cannot(f"{subject} is not one that is known to have a schema", annotation)


def _default(machine: Machine, parameter: str, value: Value) -> Value:
    return defaults.format_default(machine, value) or _cannot(f"the default of '{parameter}' is not known", value)
