"""Gives one side's bindings their schemas, and makes uses of its kernels. The work is kept for each compiled file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.bindings import Bindings, BoundClass
from schemacheck.readers.cpp.signatures.declarations.types import CppType
from schemacheck.readers.reading import Reading
from schemacheck.trees import plain_data
from schemacheck.trees.cache import Shelf, digest_of_texts
from schemacheck.trees.sharing import map_shared

if TYPE_CHECKING:
    from schemacheck.readers.cpp.signatures.compiled_files import CompiledFiles


class Signatures(Struct, frozen=True):
    declarations: Reading
    # An encoded list of `CppKernel` for each compiled file. They are large, and stay encoded until they are needed.
    kernels: list[bytes]


class _Kept(Struct, frozen=True):
    declarations: Reading
    kernels: bytes
    # A function may be defined in any file. For each word that was searched for, the files that held it.
    searches: Mapping[str, list[tuple[str, str]]]


class _ClassNames(Struct, frozen=True):
    """The name that each class is bound under."""

    by_type: Mapping[CppType, str]
    # Stands for them all in the key of each file.
    digest: bytes


def read_signatures(project: Project, bindings: Bindings) -> Signatures:
    reader = _CachedReader(project)
    by_file = _by_compiled_file(bindings)
    # A function may take a class that another file binds, so the classes come first.
    class_names = _class_names(pair for path, own in by_file.items() for pair in reader.classes(path, own.classes))
    total, kernels = Reading(), []
    paths = [path for path, own in by_file.items() if own.named or own.kernels]
    for kept in map_shared(project.cache, lambda path: reader.read(path, by_file[path], class_names), paths):
        total.schemas += kept.declarations.schemas
        total.names += kept.declarations.names
        total.gaps += kept.declarations.gaps
        total.misread_earlier |= kept.declarations.misread_earlier
        kernels.append(kept.kernels)
    return Signatures(total, kernels)


def _by_compiled_file(bindings: Bindings) -> dict[str, Bindings]:
    by_file: dict[str, Bindings] = defaultdict(Bindings)
    for named in bindings.named:
        by_file[named.call.compiled_path].named.append(named)
    for bound in bindings.classes:
        by_file[bound.compiled_path].classes.append(bound)
    for kernel in bindings.kernels:
        by_file[kernel.call.compiled_path].kernels.append(kernel)
    return by_file


def _class_names(bound_classes: Iterable[tuple[CppType, str]]) -> _ClassNames:
    """A class that is bound under several names is left out."""
    names: dict[CppType, set[str]] = defaultdict(set)
    for type_, name in bound_classes:
        names[type_].add(name)
    by_type = {type_: bound_names.pop() for type_, bound_names in names.items() if len(bound_names) == 1}
    return _ClassNames(by_type, digest_of_texts([repr(by_type)]))


def _as_key(questions: object) -> bytes | str:
    """JSON is far quicker to write than `repr`, but cannot hold a path that is not UTF-8."""
    try:
        return msgspec.json.encode(questions)
    except UnicodeEncodeError:
        return repr(questions)


class _CachedReader:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _shelf(self) -> Shelf:
        return self._project.cache.shelf("cpp-signatures")

    @cached_property
    def _compiled(self) -> CompiledFiles:
        # This loads a C++ parser, which most runs can do without.
        from schemacheck.readers.cpp.signatures.compiled_files import CompiledFiles

        return CompiledFiles(self._project)

    def _key(self, path: str, *questions: object) -> tuple[object, ...]:
        defines = sorted(self._project.tree.defines(path).items())
        return path, self._project.fingerprint(path), defines, _as_key(questions)

    def classes(self, path: str, classes: list[BoundClass]) -> list[tuple[CppType, str]]:
        if not classes:
            return []
        return self._shelf.remember(self._key(path, classes), lambda: self._compiled.bound_types(path, classes))

    def read(self, path: str, bindings: Bindings, class_names: _ClassNames) -> _Kept:
        key = self._key(path, bindings, class_names.digest)
        kept: _Kept | None = self._shelf.find(key, lambda kept: kept.searches == self._search(kept.searches))
        if kept is None:
            self._project.on_parse(path)
            self._project.words_asked.clear()
            reading = self._compiled.read(path, bindings, class_names.by_type)
            searches = self._search(sorted(self._project.words_asked))
            kept = _Kept(replace(reading, uses=[]), plain_data.encode(reading.uses), searches)
            self._shelf.keep(key, kept)
        return kept

    def _search(self, words: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
        project = self._project
        return {word: [(file.path, file.content_id) for file in project.files_mentioning(word)] for word in words}
