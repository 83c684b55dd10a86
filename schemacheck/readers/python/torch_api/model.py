"""What every search knows of PyTorch: `Library` objects, devices, dtypes and the configured wrappers."""

from __future__ import annotations

import abc
import math
from collections.abc import Sequence
from functools import partial

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Class,
    Function,
    Imported,
    Instance,
    Partial,
    Value,
    unknown,
)
from schemacheck.readers.python.knowledge import Knowledge
from schemacheck.readers.python.search import Search
from schemacheck.readers.python.torch_api import configured, dtypes, names

_NUMBERS: dict[str, Value] = {f"torch.{name}": getattr(math, name) for name in ("inf", "nan", "pi", "e")}
_DISTINCT_TYPES = {f"torch.{name}" for name in ("Tensor", "dtype", "device", "Generator", "SymInt")}


class TorchSearch(Search):
    """A subclass adds the functions that it looks for. `Host` says what each method here is asked."""

    # The methods of `Library` that this search models.
    library_methods: tuple[Imported, ...] = (names.LIBRARY_INIT, names.LIBRARY_DEFINE)

    def __init__(self, project: Project, known: Knowledge, wrappers: Sequence[Wrapper]) -> None:
        super().__init__(project, known, wrappers)
        self._libraries: dict[str, Instance] = {}
        # How many times the code in hand has made a `Library`.
        self.libraries_made = 0

    @abc.abstractmethod
    def call_api(self, callee: Value, arguments: Arguments) -> Value:
        """The result of a call that this search looks for, or MISSING."""

    @abc.abstractmethod
    def note_wrapper_call(self, wrapper: Wrapper, call: configured.WrapperCall) -> None: ...

    @property
    def package(self) -> str:
        return "torch"

    def start_run(self) -> None:
        super().start_run()
        self.libraries_made = 0

    def skips(self, path: str) -> bool:
        # The tree may be the folder of the installed package.
        is_in_torch = not self.reads_as_earlier and self.machine.project.file_of("_library/custom_ops") is not None
        return path in names.OWN_FILES or (is_in_torch and f"torch/{path}" in names.OWN_FILES)

    def is_modelled(self, value: Value) -> bool:
        return names.is_modelled(value)

    def is_configured_wrapper(self, value: Value) -> bool:
        return configured.wrapper_for(self.wrappers, value) is not None

    def constant(self, name: Imported) -> Value:
        return _NUMBERS.get(name.dotted, MISSING)

    def object_named(self, name: Imported) -> Value:
        # Other projects add operators to this library of PyTorch's.
        if name.names[-1:] == ("quantized_decomposed_lib",) and name.dotted.startswith("torch.ao."):
            return self._new_library("quantized_decomposed")
        return MISSING

    def as_class(self, value: Value) -> Value:
        # `Library` is a class like any other, so that a project can derive from it.
        return self._library_class() if names.dotted_name(value) in names.LIBRARY_CLASSES else value

    def is_method(self, value: Value) -> bool:
        return any(value is method for method in self.library_methods)

    def is_distinct_type(self, name: Imported) -> bool:
        return name.dotted in _DISTINCT_TYPES

    def surely_exists(self, value: Value) -> bool:
        # Schemas are inferred as today's PyTorch does it, so a wrapper's way round an older one is not taken.
        return names.dotted_name(value) in names.INFER_SCHEMA

    def function_attribute(self, function: Function, name: str) -> Value:
        # What `custom_op` returns is held as the function that it was given.
        return function if name == "_init_fn" else MISSING

    def intercept(self, callee: Value, arguments: Arguments) -> Value:
        wrapper = configured.wrapper_for(self.wrappers, callee)
        if wrapper is None:
            return MISSING
        call = configured.read_call(self.machine, wrapper, callee, arguments)
        if isinstance(call, Partial):
            return call
        self.note_wrapper_call(wrapper, call)
        return call.function

    def call(self, callee: Value, arguments: Arguments) -> Value:
        machine = self.machine
        name = names.dotted_name(callee)
        if name in names.LIBRARY_CLASSES:
            return self._library(arguments)
        if name == names.LIBRARY_INIT.dotted:
            machine.set_attribute(arguments.get(0, "self"), "ns", arguments.get_or_unknown(1, "ns"))
            return None
        if name == names.DEVICE:
            return self._device(arguments)
        if name in dtypes.LIMITS and len(arguments.positional) == len(arguments.values()) == 1:
            return for_each_option(machine, partial(dtypes.limits_of, name), arguments.positional[0])
        return self.call_api(callee, arguments)

    def _device(self, arguments: Arguments) -> Value:
        given = arguments.values()
        if arguments.keywords.keys() == {"type", "index"} and not self.machine.reads_as_earlier:
            given = [arguments.keywords["type"], arguments.keywords["index"]]
        return unknown(names.DEVICE, *map(self.machine.force, given))

    def _library(self, arguments: Arguments) -> Value:
        """One value serves for every `Library` of a namespace, so that making it again in a branch adds no option."""
        if not self.machine.is_isolated:
            self.libraries_made += 1
        namespace = self.machine.force(arguments.get(0, "ns"))
        if not isinstance(namespace, str):
            return MISSING
        if self.machine.force(arguments.get(1, "kind")) == names.IMPL_KIND and not self.reads_as_earlier:
            library = self._new_library(namespace)
            library.attributes["kind"] = names.IMPL_KIND
            return library
        if namespace not in self._libraries:
            self._libraries[namespace] = self._new_library(namespace)
        return self._libraries[namespace]

    def _library_class(self) -> Class:
        return Class("Library", attributes={method.names[-1]: method for method in self.library_methods})

    def _new_library(self, namespace: str) -> Instance:
        return Instance(self._library_class(), attributes={"ns": namespace})
