"""What PyTorch's printing loses. What a dump could not have shown is no finding against it."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache

from schemacheck.schema.defaults import repeated
from schemacheck.schema.subtyping import INTEGERS, is_variable, optional, rebuilt, seen_marks
from schemacheck.schema.values import (
    CLASS_PREFIX,
    ENUMS,
    LIST,
    OPTIONAL,
    Argument,
    Default,
    Signature,
    Type,
    map_arguments,
    map_types,
    marked,
)

_OPAQUE = "PyObject"
BUILT_IN = INTEGERS | {
    *("Tensor", "float", "complex", "bool", "str", "Scalar", "SymBool", "Device", "Stream", "Storage", "Generator"),
    *("QScheme", "Quantizer", "Capsule", "Any", "AnyClassType", "AnyEnumType", "NoneType", "()"),
}


class Spelling(IntEnum):
    """How much of a schema its text shows, from least to most."""

    LEGACY = 0  # printed by PyTorch before 1.13
    PRINTED = 1
    DECLARED = 2


def on_equal_terms(
    old: Signature, old_spelling: Spelling, new: Signature, new_spelling: Spelling
) -> tuple[Signature, Signature]:
    """Reduce the side that shows more to what the other side could have shown."""
    if old_spelling < new_spelling:
        return old, _reduced(new, old, old_spelling)
    if new_spelling < old_spelling:
        return _reduced(old, new, new_spelling), new
    return old, new


def _reduced(full: Signature, dumped: Signature, spelling: Spelling) -> Signature:
    parts = dumped.arguments + dumped.returns
    # A line that shows more than a dump can was written by hand, and is taken at its word.
    if any(_printed_type(part.type, spelling) != part.type for part in parts):
        return full
    if any(inner.name == _OPAQUE for part in parts for inner in part.type.walk()):
        full = map_types(full, _as_opaque)
    listed = {part.name for part in parts if part.default and "," in part.default.written}

    def reduce(argument: Argument) -> Argument:
        type_ = _printed_type(argument.type, spelling)
        default = argument.default if argument.name in listed else _printed_default(argument)
        if type_ == argument.type and default is argument.default:
            return argument
        return Argument(argument.name, type_, default, argument.keyword_only)

    return map_arguments(full, reduce)


def _as_opaque(type_: Type) -> Type:
    known = type_.args or type_.name in BUILT_IN or type_.name.startswith(CLASS_PREFIX)
    return type_ if known or (is_variable(type_) and "." not in type_.name) else Type(_OPAQUE, (), type_.alias)


def _printed_default(argument: Argument) -> Default | None:
    """PyTorch prints a plain `int` list of equal elements as one number, which reads back as N of them."""
    default, type_ = argument.default, argument.type
    if default is None or type_.size is None or type_.args[0].name != "int" or (one := repeated(default)) is None:
        return default
    return Default("list", (one,) * type_.size, default.written) if type_.size < 64 else default


@lru_cache(maxsize=16384)
def _printed_type(type_: Type, spelling: Spelling, lists: int = 0) -> Type:
    """Marks show on the outer two levels of lists, and nowhere inside other containers."""
    alias = type_.alias if lists < 2 else None
    if type_.name == OPTIONAL:
        return optional(_printed_type(type_.required, spelling, lists))
    if type_.name == LIST:
        if lists == 1 and (marks := seen_marks(type_)):
            alias = marks[0]
        return Type(LIST, (_printed_type(type_.args[0], spelling, lists + 1),), alias, type_.size)
    name = "int" if spelling is Spelling.LEGACY and type_.name in ENUMS else type_.name
    return marked(rebuilt(name, tuple(arg.map(as_contained) for arg in type_.args)), alias)


def as_contained(type_: Type) -> Type:
    """What PyTorch keeps of a part of a tuple, dict or union."""
    return rebuilt("int" if type_.name in INTEGERS else type_.name, type_.args)
