"""What the first release saw. Its snapshots hold digests of its gaps, and schemas that it may have misread."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import BinaryIO

from msgspec.structs import replace

from schemacheck.library.places import Location
from schemacheck.readers.cpp.bindings.finder import find_bindings
from schemacheck.readers.cpp.bindings.findings import Findings
from schemacheck.readers.cpp.bindings.vocabulary import TORCH_MACROS
from schemacheck.readers.cpp.language.files import FileCache
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.suffixes import SUFFIXES
from schemacheck.readers.reading import Gap, Request, Tree


def earlier_findings(request: Request, files: FileCache) -> Findings:
    """Reads the side again, with no conditions and with no schema inferred."""
    request = replace(request, tree=_EarlierTree(request.tree), selected=_known_to_it(request.selected))
    project = Project(request, files, TORCH_MACROS, weighs_conditions=False)
    findings = find_bindings(project, request.selected, wants_kernels=False)
    project.save_searches()
    return findings


def earlier_gaps(findings: Findings) -> list[Gap]:
    gaps = []
    for named in findings.bindings.named:
        found = named.found
        reason = f"the schema of {found.text} is inferred from a C++ signature"
        gaps.append(Gap(found.path, found.line, reason, named.spelling, name=found.text))
    return gaps + findings.gaps()


def _known_to_it(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if path.lower().endswith(SUFFIXES)]


class _EarlierTree:
    """That release reached no file with another extension, and read all stray bytes as one character."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def paths(self) -> Collection[str]:
        return _known_to_it(self._tree.paths())

    def read(self, path: str) -> bytes:
        return self._tree.read(path).decode(errors="replace").encode()

    def content_id(self, path: str) -> str:
        return f"earlier {self._tree.content_id(path)}"

    def defines(self, path: str) -> Mapping[str, str]:
        return self._tree.defines(path)

    def open(self, path: str) -> BinaryIO:
        return self._tree.open(path)

    def locate(self, path: str) -> Location:
        return self._tree.locate(path)
