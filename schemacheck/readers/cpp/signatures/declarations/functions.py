"""The function that an expression means: `&f`, `f<T>`, `&Box::push`, a cast, a lambda, a variable or a functor."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from schemacheck.readers.cpp.signatures.declarations import syntax, types
from schemacheck.readers.cpp.signatures.declarations.lookup import Candidate, Lookup
from schemacheck.readers.cpp.signatures.declarations.scopes import Scope
from schemacheck.readers.cpp.signatures.declarations.syntax import (
    AUTO,
    Compound,
    FunctionSyntax,
    Literal,
    Name,
    NamePart,
    Syntax,
)
from schemacheck.readers.cpp.signatures.declarations.types import (
    VOID,
    CppType,
    Function,
    Parameter,
    UnknownError,
    unknown_type,
    with_arguments,
)

_AUTO_FORMS = (AUTO, Compound("&", (AUTO,)), Compound("*", (AUTO,)))
# Both the standard pointers and torch's are named so, and give their first argument for `->`.
_SMART_POINTER_SUFFIX = "_ptr"
_NOT_DEDUCED = "its result has no written type, and is not simple enough to deduce"


def function_of(expression: Syntax, scope: Scope, lookup: Lookup) -> Function:
    lookup.count_step()
    match expression:
        case Name():
            return _named(expression, scope, lookup)
        case FunctionSyntax():
            return replace(_signature(expression, scope, lookup), is_definition=True)
        case Compound("&" | "+" | "*", [operand]):
            return function_of(operand, scope, lookup)
        case Compound(syntax.CAST, [target, operand]):
            return _cast(lookup.type_of(target, scope), operand, scope, lookup)
        case Compound(syntax.CALL | syntax.BRACES, [Name() as functor, *_]):
            return function_of_type(lookup.type_of(functor, scope), lookup)
    raise UnknownError("the function is computed")


def function_of_type(type_: CppType, lookup: Lookup) -> Function:
    """What a function pointer or a functor of this type takes and gives."""
    while type_.name in (types.POINTER, types.REFERENCE, "std::function") and type_.arguments:
        type_ = type_.arguments[0]
    if type_.name == types.FUNCTION:
        result, *parameters = type_.arguments
        return Function(parameters=tuple(map(Parameter, parameters)), result=result)
    if type_.doubt:
        raise UnknownError("the function is computed")
    call = _the_one(lookup.members_named(type_, "operator()"), (), "operator()", lookup)
    return replace(call, owner=None)


def field_of(expression: Syntax, scope: Scope, lookup: Lookup) -> CppType:
    """The type of the data member in `&Box::count`."""
    match expression:
        case Compound("&", [Name() as name]):
            return _variable_type(lookup.values_named(name, scope), lookup)
    raise UnknownError("the field is computed")


def _named(name: Name, scope: Scope, lookup: Lookup) -> Function:
    candidates, arguments = _overloads(name, scope, lookup)
    return _the_one(candidates, arguments, str(name), lookup)


def _overloads(name: Name, scope: Scope, lookup: Lookup) -> tuple[list[Candidate], list[CppType]]:
    """What a name may mean, and its template arguments."""
    candidates = lookup.values_named(name, scope)
    written = name.parts[-1].arguments
    if written is None:
        return candidates, []
    templates = [candidate for candidate in candidates if candidate.declared.template is not None]
    return templates or candidates, [lookup.type_of(argument, scope) for argument in written]


def _the_one(candidates: list[Candidate], arguments: Sequence[CppType], name: str, lookup: Lookup) -> Function:
    functions = [_declared(candidate, arguments, lookup) for candidate in candidates]
    if len(functions) == 1:
        return functions[0]
    if len({function.shape for function in functions}) > 1:
        lookup.decide(candidates)
        raise UnknownError(f"{name} is overloaded")
    definitions = [function for function in functions if function.is_definition]
    if len({function.parameters for function in definitions}) > 1:
        lookup.decide(candidates)
    return (definitions or functions)[-1]


def _declared(candidate: Candidate, arguments: Sequence[CppType], lookup: Lookup) -> Function:
    declared = candidate.declared
    scope = lookup.instantiated(candidate, arguments)
    if declared.kind == syntax.VARIABLE:
        return _held_by(candidate, scope, lookup)
    assert isinstance(declared.type, FunctionSyntax)
    function = _signature(declared.type, scope, lookup)
    return Function(
        parameters=function.parameters,
        result=function.result,
        owner=None if declared.is_static else candidate.owner,
        full_name=candidate.full_name,
        location=candidate.site.location_of(declared.name),
        is_definition=candidate.site.has_body,
    )


def _held_by(variable: Candidate, scope: Scope, lookup: Lookup) -> Function:
    """A variable keeps the type that it is declared with, whatever is assigned to it later."""
    declared = variable.declared
    match declared.type, declared.value:
        case type_, Compound(syntax.LIST, [value]) if type_ in _AUTO_FORMS:
            return function_of(value, scope, lookup)
        case type_, value if type_ in _AUTO_FORMS and value is not None:
            return function_of(value, scope, lookup)
        case Compound(syntax.DECLTYPE, [value]) | Compound("*", [Compound(syntax.DECLTYPE, [value])]), _:
            return function_of(value, scope, lookup)
        case type_, value if value is not None and not isinstance(value, Compound | FunctionSyntax):
            return _cast(lookup.type_of(type_, scope), value, scope, lookup)
        case type_, Compound("&") as value:
            return _cast(lookup.type_of(type_, scope), value, scope, lookup)
    return function_of_type(lookup.type_of(declared.type, scope), lookup)


def _cast(target: CppType, operand: Syntax, scope: Scope, lookup: Lookup) -> Function:
    """The cast gives the types. The overload that has them gives the names, and says whether it is a member."""
    wanted = function_of_type(target, lookup)
    match operand:
        case Compound("&", [Name() as name]) | (Name() as name):
            pass
        case _:
            return wanted
    try:
        candidates, arguments = _overloads(name, scope, lookup)
        overloads = [_declared(candidate, arguments, lookup) for candidate in candidates]
    except UnknownError:
        overloads = []
    matching = [overload for overload in overloads if overload.shape[1:] == wanted.shape[1:]]
    if matching:
        return max(matching, key=lambda overload: overload.is_definition)
    if not lookup.is_in_namespace(name, scope):
        raise UnknownError(f"no declaration of {name} fits the cast")
    return wanted


def _signature(written: FunctionSyntax, scope: Scope, lookup: Lookup) -> Function:
    if written.parameters is None:
        raise UnknownError("the function takes any number of parameters")
    parameters = []
    for parameter in written.parameters:
        type_ = lookup.type_of(parameter.type, scope)
        if type_.referred.doubt:
            _refuse_macro(type_.referred.name, parameter.text)
        parameters.append(Parameter(type_, parameter.name, parameter.text))
    if written.result in _AUTO_FORMS[:2]:
        result = _Body(written, parameters, scope, lookup).result()
    else:
        result = lookup.type_of(written.result, scope)
    return Function(parameters=tuple(parameters), result=result)


def _refuse_macro(unknown_word: str, parameter: str) -> None:
    """A macro could stand for any number of parameters."""
    if unknown_word.isidentifier() and (unknown_word == parameter or unknown_word.isupper()):
        raise UnknownError(f"{unknown_word} may be a macro from outside the tree")


def _variable_type(candidates: list[Candidate], lookup: Lookup) -> CppType:
    found = {lookup.type_of(each.declared.type, each.scope).referred for each in candidates}
    if len(found) > 1:
        lookup.decide(candidates)
    if len(found) > 1 or candidates[0].declared.kind != syntax.VARIABLE:
        raise UnknownError(f"{candidates[0].declared.name} is not a plain variable")
    return found.pop()


class _Body:
    """Deduces the result of a lambda or an `auto` function from a `return` that is simple enough."""

    def __init__(self, written: FunctionSyntax, parameters: list[Parameter], scope: Scope, lookup: Lookup) -> None:
        self._written, self._scope, self._lookup = written, scope, lookup
        self._parameters = {parameter.name: parameter.type.referred for parameter in parameters}

    def result(self) -> CppType:
        returned = self._written.returned
        if returned == ():
            return VOID
        # In code that compiles, every `return` gives the same type. So one is enough.
        for expression in returned or ():
            try:
                return self._type_of(expression)
            except UnknownError:
                continue
        return unknown_type(_NOT_DEDUCED)

    def _type_of(self, expression: Syntax) -> CppType:
        self._lookup.count_step()
        match expression:
            case Literal("true" | "false"):
                return CppType("bool")
            case Name([NamePart(word, None)]) if word in self._parameters and word not in self._written.local_names:
                return self._parameters[word]
            case Compound("." | "->" as operator, [target, Name([NamePart(word, None)])]):
                members = self._lookup.members_named(self._object(target, operator), word)
                return _variable_type(members, self._lookup)
            case Compound(syntax.CALL, [Compound("." | "->" as operator, [target, Name([NamePart(word, None)])]), *_]):
                members = self._lookup.members_named(self._object(target, operator), word)
                return self._result_of(members, ())
            case Compound(syntax.CALL, [Name() as callee, *arguments]) if not self._is_local(callee):
                return self._call(callee, arguments)
            case Compound(syntax.CAST | syntax.BRACES, [type_, *_]):
                return self._known(type_)
        raise UnknownError(_NOT_DEDUCED)

    def _is_local(self, name: Name) -> bool:
        return str(name) in self._parameters or str(name) in self._written.local_names

    def _object(self, expression: Syntax, operator: str) -> CppType:
        type_ = self._type_of(expression)
        if operator == ".":
            return type_
        if type_.arguments and (type_.name == types.POINTER or type_.name.endswith(_SMART_POINTER_SUFFIX)):
            return type_.arguments[0]
        raise UnknownError(_NOT_DEDUCED)

    def _call(self, callee: Name, arguments: list[Syntax]) -> CppType:
        if str(callee) == "std::make_tuple" and callee.parts[-1].arguments is None:
            return with_arguments(CppType("std::tuple"), tuple(map(self._type_of, arguments)))
        try:
            candidates, template_arguments = _overloads(callee, self._scope, self._lookup)
        except UnknownError:
            return self._known(callee)
        return self._result_of(candidates, template_arguments)

    def _result_of(self, overloads: list[Candidate], arguments: Sequence[CppType]) -> CppType:
        """Which overload is called does not matter if all give one type."""
        results = {_declared(overload, arguments, self._lookup).result.referred for overload in overloads}
        if len(results) > 1:
            raise UnknownError(_NOT_DEDUCED)
        return results.pop()

    def _known(self, written: Syntax) -> CppType:
        type_ = self._lookup.type_of(written, self._scope).referred
        if type_.doubt:
            raise UnknownError(_NOT_DEDUCED)
        return type_
