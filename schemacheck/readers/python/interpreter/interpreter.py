"""The interpreter put together: its state, joined to the walk over the syntax tree."""

from __future__ import annotations

import ast

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.source import Source
from schemacheck.readers.python.interpreter.syntax import calls, definitions, expressions, fields, names, statements
from schemacheck.readers.python.interpreter.values import (
    Binding,
    Class,
    Function,
    Instance,
    Scope,
    Unknown,
    Value,
)

_INITIALISERS = ("__init__", "__post_init__", "setUpClass", "setUp", "setup_class", "setup_method")


class Interpreter(Machine):
    evaluate = expressions.evaluate
    force = names.force
    attribute = names.attribute
    call = calls.call

    def run_top_level(self, source: Source, syntax: ast.Module) -> Scope:
        self.relevant_functions = []
        self.budget.lift_deadline()
        waiting = {}
        if not self.reads_as_earlier:
            waiting = {name: one for name, one in source.text.outline.waiting.items() if not source.is_relevant(one)}
        module = Scope(source, is_entry=True, waiting=waiting)
        skipped = set(waiting.values())
        statements.run_module(self, module, ast.Module([one for one in syntax.body if one not in skipped], []))
        return module

    def run_without_caller(self, function: Function, sample: Instance | None) -> Value:
        """Run a function with unknown arguments. `sample` is its `self`, if it is a method."""
        scope = definitions.new_scope(function)
        scope.is_entry = True
        signature = function.node.args
        parameters = [one.arg for one in (*function.parameters, signature.vararg, signature.kwarg) if one]
        for name in parameters:
            scope.names[name] = Unknown(name, from_caller=True)
        if parameters and sample is not None and function.binding is not Binding.STATIC:
            scope.names[parameters[0]] = sample
        self.entry_function = function
        try:
            with self.under(function.guard):
                return definitions.run_body(self, function, scope)
        finally:
            self.entry_function = None

    def sample_of(self, owner: Class) -> Instance:
        """A `self` on which the methods that set up an object have run."""
        sample = Instance(owner, is_sample=True)
        with self.isolated():
            lineage = names.lineage(self, owner)
            for name in fields.field_names(self, lineage):
                if not isinstance(owner.attributes.get(name), Instance):
                    sample.attributes[name] = Unknown(name, from_caller=True)
            for ancestor in reversed(lineage):
                for name in _INITIALISERS:
                    self._initialise(sample, ancestor.attributes.get(name))
        return sample

    def _initialise(self, sample: Instance, initialiser: Value) -> None:
        if isinstance(initialiser, Function):
            self.budget.attempt(lambda: self.run_without_caller(initialiser, sample))
