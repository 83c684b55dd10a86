"""Which file an include means, and which files it brings in.

Thousands of files may share thousands of headers. So the headers that a file can see are never listed. Each header
has a number, and a set of headers is an integer with those bits set.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from schemacheck.readers.cpp.language.directives import Directive
from schemacheck.readers.cpp.language.files import File

HeaderSet = int


class Inclusion(Struct, frozen=True):
    directive: Directive
    header: File


class IncludeGraph:
    def __init__(
        self, paths: Collection[str], open_file: Callable[[str], File], *, drops_outer_folders: bool = True
    ) -> None:
        self._paths = set(paths)
        self._drops_outer_folders = drops_outer_folders
        self._open_file = open_file
        self._resolved: dict[tuple[str, str], Sequence[str]] = {}
        # Every header that has been met, in the order of their numbers.
        self.headers: list[File] = []
        self._numbers: dict[File, int] = {}
        self._inclusions: dict[File, list[Inclusion]] = {}
        self._closures: dict[File, HeaderSet] = {}
        self._towards: dict[tuple[File, File], list[Inclusion]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self._paths:
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index

    def resolve(self, spelt: str, includer: str) -> Sequence[str]:
        """The files that an include may mean. The build's search path is unknown, so any folder could be on it."""
        namesakes = self._by_name.get(spelt[1:-1].rpartition("/")[2])
        if not namesakes:
            return ()
        # An include in angle brackets means the same in every folder.
        is_quoted = spelt.startswith('"')
        folder = includer.rpartition("/")[0] if is_quoted else ""
        if (spelt, folder) not in self._resolved:
            name = posixpath.normpath(spelt[1:-1])
            beside = posixpath.normpath(posixpath.join(folder, name))
            if is_quoted and beside in self._paths:
                self._resolved[spelt, folder] = [beside]
            else:
                self._resolved[spelt, folder] = self._ending_in(name.rpartition("../")[2]) or self._at_root(name)
        return self._resolved[spelt, folder]

    def _at_root(self, name: str) -> Sequence[str]:
        """A library that lives inside a larger repository may spell its own headers from that one's root."""
        while self._drops_outer_folders and "/" in (name := name.partition("/")[2]):
            if name in self._paths:
                return [name]
        return ()

    def _ending_in(self, ending: str) -> Sequence[str]:
        if (ending, "/") not in self._resolved:
            namesakes = self._by_name.get(ending.rpartition("/")[2], ())
            self._resolved[ending, "/"] = sorted(path for path in namesakes if f"/{path}".endswith(f"/{ending}"))
        return self._resolved[ending, "/"]

    def inclusions(self, file: File) -> list[Inclusion]:
        if file not in self._inclusions:
            self._inclusions[file] = [
                Inclusion(directive, self._open_file(path))
                for directive in file.includes
                for path in self.resolve(directive.subject, file.path)
            ]
        return self._inclusions[file]

    def holds(self, headers: HeaderSet, file: File) -> bool:
        return file in self._numbers and bool(headers >> self._numbers[file] & 1)

    def members(self, headers: HeaderSet) -> Iterator[File]:
        while headers:
            number = headers.bit_length() - 1
            headers ^= 1 << number
            yield self.headers[number]

    def closure(self, header: File) -> HeaderSet:
        """The header, and all that it includes directly or through others."""
        if header not in self._closures:
            fresh = self._number_new_headers(header)
            # One pass settles them all, unless some include each other.
            is_growing = True
            while is_growing:
                is_growing = False
                for file in fresh:
                    before = self._closures[file]
                    for inclusion in self.inclusions(file):
                        self._closures[file] |= self._closures[inclusion.header]
                    is_growing = is_growing or self._closures[file] != before
        return self._closures[header]

    def _number_new_headers(self, root: File) -> list[File]:
        """Returns them, each after those that it includes."""
        finished = []
        self._add(root)
        stack = [(root, iter(self.inclusions(root)))]
        while stack:
            file, rest = stack[-1]
            header = next((each.header for each in rest if each.header not in self._numbers), None)
            if header is None:
                finished.append(file)
                stack.pop()
            else:
                self._add(header)
                stack.append((header, iter(self.inclusions(header))))
        return finished

    def _add(self, header: File) -> None:
        self._numbers[header] = len(self.headers)
        self._closures[header] = 1 << len(self.headers)
        self.headers.append(header)

    def towards(self, file: File, header: File) -> list[Inclusion]:
        """The file's includes that bring in the header."""
        if (file, header) not in self._towards:
            leading = [each for each in self.inclusions(file) if self.holds(self.closure(each.header), header)]
            self._towards[file, header] = leading
        return self._towards[file, header]


class HeaderIndex:
    """Finds the headers that define a name, such as a macro's, among those that a file can see."""

    def __init__(self, graph: IncludeGraph, names_in: Callable[[File], Iterable[str]]) -> None:
        self._graph = graph
        self._names_in = names_in
        self._indexed = 0
        # Most names are never asked for, so their headers stay a list of numbers until they are.
        self._numbers: dict[str, list[int]] = {}
        self._sets: dict[str, HeaderSet] = {}

    def headers_with(self, name: str, among: HeaderSet) -> list[File]:
        if self._indexed < len(self._graph.headers):
            self._catch_up()
        if name in self._numbers:
            self._sets[name] = self._sets.get(name, 0) | sum(1 << number for number in self._numbers.pop(name))
        if name not in self._sets:
            return []
        return list(self._graph.members(self._sets[name] & among))

    def _catch_up(self) -> None:
        for number in range(self._indexed, len(self._graph.headers)):
            for name in set(self._names_in(self._graph.headers[number])):
                self._numbers.setdefault(name, []).append(number)
        self._indexed = len(self._graph.headers)
