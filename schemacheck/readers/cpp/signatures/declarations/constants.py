"""The value of a constant expression: literals, arithmetic on them, named constants and containers of them."""

from __future__ import annotations

import operator
import re
import struct
from collections.abc import Callable, Sequence

from msgspec import Struct

from schemacheck.readers.cpp.language.tokens import string_value
from schemacheck.readers.cpp.signatures.declarations import syntax
from schemacheck.readers.cpp.signatures.declarations.lookup import Lookup
from schemacheck.readers.cpp.signatures.declarations.scopes import Scope
from schemacheck.readers.cpp.signatures.declarations.syntax import AUTO, Compound, Literal, Name, Syntax
from schemacheck.readers.cpp.signatures.declarations.types import CppType, UnknownError


class Constructed(Struct, frozen=True):
    """An object of a class, such as `std::vector<int64_t>{1, 2}`. What it holds is for the class's user to say."""

    type: CppType
    arguments: tuple[Constant, ...]
    # `vector<int64_t>(2, 1)` is not `vector<int64_t>{2, 1}`.
    in_braces: bool


# A tuple is a list in braces.
Constant = bool | int | float | str | Constructed | tuple["Constant", ...]

_INTEGER = re.compile(r"([+-]?)(0x[0-9a-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,18})(l{0,2})")
_FLOAT = re.compile(r"([+-]?(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[+-]?\d+)?)(f?)")
_INTEGER_BITS = {"signed char": 8, "short": 16, "int": 32, "long": 64, "long long": 64}
_ON_NUMBERS: dict[str, Callable[[float, float], float]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ON_INTEGERS = {"|": operator.or_, "&": operator.and_, "<<": operator.lshift, ">>": operator.rshift}
_COMPUTED = "a default is computed"


class _Single(Struct, frozen=True):
    """A `float`. It widens to a double exactly, but arithmetic on it rounds otherwise, so none is done."""

    value: float


class _Long(int):
    """A 64-bit integer. Arithmetic with no such operand has 32 bits, and overflows sooner."""


def value_of(expression: Syntax, scope: Scope, lookup: Lookup) -> Constant:
    return _plain(_evaluate(expression, scope, lookup))


def _plain(value: Constant | _Single) -> Constant:
    return value.value if isinstance(value, _Single) else value


def _evaluate(expression: Syntax, scope: Scope, lookup: Lookup) -> Constant | _Single:
    lookup.count_step()
    match expression:
        case Literal(text):
            return _literal(text)
        case Name():
            return _named(expression, scope, lookup)
        case Compound(syntax.CONCATENATION, pieces):
            return "".join(str(value_of(piece, scope, lookup)) for piece in pieces)
        case Compound(syntax.LIST, items):
            return tuple(value_of(item, scope, lookup) for item in items)
        case Compound(syntax.CAST, [type_, operand]):
            return _convert(value_of(operand, scope, lookup), lookup.type_of(type_, scope))
        case Compound(syntax.CALL | syntax.BRACES as brackets, [type_, *arguments]):
            values = [value_of(argument, scope, lookup) for argument in arguments]
            return _construct(lookup.type_of(type_, scope), values, in_braces=brackets == syntax.BRACES)
        case Compound("-" | "+" as sign, [operand]):
            return _arithmetic("*", int(f"{sign}1"), _evaluate(operand, scope, lookup))
        case Compound(sign, [left, right]):
            return _arithmetic(sign, _evaluate(left, scope, lookup), _evaluate(right, scope, lookup))
    raise UnknownError(_COMPUTED)


def _literal(text: str) -> Constant | _Single:
    if text in ("true", "false"):
        return text == "true"
    if text.startswith(('"', 'R"')):
        return string_value(text)
    digits = text.lower().replace("'", "")
    if match := _INTEGER.fullmatch(digits):
        sign, number, suffix = match.groups()
        is_octal = number.startswith("0") and number.isdigit()
        value = int(sign + number, 8 if is_octal else 0)
        return _Long(value) if suffix or abs(value) >= 2**31 else value
    if match := _FLOAT.fullmatch(digits):
        return _single(float(match[1])) if match[2] else float(match[1])
    raise UnknownError(_COMPUTED)


def _single(value: float) -> _Single:
    try:
        return _Single(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        raise UnknownError(_COMPUTED) from None


def _named(name: Name, scope: Scope, lookup: Lookup) -> Constant | _Single:
    candidates = lookup.values_named(name, scope)
    if len(candidates) > 1:
        lookup.decide(candidates)
    declared, home = candidates[0].declared, candidates[0].scope
    if len(candidates) > 1 or not declared.is_constant or declared.value is None or declared.template is not None:
        raise UnknownError(f"{name} is not a constant with one value")
    value = _evaluate(declared.value, home, lookup)
    if isinstance(value, tuple) and len(value) == 1 and declared.type == AUTO:
        raise UnknownError(_COMPUTED)
    if declared.type == AUTO or (
        isinstance(value, str) and declared.type == Compound("*", (syntax.plain_name("char"),))
    ):
        return value
    return _convert(_plain(value), lookup.type_of(declared.type, home))


def _construct(type_: CppType, values: Sequence[Constant], *, in_braces: bool) -> Constant | _Single:
    if type_.doubt:
        raise UnknownError(_COMPUTED)
    if "::" in type_.name:
        return Constructed(type_, tuple(values), in_braces)
    if len(values) > 1:
        raise UnknownError(_COMPUTED)
    return _convert(values[0] if values else 0, type_)


def converted(value: Constant, type_: CppType) -> Constant:
    """The value of a variable of this type that is initialized with `value`."""
    return _plain(_convert(value, type_))


def _convert(value: Constant, type_: CppType) -> Constant | _Single:
    type_ = type_.referred
    if isinstance(value, Constructed) and value.type == type_:
        return value
    if isinstance(value, tuple):
        return _construct(type_, value, in_braces=True)
    if "::" in type_.name:
        return _construct(type_, [value], in_braces=False)
    if isinstance(value, int | float):
        if type_.name == "bool":
            return bool(value)
        if type_.name == "double":
            return float(value)
        if type_.name == "float":
            return _single(value)
        if type_.name in _INTEGER_BITS and abs(value) < 2 ** (_INTEGER_BITS[type_.name] - 1):
            return _Long(value) if _INTEGER_BITS[type_.name] == 64 else int(value)
    raise UnknownError(_COMPUTED)


def _arithmetic(sign: str, left: Constant | _Single, right: Constant | _Single) -> Constant:
    if not isinstance(left, int | float) or not isinstance(right, int | float):
        raise UnknownError(_COMPUTED)
    if isinstance(left, float) or isinstance(right, float):
        if sign in _ON_NUMBERS:
            return _ON_NUMBERS[sign](left, right)
        if sign == "/" and right:
            return left / right
        raise UnknownError(_COMPUTED)

    if sign in _ON_NUMBERS:
        result = int(_ON_NUMBERS[sign](left, right))
    elif sign in _ON_INTEGERS and left >= 0 and 0 <= right < 63:
        result = _ON_INTEGERS[sign](left, right)
    elif sign == "/" and left >= 0 and right > 0:
        result = left // right
    else:
        raise UnknownError(_COMPUTED)
    is_long = isinstance(left, _Long) or isinstance(right, _Long)
    if abs(result) >= 2 ** (63 if is_long else 31):
        raise UnknownError(_COMPUTED)
    return _Long(result) if is_long else result
