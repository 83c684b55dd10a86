"""Reading every file that may declare.

A file's top level is run, and then each function that has a hot line, with unknown arguments. A function that needs
its arguments to declare is a wrapper: its name makes more lines hot, here and in the files that import it, and those
files are read (again) in turn.
"""

from __future__ import annotations

import ast
import sys
from functools import partial

from schemacheck import limits
from schemacheck.readers.python import declaring, definitions, evidence, names, spelling, statements, torch_api
from schemacheck.readers.python.machine import Declaration, Machine
from schemacheck.readers.python.source import Source, complaint
from schemacheck.readers.python.values import Class, Function, Instance, Scope, Unknown, Value
from schemacheck.readers.reading import Gap

_INITIALISERS = ("__init__", "__post_init__", "setUpClass", "setUp", "setup_class", "setup_method")


class Survey:
    def __init__(self, machine: Machine) -> None:
        self.declarations: dict[str, list[Declaration]] = {}
        self.unparsed: dict[str, Gap] = {}
        self.machine = machine
        self._steps: dict[str, int] = {}

    def run(self) -> None:
        machine, project = self.machine, self.machine.project
        waiting = dict.fromkeys(project.with_signs())
        while waiting:
            paths, waiting = list(waiting), {}
            exported: set[str] = set()
            for path in paths:
                exported |= self._read(project.source(path))
            for name in sorted(exported - machine.declarer_names):
                machine.declarer_names.add(name)
                for path in project.takers(name):
                    if project.source(path).heat([name]) or path not in self.declarations:
                        waiting[path] = None

    def _read(self, source: Source) -> set[str]:
        """Read one file, and give the names through which other files can declare."""
        if source.path in torch_api.OWN_FILES:
            return set()
        machine, syntax = self.machine, source.text.syntax
        if isinstance(syntax, SyntaxError):
            self._note_unparsed(source, syntax)
            return set()
        source.heat(machine.declaring_methods)
        machine.path, machine.steps = source.path, self._steps.get(source.path, 0)
        try:
            while True:
                known = len(machine.declarers)
                local, exported = self._run(source, syntax)
                if not source.heat(local | exported) and len(machine.declarers) == known:
                    break
        except RecursionError:
            raise machine.past_limit(f"on nesting (Python's recursion limit, {sys.getrecursionlimit()})") from None
        self.declarations[source.path] = sorted(machine.declarations, key=lambda one: one.calls[0])
        self._steps[source.path] = machine.steps
        return exported

    def _note_unparsed(self, source: Source, error: SyntaxError) -> None:
        machine, text = self.machine, source.text
        configured = [wrapper.function.rpartition(".")[2] for wrapper in machine.wrappers]
        if any(map(text.takes, machine.declarer_names)) or evidence.may_declare(text, configured):
            words = spelling.shortened(" ".join(text.data.decode(errors="replace").split()))
            self.unparsed[source.path] = Gap(source.path, error.lineno or 1, complaint(error), words, unparsed=True)

    def _run(self, source: Source, syntax: ast.Module) -> tuple[set[str], set[str]]:
        machine = self.machine
        machine.declarations, machine.defined, machine.deadline = [], [], limits.PYTHON_STEPS
        module = Scope(source, entry=True)
        statements.run_module(machine, module, syntax)
        local: set[str] = set()
        samples: dict[Class, Instance] = {}
        seen: set[tuple[ast.AST, Scope]] = set()
        # The list grows as functions that define functions are run.
        for function in machine.defined:
            key = (function.node, function.scope)
            if function.scope.source is source and key not in seen and _stands_alone(function):
                seen.add(key)
                if self._is_wrapper(function, samples):
                    local |= self._mark(function)
        exported = {name for name, value in module.names.items() if declaring.holds_declarer(machine, value)}
        return local, exported - {"_", *machine.project.signs}

    def _is_wrapper(self, function: Function, samples: dict[Class, Instance]) -> bool:
        machine = self.machine
        if declaring.configured(machine, function):
            return False
        if function.owner and function.owner not in samples:
            samples[function.owner] = self._sample(function.owner)
        sample = samples[function.owner] if function.owner else None
        before, read = len(machine.declarations), sample.overridable if sample else 0
        result = self._enter(function, sample)
        if sample and sample.overridable > read and len(machine.declarations) > before:
            return True
        if (
            isinstance(result, Function)
            and result.scope.function is function
            and result.scope.source.is_hot(result.node)
        ):
            return True
        needy = any(one.needs_caller is function.node for one in machine.declarations[before:])
        return needy or declaring.holds_declarer(machine, result)

    def _sample(self, owner: Class) -> Instance:
        """A `self` on which the methods that set up an object have run."""
        machine, sample = self.machine, Instance(owner, sample=True)
        with machine.aside():
            for name in definitions.field_names(machine, owner):
                if not isinstance(owner.attributes.get(name), Instance):
                    sample.attributes[name] = Unknown(name, from_caller=True)
            for one in reversed(names.lineage(machine, owner)):
                for initialiser in map(one.attributes.get, _INITIALISERS):
                    if isinstance(initialiser, Function):
                        machine.attempt(partial(self._enter, initialiser, sample))
        return sample

    def _enter(self, function: Function, sample: Instance | None) -> Value:
        machine, scope, spec = self.machine, definitions.new_scope(function), function.node.args
        scope.entry = True
        for index, one in enumerate(filter(None, [*definitions.parameters(function), spec.vararg, spec.kwarg])):
            is_self = sample is not None and index == 0 and function.binding != "staticmethod"
            scope.names[one.arg] = sample if is_self else Unknown(one.arg, from_caller=True)
        machine.entry = function
        try:
            return definitions.run_body(machine, function, scope)
        finally:
            machine.entry = None

    def _mark(self, function: Function) -> set[str]:
        self.machine.declarers.add(function.node)
        name = getattr(function.node, "name", "")
        found = {name} if name.strip("_") and not name.startswith("__") else set()
        if function.owner and function.owner.node:
            self.machine.declarers.add(function.owner.node)
            self.machine.declaring_methods |= found
            found.add(function.owner.name)
        return found


def _stands_alone(function: Function) -> bool:
    """A function that a followed call defined is read through its outer function's own run, not once for each call."""
    return function.scope.entry
