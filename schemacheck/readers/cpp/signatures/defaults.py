"""The list `{torch::arg("x") = 1, ...}`, which gives a method's arguments their names and defaults."""

from __future__ import annotations

import math

from msgspec import Struct

from schemacheck.readers.cpp.signatures.declarations import syntax
from schemacheck.readers.cpp.signatures.declarations.constants import Constant, Constructed, converted, value_of
from schemacheck.readers.cpp.signatures.declarations.lookup import Lookup
from schemacheck.readers.cpp.signatures.declarations.scopes import Scope
from schemacheck.readers.cpp.signatures.declarations.syntax import Compound, Name, Syntax
from schemacheck.readers.cpp.signatures.declarations.types import UnknownError
from schemacheck.schema.printer import show_default
from schemacheck.schema.values import Default

_NOT_UNDERSTOOD = "its list of torch::arg is computed"
_MAY_BE_NONE = ("std::nullopt_t", "std::optional", "c10::IValue")
# These print as the one value that they are made from.
_TRANSPARENT = ("c10::IValue", "c10::Scalar", "c10::ScalarType", "c10::Layout", "c10::MemoryFormat")


class NamedArgument(Struct, frozen=True):
    name: str
    # As torch prints it.
    default: str | None = None


def named_arguments(listed: Syntax, scope: Scope, lookup: Lookup) -> list[NamedArgument]:
    match listed:
        case Compound(syntax.LIST, items):
            return [_named_argument(item, scope, lookup) for item in items]
    raise UnknownError(_NOT_UNDERSTOOD)


def _named_argument(item: Syntax, scope: Scope, lookup: Lookup) -> NamedArgument:
    match item:
        case Compound("=", [target, value]):
            name = _named_argument(target, scope, lookup).name
            try:
                return NamedArgument(name, _printed(value_of(value, scope, lookup)))
            except UnknownError as error:
                raise UnknownError(f"the default of {name} is not a constant that is known") from error
        case Compound(syntax.CALL | syntax.BRACES, [Name() as maker, written]) if maker.parts[-1].word == "arg":
            if isinstance(text := value_of(written, scope, lookup), str):
                return NamedArgument(text)
    raise UnknownError(_NOT_UNDERSTOOD)


def _printed(value: Constant) -> str:
    """Torch prints the value that was given, and does not convert it to the argument's type."""
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float) and math.isfinite(value):
        is_whole = value == int(value) and abs(value) < 1e10
        return f"{value:.0f}." if is_whole else f"{value:.17g}"
    if isinstance(value, str):
        return show_default(Default("str", value))
    if isinstance(value, Constructed):
        return _printed_object(value)
    raise UnknownError


def _printed_object(value: Constructed) -> str:
    type_, arguments = value.type, value.arguments
    match type_.name, arguments:
        case name, [] if name in _MAY_BE_NONE:
            return "None"
        case "std::optional", [Constructed() as held] if held.type.name == "std::nullopt_t":
            return "None"
        case "std::optional", [held]:
            return _printed(converted(held, type_.arguments[0]))
        case name, [held] if name in _TRANSPARENT:
            return _printed(held)
        case "std::string" | "std::string_view", [] | [str()]:
            return _printed(arguments[0] if arguments else "")
        case "c10::Device", [str(device)] | [Constructed(arguments=[str(device)])] if device.isalpha():
            return device
        case "std::vector" | "c10::List", _ if (value.in_braces or not arguments) and type_.arguments:
            return _printed_list(arguments, value)
        case "std::vector" | "c10::List", [tuple(items)] if type_.arguments:
            return _printed_list(items, value)
    raise UnknownError


def _printed_list(items: tuple[Constant, ...], holder: Constructed) -> str:
    element = holder.type.arguments[0]
    return f"[{', '.join(_printed(converted(item, element)) for item in items)}]"
