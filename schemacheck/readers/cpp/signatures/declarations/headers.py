"""The files of one side that bindings can see, under one set of build macros.

Thousands of files may share thousands of headers, so the headers of a file are never listed. They are found by the
names that they declare.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.includes import HeaderIndex, IncludeGraph
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.declarations.files import outlined
from schemacheck.readers.cpp.signatures.declarations.snippets import ExpandedFile

# A file is indexed under these too, if it has such statements. Neither can be a name.
USING_NAMESPACE, MACRO_CALLS = "using namespace", "macro calls"


class _Includes(IncludeGraph):
    """A graph of our own holds only the files that are asked about, so no others are read."""

    def __init__(self, project: Project) -> None:
        super().__init__((), project.file)
        self._project = project

    def resolve(self, spelt: str, includer: str) -> Sequence[str]:
        return self._project.resolve(spelt, includer)


class Headers:
    def __init__(self, project: Project, defines: Mapping[str, str]) -> None:
        self._project, self._defines = project, defines
        self.graph = _Includes(project)
        self.by_path: dict[str, File] = {}
        self.macro_names = {head.partition("(")[0] for head in defines}
        self._expanded: dict[File, ExpandedFile] = {}
        self._declarations = HeaderIndex(self.graph, self._names_in)
        self._macros = HeaderIndex(self.graph, _macros_in)

    def add(self, compiled: File) -> None:
        """Takes in a file and all that it includes."""
        self.graph.closure(compiled)
        for file in self.graph.headers[len(self.by_path) :]:
            self.by_path[file.path] = file
            self.macro_names.update(_macros_in(file))

    def expanded(self, file: File) -> ExpandedFile:
        if file not in self._expanded:
            preprocess = partial(Preprocessor, self._project, file, self._defines)
            self._expanded[file] = ExpandedFile(outlined(file), preprocess, self.macro_names)
        return self._expanded[file]

    def without_macros(self, file: File) -> ExpandedFile:
        """For text that is not in the tree, and is expanded already."""
        return ExpandedFile(outlined(file), partial(Preprocessor, self._project, file, {}), frozenset())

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


def _macros_in(file: File) -> list[str]:
    return [directive.subject for directive in file.macro_definitions]
