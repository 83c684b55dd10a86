"""Follows a call's imports across files, to the operator that it reaches."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from msgspec import Struct

from schemacheck.library.places import Location
from schemacheck.library.uses.calls import CallSite, OperatorReference
from schemacheck.readers.python.call_sites.clues import OPS
from schemacheck.readers.python.call_sites.imports import MOST_IMPORTS, place_of
from schemacheck.readers.python.call_sites.summary import (
    COMPILED,
    COMPUTED,
    NO_GUARD,
    THIS_FILE,
    Candidate,
    Guard,
    PossibleCall,
    Reference,
    Summary,
)
from schemacheck.readers.python.files.project import Project
from schemacheck.schema.binding import Call

# These live under `torch.ops` and are Python objects with no schema.
_OTHER_NAMESPACES = {"higher_order", "loaded_libraries"}
_NAMESPACE_ATTRIBUTES = {"name", "_dir", "__class__", "__dict__", "__dir__", "__getattr__", "__getattribute__"}
_OPERATOR_ATTRIBUTES = {"op", "overloads", "_op", "_schemas", "_dir", "_overload_names", "_qualified_op_name"}
_ANY_ARGUMENTS = Call(has_star_args=True, has_star_kwargs=True)


class Target(Struct, frozen=True):
    """What follows `torch.ops.`, or None for anything else."""

    path: tuple[str, ...] | None
    guard: Guard


class Linker:
    """`summary_of` gives None for a file that offers no lead, which need not be parsed."""

    def __init__(self, project: Project, summary_of: Callable[[str], Summary | None]) -> None:
        self._project = project
        self._summary_of = summary_of
        self._known: dict[tuple[Reference, str], list[Target]] = {}
        self._steps_left = 0

    def call_sites(self, call: PossibleCall, path: str) -> Iterator[CallSite]:
        """One for each operator that the call may reach."""
        guards: dict[tuple[str, ...] | None, Guard] = {}
        for callee in call.callees:
            for target in self._targets(callee, path):
                guards[target.path] = guards.get(target.path, callee.guard).joined(target.guard)
        for attributes, guard in guards.items():
            # A name with several values was assigned each of them somewhere, and those are references already.
            if attributes is None or (call.arguments is None and len(guards) > 1):
                continue
            if call.arguments is None:
                attributes = _up_to_operator(attributes)
            if _is_operator(attributes):
                yield _call_site(call, path, attributes, guard, is_only_callee=len(guards) == 1)

    def _targets(self, callee: Candidate, path: str) -> list[Target]:
        if callee.reference is None:
            return [Target(None, NO_GUARD)]
        key = (callee.reference, path)
        if key not in self._known:
            self._steps_left = MOST_IMPORTS
            self._known[key] = self._follow(callee.reference, path) or [Target(None, NO_GUARD)]
        return self._known[key]

    def _follow(self, reference: Reference, importer: str) -> list[Target]:
        """Empty where the import leads to nothing that is known."""
        self._steps_left -= 1
        if self._steps_left < 0:
            return []
        after_ops = _after_torch_ops(reference)
        if after_ops is not None:
            return [Target(_before_compiling(after_ops), NO_GUARD)]
        if reference.module == THIS_FILE:
            return self._through_star_imports(reference.attributes, importer)
        place = place_of(reference.module, importer, self._project)
        return [] if place is None else self._in_module(place, reference.attributes)

    def _in_module(self, place: str, attributes: tuple[str, ...]) -> list[Target]:
        if not attributes:
            return []
        name, rest = attributes[0], attributes[1:]
        path = self._project.file_of(place)
        summary = self._summary_of(path) if path else None
        # In a package's own `__init__.py`, `from . import name` means the submodule.
        if path and summary and name in summary.names and not _imports_own_submodule(summary, name):
            return [target for one in summary.names[name] for target in self._of_name(one, rest, path)]
        submodule = self._project.child(place, name)
        if submodule is not None:
            return self._in_module(submodule, rest)
        return self._through_star_imports(attributes, path) if path else []

    def _of_name(self, candidate: Candidate, rest: tuple[str, ...], path: str) -> list[Target]:
        targets = []
        if candidate.reference is not None:
            targets = self._follow(candidate.reference.extended(*rest), path)
        if not targets:
            return [Target(None, NO_GUARD)]
        return [Target(target.path, target.guard.joined(candidate.guard)) for target in targets]

    def _through_star_imports(self, attributes: tuple[str, ...], path: str) -> list[Target]:
        summary = self._summary_of(path)
        if summary is None:
            return []
        # A later import hides what an earlier one gave.
        for module in reversed(summary.star_imports):
            targets = self._follow(Reference(module, attributes), path)
            if targets:
                return targets
        return []


def _after_torch_ops(reference: Reference) -> tuple[str, ...] | None:
    match (*reference.module.split("."), *reference.attributes):
        case ("torch", "_ops", name, *rest) | ("torch", name, *rest) if name == OPS:
            return tuple(rest)
    # A module's own `torch`, as in `from common import torch`.
    if reference.attributes[:2] == ("torch", OPS):
        return reference.attributes[2:]
    return None


def _before_compiling(attributes: tuple[str, ...]) -> tuple[str, ...] | None:
    """A compiled operator takes the operator's arguments. But its attributes are no overloads, and give None."""
    while attributes[-1:] == (COMPILED,):
        attributes = attributes[:-1]
    return None if COMPILED in attributes else attributes


def _imports_own_submodule(summary: Summary, name: str) -> bool:
    return all(candidate.reference == Reference(".", (name,)) for candidate in summary.names[name])


def _is_operator(attributes: tuple[str, ...]) -> bool:
    """Whether calling `torch.ops.` and these attributes runs an operator, and not a method such as `overloads`."""
    if len(attributes) not in (2, 3):
        return False
    namespace, name, *overload = attributes
    if namespace in _OTHER_NAMESPACES or name in _NAMESPACE_ATTRIBUTES:
        return False
    return not any(part in _OPERATOR_ATTRIBUTES or part.startswith("__") for part in overload)


def _up_to_operator(attributes: tuple[str, ...]) -> tuple[str, ...]:
    """`m.f.out._schema` and `m.f.__name__` name an operator too."""
    return attributes[:3] if _is_operator(attributes[:3]) else attributes[:2]


def _call_site(
    call: PossibleCall, path: str, attributes: tuple[str, ...], guard: Guard, *, is_only_callee: bool
) -> CallSite:
    namespace, name, *overload = attributes
    op = f"{namespace}::{name}"
    if overload and overload != ["default"]:
        op += f".{overload[0]}"

    unchecked = doubt = None
    if COMPUTED in attributes:
        op, unchecked = "", "the operator's name is computed"
    elif call.expects_exception:
        unchecked = "it is expected to raise"
    elif not is_only_callee:
        doubt = "the name that is called may stand for something else"
    elif call.may_expect_exception:
        doubt = "the test around it expects an exception"

    # To find the namespace is no guard, since `torch.ops` has every one that is asked for.
    is_guarded = guard.excuses_any or not guard.found_names.isdisjoint([name, *overload])
    kind = OperatorReference if call.arguments is None else CallSite
    return kind(
        op=op,
        location=Location(path, call.line),
        condition=call.condition,
        may_be_missing=is_guarded or call.expects_exception or call.may_expect_exception,
        under_version_test=guard.tests_version,
        unchecked=unchecked,
        text=call.text,
        arguments=call.arguments or _ANY_ARGUMENTS,
        names_overload=bool(overload),
        doubt=doubt,
        needs=tuple(sorted(guard.found_names.difference(attributes))),
    )
