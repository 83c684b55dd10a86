"""Python values to try an argument with, and what `torch.ops` turns each into on its way to a kernel."""

from __future__ import annotations

import keyword
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from schemacheck.schema.subtyping import is_variable
from schemacheck.schema.values import ENUMS, LIST, OPTIONAL, TUPLE, Type


class Value(NamedTuple):
    """`code` is the Python for it. `kind` is the schema type that it is a plain value of."""

    kind: str
    code: str
    number: complex = 0
    items: tuple[Value, ...] = ()


class Refused(Exception):
    """`torch.ops` raises for this value or call."""


class Unsure(Exception):
    """What `torch.ops` does here is not modelled, so nothing may be claimed about it."""


NONE = Value("NoneType", "None")
_NUMERIC = ("int", "bool", "float", "complex")
_SIMPLE = {
    "NoneType": [NONE],
    "bool": [Value("bool", "True", 1), Value("bool", "False", 0)],
    "str": [Value("str", '"text"')],
    "Device": [Value("Device", 'torch.device("cpu")'), Value("str", '"cpu"')],
    "ScalarType": [Value("ScalarType", "torch.float64", 7)],
    "Layout": [Value("Layout", "torch.strided", 0)],
    "MemoryFormat": [Value("MemoryFormat", "torch.channels_last", 2)],
    "Generator": [Value("Generator", "torch.Generator()")],
}
_MODELLED = {*_SIMPLE, *_NUMERIC, "Tensor", "SymInt", "SymBool", "Scalar", "Any", LIST, TUPLE, "Dict", "Union"}
_STRICT_ELEMENTS = ("int", "SymInt", "float", "bool", "Scalar", "Tensor")
_MOST_SAMPLES = 6
_LONGEST_LIST = 8


def placeholder(name: str) -> str:
    """For a tensor, it stands for one of several elements, which cannot pass for a number."""
    return f"{name}_" if keyword.iskeyword(name) or name == "torch" else name


def integer(number: int) -> Value:
    return Value("int", str(number), number)


def sequence(kind: str, items: list[Value]) -> Value:
    inside = ", ".join(item.code for item in items)
    return Value(kind, f"[{inside}]" if kind == LIST else f"({inside}{',' * (len(items) == 1)})", 0, tuple(items))


@lru_cache(maxsize=1 << 14)
def samples(type_: Type, name: str, number: int) -> list[Value]:
    """Values that the type accepts, the most usual first. `number` keeps the values of one call distinct."""
    whole, real = integer(number), Value("float", f"{number}.5", number + 0.5)
    numbers = {
        "int": [whole],
        "SymInt": [whole],
        "float": [real, whole],
        "complex": [Value("complex", f"{number}j", number * 1j), real],
        "Scalar": [whole, real, Value("complex", f"{number}j", number * 1j)],
        "Any": [whole, Value("Tensor", placeholder(name)), *_SIMPLE["str"], real],
        "SymBool": _SIMPLE["bool"],
    }
    if not type_.args and type_.name != TUPLE:
        return _SIMPLE.get(type_.name) or numbers.get(type_.name) or [Value(type_.name, placeholder(name))]
    return _compound(type_, name, [samples(arg, name, number) for arg in type_.args])[:_MOST_SAMPLES]


def _compound(type_: Type, name: str, parts: list[list[Value]]) -> list[Value]:
    if type_.name == OPTIONAL:
        return [parts[0][0], NONE, *parts[0][1:]]
    if type_.name == "Union":
        return [values[0] for values in parts]
    if type_.name == LIST:
        length = min(type_.size or 1, _LONGEST_LIST) if not type_.args[0].args else 1
        bare = parts[0][:1] if _broadcasts(type_, parts[0][0]) else []
        return [*(sequence(LIST, [value] * length) for value in parts[0]), *bare]
    if type_.name == TUPLE:
        usual = [values[0] for values in parts]
        odd = [(i, value) for i, values in enumerate(parts) for value in values[1:]][:_MOST_SAMPLES]
        return [sequence(TUPLE, items) for items in (usual, *([*usual[:i], v, *usual[i + 1 :]] for i, v in odd))]
    if type_.name == "Dict":
        key = parts[0][0]
        return [Value("Dict", f"{{{key.code}: {value.code}}}", 0, (key, value)) for value in parts[1]]
    return [Value(type_.name, placeholder(name))]


