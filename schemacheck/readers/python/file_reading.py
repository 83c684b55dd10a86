"""Reads one file for itself, with an interpreter of its own.

Its top level is run, and then each function that has a relevant line, with unknown arguments. A function that needs
its arguments to reach the API is a wrapper. Its name makes more lines relevant, so the file is then run again.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable
from typing import TypeGuard

from msgspec import Struct

from schemacheck.readers.python.files.parsing import complaint
from schemacheck.readers.python.interpreter.machine import site_of
from schemacheck.readers.python.interpreter.source import Source
from schemacheck.readers.python.interpreter.values import Class, Function, Instance, Scope, Value
from schemacheck.readers.python.knowledge import Failure, FileFacts, Findings, Sighting
from schemacheck.readers.python.search import Search


class _Run(Struct):
    """What came of running a function with no caller."""

    function: Function
    result: Value
    sightings: list[Sighting]
    is_wrapper: bool


class FileReading:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._machine = search.machine

    def read(self, path: str, words: Iterable[str]) -> Findings:
        """`words` are the names of the wrappers that the file may get from others."""
        search, machine = self._search, self._machine
        machine.path = path
        machine.budget.steps = 0
        source = machine.source(path)
        source.mark_relevant(words)
        syntax = source.text.syntax
        exported: set[str] = set()
        failure = None
        if isinstance(syntax, SyntaxError):
            failure = Failure(syntax.lineno or 1, complaint(syntax))
        else:
            try:
                exported = self._run_until_settled(source, syntax)
            except RecursionError:
                raise machine.limit_error(f"on nesting (Python's recursion limit, {sys.getrecursionlimit()})") from None
        facts = FileFacts(
            words=tuple(sorted(source.words.difference(search.signs))),
            wrappers=search.own_wrappers(),
            declaring=search.own_declaring_wrappers(),
        )
        return Findings(
            answers=machine.project.answers,
            knowledge_used=search.knowledge_used(),
            facts=facts,
            sightings=sorted(search.sightings, key=lambda sighting: sighting.calls[0]),
            exported=exported,
            methods=search.new_methods,
            declaring_names=search.new_declaring_names,
            called=machine.called,
            failure=failure,
        )

    def _run_until_settled(self, source: Source, syntax: ast.Module) -> set[str]:
        """Run a file again for as long as that shows new wrappers in it, which can change what the next run finds."""
        search = self._search
        while True:
            wrappers_before = search.own_wrappers()
            search.start_run()
            module = self._machine.run_top_level(source, syntax)
            local = self._run_functions(source)
            exported = {name for name, value in module.names.items() if search.holds_way_to_api(value)}
            exported -= {"_", *search.signs}
            has_new_lines = source.mark_relevant(local | exported)
            has_new_wrappers = search.own_wrappers() != wrappers_before
            # The earlier release always ran it again, which can show in its digests.
            may_differ = search.has_asked_too_early or search.reads_as_earlier
            if not has_new_lines and not (has_new_wrappers and may_differ):
                search.note_exports({name: module.names[name] for name in sorted(exported)})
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
            if (function.node, function.scope) in runs or self._search.is_configured_wrapper(function):
                continue
            run = self._run_function(function, self._sample_for(function, samples))
            runs[function.node, function.scope] = run
            if run.is_wrapper:
                names |= self._search.note_wrapper(function, run.sightings, run.result)
        # A function that returns a closure, like a decorator with options, is a wrapper if that reaches the API.
        for run in reversed(runs.values()):
            if not _is_relevant_closure(run.result, run.function):
                continue
            inner = runs.get((run.result.node, run.result.scope))
            if inner is not None:
                run.sightings += inner.sightings
            if inner is None or inner.sightings or inner.is_wrapper or self._machine.reads_as_earlier:
                run.is_wrapper = True
                names |= self._search.note_wrapper(run.function, run.sightings, inner.result if inner else run.result)
        return names

    def _sample_for(self, function: Function, samples: dict[Class, Instance]) -> Instance | None:
        if function.owner is None:
            return None
        if function.owner not in samples:
            samples[function.owner] = self._machine.sample_of(function.owner)
        return samples[function.owner]

    def _run_function(self, function: Function, sample: Instance | None) -> _Run:
        sightings_before = len(self._search.sightings)
        strings_before = sample.class_strings_read if sample else 0
        result = self._machine.run_without_caller(function, sample)
        sightings = self._search.sightings[sightings_before:]
        # A subclass may replace the strings of the class.
        depends_on_class = bool(sightings and sample and sample.class_strings_read > strings_before)
        needs_caller = any(sighting.needs_caller == site_of(function) for sighting in sightings)
        is_wrapper = depends_on_class or needs_caller or self._search.holds_way_to_api(result)
        return _Run(function, result, sightings, is_wrapper)


def _is_relevant_closure(value: Value, outer: Function) -> TypeGuard[Function]:
    return isinstance(value, Function) and value.scope.function is outer and value.scope.source.is_relevant(value.node)
