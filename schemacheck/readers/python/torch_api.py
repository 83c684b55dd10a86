"""The functions of PyTorch that declare operators, under all the names that they have had."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from schemacheck.readers.python import declaring, defaults, hints, inference, names, operations
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    MISSING,
    Arguments,
    Class,
    Imported,
    Instance,
    Partial,
    Value,
    options,
    unknown,
)

_INIT = Imported("torch.library", ("Library", "__init__"))
_DEFINE = Imported("torch.library", ("Library", "define"))
_LIBRARY_NAMES = ("torch.library.Library", "torch.library._scoped_library")
# Where PyTorch itself is the tree, these files are the functions that are modelled here, and declare nothing.
OWN_FILES = (
    "torch/library.py",
    "torch/_library/custom_ops.py",
    "torch/_library/triton.py",
    "torch/_custom_ops.py",
    "torch/_custom_op/impl.py",
)
_NEVER_IN_THE_TREE = ("torch.library.", "torch.types.", "torch.Tag.", "torch._C.", "torch.ops.")


def is_known(value: Value) -> bool:
    """Whether a name keeps the meaning that it has here, even where PyTorch's own source is the tree."""
    if not isinstance(value, Imported):
        return False
    if value.module == "typing":
        return len(value.names) == 1 and value.names[0] in hints.GENERICS
    dotted = value.dotted
    return dotted.startswith("torch.") and (
        dotted in _FUNCTIONS or dotted.startswith(_NEVER_IN_THE_TREE) or dotted.count(".") == 1
    )


def declares(value: Imported) -> bool:
    return value.dotted in _DECLARING


def infers(value: Value) -> bool:
    return isinstance(value, Imported) and value.dotted in _INFERRERS


def is_method(value: Value) -> bool:
    return value is _INIT or value is _DEFINE


def as_class(value: Value) -> Value:
    """`Library` is a class like any other, so that a project can derive from it."""
    if isinstance(value, Imported) and value.dotted in _LIBRARY_NAMES:
        return _library_class()
    return value


def library(machine: Machine, callee: Value, arguments: Arguments) -> Instance | None:
    """One value serves for every `Library` of a namespace, so that making it again in a branch adds no alternative."""
    if not (isinstance(callee, Imported) and callee.dotted in _LIBRARY_NAMES):
        return None
    namespace = names.force(machine, arguments.get(0, "ns"))
    if not isinstance(namespace, str):
        return None
    return machine.libraries.setdefault(namespace, Instance(_library_class(), attributes={"ns": namespace}))


def own_library(name: Imported) -> Instance | None:
    """The library of PyTorch's own that a name stands for, among those to which other projects add operators."""
    if name.names[-1:] == ("quantized_decomposed_lib",) and name.dotted.startswith("torch.ao."):
        return Instance(_library_class(), attributes={"ns": "quantized_decomposed"})
    return None


def _library_class() -> Class:
    return Class("Library", attributes={"__init__": _INIT, "define": _DEFINE})


def call(machine: Machine, callee: Imported, arguments: Arguments) -> Value:
    function = _FUNCTIONS.get(callee.dotted)
    return function(machine, arguments) if function else MISSING


def given(arguments: Arguments, index: int | None, keyword: str, default: Value = None) -> Value:
    """An argument. Where it may hide in a `**` whose members are not known, it is unknown too."""
    return arguments.get(index, keyword, default if arguments.rest is None else unknown(keyword, arguments.rest))


def _init(machine: Machine, arguments: Arguments) -> Value:
    names.set_attribute(machine, arguments.get(0, "self"), "ns", given(arguments, 1, "ns"))
    return None


def _library_define(machine: Machine, arguments: Arguments) -> Value:
    namespace = names.attribute(machine, given(arguments, 0, "self"), "ns")
    schema = given(arguments, 1, "schema")
    declaring.declare(machine, namespace, schema, arguments.get(None, "tags", None))
    return operations.each(
        machine, lambda text: text.partition("(")[0] if isinstance(text, str) else unknown("name", text), schema
    )


