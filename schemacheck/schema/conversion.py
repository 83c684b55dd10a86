"""What `torch.ops` turns a Python value into on its way to a kernel.

Each function here returns what the kernel gets, in a form that is only good for comparing with another such result.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable

from schemacheck.schema.call_values import NONE, SOME_TENSOR, UNKNOWN, Value
from schemacheck.schema.names import split_name
from schemacheck.schema.subtyping import INTEGERS, is_variable
from schemacheck.schema.values import ENUMS, LIST, OPTIONAL, TUPLE, Type

# Raises `WrongType` or `NotModelled` where it has no result.
Converter = Callable[[Type, Value], Hashable]

# A number that stands for a list is repeated at most this often, which is enough to tell two sizes apart.
LONGEST_LIST = 8

_WHOLE_NUMBERS = ("int", "bool")
_NUMBERS = (*_WHOLE_NUMBERS, "float", "complex")
_NUMBER_TYPES = (*_NUMBERS, "SymInt", "SymBool", "Scalar")
_CONTAINERS = (LIST, TUPLE, "Dict")
_MODELLED = {*_NUMBER_TYPES, *_CONTAINERS, *ENUMS, "NoneType", "str", "Device", "Generator", "Tensor", "Any", "Union"}
# A list of these takes only a list or a tuple. Other lists take whatever can be iterated.
_STRICT_ELEMENTS = ("int", "SymInt", "float", "bool", "Scalar", "Tensor")
_COMMON_DEVICE = r'"((?:cpu|cuda|meta|mps|xpu)(?::[0-9])?)"'
# The string of the example calls. Any other may name a device that a back end has registered.
NOT_A_DEVICE = Value("str", '"text"')
# PyTorch's `should_allow_numbers_as_tensors`, less the endings `_` and `_out`.
_TAKING_NUMBERS_AS_TENSORS = {
    *("add", "sub", "subtract", "mul", "multiply", "div", "divide", "true_divide", "floor_divide"),
    *("to", "_to_copy", "copy", "_conj"),
}


class WrongType(Exception):
    """Torch certainly raises for this value."""


class NotModelled(Exception):
    """What torch does with this value is not known, so nothing may be claimed about it."""


def converter_for(operator: str) -> Converter:
    """How `torch.ops` converts the arguments of this operator. A few of PyTorch's own take a number for a tensor."""
    namespace, base, _ = split_name(operator)
    if namespace in ("prims", "nvprims"):
        return _convert_with_numbers_as_tensors
    if namespace == "aten" and base.removesuffix("_out").removesuffix("_") in _TAKING_NUMBERS_AS_TENSORS:
        return _convert_with_numbers_as_tensors
    return convert


def _convert_with_numbers_as_tensors(type_: Type, value: Value) -> Hashable:
    if type_.required.name == "Tensor" and value.kind in _NUMBERS:
        return "Tensor", value.number
    if value.items and any(part.name == "Tensor" for part in type_.walk()):
        raise NotModelled
    return convert(type_, value)


def convert(type_: Type, value: Value) -> Hashable:
    if value.kind == UNKNOWN.kind:
        raise NotModelled
    if type_.name == OPTIONAL:
        if value == NONE:
            return NONE.code
        return convert(type_.required, value)
    if type_.name not in _MODELLED or value.kind not in _MODELLED:
        return _convert_object(type_, value)
    if value == SOME_TENSOR and type_.name != "Tensor":
        raise NotModelled
    if type_.name == "Any":
        return _convert_any(value)
    if type_.name == "Union":
        return _convert_union(type_, value)
    if type_.name in _CONTAINERS:
        return _convert_container(type_, value)
    if type_.name in _NUMBER_TYPES or type_.name in ENUMS:
        return _convert_number(type_.name, value)
    if type_.name == "Device" and value.kind == "str":
        return _convert_device_name(value)
    if type_.name == value.kind or (type_.name == "Tensor" and value == NONE):
        return value.code
    raise WrongType


def broadcasts(list_type: Type, value: Value) -> bool:
    """Whether one number stands for the list. It does for an `int[N]` or a `float[N]`, but not for a `SymInt[N]`."""
    if not list_type.size:
        return False
    element = list_type.args[0].name
    if element == "int":
        return value.kind in _WHOLE_NUMBERS
    return element == "float" and value.kind == "float"


def _convert_object(type_: Type, value: Value) -> Hashable:
    """The type or the value is one that is not modelled, such as a custom class."""
    if type_.name == value.kind:
        return value.code
    # An object of such a type is surely none of the plain ones.
    if type_.name in ("Tensor", "int", "float", "str") and not is_variable(Type(value.kind)):
        raise WrongType
    raise NotModelled


