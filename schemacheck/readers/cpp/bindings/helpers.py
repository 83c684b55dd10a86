"""Which of the project's functions a call may mean."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.bindings.generics import find_generic_helpers, possible_definitions
from schemacheck.readers.cpp.bindings.unit import Unit, Units
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.functions import Function
from schemacheck.readers.cpp.language.nesting import fits_qualifier, nesting_at, searched_scopes
from schemacheck.readers.cpp.language.tokens import Token, looks_like_macro
from schemacheck.readers.prefixes import shared_folders

# How far before a function's name `static` is looked for.
_LONGEST_SPECIFIERS = 200


class Callee(Struct, frozen=True):
    function: Function
    unit: Unit
    is_lambda: bool = False
    # Its namespaces and classes, outermost first.
    owner: tuple[str, ...] = ()
    may_be_member: bool = False
    # Only its own file and those that include it can call it.
    is_private: bool = False
    # The files that were read into it, beyond those of its unit.
    fragments: frozenset[str] = frozenset()

    @property
    def is_constructor(self) -> bool:
        return self.may_be_member and self.owner[-1:] == (self.function.name.text,)

    @property
    def home(self) -> tuple[str, ...]:
        """The scope in which a call finds it. A constructor is called by the name of its class."""
        return self.owner[:-1] if self.is_constructor else self.owner


class CallSite(Struct, frozen=True):
    unit: Unit
    name: Token
    qualifier: tuple[str, ...]
    # The namespaces and classes of the helper that the call is in, if it is in one.
    owner: tuple[str, ...]
    is_member: bool
    is_construction: bool


class Helpers:
    """The functions that a library can be handed to."""

    def __init__(self, units: Units, helper_files: Mapping[str, Sequence[File]]) -> None:
        """`helper_files` says which files define a function of each name that has a `torch::Library` parameter."""
        self._units = units
        self._project = units.project
        self._helper_files = helper_files
        # The names that `typed` was asked for. Whoever caches a result empties this first.
        self.names_asked: set[str] = set()
        self._typed: dict[str, list[Callee]] = {}
        self._generic: dict[str, list[Callee]] = {}
        self._caller_closeness: dict[tuple[str, Unit], int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._helper_files

    def files_defining(self, name: str) -> Sequence[File]:
        return self._helper_files.get(name, ())

    def typed(self, name: str) -> list[Callee]:
        """The functions of this name that have a `torch::Library` parameter."""
        self.names_asked.add(name)
        if name not in self._typed:
            units = map(self._units.of, self.files_defining(name))
            self._typed[name] = [self._callee(each, unit) for unit in units for each in unit.helpers_by_name[name]]
        return self._typed[name]

    def _callee(self, function: Function, unit: Unit) -> Callee:
        at = function.name
        file = self._project.file(at.path)
        around = nesting_at(file, at.offset)
        start = file.source.statement_start(at.offset, max(0, at.offset - _LONGEST_SPECIFIERS))
        is_static = re.search(r"\bstatic\b", file.source.code[start : at.offset]) is not None
        return Callee(
            function,
            unit,
            owner=(*around.path, *filter(None, function.qualifier)),
            may_be_member=around.in_class or bool(function.qualifier),
            is_private=around.is_private or (is_static and not around.in_class),
        )

    def _generic_callees(self, name: str) -> list[Callee]:
        """Those with a parameter that could be a library."""
        files = self._project.files_mentioning(name)
        if name in self._generic:
            return self._generic[name]
        typed = {(callee.function.name.path, callee.function.name.offset) for callee in self.typed(name)}
        found = self._generic[name] = []
        for file in files:
            offsets = [offset for offset in possible_definitions(file, name) if (file.path, offset) not in typed]
            if not offsets:
                continue
            # A definition that does not parse is not found, which makes its call a gap.
            with suppress(UnclosedError):
                unit = self._units.of(file)
                for helper in find_generic_helpers(self._project, unit, offsets):
                    found.append(replace(self._callee(helper.function, unit), fragments=helper.fragments))
        return found

    def meant_by(self, site: CallSite, argument_count: int) -> list[Callee]:
        """What C++ would find. Where `using`, an alias or a macro hides that, every function that it could be."""
        name = site.name.text
        if own := self._own_private(site, argument_count):
            return own
        callees = _viable(site, self.typed(name), argument_count)
        if site.is_member or not _in_same_file(site, self._looked_up(site, callees)):
            callees += _viable(site, self._generic_callees(name), argument_count)
        reachable = [callee for callee in callees if not callee.is_private or site.unit.sees(callee.unit.file)]
        callees = reachable or callees
        if not site.is_member:
            callees = self._best_named(site, callees)
        if len(callees) == 1 or self._units.settings.as_first_release:
            return callees
        return self._in_same_program(site, callees)

    def _own_private(self, site: CallSite, argument_count: int) -> list[Callee]:
        """Thousands of files may each have a `static` helper of one name. No other file matters to its callers."""
        if site.is_member or site.qualifier or self._units.settings.as_first_release:
            return []
        own = [self._callee(each, site.unit) for each in site.unit.helpers_by_name.get(site.name.text, ())]
        found = self._looked_up(site, _viable(site, own, argument_count))
        return found if all(callee.is_private for callee in found) else []

    def _best_named(self, site: CallSite, callees: list[Callee]) -> list[Callee]:
        exact = self._looked_up(site, callees)
        loose = [callee for callee in callees if fits_qualifier(callee.owner, site.qualifier)]
        if not exact:
            return _in_same_file(site, loose) or loose or _in_same_file(site, callees) or callees
        if own := _in_same_file(site, exact):
            return own
        if site.qualifier[:1] == ("",):
            return exact
        # A `using` may bring in one of this file's, while the exact match belongs to another program.
        return exact + _in_same_file(site, loose)

    def _looked_up(self, site: CallSite, callees: list[Callee]) -> list[Callee]:
        """Those in the innermost scope around the call that has any."""
        around = site.owner or nesting_at(self._project.file(site.name.path), site.name.offset).path
        for scope in searched_scopes(around, site.qualifier):
            if found := [callee for callee in callees if callee.home == scope]:
                return found
        return []

    def _in_same_program(self, site: CallSite, callees: list[Callee]) -> list[Callee]:
        """One program cannot link two functions of one name. So a far one that has a nearer caller is not ours."""
        nearest = max((_closeness(site.unit, callee.unit) for callee in callees), default=0)
        kept = []
        for callee in callees:
            closeness = _closeness(site.unit, callee.unit)
            if closeness == nearest or self._closeness_of_nearest_caller(callee) <= closeness:
                kept.append(callee)
        return kept

    def _closeness_of_nearest_caller(self, callee: Callee) -> int:
        name = callee.function.name.text
        files = self._project.files_mentioning(name)
        if (name, callee.unit) not in self._caller_closeness:
            nearest = 0
            for file in self._units.declaring_files.intersection(files):
                with suppress(UnclosedError):
                    if name in (unit := self._units.of(file)).called_names:
                        nearest = max(nearest, _closeness(unit, callee.unit))
            self._caller_closeness[name, callee.unit] = nearest
        return self._caller_closeness[name, callee.unit]


def is_elsewhere(site: CallSite, callee: Callee) -> bool:
    """Whether the call names another namespace or class than the function's, and so may mean one that we lack."""
    if not callee.owner or any(map(looks_like_macro, callee.owner)):
        return False
    return not fits_qualifier(callee.owner, site.qualifier)


def _viable(site: CallSite, callees: list[Callee], argument_count: int) -> list[Callee]:
    site.unit.budget.spend(len(callees), site.name)
    return [
        callee
        for callee in callees
        if callee.function.accepts(argument_count)
        and (callee.may_be_member or not site.is_member)
        and (callee.is_constructor or not site.is_construction)
    ]


def _in_same_file(site: CallSite, callees: list[Callee]) -> list[Callee]:
    return [callee for callee in callees if callee.unit is site.unit]


def _closeness(first: Unit, second: Unit) -> int:
    return shared_folders(first.file.path, second.file.path)
