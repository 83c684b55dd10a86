"""Quick searches of plain text, which tell the few files that register something from all the others."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schemacheck.readers.cpp.bindings.vocabulary import BLOCK_PATTERN, C_API_DEF, KERNEL_BLOCK
from schemacheck.readers.cpp.language.budget import check_depth
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.masking import mask
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.source import Source
from schemacheck.readers.cpp.language.tokens import WORD

# A file can declare operators only if it holds one of these. Plain bytes are found much faster than a pattern.
_HINTS = {
    b".def": rb"\.def(?:_\w++)?\b",
    b"TORCH_LIBRARY": BLOCK_PATTERN.encode(),
    b"Library": rb"Library\s*+[&*:]",
    b"class_": rb"class_\s*+<",
    b"RegisterOperators": rb"RegisterOperators",
    b"OperatorGeneratorArgs": rb"OperatorGeneratorArgs",
    C_API_DEF.encode(): C_API_DEF.encode(),
}
# What a macro's body holds if the macro declares operators, and if it registers kernels.
_DECLARING_BODY = (
    rf"{BLOCK_PATTERN}|RegisterOperators|OperatorGeneratorArgs|torch::(?:jit::|selective_)?class_\b"
    r"|\bLibrary(?:::|\s*&)"
)
_KERNEL_BODY = KERNEL_BLOCK
_REGISTRATION = (
    rf"{BLOCK_PATTERN}|RegisterOperators|torch::(?:jit::)?(?:(?:selective_)?class_|Library)\b|\.def\(\s*+\"[^\"\n]*\("
    rf"|{C_API_DEF}"
)
_PYTHON_BINDINGS = rb"(?i:pybind)|nanobind|NB_MODULE|(?:py|nb|python)::"
_OTHER_BINDINGS = rb"TVM_FFI|tvm(?:::|/)|ffi::reflection|luabind"


class Registrations(NamedTuple):
    """The macros that expand to one kind of registration, and the files that may hold one."""

    macros: frozenset[str]
    files: frozenset[File]


NO_REGISTRATIONS = Registrations(frozenset(), frozenset())


def find_declarations(project: Project, defines: Iterable[tuple[str, str]]) -> Registrations:
    hinting = [file for file in project.files if _may_declare(file)]
    return _through_macros(project, hinting, _DECLARING_BODY, defines)


def find_kernel_blocks(project: Project, defines: Iterable[tuple[str, str]]) -> Registrations:
    hinting = [file for file in project.files if file.contains(KERNEL_BLOCK)]
    return _through_macros(project, hinting, _KERNEL_BODY, defines)


@once_per_file
def _may_declare(file: File) -> bool:
    return any(hint in file.content and re.search(pattern, file.content) for hint, pattern in _HINTS.items())


def _through_macros(
    project: Project, hinting: Sequence[File], body_pattern: str, defines: Iterable[tuple[str, str]]
) -> Registrations:
    """Starts from the macros whose body fits the pattern, and adds those that use them, round by round."""
    fresh = {head.partition("(")[0] for head, value in defines if _is_in_code(body_pattern, value)}
    # Where each of the latest macros is defined, for the error about nesting.
    places = []
    for file in hinting:
        for definition in file.macro_definitions:
            if _is_in_code(body_pattern, definition.rest):
                fresh.add(definition.subject)
                places.append(file.source.place(definition.offset))

    macros: set[str] = set()
    files = set(hinting)
    depth = 0
    while latest := fresh - macros - {""}:
        macros |= latest
        depth += 1
        if places:
            check_depth(depth, "macros", places[0])
        mentioning = dict.fromkeys(file for name in sorted(latest) for file in project.files_mentioning(name))
        files.update(mentioning)
        fresh, places = set(), []
        for file in mentioning:
            for definition in file.macro_definitions:
                if not latest.isdisjoint(WORD.findall(definition.rest)):
                    fresh.add(definition.subject)
                    places.append(file.source.place(definition.offset))
    return Registrations(frozenset(macros), frozenset(files))


def _is_in_code(pattern: str, text: str) -> bool:
    """Whether the pattern is found outside comments and strings. Masking is slow, so it comes second."""
    return bool(re.search(pattern, text) and re.search(pattern, mask(text, in_directive=True).code))


def seems_to_declare(source: Source, macros: frozenset[str]) -> bool:
    """For a file that does not parse, where we cannot even tell code from comments."""
    return re.search(_REGISTRATION, source.text) is not None or not macros.isdisjoint(WORD.findall(source.text))


@once_per_file
def binds_python(file: File) -> bool:
    return re.search(_PYTHON_BINDINGS, file.content) is not None


@once_per_file
def uses_other_bindings(file: File) -> bool:
    """Whether the file uses a library such as TVM-FFI, whose `.def` has nothing to do with torch."""
    return re.search(_OTHER_BINDINGS, file.content) is not None