def _convert_number(type_name: str, value: Value) -> Hashable:
    kind = value.kind
    if (type_name in ("int", "SymInt") and kind in _WHOLE_NUMBERS) or (type_name == "int" and kind in ENUMS):
        return "int", value.number
    if type_name in ("bool", "SymBool") and (kind in _NUMBERS or value == NONE):
        return "bool", bool(value.number)
    if type_name == "float" and kind in (*_WHOLE_NUMBERS, "float"):
        return "float", value.number
    if type_name == "complex" and kind in _NUMBERS:
        return "complex", value.number
    if type_name == "Scalar" and (kind in _NUMBERS or kind in ENUMS):
        return _convert_any(value)
    if type_name in ENUMS and (kind in _WHOLE_NUMBERS or kind == type_name):
        return type_name, value.number
    if type_name == kind:
        return value.code
    raise WrongType


def _convert_device_name(value: Value) -> Hashable:
    if match := re.fullmatch(_COMMON_DEVICE, value.code):
        return f'torch.device("{match[1]}")'
    if value == NOT_A_DEVICE:
        raise WrongType
    raise NotModelled


def _convert_any(value: Value) -> Hashable:
    """With no type to go by, torch infers one from the value."""
    if _defeats_inference(value):
        raise WrongType
    hard_to_infer = (*ENUMS, NONE.kind)
    if any(item.items or item.kind in hard_to_infer for item in value.items):
        raise NotModelled
    if value.kind in _CONTAINERS:
        return value.kind, tuple(convert(Type("Any"), item) for item in value.items)
    if value.kind in ENUMS:
        return "int", value.number
    if value.kind in _NUMBERS:
        return value.kind, value.number
    return value.code


def _defeats_inference(value: Value) -> bool:
    """Torch infers no type for a memory format. It takes a list of other enums for an `int[]`, which refuses them."""
    if value.kind == "MemoryFormat" or (value.kind == LIST and _holds_an_enum(value)):
        return True
    return any(map(_defeats_inference, value.items))


def _holds_an_enum(value: Value) -> bool:
    return any(item.kind in ENUMS for item in value.items)


def _convert_union(type_: Type, value: Value) -> Hashable:
    """A union takes a value as it is, if it is of a member's kind."""
    if value.kind == "MemoryFormat":
        raise WrongType
    members = {member.name for member in type_.args}
    if value.items or value.kind in (LIST, *ENUMS) or members & {*ENUMS, "SymInt", "SymBool"}:
        raise NotModelled
    if value.kind in members or ("Scalar" in members and value.kind in ("int", "float", "complex")):
        return _convert_any(value)
    if members <= _MODELLED:
        raise WrongType
    raise NotModelled


def _convert_container(type_: Type, value: Value) -> Hashable:
    name, kind = type_.name, value.kind
    if name == LIST and broadcasts(type_, value):
        length = min(type_.size or 0, LONGEST_LIST + 1)
        return LIST, (convert(type_.args[0], value),) * length
    if name == LIST and kind in (LIST, TUPLE):
        if type_.args[0].name == "Tensor" and NONE in value.items:
            raise WrongType
        if type_.args[0].name == "int" and _holds_an_enum(value):
            raise WrongType
        return LIST, tuple(convert(type_.args[0], item) for item in value.items)
    is_right_kind = kind == name or (name == TUPLE and kind == LIST)
    if is_right_kind and len(value.items) == len(type_.args):
        return name, tuple(map(convert, type_.map(_as_plain_integer).args, value.items))
    if _may_be_iterated(type_, value):
        raise NotModelled
    raise WrongType


def _as_plain_integer(part: Type) -> Type:
    """Inside a tuple or a `Dict`, torch keeps no `SymInt` and no enum."""
    return Type("int") if part.name in INTEGERS else part


def _may_be_iterated(container: Type, value: Value) -> bool:
    """Some containers take the items of a value of another kind, such as the rows of a tensor."""
    if container.name == "Dict" and any(item.items or item == UNKNOWN for item in value.items):
        return True
    if value.kind == "Dict" or (container.name == "Dict" and value.code in ("[]", "()")):
        return True
    if value.code == '""' and container.name == LIST and container.args[0].name in ("SymInt", "Scalar"):
        return True
    is_strict = container.name == LIST and container.args[0].name in _STRICT_ELEMENTS
    return value.kind in ("Tensor", "str") and not is_strict
