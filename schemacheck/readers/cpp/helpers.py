"""Which of the project's functions a call may mean."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from schemacheck.readers.cpp.functions import Function
from schemacheck.readers.cpp.generics import generic_helpers, heads
from schemacheck.readers.cpp.groups import UnclosedError
from schemacheck.readers.cpp.nesting import nesting
from schemacheck.readers.cpp.project import File, Project
from schemacheck.readers.cpp.scope import Callee
from schemacheck.readers.cpp.tokens import Token, looks_like_macro
from schemacheck.readers.cpp.unit import Unit


class Site(NamedTuple):
    """A call. `owner` is the namespace or class of the helper that it is in, if it is in one."""

    unit: Unit
    name: Token
    qualifier: tuple[str, ...]
    owner: tuple[str, ...]
    is_member: bool
    is_construction: bool


class Helpers:
    def __init__(self, project: Project, files: Sequence[File], units: Sequence[Unit], macros: frozenset[str]) -> None:
        self._project, self._files, self._macros = project, files, macros
        self.units = {unit.file: unit for unit in units}
        self.typed: dict[str, list[Callee]] = {}
        self._generic: dict[str, list[Callee]] = {}
        for unit in units:
            for function in unit.helpers:
                self.typed.setdefault(function.name.text, []).append(self._callee(function, unit))

    def _callee(self, function: Function, unit: Unit) -> Callee:
        at = function.name
        file = self._project.file(at.origin.path)
        around = nesting(file, at.offset)
        specifiers = file.source.code[file.source.statement_start(at.offset, max(0, at.offset - 200)) : at.offset]
        is_static = not around.in_class and re.search(r"\bstatic\b", specifiers) is not None
        return Callee(
            function,
            unit,
            owner=(*around.path, *filter(None, function.qualifier)),
            may_be_member=around.in_class or bool(function.qualifier),
            is_private=around.is_private or is_static,
        )

    def _generics(self, name: str) -> list[Callee]:
        if name not in self._generic:
            typed = {callee.function.name for callee in self.typed.get(name, ())}
            found = self._generic[name] = []
            for file in self._files:
                # A definition that does not parse is not found, which makes its call a gap.
                with suppress(UnclosedError):
                    if offsets := heads(file, name):
                        unit = self.units[file] = self.units.get(file) or Unit(self._project, file, self._macros)
                        functions = generic_helpers(self._project, unit, offsets)
                        found += [self._callee(each, unit) for each in functions if each.name not in typed]
        return self._generic[name]

    def meant(self, site: Site, arguments: int) -> list[Callee]:
        """What C++ would find. Where `using`, an alias or a macro hides that, every function that it could be."""
        callees = _viable(site, self.typed.get(site.name.text, []), arguments)
        if site.is_member or not any(callee.unit is site.unit for callee in self._looked_up(site, callees)):
            callees += _viable(site, self._generics(site.name.text), arguments)
        callees = [each for each in callees if not each.is_private or site.unit.sees(each.unit.file)] or callees
        if site.is_member:
            return callees
        exact = self._looked_up(site, callees)
        loose = [callee for callee in callees if _is_within(site, callee)]
        if exact:
            # A `using` may bring in one of this file's, while the exact match belongs to another program.
            return _own(site, exact) or exact + ([] if site.qualifier[:1] == ("",) else _own(site, loose))
        return _own(site, loose) or loose or _own(site, callees) or callees

    def _looked_up(self, site: Site, callees: list[Callee]) -> list[Callee]:
        """Those in the innermost scope around the call that has any."""
        around = site.owner or nesting(self._project.file(site.name.origin.path), site.name.offset).path
        if site.qualifier[:1] == ("",):
            around = ()
        for depth in range(len(around), -1, -1):
            path = (*around[:depth], *filter(None, site.qualifier))
            if found := [callee for callee in callees if path == _home(callee)]:
                return found
        return []


def is_elsewhere(site: Site, callee: Callee) -> bool:
    """Whether the call names another namespace or class than the function's, and so may mean one that we lack."""
    return bool(callee.owner) and not _is_within(site, callee) and not any(map(looks_like_macro, callee.owner))


def _viable(site: Site, callees: list[Callee], arguments: int) -> list[Callee]:
    site.unit.budget.spend(len(callees), site.name)
    return [
        callee
        for callee in callees
        if callee.function.accepts(arguments)
        and (callee.may_be_member or not site.is_member)
        and (_is_constructor(callee) or not site.is_construction)
    ]


def _is_constructor(callee: Callee) -> bool:
    return callee.may_be_member and callee.owner[-1:] == (callee.function.name.text,)


def _home(callee: Callee) -> tuple[str, ...]:
    """A constructor is called by the name of its class."""
    return callee.owner[:-1] if _is_constructor(callee) else callee.owner


def _is_within(site: Site, callee: Callee) -> bool:
    """Whether the call's qualifier is among the function's scopes, in order. Inline namespaces may come between."""
    scopes = iter(callee.owner)
    return all(name in scopes for name in site.qualifier if name)


def _own(site: Site, callees: list[Callee]) -> list[Callee]:
    return [callee for callee in callees if callee.unit is site.unit]