def _define(machine: Machine, arguments: Arguments) -> Value:
    schema = given(arguments, 1, "schema")
    for first in options(names.force(machine, given(arguments, 0, "qualname"))):
        named = isinstance(forced := names.force(machine, schema), str) and not forced.lstrip().startswith("(")
        if isinstance(first, Instance) or (named and not isinstance(first, str)):
            declaring.declare(machine, names.attribute(machine, first, "ns"), schema, None)
        else:
            declaring.declare_named(machine, None, first, schema, arguments.get(None, "tags", None))
    return unknown("define")


def _custom_op(itself: Imported, machine: Machine, arguments: Arguments) -> Value:
    function = arguments.get(1, "fn", None)
    if function is None:
        keywords = {key: value for key, value in arguments.keywords.items() if key not in ("name", "fn")}
        waiting = Partial(itself, Arguments([given(arguments, 0, "name")], keywords, arguments.rest))
        if not arguments.positional and arguments.rest is not None:
            declaring.unresolved(machine, "its arguments are not known", [arguments.rest])
        return waiting
    tags = arguments.get(None, "tags", None)
    mutates = given(arguments, None, "mutates_args", MISSING)
    for schema in options(names.force(machine, given(arguments, None, "schema"))):
        if schema is None:
            schema = inference.infer(machine, function, mutates, tags)
        declaring.declare_named(machine, None, given(arguments, 0, "name"), schema, tags)
    return function


def _old_custom_op(itself: Imported, machine: Machine, arguments: Arguments) -> Value:
    """Its second argument is a schema or a function, and nothing is mutated."""
    name = given(arguments, 0, "qualname")
    keyword = "manual_schema" if "manual_schema" in arguments.keywords else "func_or_schema"
    second = names.force(machine, arguments.get(1, keyword, None))
    if second is None:
        return Partial(itself, Arguments([name]))
    if isinstance(second, str):
        declaring.declare_named(machine, None, name, second, None)
        return unknown("custom_op")
    declaring.declare_named(machine, None, name, inference.infer(machine, second, MISSING, None), None)
    return second


def _infer_schema(machine: Machine, arguments: Arguments) -> Value:
    mutates = given(arguments, 1, "mutates_args", MISSING)
    schema = inference.infer(
        machine, given(arguments, 0, "prototype_function"), mutates, arguments.get(None, "tags", None)
    )

    def named(name: Value, text: Value) -> Value:
        return text if name is None else operations.concatenate(machine, name, text)

    return operations.each(machine, named, given(arguments, None, "op_name"), schema)


def _device(machine: Machine, arguments: Arguments) -> Value:
    return unknown(defaults.DEVICE, *(names.force(machine, value) for value in arguments.all()))


_CUSTOM_OPS = (
    "torch.library.custom_op",
    "torch.library.triton_op",
    "torch._library.custom_op",
    "torch._library.triton_op",
    "torch._library.custom_ops.custom_op",
    "torch._library.triton.triton_op",
)
_OLD_CUSTOM_OPS = ("torch._custom_ops.custom_op", "torch._custom_op.impl.custom_op")
_INFERRERS = (
    "torch.library.infer_schema",
    "torch._library.infer_schema.infer_schema",
    "torch._custom_op.impl.infer_schema",
)
_DECLARING: dict[str, Callable[[Machine, Arguments], Value]] = {
    _DEFINE.dotted: _library_define,
    "torch.library.define": _define,
    **{name: partial(_custom_op, Imported(name)) for name in _CUSTOM_OPS},
    **{name: partial(_old_custom_op, Imported(name)) for name in _OLD_CUSTOM_OPS},
}
_FUNCTIONS = {**_DECLARING, **dict.fromkeys(_INFERRERS, _infer_schema), _INIT.dotted: _init, "torch.device": _device}
