"""The headers that one file has included so far, and the macros that they bring."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.directive_follower import MOST_CHOICES, TestingFollower, over
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.includes import HeaderSet
from schemacheck.readers.cpp.language.logic import both, either
from schemacheck.readers.cpp.language.macros import (
    NOT_TOUCHED,
    REMOVED,
    UNTOUCHED,
    Choices,
    Definitions,
    Macro,
    add_choices,
    definitions_in,
    possible_choices,
)
from schemacheck.readers.cpp.language.project import Project

# A header's tests may name macros of other headers, whose tests name others. Beyond this depth they are unknown.
_DEEPEST_TEST = 6
# A header that is reached through more files than this is taken to be included in every build.
_MOST_FILES_ON_THE_WAY = 24

# Orders headers as the compiler finishes reading them: the number of each include on the way, and then infinity.
_Position = tuple[float, ...]


class _Include(Struct, frozen=True):
    header: File
    condition: Condition
    # All that has been included up to and with this one.
    reached: HeaderSet


class _HeaderReading(Struct, frozen=True):
    """What a header comes to once its tests are worked out."""

    choices: Mapping[str, Choices]
    # By the offset of each of its includes.
    include_conditions: Mapping[int, Condition]


class IncludedHeaders:
    """`own_choices` says what the file itself had made of a name when it came to its include of that number."""

    def __init__(
        self, project: Project, file: File, given: Mapping[str, Macro], own_choices: Callable[[str, int], Choices]
    ) -> None:
        self._project = project
        self._graph = project.includes
        self._macro_index = project.header_index(_macro_names)
        self._file = file
        self._given = given
        self._own_choices = own_choices
        self._includes: list[_Include] = []
        self._reached: HeaderSet = 0
        self._readings: dict[File, _HeaderReading] = {}
        self._test_depth = 0

    def __len__(self) -> int:
        return len(self._includes)

    def __contains__(self, file: File) -> bool:
        return self._graph.holds(self._reached, file)

    def include(self, header: File, condition: Condition) -> None:
        self._reached |= self._graph.closure(header)
        self._includes.append(_Include(header, condition, self._reached))

    def defining(self, name: str, names_in: Callable[[File], Iterable[str]]) -> list[File]:
        """The headers in which `names_in` finds the name."""
        return self._others(self._project.header_index(names_in).headers_with(name, self._reached))

    def _others(self, headers: list[File]) -> list[File]:
        return [header for header in headers if header is not self._file]

    def _macro_headers(self, name: str) -> list[File]:
        """The headers that define or undefine the macro, in the order in which they are read."""
        headers = self._macro_index.headers_with(name, self._reached)
        if not headers:
            return headers
        headers = self._others(headers)
        if len(headers) > 1:
            headers.sort(key=self._position)
        return headers

    def definitions(self, name: str) -> Definitions:
        """Every definition that the headers may leave in force, whatever the build."""
        found: Definitions = ()
        for header in self._macro_headers(name):
            exports = header.exports
            choices = exports.choices[name]
            definitions = definitions_in(choices)
            if name in exports.fallbacks:
                if not found and not definitions_in(self._own_choices(name, self._first_include(header))):
                    found = definitions
            elif name in exports.undefined and len(definitions) == len(choices):
                found = definitions
            else:
                found += definitions
        return found

    def choices(self, name: str, before: File | None = None) -> Choices:
        """What the headers make of a name in each build. With `before`, only those read before that one count."""
        headers = self._macro_headers(name)
        if before is not None and headers:
            end = self._position(before)
            headers = [header for header in headers if self._position(header) < end]
        if len(headers) > MOST_CHOICES:
            return NOT_TOUCHED
        total = NOT_TOUCHED
        for header in headers:
            total = self._after(header, name, total, self._inclusion_condition(header))
        return total

    def redefined_by_last_include(self, own: Mapping[str, Choices]) -> dict[str, Choices]:
        """What the header that it names makes of the file's own macros, for those where that is plain to see."""
        header = self._includes[-1].header
        names = own.keys() & _macro_names(header)
        if not names:
            return {}
        was_read_before = self._first_include(header) < len(self._includes) - 1
        if was_read_before or b"pop_macro" in header.content:
            return {}
        may_have_set_its_guard = any(name in header.exports.fallbacks and definitions_in(own[name]) for name in names)
        if may_have_set_its_guard:
            return {}
        redefined = {}
        for name in filter(header.exports.defines, sorted(names)):
            is_undefined_first = REMOVED in own[name] or name in header.exports.undefined
            has_last_word = self._macro_index.headers_with(name, self._graph.closure(header)) == [header]
            if is_undefined_first and has_last_word:
                redefined[name] = possible_choices(self._after(header, name, own[name], is_included=ALWAYS))
        return redefined

    def _after(self, header: File, name: str, earlier: Choices, is_included: Condition) -> Choices:
        own = _unconditional_macros(header).get(name) or self._reading(header).choices[name]
        untouched = either(~is_included, own.get(UNTOUCHED, NEVER))
        total: dict[Macro, Condition] = {}
        add_choices(total, {macro: own[macro] for macro in own if macro is not UNTOUCHED}, is_included)
        for macro, condition in earlier.items():
            # To define a macro again with no #undef is an error, so two headers that do are not in one build.
            is_overridden = macro is UNTOUCHED or macro is REMOVED or name in header.exports.undefined
            add_choices(total, {macro: condition}, untouched if is_overridden else ALWAYS)
        return total

    def _reading(self, header: File) -> _HeaderReading:
        if header in self._readings:
            return self._readings[header]

        def outside(name: str) -> Choices:
            if self._test_depth > _DEEPEST_TEST:
                return NOT_TOUCHED
            own = self._own_choices(name, self._first_include(header))
            return over(own, lambda: self.choices(name, before=header))

        budget = Budget()
        budget.earn(len(header.source.directives))
        follower = TestingFollower(budget, self._given, outside)
        include_conditions: dict[int, Condition] = {}
        # Its tests may name a macro from one of its own includes, whose condition is known by then.
        self._readings[header] = _HeaderReading(header.exports.choices, include_conditions)
        self._test_depth += 1
        for directive in header.source.directives:
            follower.follow(directive, header.source)
            if directive.kind == "include":
                include_conditions[directive.offset] = follower.own.condition
        self._test_depth -= 1
        self._readings[header] = _HeaderReading(follower.own.choices, include_conditions)
        return self._readings[header]

    def _inclusion_condition(self, header: File) -> Condition:
        """The builds in which the header has been included."""
        numbers = range(self._first_include(header), len(self._includes))
        known: dict[File, Condition] = {header: ALWAYS}
        total = NEVER
        for include in map(self._includes.__getitem__, numbers):
            if self._graph.holds(self._graph.closure(include.header), header):
                if self._is_far(include.header, header):
                    return ALWAYS
                total = either(total, both(include.condition, self._leads_to(include.header, header, known)))
            if total is ALWAYS:
                break
        return total

    def _is_far(self, start: File, header: File) -> bool:
        on_the_way = [start]
        for file in on_the_way:
            if file is not header:
                steps = self._graph.towards(file, header)[: _MOST_FILES_ON_THE_WAY + 1]
                on_the_way += {step.header: None for step in steps if step.header not in on_the_way}
            if len(on_the_way) > _MOST_FILES_ON_THE_WAY:
                return True
        return False

    def _leads_to(self, file: File, header: File, known: dict[File, Condition]) -> Condition:
        """The builds in which the file includes the header, directly or not."""
        if file not in known:
            # A way that comes back to this file adds nothing.
            known[file] = found = NEVER
            for inclusion in self._graph.towards(file, header):
                offset = inclusion.directive.offset
                step = ALWAYS
                if offset in _conditional_directives(file):
                    step = self._reading(file).include_conditions.get(offset, ALWAYS)
                found = either(found, both(step, self._leads_to(inclusion.header, header, known)))
                if found is ALWAYS:
                    break
            known[file] = found
        return known[file]

    def _first_include(self, header: File) -> int:
        """The number of the file's first include that brings in the header."""
        return bisect_left(self._includes, True, key=lambda include: self._graph.holds(include.reached, header))

    def _position(self, header: File) -> _Position:
        first = self._first_include(header)
        position: list[float] = [first]
        file = self._includes[first].header
        passed = {file, self._file}
        while file is not header:
            step = next((each for each in self._graph.towards(file, header) if each.header not in passed), None)
            if step is None:
                break
            position.append(step.directive.offset)
            file = step.header
            passed.add(file)
        return (*position, math.inf)


@once_per_file
def _macro_names(header: File) -> set[str]:
    return {directive.subject for directive in header.source.directives if directive.kind in ("define", "undef")}


@once_per_file
def _conditional_directives(file: File) -> frozenset[int]:
    """The offsets of the directives that stand in a conditional other than an include guard."""
    offsets = set()
    # For each open conditional, whether it or one around it depends on the build.
    depends = [False]
    for directive in file.source.directives:
        if directive.kind == "if":
            depends.append(depends[-1] or directive.offset not in file.source.include_guards)
        elif directive.kind == "endif" and len(depends) > 1:
            depends.pop()
        elif depends[-1]:
            offsets.add(directive.offset)
    return frozenset(offsets)


@once_per_file
def _unconditional_macros(file: File) -> dict[str, Choices]:
    """The macros whose last `#define` or `#undef` holds in every build. No test need be worked out for them."""
    macros: dict[str, Choices] = {}
    for directive in file.source.directives:
        if directive.offset in _conditional_directives(file):
            macros.pop(directive.subject, None)
        elif directive.kind == "define":
            macros[directive.subject] = {file.source.macro_at(directive): ALWAYS}
        elif directive.kind == "undef":
            macros[directive.subject] = {REMOVED: ALWAYS}
    return macros
