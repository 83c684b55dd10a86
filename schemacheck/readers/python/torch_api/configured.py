"""Calls of the wrappers that the configuration describes. Their bodies are not read."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import (
    Arguments,
    Class,
    Container,
    Function,
    Imported,
    Instance,
    Partial,
    Unknown,
    Value,
    name_of,
)
from schemacheck.readers.python.torch_api import names


class WrapperCall(Struct, frozen=True):
    """A call that gives a wrapper the function to make an operator of."""

    namespace: Value
    name: Value
    function: Value
    # Less `self`, where the wrapper is a method.
    arguments: Arguments


def wrapper_for(wrappers: Sequence[Wrapper], callee: Value) -> Wrapper | None:
    if not wrappers or names.dotted_name(callee) in names.DECLARING:
        return None
    name = name_of(callee)
    for wrapper in wrappers:
        if wrapper.last_name == name and _may_live_at(callee, wrapper.function):
            return wrapper
    return None


def _may_live_at(callee: Value, dotted: str) -> bool:
    if isinstance(callee, Imported) and not callee.module.startswith("/") and "." in dotted:
        # A package may export a function from a deeper module, so one name in common is enough.
        return not set(dotted.split(".")[:-1]).isdisjoint(callee.dotted.split(".")[:-1])
    # A method of a string or a container, such as `add`, is no wrapper.
    return not (isinstance(callee, Unknown) and any(isinstance(part, (str, Container)) for part in callee.parts))


def read_call(machine: Machine, wrapper: Wrapper, callee: Value, arguments: Arguments) -> WrapperCall | Partial:
    """What a call tells the wrapper. With no function yet, the result is the decorator that will get it."""
    if isinstance(arguments.get(0), (Instance, Class)):
        # The wrapper is a method, and this is its `self`.
        arguments = Arguments(arguments.positional[1:], arguments.keywords, arguments.rest)
    name = arguments.get(0, wrapper.name, None)
    function = arguments.get(1, wrapper.func, None)
    if function is None and isinstance(name, Function):
        # As a decorator, it gets the function in the first free place.
        function = name
        name = arguments.keywords.get(wrapper.name)
    if function is None and arguments.rest is None:
        return Partial(callee, arguments)
    if name is None:
        name = arguments.get_or_unknown(None, wrapper.name, machine.attribute(function, "__name__"))
    namespace: Value = wrapper.namespace
    for value in arguments.keywords.values():
        library = machine.force(value)
        if isinstance(library, Instance) and "ns" in library.attributes:
            namespace = library.attributes["ns"]
    return WrapperCall(namespace, name, function, arguments)
