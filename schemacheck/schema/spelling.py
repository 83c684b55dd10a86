"""PyTorch drops some details when it prints a schema. Against such a dump, differences in them are ignored."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache

from schemacheck.schema.defaults import NUMBER, has_named_int_on_float, interpret, repeated
from schemacheck.schema.marks import seen_marks
from schemacheck.schema.parts import CLASS_PREFIX, ENUMS, LIST, OPTIONAL, TUPLE, Argument, Default, Type, marked
from schemacheck.schema.subtyping import INTEGERS, is_variable, optional, rebuilt
from schemacheck.schema.values import Signature, all_types, map_arguments, map_types

# The named types that PyTorch's parser knows.
BUILT_IN = INTEGERS | {
    *("Tensor", "float", "complex", "bool", "str", "Scalar", "SymBool", "Device", "Stream", "Storage", "Generator"),
    *("QScheme", "Quantizer", "Capsule", "Any", "AnyClassType", "AnyEnumType", "NoneType", TUPLE),
}
# How PyTorch prints any type that was registered from Python.
_OPAQUE = "PyObject"
# A default is not repeated for a list as long as this.
_LONG_LIST = 64


class Spelling(IntEnum):
    """How much of a schema its text shows, from least to most."""

    # Printed by PyTorch before 1.13, which showed `ScalarType`, `Layout` and `MemoryFormat` as `int`.
    LEGACY = 0
    PRINTED = 1
    DECLARED = 2


def on_equal_terms(
    old: Signature, old_spelling: Spelling, new: Signature, new_spelling: Spelling
) -> tuple[Signature, Signature]:
    """Reduce the side that shows more to what the other side could have shown."""
    if old_spelling < new_spelling:
        return old, _as_printed(new, like=old, spelling=old_spelling)
    if new_spelling < old_spelling:
        return _as_printed(old, like=new, spelling=new_spelling), new
    return old, new


def is_known_type(type_: Type) -> bool:
    """Whether it is a compound, a custom class or one of PyTorch's own. A type variable is none of these."""
    return bool(type_.args) or type_.name in BUILT_IN or type_.name.startswith(CLASS_PREFIX)


def as_contained(type_: Type) -> Type:
    """What PyTorch keeps of a part of a tuple, dict or union: no mark, no size and one integer type."""
    if type_.name in INTEGERS:
        return Type("int")
    return rebuilt(type_.name, type_.args)


def _as_printed(full: Signature, like: Signature, spelling: Spelling) -> Signature:
    """The `full` schema as it would be in the dump that `like` comes from."""
    dumped_items = like.arguments + like.returns
    # A line that shows more than a dump can was written by hand, and is taken at its word.
    if any(_printed_type(item.type, spelling) != item.type for item in dumped_items):
        return full
    if any(type_.name == _OPAQUE for type_ in all_types(like)):
        full = map_types(full, _as_opaque)
    # Where the dump spells a list out, it has lost nothing.
    spelt_out = {item.name for item in dumped_items if item.default and "," in item.default.written}

    def as_printed(argument: Argument) -> Argument:
        type_, default = _printed_type(argument.type, spelling), argument.default
        if default is not None and argument.name not in spelt_out:
            default = _printed_default(default, argument.type)
        if type_ == argument.type and default is argument.default:
            return argument
        return Argument(argument.name, type_, default, argument.keyword_only)

    return map_arguments(full, as_printed)


def _as_opaque(type_: Type) -> Type:
    # A dotted name in lower case, such as `my.module.Config`, is an opaque type and no type variable.
    if is_known_type(type_) or (is_variable(type_) and "." not in type_.name):
        return type_
    return Type(_OPAQUE, alias=type_.alias)


def _printed_default(default: Default, type_: Type) -> Default:
    """What the default reads back as, once PyTorch has printed it."""
    # A name such as `Mean` is printed as its number.
    if default.kind == "int" and has_named_int_on_float(default, type_):
        return interpret(Default(NUMBER, None, str(default.value)), type_)
    # A plain `int` list of equal elements is printed as one number, which stands for N of them.
    if type_.size is None or type_.size >= _LONG_LIST or type_.args[0].name != "int":
        return default
    if element := repeated(default):
        misread_as = default.misread_as and _printed_default(default.misread_as, type_)
        return Default("list", (element,) * type_.size, default.written, misread_as)
    return default


@lru_cache(maxsize=16384)
def _printed_type(type_: Type, spelling: Spelling, lists_around: int = 0) -> Type:
    """Marks show on the outer two levels of lists, and nowhere inside other containers."""
    if type_.name == OPTIONAL:
        return optional(_printed_type(type_.required, spelling, lists_around))
    alias = type_.alias if lists_around < 2 else None
    if type_.name == LIST:
        # The inner list of `Tensor(a!)[][]` shows that its elements are written to: `Tensor[](!)[]`.
        if lists_around == 1 and (marks := seen_marks(type_)):
            alias = marks[0]
        element = _printed_type(type_.args[0], spelling, lists_around + 1)
        return Type(LIST, (element,), alias, type_.size)
    if spelling is Spelling.LEGACY and type_.name in ENUMS:
        return Type("int", alias=alias)
    args = tuple(arg.map(as_contained) for arg in type_.args)
    return marked(rebuilt(type_.name, args), alias)
