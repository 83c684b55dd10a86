"""Runs a search over every file that may matter to it.

A file's top level is run, and then each function that has a relevant line, with unknown arguments. A function that
needs its arguments to reach the API is a wrapper. Its name makes more lines relevant, here and in the files that
import it, and those files are read (again) in turn.
"""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TypeGuard, TypeVar

import attrs

from schemacheck.library.conditions import Condition, any_of
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.interpreter.source import Source
from schemacheck.readers.python.interpreter.values import Class, Function, Instance, Scope, Value
from schemacheck.readers.python.search import Search, Sighting

SightingT = TypeVar("SightingT", bound=Sighting)


@attrs.define
class _Run:
    """What came of running a function with no caller."""

    function: Function
    result: Value
    sightings: list[Sighting]
    is_wrapper: bool


class Survey:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.sightings: dict[str, list[Sighting]] = {}
        self.syntax_errors: dict[str, SyntaxError] = {}
        self._machine = search.machine
        self._steps_spent: dict[str, int] = {}

    def run(self) -> None:
        project = self._machine.project
        waiting = [path for path in project.reach if self.search.shows_sign(project.text(path))]
        while waiting:
            exported: set[str] = set()
            for path in waiting:
                exported |= self._read(self._machine.source(path))
            waiting = self._spread(exported)

    def holds_for(self, other: Project) -> bool:
        """Whether another side differs from the one that was read only in files that cannot matter."""
        project = self._machine.project
        if other.paths != project.paths or other.reach != project.reach:
            return False
        if any(other.text(path) is not project.text(path) for path in self._machine.sources):
            return False
        for path in other.reach:
            text = other.text(path)
            if text is project.text(path):
                continue
            if self.search.shows_sign(text) or any(map(text.takes, self.search.wrapper_names)):
                return False
        return True

    def worth_reporting(self, kind: type[SightingT], paths: Sequence[str]) -> list[SightingT]:
        """Each sighting once, at the innermost call that knows all there is to know about it."""
        sightings = [one for path in paths for one in self.sightings.get(path, []) if isinstance(one, kind)]
        settled = {(one.calls, one.subject) for one in sightings if one.needs_caller is None}
        innermost = []
        conditions_of_callers: dict[Hashable, list[Condition]] = defaultdict(list)
        for sighting in sightings:
            if sighting.needs_caller in self._machine.called:
                continue
            inner = [(sighting.calls[start:], sighting.subject) for start in range(1, len(sighting.calls))]
            known_inside = settled.intersection(inner)
            if not known_inside:
                innermost.append(sighting)
            elif sighting.is_on_import:
                for key in known_inside:
                    conditions_of_callers[key].append(sighting.condition)
        # `if flag: register()` puts all that `register` does under that flag.
        for index, sighting in enumerate(innermost):
            conditions = conditions_of_callers.get((sighting.calls, sighting.subject))
            if conditions:
                innermost[index] = attrs.evolve(sighting, condition=any_of(conditions))
        return innermost

    def _spread(self, exported: set[str]) -> list[str]:
        """Note the names of new wrappers, and give the files that must be read for them."""
        paths = []
        for name in sorted(exported - self.search.wrapper_names):
            self.search.wrapper_names.add(name)
            for path in self._machine.project.takers(name):
                if self._machine.source(path).mark_relevant([name]) or path not in self.sightings:
                    paths.append(path)
        return list(dict.fromkeys(paths))

    def _read(self, source: Source) -> set[str]:
        """Read one file, and give the names through which other files can reach the API."""
        if self.search.skips(source.path):
            return set()
        syntax = source.text.syntax
        if isinstance(syntax, SyntaxError):
            self.syntax_errors[source.path] = syntax
            return set()
        machine = self._machine
        source.mark_relevant(self.search.wrapper_methods)
        machine.path = source.path
        machine.budget.steps = self._steps_spent.get(source.path, 0)
        try:
            exported = self._run_until_settled(source, syntax)
        except RecursionError:
            raise machine.limit_error(f"on nesting (Python's recursion limit, {sys.getrecursionlimit()})") from None
        self.sightings[source.path] = sorted(self.search.sightings, key=lambda sighting: sighting.calls[0])
        self._steps_spent[source.path] = machine.budget.steps
        return exported

    def _run_until_settled(self, source: Source, syntax: ast.Module) -> set[str]:
        """Run a file again for as long as that shows new wrappers in it."""
        search = self.search
        while True:
            wrappers_before = len(search.wrapper_nodes)
            search.start_run()
            module = self._machine.run_top_level(source, syntax)
            local = self._run_functions(source)
            exported = {name for name, value in module.names.items() if search.holds_way_to_api(value)}
            exported -= {"_", *search.signs}
            if not source.mark_relevant(local | exported) and len(search.wrapper_nodes) == wrappers_before:
                return exported

    def _run_functions(self, source: Source) -> set[str]:
        """Run each of the file's relevant functions with no caller, and give the names of those that are wrappers."""
        samples: dict[Class, Instance] = {}
        runs: dict[tuple[ast.AST, Scope], _Run] = {}
        names: set[str] = set()
        # The list grows as functions that define functions are run.
        for function in self._machine.relevant_functions:
            # One that a followed call defined is read through its outer function's own run, not once for each call.
            if function.scope.source is not source or not function.scope.is_entry:
                continue
            if (function.node, function.scope) in runs or self.search.is_configured_wrapper(function):
                continue
            run = self._run_function(function, self._sample_for(function, samples))
            runs[function.node, function.scope] = run
            if run.is_wrapper:
                names |= self.search.note_wrapper(function, run.sightings, run.result)
        # A function that returns a closure, like a decorator with options, is a wrapper if that reaches the API.
        for run in reversed(runs.values()):
            if not _is_relevant_closure(run.result, run.function):
                continue
            inner = runs.get((run.result.node, run.result.scope))
            if inner is not None:
                run.sightings += inner.sightings
            if inner is None or inner.sightings or inner.is_wrapper or self._machine.reads_as_earlier:
                run.is_wrapper = True
                names |= self.search.note_wrapper(run.function, run.sightings, inner.result if inner else run.result)
        return names

    def _sample_for(self, function: Function, samples: dict[Class, Instance]) -> Instance | None:
        if function.owner is None:
            return None
        if function.owner not in samples:
            samples[function.owner] = self._machine.sample_of(function.owner)
        return samples[function.owner]

    def _run_function(self, function: Function, sample: Instance | None) -> _Run:
        sightings_before = len(self.search.sightings)
        strings_before = sample.class_strings_read if sample else 0
        result = self._machine.run_without_caller(function, sample)
        sightings = self.search.sightings[sightings_before:]
        # A subclass may replace the strings of the class.
        depends_on_class = bool(sightings and sample and sample.class_strings_read > strings_before)
        needs_caller = any(sighting.needs_caller is function.node for sighting in sightings)
        is_wrapper = depends_on_class or needs_caller or self.search.holds_way_to_api(result)
        return _Run(function, result, sightings, is_wrapper)


def _is_relevant_closure(value: Value, outer: Function) -> TypeGuard[Function]:
    return isinstance(value, Function) and value.scope.function is outer and value.scope.source.is_relevant(value.node)
