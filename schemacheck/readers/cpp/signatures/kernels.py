"""Makes a use of each C++ function that is registered as an operator's kernel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from schemacheck.library.conditions import Condition
from schemacheck.library.places import Location
from schemacheck.library.uses.cpp_kernels import Boxing, CppKernel, KernelParameter, KernelSignature
from schemacheck.readers.cpp.signatures.arguments import GivenFunction, given_functions
from schemacheck.readers.cpp.signatures.bindings import KernelBinding
from schemacheck.readers.cpp.signatures.declarations.builds import TOO_MANY_BUILDS, in_each_build
from schemacheck.readers.cpp.signatures.declarations.lookup import Lookup, Unit
from schemacheck.readers.cpp.signatures.declarations.types import CppType, Function, Parameter, UnknownError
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


def kernels_of(binding: KernelBinding, unit: Unit, types: SchemaTypes) -> Iterator[CppKernel]:
    """One for each function that is given, and for each form that it has in the arms of an `#if`."""
    call = binding.call
    if not call.arms:
        location = Location(call.path, binding.line)
        yield CppKernel(op=binding.op, location=location, condition=call.condition, unchecked=TOO_MANY_BUILDS)
    for arm in call.arms:
        for given in given_functions(call.method, arm.arguments):
            yield from _forms(given, binding, arm.condition, unit, types)


def _forms(
    given: GivenFunction, binding: KernelBinding, condition: Condition, unit: Unit, types: SchemaTypes
) -> Iterator[CppKernel]:
    call = binding.call
    kernel = partial(
        CppKernel,
        op=binding.op,
        location=Location(call.path, binding.line),
        key=given.key or binding.key,
        function_name=given.name,
    )
    if not binding.op:
        yield kernel(condition=condition, unchecked="its operator's name is computed")
        return
    if given.boxing is Boxing.BOXED:
        yield kernel(condition=condition, boxing=Boxing.BOXED)
        return

    def look_up(lookup: Lookup) -> Function:
        return given.look_up(lookup.scope_at(call.path, call.offset), lookup)

    for answer in in_each_build(unit, condition, look_up):
        function = answer.value
        if function is None:
            # What follows a schema may also be a variable that holds tags.
            if call.method == "impl" or "tag" not in given.text.lower():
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


def _signature(function: Function, types: SchemaTypes) -> KernelSignature:
    try:
        returns = tuple(_schema_type(result, types) for result in operator_returns(function.result))
    except UnknownError:
        returns = None
    return KernelSignature(
        parameters=tuple([_parameter(each, types) for each in operator_parameters(function)]),
        returns=returns,
        result_text=_spelt(function.result),
        takes_keyset=takes_keyset(function),
        is_symbolic=is_symbolic(function),
    )


@lru_cache(maxsize=1024)
def _parameter(parameter: Parameter, types: SchemaTypes) -> KernelParameter:
    """A file's kernels share most of their parameters. One object for each is also quicker to store and restore."""
    text = parameter.text or _spelt(parameter.type)
    return KernelParameter(parameter.name, text, _schema_type(parameter.type, types))


def _schema_type(cpp_type: CppType, types: SchemaTypes) -> Type | None:
    try:
        return types.of(cpp_type)
    except UnknownError:
        return None


@lru_cache(maxsize=1024)
def _spelt(cpp_type: CppType) -> str:
    """Aliases have been followed, but authors know this one by its alias."""
    return re.sub(r"(?<!\w )\blong\b(?! )", "int64_t", str(cpp_type))
