"""Makes a use of each C++ function that is registered as an operator's kernel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from schemacheck.library.places import Location
from schemacheck.library.uses.cpp_kernels import Boxing, CppKernel, KernelParameter, KernelSignature
from schemacheck.readers.cpp.signatures.arguments import GivenFunction, given_functions
from schemacheck.readers.cpp.signatures.bindings import BindingCall, KernelBinding
from schemacheck.readers.cpp.signatures.declarations.lookup import Answer, Lookup, Unit, in_each_build
from schemacheck.readers.cpp.signatures.declarations.types import CppType, Function, UnknownError
from schemacheck.readers.cpp.signatures.schema_types import (
    SchemaTypes,
    is_symbolic,
    operator_parameters,
    operator_returns,
    takes_keyset,
)
from schemacheck.schema.values import Type

# How the stable ABI spells a boxed kernel's parameters.
_STABLE_STACK = re.compile(r"\bStableIValue\s*\*")


def kernels_of(binding: KernelBinding, call: BindingCall, unit: Unit, types: SchemaTypes) -> Iterator[CppKernel]:
    """One for each function that is given, and for each form that it has in the arms of an `#if`."""
    for given in given_functions(call.method.text, call.arguments):
        kernel = partial(
            CppKernel,
            op=binding.op,
            location=Location(call.method.path, binding.line),
            key=given.key or binding.key,
            function_name=given.name,
        )
        if not binding.op:
            yield kernel(condition=call.condition, unchecked="its operator's name is computed")
            continue
        if given.boxing is Boxing.BOXED:
            yield kernel(condition=call.condition, boxing=Boxing.BOXED)
            continue
        for answer in _look_up(given, call, unit):
            function = answer.value
            if function is None:
                # A plain word after a schema that names no function is a variable of tags.
                if call.method.text == "impl" or not given.text.isidentifier():
                    yield kernel(condition=answer.condition, unchecked=answer.doubt)
            elif function.parameters and _STABLE_STACK.search(function.parameters[0].text):
                yield kernel(condition=answer.condition, boxing=Boxing.BOXED)
            else:
                yield kernel(
                    condition=answer.condition,
                    boxing=given.boxing,
                    function_at=function.location,
                    signature=_signature(function, types),
                )


def _look_up(given: GivenFunction, call: BindingCall, unit: Unit) -> list[Answer[Function]]:
    at = call.method

    def function(lookup: Lookup) -> Function:
        return given.look_up(lookup.scope_at(at.path, at.offset), lookup)

    key = (given, at.path, at.offset, call.condition)
    if key not in unit.functions:
        unit.functions[key] = in_each_build(unit, call.condition, function)
    return unit.functions[key]


def _signature(function: Function, types: SchemaTypes) -> KernelSignature:
    parameters = [
        KernelParameter(each.name, each.text or _spelt(each.type), _schema_type(each.type, types))
        for each in operator_parameters(function)
    ]
    try:
        returns = tuple(_schema_type(result, types) for result in operator_returns(function.result))
    except UnknownError:
        returns = None
    return KernelSignature(
        parameters=tuple(parameters),
        returns=returns,
        result_text=_spelt(function.result),
        takes_keyset=takes_keyset(function),
        is_symbolic=is_symbolic(function),
    )


def _schema_type(cpp_type: CppType, types: SchemaTypes) -> Type | None:
    try:
        return types.of(cpp_type)
    except UnknownError:
        return None


def _spelt(cpp_type: CppType) -> str:
    """Aliases have been followed, but authors know this one by its alias."""
    return re.sub(r"(?<!\w )\blong\b(?! )", "int64_t", str(cpp_type))
