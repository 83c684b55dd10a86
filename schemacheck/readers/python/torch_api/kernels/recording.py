"""Recording a registration that the interpreter has reached, whether its operator and function are known or not."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.python.interpreter.machine import Machine, site_of
from schemacheck.readers.python.interpreter.values import Function, Value, any_from_caller, from_caller, options
from schemacheck.readers.python.knowledge import LAYERS_OF_WRAPPERS, Sighting
from schemacheck.readers.python.search import Search
from schemacheck.readers.python.torch_api import names
from schemacheck.readers.python.torch_api.circumstances import Circumstances, circumstances_of
from schemacheck.readers.python.torch_api.kernels.forwarding import is_forwarder
from schemacheck.readers.python.torch_api.kernels.functions import Callee, NotFollowed, callee_of

FAKE = "fake"

_OPERATOR = re.compile(r"\s*(?:(\w+)::)?(\w+(?:\.\w+)?)\s*")
_IN_TORCH_OPS = re.compile(r"torch\.ops\.(\w+)\.(\w+(?:\.\w+)?)")


class Registration(Struct, frozen=True):
    """What a call of torch's API was given."""

    # A name, one of `torch.ops`, or what `custom_op` returned.
    operator: Value
    function: Value
    key: Value = None
    # For a name with no `::`.
    namespace: Value = None
    with_keyset: Value = False


class KernelSighting(Sighting, kw_only=True):
    # Empty if it is not known.
    op: str
    key: str
    callee: Callee | NotFollowed
    takes_keyset: bool
    circumstances: Circumstances
    # Its operator's name is one of several, and no test of the build says which.
    may_be_for_another: bool

    @property
    def subject(self) -> Hashable:
        return self.op, self.key, self.callee


def register(search: Search, registration: Registration) -> None:
    machine = search.machine
    if machine.is_isolated:
        # Its file is read for itself, so nothing need be worked out now.
        machine.budget.note_find()
        return
    for op in _operators(machine, registration.operator, registration.namespace):
        for function in machine.each_option(registration.function):
            # A wrapper's optional kernel may be None.
            if function is not None and names.dotted_name(function) != names.FALLTHROUGH:
                _register_one(search, op, replace(registration, function=function))


def _register_one(search: Search, op: str, registration: Registration) -> None:
    machine = search.machine
    circumstances = circumstances_of(machine)
    if not circumstances.is_possible:
        return
    callee = callee_of(machine, registration.function)
    with_keyset = machine.force(registration.with_keyset)
    if not isinstance(with_keyset, bool):
        callee = NotFollowed("whether it takes the dispatch keys is not known")
    key = machine.force(registration.key)
    sighting = KernelSighting(
        calls=machine.calls,
        condition=circumstances.build_condition,
        op=op,
        key=key if isinstance(key, str) else "",
        callee=callee,
        takes_keyset=with_keyset is True,
        circumstances=circumstances,
        may_be_for_another=len(options(machine.force(registration.operator))) > 1 and not circumstances.is_exact,
    )
    if machine.entry_function and len(machine.calls) <= LAYERS_OF_WRAPPERS:
        unknown_parts = [] if op else [registration.operator, registration.namespace]
        if isinstance(callee, NotFollowed):
            unknown_parts += [registration.function, with_keyset]
        if any(_caller_may_know(machine, part) for part in unknown_parts):
            sighting.needs_caller = site_of(machine.entry_function)
    search.record(sighting)


def _caller_may_know(machine: Machine, value: Value) -> bool:
    for option in options(machine.force(value)):
        if from_caller(names.operator_of(option) or option):
            return True
        # Where it passes a call on to may be an argument of the function that defines it.
        if isinstance(option, Function) and is_forwarder(option) and any_from_caller(option.scope.names.values()):
            return True
    return False


def _operators(machine: Machine, operator: Value, namespace: Value) -> Iterator[str]:
    """Each operator that may be meant, under its guard. One that is not known is empty."""
    for option in machine.each_option(operator):
        if (name := names.operator_of(option)) is not None:
            yield from _operators(machine, name, None)
            continue
        if isinstance(option, str):
            parts = _OPERATOR.fullmatch(option)
        else:
            parts = _IN_TORCH_OPS.fullmatch(names.dotted_name(option))
        if parts is None:
            yield ""
            continue
        for prefix in machine.each_option(parts[1] or namespace):
            yield f"{prefix}::{parts[2].removesuffix('.default')}" if isinstance(prefix, str) else ""
