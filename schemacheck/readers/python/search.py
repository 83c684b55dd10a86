"""A search for the calls that reach some part of a library's API, directly or through the project's wrappers."""

from __future__ import annotations

import abc
import ast
from collections.abc import Hashable, Iterable, Sequence

import attrs

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import Text
from schemacheck.readers.python.interpreter.host import Host
from schemacheck.readers.python.interpreter.interpreter import Interpreter
from schemacheck.readers.python.interpreter.machine import Site
from schemacheck.readers.python.interpreter.values import (
    Arguments,
    Choice,
    Class,
    Function,
    Imported,
    Instance,
    Partial,
    Value,
    held_by,
    name_of,
)

# How far `leads_to_api` looks into base classes, partials and alternatives.
_DEEPEST_LOOK = 3


@attrs.define(kw_only=True)
class Sighting:
    """One time that the interpreter reached the API."""

    # The calls that lead from the code that is being read to the call of the API.
    calls: tuple[Site, ...]
    # The function that was being read with no caller, if its callers may know what it did not.
    needs_caller: ast.AST | None = None
    # When it is reached.
    condition: Condition = ALWAYS
    # It was reached from a file's top level, and not from a function that was read with no caller.
    is_on_import: bool = False

    @property
    def subject(self) -> Hashable:
        """What was seen, less how it was reached."""
        raise NotImplementedError


class Search(Host, abc.ABC):
    """The interpreter's host. A *wrapper* is a function or a class that passes what its callers tell it to the API."""

    def __init__(self, project: Project, *, reads_as_earlier: bool = False) -> None:
        self.machine = Interpreter(project, self, reads_as_earlier=reads_as_earlier)
        # What the file in hand has shown so far.
        self.sightings: list[Sighting] = []
        self.wrapper_nodes: set[ast.AST] = set()
        # The module-level names that lead to wrappers, and the names of the wrappers that are methods.
        self.wrapper_names: set[str] = set()
        self.wrapper_methods: set[str] = set()

    @abc.abstractmethod
    def is_api(self, value: Value) -> bool:
        """Whether the value is itself one of the functions that are looked for."""

    @abc.abstractmethod
    def is_configured_wrapper(self, value: Value) -> bool:
        """Whether the configuration describes this function, so that its body is not read."""

    @abc.abstractmethod
    def skips(self, path: str) -> bool:
        """Whether a file is the source of the API itself."""

    def shows_sign(self, text: Text) -> bool:
        """Whether a file may call the API without a wrapper."""
        return any(self.find_word(text, sign) and text.uses(sign) for sign in self.signs)

    def find_word(self, text: Text, word: str) -> Sequence[int]:
        if self.machine.reads_as_earlier:
            return text.offsets(word)
        return text.offsets_in_code(word)

    def start_run(self) -> None:
        """A file is about to be run from its start."""
        self.sightings = []

    def note_wrapper(self, function: Function, evidence: Sequence[Sighting], result: Value) -> set[str]:
        """Give the names by which a wrapper is called. `evidence` and `result` came of running it with no caller."""
        self.wrapper_nodes.add(function.node)
        names = set()
        if function.name.strip("_") and not function.name.startswith("__"):
            names.add(function.name)
        if function.owner and function.owner.node:
            self.wrapper_nodes.add(function.owner.node)
            self.wrapper_methods |= names
            names.add(function.owner.name)
        return names

    def record(self, sighting: Sighting) -> None:
        self.machine.budget.note_find()
        # A file that is run because another imports it is also read for itself.
        if not self.machine.is_isolated:
            sighting.is_on_import = self.machine.entry_function is None
            self.sightings.append(sighting)

    def must_follow(self, callee: Value, arguments: Arguments) -> bool:
        return name_of(callee) in self.wrapper_names or self.any_leads_to_api(arguments.values())

    def leads_to_api(self, value: Value, depth: int = _DEEPEST_LOOK) -> bool:
        """No other file is read to tell."""
        if self.is_api(value):
            return True
        if isinstance(value, Function):
            return value.node in self.wrapper_nodes or self.is_configured_wrapper(value)
        if isinstance(value, Imported):
            if name_of(value) not in self.wrapper_names:
                return False
            return bool(self.machine.project.places(value.module, value.importer))
        if isinstance(value, Instance):
            return self.leads_to_api(value.of, depth)
        if isinstance(value, Class) and value.node in self.wrapper_nodes:
            return True
        return depth > 0 and self.any_leads_to_api(_parts_that_may_be_called(value), depth - 1)

    def any_leads_to_api(self, values: Iterable[Value], depth: int = _DEEPEST_LOOK) -> bool:
        return any(self.leads_to_api(value, depth) for value in values)

    def holds_way_to_api(self, value: Value) -> bool:
        """Whether the value leads to the API, or is a container with a member that does."""
        members = held_by(value)
        self.machine.spend(len(members) // 16)
        return self.any_leads_to_api(members)


def _parts_that_may_be_called(value: Value) -> Iterable[Value]:
    if isinstance(value, Class):
        return value.bases
    if isinstance(value, Partial):
        return [value.callee, *value.arguments.values()]
    if isinstance(value, Choice):
        return value.options
    return ()