def _broadcasts(type_: Type, value: Value) -> bool:
    """One number stands for an `int[N]` or a `float[N]`, but not for a `SymInt[N]`."""
    element = type_.args[0].name
    return bool(type_.size) and value.kind in {"int": ("int", "bool"), "float": ("float",)}.get(element, ())


def convert(type_: Type, value: Value) -> Hashable:
    """What the kernel gets, in a form that can be compared. Raises `Refused` or `Unsure`."""
    name, kind = type_.name, value.kind
    if name == OPTIONAL:
        return NONE.code if value == NONE else convert(type_.required, value)
    if name not in _MODELLED or kind not in _MODELLED or is_variable(type_):
        if name == kind:
            return value.code
        # A placeholder stands for an object of its type, which is surely none of the plain ones.
        if name in ("Tensor", "int", "float", "str") and not is_variable(Type(kind)):
            raise Refused
        raise Unsure
    if name in (LIST, TUPLE, "Dict", "Union", "Any"):
        return _convert_compound(type_, value)
    return _convert_simple(name, value)


def _convert_simple(name: str, value: Value) -> Hashable:
    kind, whole = value.kind, value.kind in ("int", "bool")
    if name in ("int", "SymInt") and (whole or kind in ENUMS):
        if name == "SymInt" and not whole:
            raise Unsure
        return "int", value.number
    if name in ("bool", "SymBool"):
        if kind not in (*_NUMERIC, NONE.kind):
            raise Refused
        return "bool", bool(value.number)
    if name in ("float", "complex") and kind in _NUMERIC and (name, kind) != ("float", "complex"):
        return name, value.number
    if name == "Scalar" and kind == "MemoryFormat":
        raise Unsure
    if name == "Scalar" and (kind in _NUMERIC or kind in ENUMS):
        return "int" if kind in ENUMS else kind, value.number
    if name in ENUMS and (whole or kind == name):
        return name, value.number
    if name == "Device" and value.code == '"cpu"':
        return _SIMPLE["Device"][0].code
    if name == kind or (name, kind) == ("Tensor", NONE.kind):
        return value.code
    raise Refused


def _convert_compound(type_: Type, value: Value) -> Hashable:
    name, kind = type_.name, value.kind
    if name == "Any":
        if kind == "MemoryFormat" or any(item.items or item.kind in (*ENUMS, NONE.kind) for item in value.items):
            raise Unsure
        if kind in (LIST, TUPLE, "Dict"):
            return kind, tuple(convert(type_, item) for item in value.items)
        return ("int" if kind in ENUMS else kind, value.number) if kind in (*_NUMERIC, *ENUMS) else value.code
    if name == "Union":
        return _convert_union(type_, value)
    if name == LIST and _broadcasts(type_, value):
        return LIST, (convert(type_.args[0], value),) * min(type_.size or 0, _LONGEST_LIST + 1)
    if name == LIST and kind in (LIST, TUPLE):
        if type_.args[0].name == "Tensor" and NONE in value.items:
            raise Refused
        return LIST, tuple(convert(type_.args[0], item) for item in value.items)
    if (name == kind or (name, kind) == (TUPLE, LIST)) and len(value.items) == len(type_.args):
        return name, tuple(map(convert, type_.args, value.items))
    strict = name == LIST and type_.args[0].name in _STRICT_ELEMENTS and kind != "Dict"
    if (kind in ("Tensor", "str", "Dict") and not strict) or (name == "Dict" and any(v.items for v in value.items)):
        raise Unsure  # these can be iterated, which some containers take for their items
    raise Refused


def _convert_union(type_: Type, value: Value) -> Hashable:
    """A union takes a value as it is, if it is of a member's kind."""
    members = {member.name for member in type_.args}
    if value.items or value.kind in ENUMS or members & {*ENUMS, "SymInt", "SymBool"}:
        raise Unsure
    if value.kind in members or ("Scalar" in members and value.kind in ("int", "float", "complex")):
        return convert(Type("Any"), value)
    if members <= _MODELLED:
        raise Refused
    raise Unsure
