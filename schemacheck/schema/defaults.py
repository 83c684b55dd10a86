"""What a default means. The same text can mean different values, by the type that it follows."""

from __future__ import annotations

import re

from schemacheck import limits
from schemacheck.schema.values import LIST, Default, Type

_NAMED = {"Mean": 1, "Sum": 2, "contiguous_format": 0, "strided": 0, "long": 4, "float": 6, "complex": 9}
_NAMED |= {"preserve_format": 1, "channels_last": 2, "channels_last_3d": 3}
# In the order of their numbers.
_DTYPE_NAMES = (
    "uint8 int8 int16/short int32/int int64 float16/half float32 float64/double complex32/chalf complex64/cfloat "
    "complex128/cdouble bool qint8 quint8 qint32 bfloat16 quint4x2 quint2x4 bits1x8 bits2x4 bits4x2 bits8 bits16 "
    "float8_e5m2 float8_e4m3fn float8_e5m2fnuz float8_e4m3fnuz uint16 uint32 uint64 uint1/bit uint2 uint3 uint4 "
    "uint5 uint6 uint7 int1 int2 int3 int4 int5 int6 int7 float8_e8m0fnu float4_e2m1fn_x2"
)
_DTYPES = {name: number for number, names in enumerate(_DTYPE_NAMES.split()) for name in names.split("/")}
_WORDS = {
    "None": ("none", None),
    "True": ("bool", True),
    "False": ("bool", False),
    "inf": ("float", float("inf")),
    "-inf": ("float", float("-inf")),
    "nan": ("nan", None),
    "-nan": ("nan", None),
}
ESCAPES = dict(zip(b"\\'\"abfnrtv", b"\\'\"\a\b\f\n\r\t\v", strict=True))
_ESCAPE = rb"(?s)\\(?:([0-3][0-7]{2}|[./0][)-0]{2})|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))"


class DefaultPastLimit(ValueError):
    """A default that passes one of the stated limits."""


def settle(literal: Default, type_: Type) -> Default:
    """Turn a literal of kind number, word, quoted or list into the value that it has on `type_`.

    Raises ValueError, with a message for the user, if it has none.
    """
    if isinstance(literal.value, tuple):
        holder = type_.required
        element = holder.args[0] if holder.name == LIST else holder
        return Default("list", tuple(_constant(item, element) for item in literal.value), literal.written)
    if type_.name != LIST or literal.written == "None":
        return _constant(literal, type_)
    one = _constant(literal, type_.args[0])
    if type_.size is None:
        return Default("repeat", one, literal.written)
    if type_.size > limits.REPEATED_DEFAULT:
        raise DefaultPastLimit(f"the default is repeated more often than the limit of {limits.REPEATED_DEFAULT} times")
    return Default("list", (one,) * type_.size, literal.written)


def _constant(literal: Default, type_: Type) -> Default:
    text = literal.written
    if literal.kind == "number":
        value = _number(text, type_.name)
        return Default(type(value).__name__, value, text)
    if literal.kind == "quoted":
        content = _unquote(text)
    elif text in _WORDS:
        return Default(*_WORDS[text], text)
    elif text in _NAMED or (text in _DTYPES and type_.required.name != "str"):
        return Default("int", (_DTYPES | _NAMED)[text], text)
    elif text.startswith("-"):
        raise ValueError("expected a number after '-'")
    else:
        content = text
    # As in PyTorch, the default of `Device?` stays a string.
    return Default("device" if type_.name == "Device" else "str", content, text)


def _number(text: str, type_name: str) -> int | float | complex:
    if len(text) > limits.NUMBER_CHARACTERS:
        raise DefaultPastLimit(f"the number is longer than the limit of {limits.NUMBER_CHARACTERS} characters")
    if text.endswith("j"):
        return complex(text)
    base = 16 if "x" in text.lower() else 10
    value = int(text, base) if base == 16 or text.lstrip("-").isdigit() else float(text)
    try:
        return complex(value) if type_name == "complex" else float(value) if type_name == "float" else value
    except OverflowError:
        raise ValueError("the number is too large for a float") from None


def _unquote(text: str) -> str:
    quotes = 3 if len(text) >= 6 and text[:3] in ('"""', "'''") else 1
    content = text[quotes:-quotes].encode("utf-8", "replace")
    if b"\\" in content:
        content = re.sub(_ESCAPE, _unescape, content)
    return content.decode("utf-8", "surrogateescape")


def _unescape(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, code_point, letter = match.groups()
    if octal:
        # PyTorch prints a byte above 127 as a negative number, so its "digits" lie below "0".
        first, second, third = (digit - ord("0") for digit in octal)
        return bytes([(first * 64 + second * 8 + third) % 256])
    if hexadecimal:
        return bytes([int(hexadecimal, 16)])
    if code_point:
        return chr(int(code_point, 16)).encode("utf-8", "replace")
    if letter == b"\n":
        return b""
    if letter[0] not in ESCAPES:
        raise ValueError("the string has an unknown escape; write a backslash as '\\\\'")
    return bytes([ESCAPES[letter[0]]])


def items(default: Default) -> tuple[Default, ...]:
    """The elements of a list default."""
    return default.value if isinstance(default.value, tuple) else ()


def repeated(default: Default) -> Default | None:
    """The element of a list of two or more equal ones."""
    if isinstance(default.value, Default):
        return default.value
    elements = items(default)
    return elements[0] if len(elements) > 1 and len(set(elements)) == 1 else None


def same_default(old: Default | None, new: Default | None) -> bool:
    if old is None or new is None or "repeat" not in (old.kind, new.kind):
        return old == new
    return repeated(old) == repeated(new)
