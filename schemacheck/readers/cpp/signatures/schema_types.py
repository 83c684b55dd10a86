"""The type that torch gives a C++ type in an inferred schema."""

from __future__ import annotations

from collections.abc import Mapping

from schemacheck.readers.cpp.signatures.declarations.types import (
    VOID,
    CppType,
    Function,
    Parameter,
    UnknownError,
    with_arguments,
)
from schemacheck.schema.values import CLASS_PREFIX, LIST, OPTIONAL, TUPLE, Type

_SAME_WORD = (
    *("Scalar", "ScalarType", "Device", "Layout", "MemoryFormat", "Storage", "Stream", "QScheme"),
    *("SymInt", "SymFloat", "SymBool"),
)
_GENERATOR = Type(OPTIONAL, (Type("Generator"),))
_PLAIN_TYPES = {
    **{f"c10::{word}": Type(word) for word in _SAME_WORD},
    "at::Tensor": Type("Tensor"),
    "long": Type("int"),
    "signed char": Type("int"),
    "double": Type("float"),
    "bool": Type("bool"),
    "std::string": Type("str"),
    "std::string_view": Type("str"),
    "c10::IValue": Type("Any"),
    "at::Generator": _GENERATOR,
    "torch::stable::Tensor": Type("Tensor"),
    "torch::stable::Device": Type("Device"),
}
_LISTS = frozenset({"std::vector", "std::array", "c10::ArrayRef", "c10::List", "c10::IListRef"})
_DICTS = frozenset({"c10::Dict", "std::unordered_map"})
_TUPLE = "std::tuple"

_SYMINT = CppType("c10::SymInt")
_SYMINT_HOLDERS = ("c10::ArrayRef", "c10::OptionalArrayRef", "std::optional")
# A kernel is symbolic if it takes one of these, and by value: `const std::optional<SymInt>&` does not count.
_SYMBOLIC_TYPES = frozenset({_SYMINT, *(with_arguments(CppType(holder), (_SYMINT,)) for holder in _SYMINT_HOLDERS)})


class SchemaTypes:
    def __init__(self, class_names: Mapping[CppType, str]) -> None:
        """`class_names` gives the `ns.Name` that each class is bound under."""
        self._class_names = class_names
        self._known: dict[CppType, Type] = {}

    def of(self, cpp_type: CppType) -> Type:
        """Raises `UnknownError` if torch has no such type, or the C++ type is not known."""
        known = self._known.get(cpp_type)
        if known is None:
            known = self._known[cpp_type] = self._convert(cpp_type.referred)
        return known

    def _convert(self, cpp_type: CppType) -> Type:
        if cpp_type.doubt:
            raise UnknownError(cpp_type.doubt)
        name, arguments = cpp_type.name, cpp_type.arguments
        if name in _PLAIN_TYPES:
            return _PLAIN_TYPES[name]
        if name == _TUPLE:
            return Type(TUPLE, tuple(map(self.of, arguments)))
        if name in _DICTS and len(arguments) == 2:
            return Type("Dict", tuple(map(self.of, arguments)))
        if arguments and (held := self._holding(name, arguments[0])):
            return held
        raise UnknownError(f"the type {cpp_type} has no schema type that is known")

    def _holding(self, template: str, element: CppType) -> Type | None:
        if template in _LISTS:
            return Type(LIST, (self.of(element),))
        if template == "std::optional":
            inner = self.of(element)
            return inner if inner.name == OPTIONAL else Type(OPTIONAL, (inner,))
        if template == "c10::OptionalArrayRef":
            return Type(OPTIONAL, (Type(LIST, (self.of(element),)),))
        if template == "c10::complex" and element.name == "double":
            return Type("complex")
        if template == "c10::intrusive_ptr":
            if element not in self._class_names:
                raise UnknownError(f"no class_ that binds {element} under one name is found")
            return class_type(self._class_names[element])
        return None


def class_type(bound_name: str) -> Type:
    return Type(CLASS_PREFIX + bound_name)


def operator_returns(result: CppType) -> tuple[CppType, ...]:
    """An operator has one return for each item of the outer tuple."""
    result = result.referred
    if result.doubt:
        raise UnknownError(result.doubt)
    if result == VOID:
        return ()
    return result.arguments if result.name == _TUPLE else (result,)


def takes_keyset(function: Function) -> bool:
    return bool(function.parameters) and function.parameters[0].type.referred.name == "c10::DispatchKeySet"


def operator_parameters(function: Function) -> tuple[Parameter, ...]:
    """Those that the schema has. The dispatcher fills a first `DispatchKeySet` itself."""
    return function.parameters[1:] if takes_keyset(function) else function.parameters


def is_symbolic(function: Function) -> bool:
    return any(parameter.type in _SYMBOLIC_TYPES for parameter in function.parameters)
