"""The schema type that an annotation stands for."""

from __future__ import annotations

import ast
from typing import TypeAlias

from schemacheck import limits
from schemacheck.readers.python.files.text import Text
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import Choice, Imported, Items, Scope, Unknown, Value

# A type is held as the members of a union, so that order, nesting and spelling do not matter.
_Union: TypeAlias = frozenset[str]

_NONE: _Union = frozenset({"None"})
_NUMBER: _Union = frozenset({"SymInt", "float", "bool"})
_PLAIN_TYPES = {
    "torch.Tensor": "Tensor",
    "torch._tensor.Tensor": "Tensor",
    "builtins.int": "SymInt",
    "builtins.float": "float",
    "builtins.bool": "bool",
    "builtins.str": "str",
    "torch.dtype": "ScalarType",
    "torch.device": "Device",
    "torch.Generator": "torch._C.Generator",
    "torch._C.Generator": "torch._C.Generator",
    "torch.types._int": "SymInt",
    "torch.types._float": "float",
    "torch.types._bool": "bool",
    "torch.types._dtype": "ScalarType",
    "torch.types._device": "Device",
    "torch.distributed.distributed_c10d.GroupName": "str",
}
_NAMED_TYPES = {"torch.types.Number": _NUMBER, **{name: frozenset({kind}) for name, kind in _PLAIN_TYPES.items()}}
# Other names of the same classes.
_ALIASES = {
    "types.NoneType": _NONE,
    "torch._prims_common.TensorLike": frozenset({"Tensor"}),
    "torch._prims_common.TensorLikeType": frozenset({"Tensor"}),
}
# Many of torch's modules hand these on, as `torch.types.Tensor` and `torch._C.dtype` do.
_EXPORTED_WIDELY = ("Tensor", "dtype", "device")
# These modules have a `device` of their own, which is a context manager.
_OTHER_DEVICES = ("torch.cuda.", "torch.xpu.", "torch.mtia.")
_LISTS = ("typing.List", "typing.Sequence", "builtins.list", "collections.abc.Sequence")
TUPLES = ("typing.Tuple", "builtins.tuple")


def parameter_type(machine: Machine, scope: Scope, annotation: Value) -> str | None:
    """None if the annotation is not known to have a schema type."""
    text = return_type(machine, scope, annotation)
    return None if text is None or text.startswith("(") else text


def return_type(machine: Machine, scope: Scope, annotation: Value) -> str | None:
    union = _union_of(machine, scope, annotation, depth=0)
    return None if union is None else _format_type(union)


def _format_type(union: _Union) -> str | None:
    if union == _NONE:
        return "()"
    kinds = union - _NONE
    if kinds == _NUMBER:
        text = "Scalar"
    elif len(kinds) == 1:
        (text,) = kinds
    else:
        return None
    return f"{text}?" if "None" in union else text


def _union_of(machine: Machine, scope: Scope, value: Value, depth: int) -> _Union | None:
    def inner(part: Value) -> _Union | None:
        return _union_of(machine, scope, part, depth + 1)

    machine.spend()
    if depth > limits.TYPE_NESTING:
        return None
    if not (isinstance(value, Imported) and value.dotted in _NAMED_TYPES):
        value = machine.force(value)
    if value is None:
        return _NONE
    if isinstance(value, Imported):
        return _named_type(machine, value.dotted)
    if _is_type_of_none(value) and not machine.reads_as_earlier:
        return _NONE
    if isinstance(value, str):
        return inner(_evaluate_quoted(machine, scope, value))
    if isinstance(value, Choice):
        # A fallback for when an import fails is no type that an operator could be declared with.
        found = {inner(option) for option in value.options} - {None, _NONE}
        return found.pop() if len(found) == 1 else None
    if isinstance(value, Unknown) and value.operation == "BitOr":
        return _generic("typing.Union", [inner(part) for part in value.parts])
    if isinstance(value, Unknown) and value.operation == "[]" and isinstance(value.parts[0], Imported):
        index = value.parts[1]
        parameters = index.values if isinstance(index, Items) else [index]
        return _generic(value.parts[0].dotted, [inner(part) for part in parameters])
    return None


def _named_type(machine: Machine, name: str) -> _Union | None:
    if name in _NAMED_TYPES or machine.reads_as_earlier:
        return _NAMED_TYPES.get(name)
    last_name = name.rpartition(".")[2]
    if name.startswith("torch.") and last_name in _EXPORTED_WIDELY and not name.startswith(_OTHER_DEVICES):
        return _NAMED_TYPES[f"torch.{last_name}"]
    return _ALIASES.get(name)


def _is_type_of_none(value: Value) -> bool:
    return isinstance(value, Unknown) and value.parts == (Imported("builtins", ("type",)), None)


def _evaluate_quoted(machine: Machine, scope: Scope, text: str) -> Value:
    machine.spend(len(text))
    syntax = Text(text.strip().encode(errors="replace")).syntax
    if isinstance(syntax, ast.Module) and len(syntax.body) == 1 and isinstance(syntax.body[0], ast.Expr):
        return machine.evaluate(scope, syntax.body[0].value)
    return Unknown(text)


def _generic(origin: str, parameters: list[_Union | None]) -> _Union | None:
    """`origin[parameters]`."""
    origin = origin.replace("typing_extensions.", "typing.")
    unions = [union for union in parameters if union is not None]
    if len(unions) < len(parameters):
        return None
    if origin == "typing.Union" and unions:
        return frozenset().union(*unions)
    if origin == "typing.Optional" and unions:
        return _NONE.union(*unions)
    texts = [text for text in map(_format_type, unions) if text and not text.startswith("(")]
    if len(texts) < len(parameters):
        return None
    if origin in _LISTS and len(texts) == 1:
        return frozenset({f"{texts[0]}[]"})
    if origin in TUPLES and len(texts) == 1:
        return frozenset({f"(({texts[0]}))"})
    if origin in TUPLES:
        return frozenset({f"({', '.join(texts)})"})
    return None
