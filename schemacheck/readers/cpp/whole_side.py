"""Reads one side: finds the bindings, and has their signatures worked out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct

from schemacheck.library.uses.cpp_kernels import CppKernel
from schemacheck.readers.cpp.bindings.finder import find_bindings
from schemacheck.readers.cpp.bindings.vocabulary import TORCH_MACROS
from schemacheck.readers.cpp.first_release import earlier_findings, earlier_gaps
from schemacheck.readers.cpp.language.files import FileCache
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.reader import read_signatures
from schemacheck.readers.cpp.suffixes import SUFFIXES
from schemacheck.readers.reading import Found, Gap, Reading, Request
from schemacheck.trees import plain_data

_Entry = TypeVar("_Entry", Found, Gap)


class WholeSide(Struct, frozen=True):
    declarations: Reading
    # Encoded lists of `CppKernel`, one for each compiled file. None unless uses were asked for.
    kernels: list[bytes] | None


class SideReader:
    """Keeps its work on each file for the next side."""

    def __init__(self) -> None:
        self._files = FileCache()

    def read(self, request: Request) -> WholeSide:
        project = Project(request, self._files, TORCH_MACROS, weighs_conditions=True)
        # Nobody can select a file with another extension, so it is checked where a selected file includes it.
        included = [file.path for file in project.files if not file.path.lower().endswith(SUFFIXES)]
        findings = find_bindings(project, [*request.selected, *included], wants_kernels=request.wants_uses)
        signatures = read_signatures(project, findings.bindings)
        inferred = signatures.declarations
        project.save_searches()
        declarations = Reading(
            schemas=sorted([*findings.schemas.values(), *dict.fromkeys(inferred.schemas)], key=_place),
            names=_once_in_order(inferred.names),
            gaps=_once_in_order(inferred.gaps + findings.gaps()),
            stand_ins=_once_in_order(findings.stand_ins),
            misread_earlier=inferred.misread_earlier,
        )
        if request.wants_earlier_gaps:
            earlier = earlier_findings(request, self._files)
            declarations.earlier_gaps = _once_in_order(earlier_gaps(earlier))
            declarations.misread_earlier |= findings.misread_in(earlier)
        if not request.wants_uses:
            return WholeSide(declarations, kernels=None)
        doubt = "it is registered by code that cannot be followed"
        unread = [CppKernel(op="", location=at, unchecked=doubt) for at in findings.unread_kernels]
        return WholeSide(declarations, [*signatures.kernels, plain_data.encode(unread)])


def _place(entry: Found | Gap) -> tuple[str, int]:
    return entry.path, entry.line


def _once_in_order(entries: Iterable[_Entry]) -> list[_Entry]:
    return sorted(dict.fromkeys(entries), key=_place)
