"""The builtins and standard functions with which schemas are put together. MISSING is a result that is not known."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from functools import partial

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import (
    constants,
    containers,
    methods,
    numeric,
    signatures,
    strings,
)
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Function,
    Imported,
    Items,
    Partial,
    Table,
    Unknown,
    Value,
    either,
    is_constant,
    items,
    name_of,
    unknown,
)

_TYPES: dict[Value, type] = {Imported("builtins", (kind.__name__,)): kind for kind in (str, int, float, bool)}


def is_modelled(callee: Value) -> bool:
    return isinstance(callee, Imported) and callee.dotted in _FUNCTIONS


def reshapes(callee: Value) -> bool:
    """Whether the result is its operands in another shape, so that whoever knows them is worth asking."""
    name = name_of(callee)
    return name in methods.RESHAPING or (is_modelled(callee) and name not in ("hasattr", "signature"))


def call(machine: Machine, callee: Imported, arguments: Arguments) -> Value:
    if arguments.rest is not None:
        return MISSING
    if callee.dotted in _FUNCTIONS:
        return _FUNCTIONS[callee.dotted](machine, arguments)
    if callee.dotted in numeric.FUNCTIONS:
        return _on_constants(numeric.FUNCTIONS[callee.dotted], machine, arguments)
    return MISSING


def _on_constants(function: Callable[..., Value], machine: Machine, arguments: Arguments) -> Value:
    if arguments.keywords:
        return MISSING
    return constants.apply(machine, function, arguments.positional)


def _columns(machine: Machine, arguments: Arguments) -> list[Items]:
    return [containers.members(machine, value) for value in arguments.positional]


def _collect(kind: str, machine: Machine, arguments: Arguments) -> Value:
    return containers.collect(machine, kind, arguments.positional)


def _dict(machine: Machine, arguments: Arguments) -> Value:
    others = [*arguments.positional, Table(dict(arguments.keywords.items()))]
    return containers.merge(machine, machine.new_table(), others)


def _zip(machine: Machine, arguments: Arguments) -> Value:
    columns = _columns(machine, arguments)
    if not all(column.exact for column in columns):
        return MISSING
    rows = zip(*(column.values for column in columns), strict=False)
    return containers.derived(machine, (items("tuple", row) for row in rows), [])


def _enumerate(machine: Machine, arguments: Arguments) -> Value:
    members = containers.members(machine, arguments.get(0, "iterable"))
    start = arguments.get(1, "start", 0)
    if members.unsure or not isinstance(start, int):
        return MISSING
    return containers.derived(machine, (items("tuple", row) for row in enumerate(members.values, start)), [members])


def _product(machine: Machine, arguments: Arguments) -> Value:
    columns = _columns(machine, arguments)
    if arguments.keywords:
        return MISSING
    if math.prod(len(column.values) for column in columns) > strings.LONGEST:
        return strings.too_long()
    rows = itertools.product(*(column.values for column in columns))
    return containers.derived(machine, (items("tuple", row) for row in rows), columns)


def _sorted(machine: Machine, arguments: Arguments) -> Value:
    result = containers.collect(machine, "list", arguments.positional)
    types = {type(value) for value in result.values}
    if arguments.keywords or types not in ({str}, {int}):
        # The order is not known, which matters to `join` and not to a loop.
        result.unsure = True
    else:
        result.values = [*sorted(value for value in result.values if isinstance(value, (str, int)))]
    return result


def _reversed(machine: Machine, arguments: Arguments) -> Value:
    result = containers.collect(machine, "list", arguments.positional)
    result.values.reverse()
    return result


def _map(machine: Machine, arguments: Arguments) -> Value:
    if len(arguments.positional) != 2:
        return MISSING
    function, iterable = arguments.positional
    members = containers.members(machine, iterable)
    given = list(members.values)
    if members.rest:
        given.append(members.rest)
    return containers.derived(machine, (machine.call(function, Arguments([value])) for value in given), [members])


def _len(machine: Machine, arguments: Arguments) -> Value:
    def length(value: Value) -> Value:
        members = containers.members(machine, value)
        return len(members.values) if members.exact else unknown("len", value)

    return for_each_option(machine, length, arguments.get(0, default=None))


def _isinstance(machine: Machine, arguments: Arguments) -> Value:
    value = machine.force(arguments.get(0))
    kind = _TYPES.get(arguments.get(1))
    if kind and (is_constant(value) or isinstance(value, (Items, Table, Function))):
        return isinstance(value, kind)
    return MISSING


def _callable(machine: Machine, arguments: Arguments) -> Value:
    value = machine.force(arguments.get(0))
    if isinstance(value, (Function, Partial)):
        return True
    return False if is_constant(value) else MISSING


def _getattr(machine: Machine, arguments: Arguments) -> Value:
    name = machine.force(arguments.get(1))
    if not isinstance(name, str):
        return MISSING
    value = machine.attribute(arguments.positional[0], name)
    if isinstance(value, Unknown):
        return either([value, arguments.get(2)])
    return value


def _hasattr(machine: Machine, arguments: Arguments) -> Value:
    owner, name = arguments.get(0), arguments.get(1)
    if not isinstance(owner, Imported) or not isinstance(name, str):
        return MISSING
    return True if machine.host.surely_exists(machine.attribute(owner, name)) else MISSING


def _setattr(machine: Machine, arguments: Arguments) -> Value:
    name = arguments.get(1)
    if isinstance(name, str):
        machine.set_attribute(machine.to_be_changed(arguments.positional[0]), name, arguments.get(2, default=None))
    return None


def _set_frozen_attribute(machine: Machine, arguments: Arguments) -> Value:
    return MISSING if machine.reads_as_earlier else _setattr(machine, arguments)


def _signature(machine: Machine, arguments: Arguments) -> Value:
    function = machine.force(arguments.get(0, "obj"))
    return MISSING if arguments.keywords else signatures.signature(machine, function)


def _partial(machine: Machine, arguments: Arguments) -> Value:
    return Partial(arguments.get(0, default=None), Arguments(arguments.positional[1:], arguments.keywords))


def _wraps(machine: Machine, arguments: Arguments) -> Value:
    return Partial(Imported("functools", ("update_wrapper",)), Arguments([], {"wrapped": arguments.get(0, "wrapped")}))


def _update_wrapper(machine: Machine, arguments: Arguments) -> Value:
    wrapper, wrapped = arguments.get(0, "wrapper"), arguments.get(1, "wrapped")
    machine.set_attribute(wrapper, "__wrapped__", wrapped)
    machine.set_attribute(wrapper, "__name__", machine.attribute(wrapped, "__name__"))
    return wrapper


def _cast(machine: Machine, arguments: Arguments) -> Value:
    return arguments.get(1, "val")


# The names of these two are part of the spelling of their unknown results.
def _dedent(text: str) -> str:
    import textwrap

    return textwrap.dedent(text)


def _cleandoc(text: str) -> str:
    import inspect

    return inspect.cleandoc(text)


_FUNCTIONS: dict[str, Callable[[Machine, Arguments], Value]] = {
    **{f"builtins.{real.__name__}": partial(_on_constants, real) for real in (str, repr, int, float, bool, range)},
    **{f"builtins.{kind}": partial(_collect, kind) for kind in ("list", "tuple", "set")},
    "builtins.frozenset": partial(_collect, "set"),
    "builtins.dict": _dict,
    "builtins.zip": _zip,
    "builtins.enumerate": _enumerate,
    "builtins.sorted": _sorted,
    "builtins.reversed": _reversed,
    "builtins.map": _map,
    "builtins.len": _len,
    "builtins.isinstance": _isinstance,
    "builtins.callable": _callable,
    "builtins.getattr": _getattr,
    "builtins.hasattr": _hasattr,
    "builtins.setattr": _setattr,
    "builtins.object.__setattr__": _set_frozen_attribute,
    "functools.partial": _partial,
    "functools.wraps": _wraps,
    "functools.update_wrapper": _update_wrapper,
    "inspect.cleandoc": partial(_on_constants, _cleandoc),
    "inspect.signature": _signature,
    "itertools.chain": partial(_collect, "list"),
    "itertools.product": _product,
    "textwrap.dedent": partial(_on_constants, _dedent),
    "typing.cast": _cast,
}
