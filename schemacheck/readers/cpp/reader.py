"""The reader as the table of readers sees it: finds the bindings, and has their signatures worked out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

import attrs

from schemacheck.library.conditions import ALWAYS
from schemacheck.readers.cpp.bindings.finder import find_bindings
from schemacheck.readers.cpp.bindings.findings import Doubt
from schemacheck.readers.cpp.bindings.vocabulary import TORCH_MACROS
from schemacheck.readers.cpp.language.files import FileCache
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.bindings import Bindings, NamedBinding
from schemacheck.readers.reading import Found, Gap, Reading, Request

if TYPE_CHECKING:
    from schemacheck.readers.cpp.signatures.reader import SignatureReader

_Entry = TypeVar("_Entry", Found, Gap)


class CppReader:
    def __init__(self) -> None:
        self._files = FileCache()
        self._signatures: SignatureReader | None = None

    def read(self, request: Request) -> Reading:
        project = Project(request.tree, request.selected, self._files, TORCH_MACROS, weighs_conditions=True)
        findings = find_bindings(project, request.selected, wants_kernels=request.wants_uses)
        inferred = self._read_signatures(project, findings.bindings)
        gaps = [_watched(doubt) for doubt in findings.doubts()]
        return Reading(
            schemas=sorted([*findings.schemas.values(), *dict.fromkeys(inferred.schemas)], key=_place),
            names=_once_in_order(inferred.names),
            gaps=_once_in_order(inferred.gaps + gaps),
            stand_ins=_once_in_order(findings.stand_ins),
            uses=list(dict.fromkeys(inferred.uses)),
            earlier_gaps=self._earlier_gaps(request) if request.wants_earlier_gaps else None,
        )

    def _read_signatures(self, project: Project, bindings: Bindings) -> Reading:
        if not bindings.named and not bindings.kernels:
            return Reading()
        if self._signatures is None:
            # It loads a C++ parser, which most runs can do without.
            from schemacheck.readers.cpp.signatures.reader import SignatureReader

            self._signatures = SignatureReader()
        return self._signatures.read(project, bindings)

    def _earlier_gaps(self, request: Request) -> list[Gap]:
        """Reads the side again, as the first release did: with no conditions, and no schema inferred."""
        project = Project(request.tree, request.selected, self._files, TORCH_MACROS, weighs_conditions=False)
        findings = find_bindings(project, request.selected, wants_kernels=False)
        gaps = [_name_only(named) for named in findings.bindings.named]
        return _once_in_order(gaps + [doubt.gap for doubt in findings.doubts()])


def _watched(doubt: Doubt) -> Gap:
    """The gap, with a spelling that changes when its condition does, or anything that it names."""
    parts = [doubt.gap.spelling]
    if doubt.condition != ALWAYS:
        parts.append(f"if {doubt.condition.sorted()}")
    return attrs.evolve(doubt.gap, spelling=" ".join(parts))


def _name_only(named: NamedBinding) -> Gap:
    found = named.found
    reason = f"the schema of {found.text} is inferred from a C++ signature"
    return Gap(found.path, found.line, reason, named.spelling, name=found.text)


def _place(entry: Found | Gap) -> tuple[str, int]:
    return entry.path, entry.line


def _once_in_order(entries: Iterable[_Entry]) -> list[_Entry]:
    return sorted(dict.fromkeys(entries), key=_place)
