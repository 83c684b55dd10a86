"""What a default means. The same text can mean different values, by the type that it follows."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from schemacheck import limits
from schemacheck.schema.parts import LIST, Default, Type
from schemacheck.schema.strings import unquote

# The kinds of a literal whose type is not known yet. Its text is in `written`, and a list's elements are its value.
NUMBER, WORD, QUOTED = "number", "word", "quoted"

# Takes the text of a number and the name of its type.
_NumberReader = Callable[[str, str], int | float | complex]

_NAMED_NUMBERS = {
    "Mean": 1,
    "Sum": 2,
    "strided": 0,
    "long": 4,
    "float": 6,
    "complex": 9,
    "contiguous_format": 0,
    "preserve_format": 1,
    "channels_last": 2,
    "channels_last_3d": 3,
}
# In the order of their numbers.
_DTYPE_NAMES = (
    "uint8 int8 int16/short int32/int int64 float16/half float32 float64/double complex32/chalf complex64/cfloat "
    "complex128/cdouble bool qint8 quint8 qint32 bfloat16 quint4x2 quint2x4 bits1x8 bits2x4 bits4x2 bits8 bits16 "
    "float8_e5m2 float8_e4m3fn float8_e5m2fnuz float8_e4m3fnuz uint16 uint32 uint64 uint1/bit uint2 uint3 uint4 "
    "uint5 uint6 uint7 int1 int2 int3 int4 int5 int6 int7 float8_e8m0fnu float4_e2m1fn_x2"
)
_DTYPES = {name: number for number, names in enumerate(_DTYPE_NAMES.split()) for name in names.split("/")}
_CONSTANTS = {
    constant.written: constant
    for constant in (
        Default("none", None, "None"),
        Default("bool", value=True, written="True"),
        Default("bool", value=False, written="False"),
        Default("float", float("inf"), "inf"),
        Default("float", float("-inf"), "-inf"),
        # A kind of its own, since as a float it would not equal itself.
        Default("nan", None, "nan"),
        Default("nan", None, "-nan"),
    )
}


class DefaultPastLimit(ValueError):
    """A default that passes one of the stated limits."""


def interpret(literal: Default, type_: Type) -> Default:
    """The value that a literal has on this type. Raises ValueError, with a message for the user, if it has none."""
    meant = _interpret(literal, type_, _read_number)
    registered = _interpret(literal, type_, _read_number_as_torch_does)
    if registered == meant:
        return meant
    return Default(meant.kind, meant.value, meant.written, misread_as=registered)


def _interpret(literal: Default, type_: Type, read_number: _NumberReader) -> Default:
    element_type = _type_of_constants(literal, type_)
    if literal.kind == "list":
        elements = tuple(_interpret_constant(element, element_type, read_number) for element in items(literal))
        return Default("list", elements, literal.written)
    if type_.name != LIST or literal.written == "None":
        return _interpret_constant(literal, type_, read_number)
    # One constant stands for all the elements of a list.
    element = _interpret_constant(literal, element_type, read_number)
    if type_.size is None:
        return Default("repeat", element, literal.written)
    if type_.size > limits.REPEATED_DEFAULT:
        raise DefaultPastLimit(f"the default is repeated more often than the limit of {limits.REPEATED_DEFAULT} times")
    return Default("list", (element,) * type_.size, literal.written)


def _type_of_constants(default: Default, type_: Type) -> Type:
    """The type by which torch reads each constant of a default. It looks inside a `?` only for a list."""
    if default.kind == "list":
        type_ = type_.required
    return type_.args[0] if type_.name == LIST else type_


def _interpret_constant(literal: Default, type_: Type, read_number: _NumberReader) -> Default:
    text = literal.written
    # As in PyTorch, the default of `Device?` stays a string.
    string_kind = "device" if type_.name == "Device" else "str"
    if literal.kind == NUMBER:
        number = read_number(text, type_.name)
        return Default(type(number).__name__, number, text)
    if literal.kind == QUOTED:
        return Default(string_kind, unquote(text), text)
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text in _NAMED_NUMBERS:
        return Default("int", _NAMED_NUMBERS[text], text)
    if text in _DTYPES and type_.required.name != "str":
        return Default("int", _DTYPES[text], text)
    if text.startswith("-"):
        raise ValueError("expected a number after '-'")
    return Default(string_kind, text, text)


def _read_number(text: str, type_name: str) -> int | float | complex:
    if len(text) > limits.NUMBER_CHARACTERS:
        raise DefaultPastLimit(f"the number is longer than the limit of {limits.NUMBER_CHARACTERS} characters")
    if text.endswith("j"):
        return complex(text)
    number: int | float
    if "x" in text.lower():
        number = int(text, 16)
    elif text.lstrip("-").isdigit():
        number = int(text)
    else:
        number = float(text)
    try:
        if type_name == "complex":
            return complex(number)
        if type_name == "float":
            return float(number)
    except OverflowError:
        raise ValueError("the number is too large for a float") from None
    return number


def _read_number_as_torch_does(text: str, type_name: str) -> int | float | complex:
    """Torch tells the kind of a number by a few characters, and then reads as much of the text as fits that kind."""
    if text.endswith("j"):
        return _read_number(text, type_name)
    with suppress(ValueError, OverflowError):
        if type_name == "complex":
            # It drops the last character, which it takes for a `j`.
            return complex(0, _leading_float(text[:-1]))
        if type_name == "float" or "." in text or "e" in text:
            return _leading_float(text)
        return int(re.split("[xXE]", text)[0])
    # Torch refuses the schema, so it registers nothing.
    return _read_number(text, type_name)


def _leading_float(text: str) -> float:
    """Like C's `strtod`, which reads hexadecimal too."""
    if re.search("[xX].", text):
        return float.fromhex(text)
    return float(text.rstrip("xXeE+-"))


def has_named_int_on_float(default: Default, type_: Type) -> bool:
    """As in `float x=Mean`. Torch keeps that as an int, though it reads `float x=1` as a float."""
    values = (default, repeated(default), *items(default))
    has_name = any(value and value.kind == "int" and value.written.isidentifier() for value in values)
    return has_name and _type_of_constants(default, type_).name in ("float", "complex")


def as_registered(default: Default) -> Default:
    return default.misread_as or default


def items(default: Default) -> tuple[Default, ...]:
    """The elements of a list default. Any other default has none."""
    return default.value if isinstance(default.value, tuple) else ()


def repeated(default: Default) -> Default | None:
    """The element of a list of two or more equal ones."""
    if isinstance(default.value, Default):
        return default.value
    elements = items(default)
    if len(elements) > 1 and len(set(elements)) == 1:
        return elements[0]
    return None


def same_default(old: Default | None, new: Default | None) -> bool:
    """Whether torch registers one value for both."""
    if old is None or new is None:
        return old is new
    return same_value(as_registered(old), as_registered(new))


def same_value(old: Default, new: Default) -> bool:
    """A printed list of equal elements has lost its length, so it equals such a list of any length."""
    if "repeat" in (old.kind, new.kind):
        return repeated(old) == repeated(new)
    return old == new
