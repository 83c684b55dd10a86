"""Makes the translation units of each side, and keeps those in which nothing differs from the side before."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFile, OutlinedFiles
from schemacheck.readers.cpp.signatures.declarations.headers import Headers
from schemacheck.readers.cpp.signatures.declarations.lookup import Unit
from schemacheck.readers.cpp.signatures.declarations.translation import Translation

_Defines = frozenset[tuple[str, str]]


class _Build(NamedTuple):
    """The units of one side that are compiled with the same macros."""

    headers: Headers
    units: dict[File, Unit]


class Units:
    def __init__(self, built_in: str, outlined: OutlinedFiles) -> None:
        """`built_in` is C++ that declares what comes from outside the tree."""
        self._built_in = OutlinedFile(File("<built in>", built_in.encode()))
        self._outlined = outlined
        self._latest: dict[_Defines, _Build] = {}

    def of_side(self, project: Project, paths: Iterable[str]) -> dict[str, Unit]:
        groups: dict[_Defines, list[File]] = {}
        for path in paths:
            groups.setdefault(frozenset(project.tree.defines(path).items()), []).append(project.file(path))
        units: dict[str, Unit] = {}
        for defines, files in groups.items():
            build = self._latest[defines] = self._build(project, files, defines)
            units |= {file.path: unit for file, unit in build.units.items()}
        return units

    def _build(self, project: Project, files: list[File], defines: _Defines) -> _Build:
        headers = Headers(project, files, dict(defines), self._outlined)
        unchanged = {}
        if earlier := self._latest.get(defines):
            changed = headers.changed_since(earlier.headers)
            for file in files:
                if file in earlier.units and not headers.graph.closure(file) & changed:
                    unchanged[file] = earlier.units[file]
        fresh = {file: Unit(Translation(file, headers, self._built_in)) for file in files if file not in unchanged}
        return _Build(headers, unchanged | fresh)
