"""The reader as the table of readers sees it: finds the bindings, and has their signatures worked out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from schemacheck.library.uses.cpp_kernels import CppKernel
from schemacheck.readers.cpp.bindings.finder import find_bindings
from schemacheck.readers.cpp.bindings.vocabulary import TORCH_MACROS
from schemacheck.readers.cpp.first_release import earlier_gaps
from schemacheck.readers.cpp.language.files import FileCache
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.reader import read_signatures
from schemacheck.readers.cpp.suffixes import SUFFIXES
from schemacheck.readers.reading import Found, Gap, Reading, Request

_Entry = TypeVar("_Entry", Found, Gap)


class CppReader:
    def __init__(self) -> None:
        self._files = FileCache()
        self._has_read_kernels = False

    def read(self, request: Request) -> Reading:
        project = Project(request, self._files, TORCH_MACROS, weighs_conditions=True)
        # Nobody can select a file with another extension, so it is checked where a selected file includes it.
        included = [file.path for file in project.files if not file.path.lower().endswith(SUFFIXES)]
        # Once one side has been read with its kernels, another finds most of its files in the cache that way.
        self._has_read_kernels |= request.wants_uses
        findings = find_bindings(project, [*request.selected, *included], wants_kernels=self._has_read_kernels)
        inferred = read_signatures(project, findings.bindings)
        project.save_searches()
        reading = Reading(
            schemas=sorted([*findings.schemas.values(), *dict.fromkeys(inferred.schemas)], key=_place),
            names=_once_in_order(inferred.names),
            gaps=_once_in_order(inferred.gaps + findings.gaps()),
            stand_ins=_once_in_order(findings.stand_ins),
            misread_earlier=inferred.misread_earlier,
        )
        if request.wants_uses:
            doubt = "it is registered by code that cannot be followed"
            unread = [CppKernel(op="", location=at, unchecked=doubt) for at in findings.unread_kernels]
            reading.uses = list(dict.fromkeys([*inferred.uses, *unread]))
        if request.wants_earlier_gaps:
            reading.earlier_gaps = _once_in_order(earlier_gaps(request, self._files))
        return reading


def _place(entry: Found | Gap) -> tuple[str, int]:
    return entry.path, entry.line


def _once_in_order(entries: Iterable[_Entry]) -> list[_Entry]:
    return sorted(dict.fromkeys(entries), key=_place)
