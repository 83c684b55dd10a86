"""Holds a C++ kernel to its schema, as torch does when the library loads.

Torch infers a schema from the kernel's signature, and compares the types place by place. Names, defaults, alias marks
and the sizes of lists do not count. tests/with_torch/test_cpp_builds.py asks a real build about each rule here.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS
from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.cpp_kernels import Boxing, CppKernel, KernelParameter, KernelSignature
from schemacheck.rules.problems.cpp_signatures import show_cpp_kernel, show_parameter, show_result, show_signature
from schemacheck.rules.problems.faults import FITS, Fault, Judgement
from schemacheck.rules.problems.kernels import KERNEL_MISMATCH
from schemacheck.rules.problems.kind import UseKind
from schemacheck.rules.problems.subject import Subject
from schemacheck.schema.inferred import with_parameter_names
from schemacheck.schema.printer import show_type
from schemacheck.schema.spelling import Spelling
from schemacheck.schema.values import CLASS_PREFIX, ENUMS, LIST, OPTIONAL, TUPLE, Argument, Type
from schemacheck.wording import format_count, format_names

_INT, _SYMINT = Type("int"), Type("SymInt")
# The types for which we know what torch's comparison says.
_COMPARED = ENUMS | {
    *("Tensor", "int", "SymInt", "float", "complex", "bool", "SymBool", "str", "Scalar", "Device", "Storage"),
    *("Stream", "QScheme", "Generator", "Any", "Dict", LIST, OPTIONAL, TUPLE),
}


def _usual_forms(element: Type) -> list[Type]:
    listed = Type(LIST, (element,))
    return [element, Type(OPTIONAL, (element,)), listed, Type(OPTIONAL, (listed,))]


# A kernel that takes no `SymInt` gets plain integers for these arguments. That does not go for returns.
_WITHOUT_SYMINTS = dict(zip(_usual_forms(_SYMINT), _usual_forms(_INT), strict=True))


class _Misfit(Struct, frozen=True):
    kind: str
    names: tuple[str, ...]
    # Says what the kernel does wrong, with the kernel as its subject.
    clause: str


def check_cpp_kernel(kernel: CppKernel, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    if kernel.signature is None:
        # It is boxed, and so takes whatever the schema gives.
        return FITS
    fittings = [_Fitting(kernel, kernel.signature, declaration) for declaration in declarations]
    if possible := [fitting for fitting in fittings if not fitting.misfits]:
        if any(fitting.is_certain for fitting in possible):
            return FITS
        return Judgement(unchecked="a type in its signature or its schema is not known")

    nearest = min(fittings, key=lambda fitting: len(fitting.misfits))
    failure = "Every call fails" if kernel.boxing is Boxing.STABLE else "The library aborts as it loads"
    if kernel.condition != ALWAYS:
        failure += f" in a build where `{kernel.condition}`"
    named = f"the {kernel.key} kernel" if kernel.key else "the kernel"
    fault = Fault(
        rule=KERNEL_MISMATCH,
        op=kernel.op,
        message=f"{failure}, as {named} {', and '.join(misfit.clause for misfit in nearest.misfits)}.",
        fix=f"Give it the signature `{nearest.wanted_signature()}`.",
        location=kernel.function_at or kernel.location,
        cause=frozenset((kernel.key, misfit.kind, name) for misfit in nearest.misfits for name in misfit.names),
        declaration=nearest.declaration,
    )
    return Judgement((fault,))


class _Fitting:
    """Lines one kernel up with one schema."""

    def __init__(self, kernel: CppKernel, signature: KernelSignature, declaration: Declaration) -> None:
        self.declaration = declaration
        self._kernel, self._signature = kernel, signature
        schema = with_parameter_names(declaration.signature, declaration.details.parameter_names)
        self._arguments, self._returns = schema.arguments, schema.returns
        # False once a type has been met that could not be compared.
        self.is_certain = signature.returns is not None
        self._return_misfits = list(self._in_returns())
        self.misfits = [*self._in_arguments(), *self._return_misfits]

    def _in_arguments(self) -> Iterator[_Misfit]:
        parameters = self._signature.parameters
        if len(parameters) != len(self._arguments):
            yield self._wrong_count()
            return
        for parameter, argument in zip(parameters, self._arguments, strict=True):
            if not self._takes(parameter, argument):
                clause = f"takes `{parameter.text}` for `{show_type(argument.type)} {argument.name}`"
                yield _Misfit("type", (argument.name,), clause + self._about_symints(parameter, argument))

    def _about_symints(self, parameter: KernelParameter, argument: Argument) -> str:
        """Says why types that look right are not."""
        wanted = _bare(argument.type)
        if wanted in _WITHOUT_SYMINTS and parameter.type == wanted:
            return " (a `SymInt` counts only when it is taken by value, and `SymInt[]?` as `OptionalSymIntArrayRef`)"
        if wanted in _WITHOUT_SYMINTS and parameter.type == _WITHOUT_SYMINTS[wanted]:
            return " (a kernel that takes one `SymInt` must take them all so)"
        return ""

    def _wrong_count(self) -> _Misfit:
        parameters, pairs = self._signature.parameters, self._pairs()
        clause = f"takes {format_count(len(parameters), 'argument')} where the schema has {len(self._arguments)}"
        lacking = tuple(argument.name for index, argument in enumerate(self._arguments) if index not in pairs)
        if len(pairs) == len(parameters):
            return _Misfit("lacks", lacking, f"{clause}: it lacks {format_names(lacking)}")
        extra = tuple(each.name or each.text for index, each in enumerate(parameters) if index not in pairs.values())
        if not lacking:
            return _Misfit("extra", extra, f"{clause}: the schema lacks {format_names(extra)}")
        return _Misfit("count", (str(len(self._arguments) - len(parameters)),), clause)

    def _pairs(self) -> dict[int, int]:
        """For the arguments that the kernel already takes, the index of each and of its parameter.

        Names pair them where they can, and the others are paired in order while their types fit.
        """
        parameters = self._signature.parameters
        if len(parameters) == len(self._arguments):
            return {at: at for at, argument in enumerate(self._arguments) if self._takes(parameters[at], argument)}
        places = {parameter.name: index for index, parameter in enumerate(parameters)}
        schema_names = {argument.name for argument in self._arguments}
        pairs = {}
        following = 0
        for index, argument in enumerate(self._arguments):
            place = places.get(argument.name, following)
            if not following <= place < len(parameters):
                continue
            is_anothers = parameters[place].name != argument.name and parameters[place].name in schema_names
            if not is_anothers and self._takes(parameters[place], argument):
                pairs[index] = place
                following = place + 1
        return pairs

    def _in_returns(self) -> Iterator[_Misfit]:
        given = self._signature.returns
        if given is None:
            return
        wanted = [result.type for result in self._returns]
        if len(given) == len(wanted) and all(map(self._may_be_same, given, map(_bare, wanted))):
            return
        shown = ", ".join(map(show_type, wanted))
        if len(wanted) != 1:
            shown = f"({shown})"
        yield _Misfit("returns", (shown,), f"returns `{self._signature.result_text}` for `{shown}`")

    def _takes(self, parameter: KernelParameter, argument: Argument) -> bool:
        wanted = _bare(argument.type)
        if not self._signature.is_symbolic:
            wanted = _WITHOUT_SYMINTS.get(wanted, wanted)
        return self._may_be_same(parameter.type, wanted)

    def _may_be_same(self, given: Type | None, wanted: Type) -> bool:
        if self._kernel.boxing is Boxing.STABLE or given == wanted:
            return True
        if given is None or not _is_comparable(wanted):
            self.is_certain = False
            return True
        # Before 1.13 torch printed, and compared, each enumeration as `int`.
        return self.declaration.origin.spelling is Spelling.LEGACY and given.map(_enum_as_int) == wanted

    def wanted_signature(self) -> str:
        """Parameters that are right stay as they are written."""
        signature, pairs = self._signature, self._pairs()
        is_stable = self._kernel.boxing is Boxing.STABLE
        parameters = []
        for index, argument in enumerate(self._arguments):
            if index in pairs:
                parameters.append(signature.parameters[pairs[index]].text)
            else:
                parameters.append(show_parameter(argument, is_symbolic=signature.is_symbolic, is_stable=is_stable))
        result = signature.result_text
        if self._return_misfits or signature.returns is None:
            result = show_result(self._returns, is_stable=is_stable)
        return show_signature(self._kernel, result, parameters)


@lru_cache(maxsize=1 << 12)
def _bare(type_: Type) -> Type:
    """A schema's type, less what torch does not compare."""
    return type_.map(lambda part: _INT if part.name == "DeviceIndex" else Type(part.name, part.args))


def _is_comparable(type_: Type) -> bool:
    for part in type_.walk():
        if part.name not in _COMPARED and not part.name.startswith(CLASS_PREFIX):
            return False
        # In a tuple or a dict these are `int` if the schema was written, and themselves if it was inferred.
        if part.name in (TUPLE, "Dict") and any(inner.name in {*ENUMS, "SymInt"} for inner in part.walk()):
            return False
    return True


def _enum_as_int(type_: Type) -> Type:
    return _INT if type_.name in ENUMS else type_


CPP_KERNEL = UseKind(noun="C++ kernel", check=check_cpp_kernel, show=show_cpp_kernel)
