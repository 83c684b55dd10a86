"""All the macros in force at a point of a file.

The build's win over the file's own, and those over its headers', unless an `#undef` makes way for a header's.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.directive_follower import DirectiveFollower, TestingFollower
from schemacheck.readers.cpp.language.directives import Directive
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.headers import IncludedHeaders
from schemacheck.readers.cpp.language.macros import NOT_TOUCHED, Choices, Definitions, build_macros, definitions_in
from schemacheck.readers.cpp.language.project import Project


class MacroTable:
    def __init__(self, project: Project, file: File, defines: Mapping[str, str], budget: Budget) -> None:
        self._project = project
        self.words_of_interest = project.predefined.words_of_interest
        self._given = build_macros(defines)
        self.headers = IncludedHeaders(project, file, self._given, self._own_choices_at)
        self.tests = TestingFollower(budget, self._given, self.headers.choices)
        self._follower = self.tests if project.weighs_conditions else DirectiveFollower(budget)
        self.own = self._follower.own
        # For each of the file's own macros, its choices at the includes before which they had changed.
        self._history: dict[str, list[tuple[int, Choices]]] = {}
        # What `definitions` has answered since the last directive.
        self._definitions: dict[str, Definitions] = {}
        self._changed: set[str] = set()
        # The names that are set inside a conditional that is still open. They change again as its arms end.
        self._set_in_conditionals: list[set[str]] = []

    @property
    def condition(self) -> Condition:
        """The builds that reach the point after the last directive."""
        return self.own.condition if self._project.weighs_conditions else ALWAYS

    def follow(self, directive: Directive, file: File) -> Condition:
        """Obeys a directive of the file, or of a fragment of it. For one that opens an arm, returns the arm's test."""
        self._definitions.clear()
        if directive.kind == "include":
            self._include(directive, file)
            return ALWAYS
        self._note_changes(directive)
        return self._follower.follow(directive, file.source)

    def _include(self, directive: Directive, includer: File) -> None:
        paths = self._project.resolve(directive.subject, includer.path)
        for path in paths:
            for name in self._changed:
                self._history.setdefault(name, []).append((len(self.headers), self.own.choices[name]))
            self._changed.clear()
            self.headers.include(self._project.file(path), self.condition)
        if len(paths) == 1 and self.own.choices and self._project.weighs_conditions:
            redefined = self.headers.redefined_by_last_include(self.own.choices)
            for name, choices in redefined.items():
                self.own.redefine(name, choices)
            self._note_changed(set(redefined))

    def _note_changes(self, directive: Directive) -> None:
        open_sets = self._set_in_conditionals
        names = set()
        if directive.kind in ("define", "undef"):
            names = {directive.subject}
        elif directive.kind == "if":
            open_sets.append(set())
        elif open_sets:
            names = open_sets.pop() if directive.kind == "endif" else open_sets[-1]
        self._note_changed(names)

    def _note_changed(self, names: set[str]) -> None:
        self._changed |= names
        if self._set_in_conditionals:
            self._set_in_conditionals[-1] |= names

    def _own_choices_at(self, name: str, include_number: int) -> Choices:
        history = self._history.get(name, [])
        index = bisect_right(history, include_number, key=lambda entry: entry[0])
        return history[index - 1][1] if index else NOT_TOUCHED

    def definitions(self, name: str) -> Definitions:
        """Every definition that the name may have, whatever the build. Empty if it is no macro."""
        if name not in self._definitions:
            self._definitions[name] = self._find_definitions(name)
        return self._definitions[name]

    def _find_definitions(self, name: str) -> Definitions:
        predefined = self._project.predefined
        if name in predefined.fixed:
            fixed = predefined.fixed[name]
            return (fixed,) if fixed else ()
        if name in self._given:
            return (self._given[name],)
        if name not in self.own.choices:
            inherited = self.headers.definitions(name)
        else:
            choices = self.own.choices[name]
            own = definitions_in(choices)
            if own and name in self.own.fallbacks:
                return self.headers.definitions(name) or own
            if len(own) == len(choices):
                return own
            inherited = own + self.headers.definitions(name)
        if not inherited and name in predefined.usual:
            return (predefined.usual[name],)
        return inherited
