"""Turns what the search for kernels saw into uses."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from schemacheck.library.conditions import any_of
from schemacheck.library.places import Location
from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.python_kernels import PythonKernel
from schemacheck.readers.python.interpreter.machine import Site
from schemacheck.readers.python.knowledge import NO_CALLER
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.circumstances import simplified
from schemacheck.readers.python.torch_api.kernels.functions import Callee, NotFollowed
from schemacheck.readers.python.torch_api.kernels.recording import KernelSighting
from schemacheck.schema.names import family, namespace_of, split_name

_REGISTRATION = re.compile(rb"(?:register_fake|impl_abstract|register_kernel)\b|[@.]impl\(")
_SERVES_ALL = "Composite"
_NO_CALLER = NotFollowed(NO_CALLER)
_NO_OPERATOR = NotFollowed("its operator is not known")
_ONE_OF_SEVERAL = NotFollowed("which of several functions is registered is decided when the code runs")


class _Slot(Struct, frozen=True):
    """What one kernel fills."""

    site: Site
    op: str
    key: str


def kernels_in(survey: Survey, paths: Sequence[str]) -> list[PythonKernel]:
    slots: dict[_Slot, dict[Callee | NotFollowed, list[KernelSighting]]] = defaultdict(lambda: defaultdict(list))
    registrations: dict[str, list[KernelSighting]] = defaultdict(list)
    for sighting in survey.worth_reporting(KernelSighting, paths):
        if sighting.op:
            registrations[sighting.op].append(sighting)
        slots[_Slot(sighting.calls[0], sighting.op, sighting.key)][_callee(sighting)].append(sighting)
    kernels = []
    for slot, candidates in slots.items():
        everything = [sighting for sightings in candidates.values() for sighting in sightings]
        if len(candidates) > 1 and slot.op and not all(one.circumstances.is_exact for one in everything):
            candidates = {_ONE_OF_SEVERAL: everything}
        for callee, sightings in candidates.items():
            kernels.append(_kernel(slot, callee, sightings, _doubt(slot, sightings, registrations[slot.op])))
    return kernels


def _doubt(slot: _Slot, sightings: list[KernelSighting], rivals: list[KernelSighting]) -> str | None:
    """Why the function may never be this operator's kernel. `rivals` are all of the operator's registrations."""
    if all(one.may_be_for_another for one in sightings):
        return "which operator it is registered for is decided when the code runs"
    if not all(one.circumstances.asks_for_kernel for one in sightings):
        return None
    # Such a test mostly guards against a second import. It does hold the kernel back if another serves its key.
    has_rival = any(
        rival.callee != sightings[0].callee and (rival.key == slot.key or rival.key.startswith(_SERVES_ALL))
        for rival in rivals
    )
    if has_rival or slot.key.startswith(_SERVES_ALL):
        return "it is registered only if the operator has no kernel yet"
    return None


def unread_files(survey: Survey, paths: Sequence[str]) -> list[UnreadFile]:
    """The files that seem to register kernels, and do not parse."""
    unread = []
    for path in paths:
        failure = survey.failures.get(path)
        if failure and (survey.taken[path] or _REGISTRATION.search(survey.project.text(path).data)):
            unread.append(UnreadFile(op="", location=Location(path, failure.line), unchecked=failure.complaint))
    return unread


def _callee(sighting: KernelSighting) -> Callee | NotFollowed:
    if sighting.needs_caller:
        return _NO_CALLER
    return sighting.callee if sighting.op else _NO_OPERATOR


def _kernel(
    slot: _Slot, callee: Callee | NotFollowed, sightings: list[KernelSighting], doubt: str | None
) -> PythonKernel:
    found = {op for one in sightings for op in one.circumstances.found_operators}
    # `needs` holds names of the same namespace only, so a test of another lets the operator be missing.
    is_guarded = family(slot.op) in found or any(namespace_of(op) != namespace_of(slot.op) for op in found)
    kernel = partial(
        PythonKernel,
        op=slot.op,
        key=slot.key,
        location=Location(slot.site.path, slot.site.line),
        condition=simplified(any_of(one.condition for one in sightings)),
        may_be_missing=is_guarded or any(one.circumstances.may_be_missing for one in sightings),
        needs=tuple(sorted(split_name(op).base for op in found)),
        under_version_test=any(one.circumstances.under_version_test for one in sightings),
        doubt=doubt,
    )
    if isinstance(callee, NotFollowed):
        return kernel(unchecked=callee.reason)
    return kernel(
        function_at=callee.location,
        function_name=callee.name,
        parameters=callee.parameters,
        takes_keyset=sightings[0].takes_keyset,
        returned_lengths=callee.returned_lengths,
    )
