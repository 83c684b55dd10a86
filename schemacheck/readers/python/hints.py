"""The schema type that an annotation stands for."""

from __future__ import annotations

import ast

from schemacheck import limits
from schemacheck.readers.python import expressions, names
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.source import Text
from schemacheck.readers.python.values import Choice, Imported, Items, Scope, Unknown, Value

GENERICS = ("Optional", "Union", "List", "Sequence", "Tuple")

_NONE = frozenset({"None"})
_NUMBER = frozenset({"SymInt", "float", "bool"})
_PLAIN = {
    "torch.Tensor": frozenset({"Tensor"}),
    "torch._tensor.Tensor": frozenset({"Tensor"}),
    "builtins.int": frozenset({"SymInt"}),
    "builtins.float": frozenset({"float"}),
    "builtins.bool": frozenset({"bool"}),
    "builtins.str": frozenset({"str"}),
    "torch.dtype": frozenset({"ScalarType"}),
    "torch.device": frozenset({"Device"}),
    "torch.Generator": frozenset({"torch._C.Generator"}),
    "torch._C.Generator": frozenset({"torch._C.Generator"}),
    "torch.types.Number": _NUMBER,
    "torch.types._int": frozenset({"SymInt"}),
    "torch.types._float": frozenset({"float"}),
    "torch.types._bool": frozenset({"bool"}),
    "torch.types._dtype": frozenset({"ScalarType"}),
    "torch.types._device": frozenset({"Device"}),
    "torch.distributed.distributed_c10d.GroupName": frozenset({"str"}),
}
_LISTS = ("typing.List", "typing.Sequence", "builtins.list", "collections.abc.Sequence")
_TUPLES = ("typing.Tuple", "builtins.tuple")


def parameter_type(machine: Machine, scope: Scope, value: Value) -> str | None:
    text = return_type(machine, scope, value)
    return None if text is None or text.startswith("(") else text


def return_type(machine: Machine, scope: Scope, value: Value) -> str | None:
    return _written(_members(machine, scope, value, 0))


def _written(members: frozenset[str] | None) -> str | None:
    if members is None:
        return None
    if members == _NONE:
        return "()"
    kinds = members - _NONE
    kind = "Scalar" if kinds == _NUMBER else next(iter(kinds)) if len(kinds) == 1 else None
    return kind and kind + ("?" if "None" in members else "")


def _members(machine: Machine, scope: Scope, value: Value, depth: int) -> frozenset[str] | None:
    """A type as the members of a union, so that order, nesting and spelling do not matter. None if it has no schema."""
    machine.spend()
    if depth > limits.TYPE_NESTING:
        return None
    if isinstance(value, Imported) and value.dotted in _PLAIN:
        return _PLAIN[value.dotted]
    value = names.force(machine, value)
    if value is None:
        return _NONE
    if isinstance(value, Imported):
        return _PLAIN.get(value.dotted)
    if isinstance(value, str):
        return _members(machine, scope, _quoted(machine, scope, value), depth + 1)
    if isinstance(value, Choice):
        # A fallback for when an import fails is no type that an operator could be declared with.
        found = {_members(machine, scope, option, depth + 1) for option in value.options} - {None, _NONE}
        return found.pop() if len(found) == 1 else None
    if isinstance(value, Unknown) and value.operation == "BitOr":
        return _generic("typing.Union", [_members(machine, scope, part, depth + 1) for part in value.parts])
    if isinstance(value, Unknown) and value.operation == "[]" and isinstance(origin := value.parts[0], Imported):
        index = value.parts[1]
        given = index.values if isinstance(index, Items) else [index]
        return _generic(origin.dotted, [_members(machine, scope, part, depth + 1) for part in given])
    return None


def _quoted(machine: Machine, scope: Scope, text: str) -> Value:
    machine.spend(len(text))
    syntax = Text(text.strip().encode(errors="replace")).syntax
    if isinstance(syntax, ast.Module) and len(syntax.body) == 1 and isinstance(syntax.body[0], ast.Expr):
        return expressions.evaluate(machine, scope, syntax.body[0].value)
    return Unknown(text)


def _generic(origin: str, given: list[frozenset[str] | None]) -> frozenset[str] | None:
    origin = origin.replace("typing_extensions.", "typing.")
    known = [members for members in given if members is not None]
    if len(known) < len(given):
        return None
    if origin in ("typing.Union", "typing.Optional") and known:
        return frozenset().union(*known, _NONE if origin == "typing.Optional" else ())
    written = [text for text in map(_written, known) if text and not text.startswith("(")]
    if len(written) < len(given):
        return None
    if origin in _LISTS and len(written) == 1:
        return frozenset({f"{written[0]}[]"})
    if origin in _TUPLES:
        return frozenset({f"(({written[0]}))" if len(written) == 1 else f"({', '.join(written)})"})
    return None
