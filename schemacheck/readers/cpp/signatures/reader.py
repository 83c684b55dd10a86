"""Gives one side's bindings their schemas, and makes uses of its kernels."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import attrs

from schemacheck.library.conditions import ALWAYS
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.bindings import Arm, Bindings, BoundClass, NamedBinding
from schemacheck.readers.cpp.signatures.declarations.evidence import declarations_behind
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFiles
from schemacheck.readers.cpp.signatures.declarations.lookup import TOO_MANY_BUILDS, Answer, Lookup, Unit, in_each_build
from schemacheck.readers.cpp.signatures.declarations.parameter_names import ParameterNames
from schemacheck.readers.cpp.signatures.declarations.text import tokens_of
from schemacheck.readers.cpp.signatures.declarations.types import CppType
from schemacheck.readers.cpp.signatures.declarations.units import Units
from schemacheck.readers.cpp.signatures.inference import Inference, InferredSchema, bound_type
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
            if not _is_doc_string_as_setter(named):
                unit = units[named.call.compiled_path]
                _declare(named, _schemas(named, unit, types, names), unit, reading)
        for kernel in bindings.kernels:
            reading.uses += kernels_of(kernel, units[kernel.call.compiled_path], types)
        return reading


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

    def schema(arm: Arm, lookup: Lookup) -> InferredSchema:
        return Inference(binding, types, names, lookup).schema(arm.arguments)

    answers = []
    for arm in binding.call.arms:
        answers += in_each_build(unit, arm.condition, partial(schema, arm))
    return answers or [Answer(binding.call.condition, doubt=TOO_MANY_BUILDS)]


def _is_doc_string_as_setter(binding: NamedBinding) -> bool:
    """`def_property("x", &get, std::string("doc"))` looks as if it had a setter, and has none."""
    call = binding.call
    if call.method != "def_property" or not binding.found.text.endswith("_setter") or not call.arms:
        return False
    arguments = call.arms[0].arguments
    return len(arguments) == 3 and arguments[2].startswith(('"', "std::string(", "std::string{"))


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
    text = " ".join(argument for arm in call.arms for argument in arm.arguments)
    words = [token.text for token in tokens_of(text) if token.text.isidentifier()]
    declarations = declarations_behind(words, unit.translation, call.path, call.offset)
    return " ".join([binding.spelling, f"if {call.condition.sorted()}", *declarations])
