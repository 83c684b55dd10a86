"""Works out what the bindings of a compiled file mean, from the declarations in it and in its headers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.arguments import given_functions
from schemacheck.readers.cpp.signatures.bindings import Arm, Bindings, BoundClass, NamedBinding
from schemacheck.readers.cpp.signatures.declarations.builds import TOO_MANY_BUILDS, Answer, in_each_build
from schemacheck.readers.cpp.signatures.declarations.evidence import declarations_behind, headings_anywhere
from schemacheck.readers.cpp.signatures.declarations.headers import Headers
from schemacheck.readers.cpp.signatures.declarations.lookup import Lookup, Unit
from schemacheck.readers.cpp.signatures.declarations.parameter_names import ParameterNames
from schemacheck.readers.cpp.signatures.declarations.text import tokens_of
from schemacheck.readers.cpp.signatures.declarations.translation import Translation
from schemacheck.readers.cpp.signatures.declarations.types import CppType
from schemacheck.readers.cpp.signatures.inference import Inference, InferredSchema, bound_type
from schemacheck.readers.cpp.signatures.kernels import kernels_of
from schemacheck.readers.cpp.signatures.schema_types import SchemaTypes
from schemacheck.readers.cpp.signatures.torch_headers import TORCH_HEADERS
from schemacheck.readers.reading import Gap, Reading

_FUNCTION_NAME = re.compile(r"[&\s]*+(?>\w*+::)*+(\w++)")
_START_OF_A_STRING = re.compile(r'"|std\s*+::\s*+string\s*+[({]')
_BUILT_IN = File("<torch>", TORCH_HEADERS.encode())


class CompiledFiles:
    """Those of one side."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._headers: dict[frozenset[tuple[str, str]], Headers] = {}

    def _unit(self, path: str) -> Unit:
        defines = self._project.tree.defines(path)
        key = frozenset(defines.items())
        if key not in self._headers:
            self._headers[key] = Headers(self._project, defines, _BUILT_IN)
        return Unit(Translation(self._project.file(path), self._headers[key]))

    def bound_types(self, path: str, classes: Sequence[BoundClass]) -> list[tuple[CppType, str]]:
        """Each class that is found, with the name that it is bound under."""
        unit = self._unit(path)
        found = []
        for bound in classes:
            for answer in in_each_build(unit, ALWAYS, partial(bound_type, bound)):
                if answer.value is not None and answer.value.name:
                    found.append((answer.value, bound.name))
        return found

    def read(self, path: str, bindings: Bindings, class_names: Mapping[CppType, str]) -> Reading:
        unit = self._unit(path)
        types = SchemaTypes(class_names)
        names = ParameterNames(self._project)
        reading = Reading()
        for named in bindings.named:
            if _is_doc_string_as_setter(named):
                reading.misread_earlier |= {named.found.text}
            else:
                _declare(named, _schemas(named, unit, types, names), unit, self._project, reading)
        for kernel in bindings.kernels:
            reading.uses += kernels_of(kernel, unit, types)
        return reading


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
    return len(arguments) == 3 and _START_OF_A_STRING.match(arguments[2]) is not None


def _declare(
    binding: NamedBinding, answers: list[Answer[InferredSchema]], unit: Unit, project: Project, reading: Reading
) -> None:
    """If the schema of any build is not certain, this adds only the name."""
    found = binding.found
    if doubts := [answer.doubt for answer in answers if answer.value is None]:
        reason = f"the schema of {found.text} is inferred from a C++ signature, and {doubts[0]}"
        reading.names.append(found)
        reading.gaps.append(Gap(found.path, found.line, reason, _spelling(binding, unit, project), name=found.text))
        return
    for answer in answers:
        assert answer.value is not None
        details = replace(found.details, condition=answer.condition, parameter_names=answer.value.parameter_names)
        reading.schemas.append(replace(found, text=answer.value.text, details=details))


def _spelling(binding: NamedBinding, unit: Unit, project: Project) -> str:
    """Changes when the binding does, or the signature of a function that it may mean."""
    call = binding.call
    text = " ".join(argument for arm in call.arms for argument in arm.arguments)
    words = [token.text for token in tokens_of(text) if token.text.isidentifier()]
    declarations = declarations_behind(words, unit.translation, call.path, call.offset)
    if not declarations:
        for arm in call.arms:
            for given in given_functions(call.method, arm.arguments):
                if name := _FUNCTION_NAME.match(given.text):
                    declarations += headings_anywhere(name[1], project)
    return " ".join([binding.spelling, f"if {call.condition.sorted()}", *declarations])
