"""Which includes lead from a compiled file to a header, found without looking at each include of each file."""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec import Struct

from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.includes import HeaderSet, IncludeGraph
from schemacheck.readers.cpp.language.project import Project


class Step(Struct, frozen=True):
    includer: File
    # Of the `#include`.
    offset: int
    header: File
    # No later include of this file leads there too.
    is_only_way: bool


class _Reach(Struct, frozen=True):
    """For each include of a file, all that it brings in together with those before it, and with those after it."""

    up_to: list[HeaderSet]
    from_here: list[HeaderSet]


class Ways(IncludeGraph):
    """Unlike the project's graph, this holds only the files that are asked about. So no others are ever read."""

    def __init__(self, project: Project) -> None:
        super().__init__((), project.file)
        self._project = project
        self._reaches: dict[File, _Reach] = {}

    def resolve(self, spelt: str, includer: str) -> Sequence[str]:
        return self._project.resolve(spelt, includer)

    def first_way(self, compiled: File, wanted: HeaderSet) -> Iterator[Step]:
        """Goes down the first include that leads to one of the headers, for as long as there is one."""
        passed = {compiled}
        file = compiled
        while step := self._first_step(file, wanted, passed):
            yield step
            file = step.header
            passed.add(file)

    def _first_step(self, file: File, wanted: HeaderSet, passed: set[File]) -> Step | None:
        includes, reach = self.inclusions(file), self._reach(file)
        first = bisect_left(reach.up_to, True, key=lambda reached: bool(reached & wanted))
        for index in range(first, len(includes)):
            header, offset = includes[index].header, includes[index].directive.offset
            # Headers may include each other.
            if header not in passed and self.closure(header) & wanted:
                return Step(file, offset, header, is_only_way=not reach.from_here[index + 1] & wanted)
        return None

    def _reach(self, file: File) -> _Reach:
        if file not in self._reaches:
            closures = [self.closure(inclusion.header) for inclusion in self.inclusions(file)]
            backwards = list(accumulate(reversed(closures), operator.or_, initial=0))
            self._reaches[file] = _Reach(list(accumulate(closures, operator.or_)), backwards[::-1])
        return self._reaches[file]
