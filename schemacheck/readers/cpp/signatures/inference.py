"""The schema that torch infers for an operator or a method that is declared by name alone."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.errors import SchemaError
from schemacheck.readers.cpp.signatures.arguments import given_functions
from schemacheck.readers.cpp.signatures.bindings import BoundClass, NamedBinding
from schemacheck.readers.cpp.signatures.declarations import syntax
from schemacheck.readers.cpp.signatures.declarations.functions import field_of, function_of
from schemacheck.readers.cpp.signatures.declarations.lookup import Lookup
from schemacheck.readers.cpp.signatures.declarations.parameter_names import ParameterNames
from schemacheck.readers.cpp.signatures.declarations.parsing import parse_expression, parse_type
from schemacheck.readers.cpp.signatures.declarations.syntax import Compound, Name, NamePart
from schemacheck.readers.cpp.signatures.declarations.types import VOID, CppType, Function, Parameter, UnknownError
from schemacheck.readers.cpp.signatures.defaults import NamedArgument, named_arguments
from schemacheck.readers.cpp.signatures.schema_types import (
    SchemaTypes,
    class_type,
    operator_parameters,
    operator_returns,
)
from schemacheck.schema.parser import parse
from schemacheck.schema.printer import show_type
from schemacheck.schema.values import Type
from schemacheck.wording import format_count

_NOT_UNDERSTOOD = "the binding's arguments are not understood"


class InferredSchema(Struct, frozen=True):
    text: str
    # The C++ name of each argument.
    parameter_names: tuple[str, ...]


class _Method(Struct, frozen=True):
    """What a method takes beside its object, and what it gives."""

    parameters: Sequence[Parameter]
    result: CppType
    # The arguments of the binding that come after the function: a doc string, and then the list of `torch::arg`.
    extras: Sequence[str] = ()


def bound_type(bound: BoundClass, lookup: Lookup) -> CppType:
    """The `T` of `class_<T>`."""
    scope = lookup.scope_at(bound.path, bound.offset)
    return lookup.type_of(parse_type(bound.cpp_type), scope)


class Inference:
    """Infers one binding's schema. Whatever is not certain raises `UnknownError`."""

    def __init__(self, binding: NamedBinding, types: SchemaTypes, names: ParameterNames, lookup: Lookup) -> None:
        self._binding, self._types, self._names, self._lookup = binding, types, names, lookup
        call = binding.call
        self._scope = lookup.scope_at(call.path, call.offset)

    def schema(self, arguments: Sequence[str]) -> InferredSchema:
        """`arguments` are the call's, as one build sees them."""
        if owner := self._binding.owner:
            inferred = self._method_schema(owner, arguments)
        else:
            inferred = self._operator_schema(arguments)
        try:
            parse(inferred.text)
        except SchemaError:
            raise UnknownError("torch would print a schema that does not parse") from None
        return inferred

    def _operator_schema(self, passed: Sequence[str]) -> InferredSchema:
        given = given_functions(self._binding.call.method, passed)
        if not given:
            raise UnknownError("no function is given with the name")
        # Where `options()` has several kernels, torch infers from the first.
        function = self._names.from_definition(given[0].look_up(self._scope, self._lookup))
        parameters = operator_parameters(function)
        arguments = [self._types.of(parameter.type) for parameter in parameters]
        returns = [self._types.of(result) for result in operator_returns(function.result)]
        text = _schema_text(self._binding.found.text, _numbered(arguments), returns)
        return InferredSchema(text, tuple(parameter.name for parameter in parameters))

    def _method_schema(self, owner: BoundClass, passed: Sequence[str]) -> InferredSchema:
        full_name = self._binding.found.text
        name = full_name.rpartition("::")[2]
        method = self._method(name, owner, passed)
        types = [self._types.of(parameter.type) for parameter in method.parameters]
        cpp_names = [parameter.name for parameter in method.parameters]
        if self._binding.call.method == "def_static":
            # Torch prints no class for it. Ours has the class in its name, as it has no first argument to show it.
            name = full_name
        else:
            types.insert(0, class_type(owner.name))
            cpp_names.insert(0, "self")

        arguments = _numbered(types)
        if named := self._named_arguments(method):
            first = len(types) - len(named)
            arguments[first:] = map(_named_text, types[first:], named)
        result = Type("NoneType") if method.result == VOID else self._types.of(method.result)
        return InferredSchema(_schema_text(name, arguments, [result]), tuple(cpp_names))

    def _named_arguments(self, method: _Method) -> list[NamedArgument]:
        if len(method.extras) < 2:
            return []
        named = named_arguments(parse_expression(method.extras[1]), self._scope, self._lookup)
        if named and len(named) != len(method.parameters):
            wanted = format_count(len(method.parameters), "parameter")
            raise UnknownError(f"it has {len(named)} torch::arg for {wanted}")
        return named

    def _method(self, name: str, owner: BoundClass, passed: Sequence[str]) -> _Method:
        match self._binding.call.method, passed:
            case "def", [maker, *extras] if name == "__init__" and (parameters := self._init(maker)) is not None:
                return _Method(parameters, VOID, extras)
            case "def", [_, function, *extras]:
                return replace(self._on_object(function, owner), extras=extras)
            case "def_static", [_, function, *extras]:
                static = self._function(function)
                return _Method(static.parameters, static.result, extras)
            case "def_pickle", [getter, _] if name == "__getstate__":
                return self._on_object(getter, owner)
            case "def_pickle", [_, setter]:
                return _Method(self._function(setter).parameters[:1], VOID)
            case "def_property", [_, getter, *_] if name.endswith("_getter"):
                return self._on_object(getter, owner)
            case "def_property", [_, _, setter, *_]:
                return self._on_object(setter, owner)
            case "def_readonly" | "def_readwrite", [_, field]:
                type_ = field_of(parse_expression(field), self._scope, self._lookup)
                return _Method((), type_) if name.endswith("_getter") else _Method((Parameter(type_, "value"),), VOID)
        raise UnknownError(_NOT_UNDERSTOOD)

    def _function(self, text: str) -> Function:
        function = function_of(parse_expression(text), self._scope, self._lookup)
        return self._names.from_definition(function)

    def _init(self, text: str) -> Sequence[Parameter] | None:
        """The parameters of `torch::init<A, B>()` or `torch::init(lambda)`. Torch does not read the constructor."""
        match parse_expression(text):
            case Compound(syntax.CALL, [Name([*_, NamePart("init", types)])]):
                return [Parameter(self._lookup.type_of(type_, self._scope)) for type_ in types or ()]
            case Compound(syntax.CALL, [Name([*_, NamePart("init", None)]), maker]):
                return function_of(maker, self._scope, self._lookup).parameters
        return None

    def _on_object(self, text: str, owner: BoundClass) -> _Method:
        """A member function, or any other whose first parameter is the object."""
        function = self._function(text)
        parameters, object_type = function.parameters, function.owner
        if object_type is None and parameters:
            pointer = parameters[0].type.referred
            if pointer.name == "c10::intrusive_ptr" and pointer.arguments:
                parameters, object_type = parameters[1:], pointer.arguments[0]
        # Torch takes the first argument's class from the function, so a base's member would have the base there.
        if object_type is None or not object_type.name or object_type != bound_type(owner, self._lookup):
            raise UnknownError("the function is not known to take an object of the class that it is bound to")
        return _Method(parameters, function.result)


def _numbered(types: Sequence[Type]) -> list[str]:
    return [f"{show_type(type_)} _{index}" for index, type_ in enumerate(types)]


def _named_text(type_: Type, argument: NamedArgument) -> str:
    text = f"{show_type(type_)} {argument.name}"
    return text if argument.default is None else f"{text}={argument.default}"


def _schema_text(name: str, arguments: Sequence[str], returns: Sequence[Type]) -> str:
    results = ", ".join(_numbered(returns))
    if len(returns) != 1 or results.startswith("("):
        results = f"({results})"
    return f"{name}({', '.join(arguments)}) -> {results}"
