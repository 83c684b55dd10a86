"""The values that a call passes, as far as they are known without running it."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from schemacheck.schema.values import LIST, TUPLE


class Value(Struct, frozen=True):
    # The schema type that it is a plain value of, such as "int", "Tensor", "ScalarType" or LIST.
    kind: str
    # The Python for it, as messages and example calls show it.
    code: str
    # The value of a number, or the number of a dtype, layout or memory format.
    number: complex = 0
    # The elements of a list or tuple. For a dict, one key and its value.
    items: tuple[Value, ...] = ()


# Any expression that is not a literal. It is never refused.
UNKNOWN = Value("unknown", "...")
NONE = Value("NoneType", "None")
# A tensor of unknown size. If it has one element it passes for a number, which a tensor with any other `code` does not.
SOME_TENSOR = Value("Tensor", "<a tensor>")


def literal(constant: object) -> Value:
    """The value of a Python constant, or of a list or tuple of constants and `Value`s. Anything else is unknown."""
    if isinstance(constant, Value):
        return constant
    if constant is None:
        return NONE
    if isinstance(constant, bool | int | float | complex):
        return _number(constant)
    if isinstance(constant, str):
        escaped = constant.encode("unicode_escape").decode("ascii").replace('"', '\\"')
        return Value("str", f'"{escaped}"')
    if isinstance(constant, list):
        return sequence(LIST, [literal(item) for item in constant])
    if isinstance(constant, tuple):
        return sequence(TUPLE, [literal(item) for item in constant])
    return UNKNOWN


def _number(number: complex) -> Value:
    try:
        return Value(type(number).__name__, repr(number), number)
    except ValueError:
        # Python refuses to print an integer of thousands of digits.
        return UNKNOWN


def sequence(kind: str, items: Sequence[Value]) -> Value:
    """A list or a tuple, as `kind` is LIST or TUPLE."""
    inside = ", ".join(item.code for item in items)
    if kind == LIST:
        code = f"[{inside}]"
    elif len(items) == 1:
        code = f"({inside},)"
    else:
        code = f"({inside})"
    return Value(kind, code, items=tuple(items))


def dictionary(key: Value, item: Value) -> Value:
    """A dict with one entry."""
    return Value("Dict", f"{{{key.code}: {item.code}}}", items=(key, item))
