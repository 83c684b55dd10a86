"""Quick searches of plain text, which tell the few files that register something from all the others."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct

from schemacheck import limits
from schemacheck.readers.cpp.bindings.vocabulary import BLOCK_PATTERN, C_API_DEF, KERNEL_BLOCK
from schemacheck.readers.cpp.language.budget import check_depth
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.masking import mask
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.source import Source
from schemacheck.readers.cpp.language.text_index import Search
from schemacheck.readers.cpp.language.tokens import words_in

# `.def`, or a call of `def` with anything before it, such as an arrow, a line break or a comment.
_DEF_SEARCH = Search(b"def", rb"def(?<![\w$]def)(?:(?<=\.def)(?:_\w++)?\b|\s*+[(</\\])")
_FIRST_RELEASE_DEF_SEARCH = Search(b".def", rb"\.def(?:_\w++)?\b")
# Without `def`, a file can declare operators only if it holds one of these. Some hints are cut short, so that two
# can share one.
_DECLARING_SEARCHES = (
    Search(b"TORCH_LIBRARY", BLOCK_PATTERN.encode()),
    Search(b"ibrary", rb"Library\s*+[&*:]"),
    Search(b"ibrary", C_API_DEF.encode()),
    Search(b"class_", rb"class_\s*+<"),
    Search(b"Operator", rb"RegisterOperators"),
    Search(b"Operator", rb"OperatorGeneratorArgs"),
)
_KERNEL_SEARCH = Search(b"TORCH_LIBRARY", KERNEL_BLOCK.encode())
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
_PYTHON_BINDINGS = (b"nanobind", b"NB_MODULE", b"py::", b"nb::", b"python::")
_OTHER_BINDINGS = (b"TVM_FFI", b"tvm::", b"tvm/", b"ffi::reflection", b"luabind")


class Registrations(Struct, frozen=True):
    """The macros that expand to one kind of registration, and the files that may hold one."""

    macros: frozenset[str]
    files: frozenset[File]


class _MacroSummary(Struct, frozen=True):
    name: str
    offset: int
    # Those of the two patterns for bodies that it fits.
    patterns: tuple[str, ...]
    # The words of its body, in one string since that is quicker to restore.
    words: str


class RegistrationSearch:
    def __init__(self, project: Project, selected: Sequence[str]) -> None:
        self._project = project
        self._defines = {item for path in selected for item in project.tree.defines(path).items()}
        self._summaries: dict[File, list[_MacroSummary]] = {}

    def declarations(self, *, as_first_release: bool) -> Registrations:
        def_search = _FIRST_RELEASE_DEF_SEARCH if as_first_release else _DEF_SEARCH
        return self._through_macros([def_search, *_DECLARING_SEARCHES], _DECLARING_BODY)

    def kernel_blocks(self) -> Registrations:
        return self._through_macros([_KERNEL_SEARCH], _KERNEL_BODY)

    def _through_macros(self, searches: Iterable[Search], body_pattern: str) -> Registrations:
        """Starts from the macros whose body fits the pattern, and adds those that use them, round by round."""
        files = {file for search in searches for file in self._project.files_matching(search)}
        fresh = {head.partition("(")[0] for head, value in self._defines if _is_in_code(body_pattern, value)}
        fresh |= {macro.name for file in files for macro in self._macros_of(file) if body_pattern in macro.patterns}
        macros: set[str] = set()
        depth = 1
        while latest := fresh - macros - {""}:
            macros |= latest
            depth += 1
            mentioning = dict.fromkeys(file for name in sorted(latest) for file in self._project.files_mentioning(name))
            files.update(mentioning)
            fresh = set()
            for file in mentioning:
                for macro in self._macros_of(file):
                    if macro.name not in macros and not latest.isdisjoint(macro.words.split()):
                        fresh.add(macro.name)
                        if depth > limits.MACRO_DEPTH:
                            check_depth(depth, "macros", file.source.place(macro.offset))
        return Registrations(frozenset(macros), frozenset(files))

    def _macros_of(self, file: File) -> list[_MacroSummary]:
        if file not in self._summaries:
            shelf = self._project.cache.shelf("cpp-bindings")
            self._summaries[file] = shelf.remember(("macros", file.content_id), partial(_summarise_macros, file))
        return self._summaries[file]


def _summarise_macros(file: File) -> list[_MacroSummary]:
    summaries: list[_MacroSummary] = []
    if b"define" not in file.content:
        return summaries
    for definition in file.macro_definitions:
        body = definition.rest
        patterns = tuple(pattern for pattern in (_DECLARING_BODY, _KERNEL_BODY) if _is_in_code(pattern, body))
        words = " ".join(dict.fromkeys(words_in(body)))
        summaries.append(_MacroSummary(definition.subject, definition.offset, patterns, words))
    return summaries


def _is_in_code(pattern: str, text: str) -> bool:
    """Whether the pattern is found outside comments and strings. Masking is slow, so it comes second."""
    return bool(re.search(pattern, text) and re.search(pattern, mask(text, in_directive=True).code))


def seems_to_declare(source: Source, macros: frozenset[str]) -> bool:
    """For a file that does not parse, where we cannot even tell code from comments."""
    return re.search(_REGISTRATION, source.text) is not None or not macros.isdisjoint(words_in(source.text))


@once_per_file
def binds_python(file: File) -> bool:
    return b"pybind" in file.content.lower() or any(sign in file.content for sign in _PYTHON_BINDINGS)


@once_per_file
def uses_other_bindings(file: File) -> bool:
    """Whether the file uses a library such as TVM-FFI, whose `.def` has nothing to do with torch."""
    return any(sign in file.content for sign in _OTHER_BINDINGS)
