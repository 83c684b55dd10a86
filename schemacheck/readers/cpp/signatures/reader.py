"""Gives one side's bindings their schemas, and makes uses of its kernels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import attrs

from schemacheck.library.conditions import ALWAYS
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.tokens import WORD, has_marks, spell
from schemacheck.readers.cpp.language.variants import variants
from schemacheck.readers.cpp.signatures.bindings import BindingCall, Bindings, BoundClass, NamedBinding
from schemacheck.readers.cpp.signatures.declarations.evidence import declarations_behind
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFiles
from schemacheck.readers.cpp.signatures.declarations.lookup import Answer, Lookup, Unit, in_each_build
from schemacheck.readers.cpp.signatures.declarations.parameter_names import ParameterNames
from schemacheck.readers.cpp.signatures.declarations.types import CppType
from schemacheck.readers.cpp.signatures.declarations.units import Units
from schemacheck.readers.cpp.signatures.inference import Inference, InferredSchema, bound_type, is_doc_string_as_setter
from schemacheck.readers.cpp.signatures.kernels import kernels_of
from schemacheck.readers.cpp.signatures.schema_types import SchemaTypes
from schemacheck.readers.cpp.signatures.torch_headers import TORCH_HEADERS
from schemacheck.readers.reading import Gap, Reading


class SignatureReader:
    """One serves all the sides of a run, and keeps its work on the files that they share."""

    def __init__(self) -> None:
        self._outlined = OutlinedFiles()
        self._units = Units(TORCH_HEADERS, self._outlined)

    def read(self, project: Project, bindings: Bindings) -> Reading:
        paths = {named.call.compiled_path for named in bindings.named}
        paths |= {kernel.call.compiled_path for kernel in bindings.kernels}
        paths |= {bound.compiled_path for bound in bindings.classes}
        units = self._units.of_side(project, sorted(paths))
        types = SchemaTypes(_class_names(bindings.classes, units))
        names = ParameterNames(project, self._outlined)

        reading = Reading()
        for named in bindings.named:
            if not is_doc_string_as_setter(named):
                unit = units[named.call.compiled_path]
                _declare(named, _schemas(named, unit, types, names), unit, reading)
        for kernel in bindings.kernels:
            for call in _in_each_arm(kernel.call):
                reading.uses += kernels_of(kernel, call, units[call.compiled_path], types)
        return reading


def _in_each_arm(call: BindingCall) -> Iterator[BindingCall]:
    """The call as each build sees it, where an `#if` stands among its arguments."""
    builds = variants(list(call.arguments), Budget())
    # Where there are too many, the marks stay in. The arguments are then reported as not understood.
    if builds is None or not has_marks(call.arguments):
        yield call
        return
    for build in builds:
        condition = both(call.condition, build.condition)
        if condition.can_hold():
            yield attrs.evolve(call, arguments=build.tokens, condition=condition)


def _class_names(classes: Sequence[BoundClass], units: dict[str, Unit]) -> dict[CppType, str]:
    """The name that each class is bound under. One that has several is left out."""
    names: dict[CppType, set[str]] = {}
    for bound in classes:
        for answer in in_each_build(units[bound.compiled_path], ALWAYS, partial(bound_type, bound)):
            if answer.value is not None and answer.value.name:
                names.setdefault(answer.value, set()).add(bound.name)
    return {type_: bound_names.pop() for type_, bound_names in names.items() if len(bound_names) == 1}


def _schemas(
    binding: NamedBinding, unit: Unit, types: SchemaTypes, names: ParameterNames
) -> list[Answer[InferredSchema]]:
    """The binding's schema in each build."""

    def schema(call: BindingCall, lookup: Lookup) -> InferredSchema:
        return Inference(attrs.evolve(binding, call=call), types, names, lookup).schema()

    answers = []
    for call in _in_each_arm(binding.call):
        answers += in_each_build(unit, call.condition, partial(schema, call))
    return answers


def _declare(binding: NamedBinding, answers: list[Answer[InferredSchema]], unit: Unit, reading: Reading) -> None:
    """If the schema of any build is not certain, this adds only the name."""
    found = binding.found
    if doubts := [answer.doubt for answer in answers if answer.value is None]:
        reason = f"the schema of {found.text} is inferred from a C++ signature, and {doubts[0]}"
        reading.names.append(found)
        reading.gaps.append(Gap(found.path, found.line, reason, _spelling(binding, unit), name=found.text))
        return
    for answer in answers:
        assert answer.value is not None
        details = attrs.evolve(found.details, condition=answer.condition, parameter_names=answer.value.parameter_names)
        reading.schemas.append(attrs.evolve(found, text=answer.value.text, details=details))


def _spelling(binding: NamedBinding, unit: Unit) -> str:
    """Changes when the binding does, or the signature of a function that it may mean."""
    call = binding.call
    code = [token for token in call.arguments if not token.text.endswith('"')]
    words = WORD.findall(spell(code))
    declarations = declarations_behind(words, unit.translation, call.method.path, call.method.offset)
    return " ".join([binding.spelling, f"if {call.condition.sorted()}", *declarations])
