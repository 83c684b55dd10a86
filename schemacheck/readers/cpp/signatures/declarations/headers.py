"""The files of one side that bindings can see, under one set of build macros.

Thousands of files may share thousands of headers, so the headers of a file are never listed. They are found by the
names that they declare.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.includes import HeaderIndex, HeaderSet
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.declarations.files import outlined
from schemacheck.readers.cpp.signatures.declarations.outline import Statement
from schemacheck.readers.cpp.signatures.declarations.snippets import ExpandedFile
from schemacheck.readers.cpp.signatures.declarations.ways import Step, Ways

# A file is indexed under these too, if it has such statements. Neither can be a name.
USING_NAMESPACE, MACRO_CALLS = "using namespace", "macro calls"
# The namespace that a statement stands in, and the one that it names.
_Repeat = tuple[tuple[str, ...], tuple[str, ...]]


class Headers:
    def __init__(self, project: Project, defines: Mapping[str, str], built_in: File) -> None:
        """`built_in` declares what comes from outside the tree."""
        self._project, self._defines = project, defines
        self.built_in = self.without_macros(built_in)
        self.graph = Ways(project)
        self.by_path: dict[str, File] = {}
        self.macro_names = {head.partition("(")[0] for head in defines}
        self._numbers: dict[File, int] = {}
        # Most files open the same namespaces and use the same others. Only the first that does so matters.
        self._repeated: dict[str, dict[_Repeat, HeaderSet]] = defaultdict(dict)
        self._expanded: dict[File, ExpandedFile] = {}
        self._declarations = HeaderIndex(self.graph, self._names_in)
        self._macros = HeaderIndex(self.graph, _macros_in)

    def add(self, compiled: File) -> None:
        """Takes in a file and all that it includes."""
        self.graph.closure(compiled)
        fresh = self.graph.headers[len(self._numbers) :]
        for file in fresh:
            self.by_path[file.path] = file
            self._numbers[file] = len(self._numbers)
            self.macro_names.update(_macros_in(file))
        for file in fresh:
            outline = self.expanded(file).outline
            for statement in outline.namespaces:
                self._note_repeat(statement.names[0], statement, file)
            for statement in outline.using_namespaces:
                self._note_repeat(USING_NAMESPACE, statement, file)

    def _note_repeat(self, name: str, statement: Statement, file: File) -> None:
        repeats, repeat = self._repeated[name], (statement.namespace, statement.names)
        repeats[repeat] = repeats.get(repeat, 0) | 1 << self._numbers[file]

    def way_to(self, header: File, compiled: File) -> Iterator[Step]:
        """The includes by which the compiler first comes to the header."""
        for step in self.graph.first_way(compiled, 1 << self._numbers[header]):
            if step.includer is header:
                break
            yield step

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
        included = self.graph.closure(compiled)
        files = self._declarations.headers_with(name, included)
        for headers in self._repeated.get(name, {}).values():
            if headers & included:
                files += [compiled, *(step.header for step in self.graph.first_way(compiled, headers))]
        return list(dict.fromkeys(files))

    def is_defined_within(self, macro: str, header: File) -> bool:
        return bool(self._macros.headers_with(macro, self.graph.closure(header)))

    def is_defined_around(self, macro: str, header: File, compiled: File) -> bool:
        """Whether a file of the unit defines it that the header does not include."""
        return bool(self._macros.headers_with(macro, self.graph.closure(compiled) & ~self.graph.closure(header)))

    def _names_in(self, file: File) -> Iterable[str]:
        outline = self.expanded(file).outline
        for statement in outline.statements:
            yield from statement.names
        if outline.macro_calls:
            yield MACRO_CALLS


def _macros_in(file: File) -> list[str]:
    return [directive.subject for directive in file.macro_definitions]
