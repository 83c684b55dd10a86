"""The files of one side that bindings can see, under one set of build macros.

Thousands of files may share thousands of headers, so the headers of a file are never listed. They are found by the
names that they declare.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.includes import HeaderIndex, HeaderSet, IncludeGraph
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFile, OutlinedFiles
from schemacheck.readers.cpp.signatures.declarations.snippets import ExpandedFile

# A file is indexed under these too, if it has such statements. Neither can be a name.
USING_NAMESPACE, MACRO_CALLS = "using namespace", "macro calls"


class _Includes(IncludeGraph):
    def __init__(self, project: Project) -> None:
        super().__init__((), project.file)
        self._project = project

    def resolve(self, spelt: str, includer: str) -> Sequence[str]:
        """A library that lives inside a larger repository may spell its own headers from that one's root."""
        if found := self._project.resolve(spelt, includer):
            return found
        name = spelt[1:-1]
        while "/" in (name := name.partition("/")[2]):
            if name in self._project.resolve(f"<{name}>", includer):
                return [name]
        return ()


class Headers:
    def __init__(
        self, project: Project, compiled: Iterable[File], defines: Mapping[str, str], outlined: OutlinedFiles
    ) -> None:
        self._project, self._defines, self._outlined = project, defines, outlined
        self.graph = _Includes(project)
        for file in compiled:
            self.graph.closure(file)
        self.by_path = {file.path: file for file in self.graph.headers}
        self.macro_names = {head.partition("(")[0] for head in defines}
        for file in self.graph.headers:
            self.macro_names.update(_macros_in(file))
        self._expanded: dict[File, ExpandedFile] = {}
        self._declarations = HeaderIndex(self.graph, self._names_in)
        self._macros = HeaderIndex(self.graph, _macros_in)

    def expanded(self, file: File) -> ExpandedFile:
        if file not in self._expanded:
            preprocess = partial(Preprocessor, self._project, file, self._defines)
            self._expanded[file] = ExpandedFile(self._outlined.of(file), preprocess, self.macro_names)
        return self._expanded[file]

    def without_macros(self, file: OutlinedFile) -> ExpandedFile:
        """For text that is not in the tree, and is expanded already."""
        return ExpandedFile(file, partial(Preprocessor, self._project, file.file, {}), frozenset())

    def declaring(self, name: str, compiled: File) -> list[File]:
        """Those among the file and its headers that may declare the name outside classes and functions."""
        return self._declarations.headers_with(name, self.graph.closure(compiled))

    def is_defined_within(self, macro: str, header: File) -> bool:
        return bool(self._macros.headers_with(macro, self.graph.closure(header)))

    def is_defined_around(self, macro: str, header: File, compiled: File) -> bool:
        """Whether a file of the unit defines it that the header does not include."""
        return bool(self._macros.headers_with(macro, self.graph.closure(compiled) & ~self.graph.closure(header)))

    def _names_in(self, file: File) -> Iterable[str]:
        outline = self.expanded(file).outline
        yield from outline.by_name
        if outline.using_namespaces:
            yield USING_NAMESPACE
        if outline.macro_calls:
            yield MACRO_CALLS

    def changed_since(self, earlier: Headers) -> HeaderSet:
        """The files that another side lacks, or whose includes mean other files there."""
        changed = 0
        for number, file in enumerate(self.graph.headers):
            is_same = earlier.by_path.get(file.path) is file
            if not is_same or self.graph.inclusions(file) != earlier.graph.inclusions(file):
                changed |= 1 << number
        return changed


def _macros_in(file: File) -> list[str]:
    return [directive.subject for directive in file.macro_definitions]
