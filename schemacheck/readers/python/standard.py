"""The builtins and standard functions with which schemas are put together."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from functools import partial

from schemacheck.readers.python import calls, methods, names, operations, signatures, torch_api
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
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
    items,
    unknown,
)

_TYPES: dict[Value, type] = {Imported("builtins", (kind.__name__,)): kind for kind in (str, int, float, bool)}


def is_known(callee: Value) -> bool:
    return isinstance(callee, Imported) and callee.dotted in _FUNCTIONS


def passes_on(callee: Value) -> bool:
    """Whether the result is its operands in another shape, so that whoever knows them is worth asking."""
    name = calls.name_of(callee)
    return (is_known(callee) and name not in ("hasattr", "signature")) or name in methods.KEEP_TEXT


def call(machine: Machine, callee: Imported, arguments: Arguments) -> Value:
    """The result of a standard function, or MISSING if it is not one that is modelled."""
    function = _FUNCTIONS.get(callee.dotted)
    return function(machine, arguments) if function and arguments.rest is None else MISSING


def _columns(machine: Machine, arguments: Arguments) -> list[Items]:
    return [operations.members(machine, value) for value in arguments.positional]


def _copy(kind: str, machine: Machine, arguments: Arguments) -> Value:
    return operations.collect(machine, kind, arguments.positional)


def _dict(machine: Machine, arguments: Arguments) -> Value:
    others = [*arguments.positional, Table(dict(arguments.keywords.items()))]
    return operations.merge(machine, Table({}, doubt=machine.doubt), others)


def _zip(machine: Machine, arguments: Arguments) -> Value:
    columns = _columns(machine, arguments)
    if not all(column.exact for column in columns):
        return MISSING
    return methods.derived(
        machine, (items("tuple", row) for row in zip(*(one.values for one in columns), strict=False)), []
    )


def _enumerate(machine: Machine, arguments: Arguments) -> Value:
    members, start = operations.members(machine, arguments.get(0, "iterable")), arguments.get(1, "start", 0)
    if members.unsure or not isinstance(start, int):
        return MISSING
    return methods.derived(machine, (items("tuple", row) for row in enumerate(members.values, start)), [members])


def _product(machine: Machine, arguments: Arguments) -> Value:
    columns = _columns(machine, arguments)
    if arguments.keywords:
        return MISSING
    if math.prod(len(column.values) for column in columns) > operations.LONGEST:
        return operations.too_long()
    rows = itertools.product(*(column.values for column in columns))
    return methods.derived(machine, (items("tuple", row) for row in rows), columns)


def _sorted(machine: Machine, arguments: Arguments) -> Value:
    result = operations.collect(machine, "list", arguments.positional)
    if not arguments.keywords and {type(value) for value in result.values} in ({str}, {int}):
        result.values.sort(key=lambda value: value if isinstance(value, str | int) else 0)
    else:
        # The order is not known, which matters to `join` and not to a loop.
        result.unsure = True
    return result


def _reversed(machine: Machine, arguments: Arguments) -> Value:
    result = operations.collect(machine, "list", arguments.positional)
    result.values.reverse()
    return result


def _map(machine: Machine, arguments: Arguments) -> Value:
    if len(arguments.positional) != 2:
        return MISSING
    function, members = arguments.positional[0], operations.members(machine, arguments.positional[1])
    given = [*members.values, *([members.rest] if members.rest else [])]
    return methods.derived(machine, (calls.call(machine, function, Arguments([one])) for one in given), [members])


def _len(machine: Machine, arguments: Arguments) -> Value:
    def length(value: Value) -> Value:
        members = operations.members(machine, value)
        return len(members.values) if members.exact else unknown("len", value)

    return operations.each(machine, length, arguments.get(0, "", None))


def _isinstance(machine: Machine, arguments: Arguments) -> Value:
    value, kind = names.force(machine, arguments.get(0, "")), _TYPES.get(arguments.get(1, ""))
    known = operations.is_constant(value) or isinstance(value, Items | Table | Function)
    return isinstance(value, kind) if kind and known else MISSING


def _callable(machine: Machine, arguments: Arguments) -> Value:
    value = names.force(machine, arguments.get(0, ""))
    return True if isinstance(value, Function | Partial) else False if operations.is_constant(value) else MISSING


def _getattr(machine: Machine, arguments: Arguments) -> Value:
    name = names.force(machine, arguments.get(1, ""))
    if not isinstance(name, str):
        return MISSING
    value = names.attribute(machine, arguments.positional[0], name)
    return either([value, arguments.get(2, "")]) if isinstance(value, Unknown) else value


def _hasattr(machine: Machine, arguments: Arguments) -> Value:
    """Schemas are inferred as today's PyTorch does it, so a wrapper's way round an older one is not taken."""
    owner, name = arguments.get(0, ""), arguments.get(1, "")
    known = (
        isinstance(owner, Imported)
        and isinstance(name, str)
        and torch_api.infers(names.attribute(machine, owner, name))
    )
    return True if known else MISSING


def _signature(machine: Machine, arguments: Arguments) -> Value:
    function = names.force(machine, arguments.get(0, "obj"))
    return MISSING if arguments.keywords else signatures.signature(machine, function)


def _setattr(machine: Machine, arguments: Arguments) -> Value:
    name = arguments.get(1, "")
    if isinstance(name, str):
        names.set_attribute(machine, arguments.positional[0], name, arguments.get(2, "", None))
    return None


def _partial(machine: Machine, arguments: Arguments) -> Value:
    return Partial(arguments.get(0, "", None), Arguments(arguments.positional[1:], arguments.keywords))


def _wraps(machine: Machine, arguments: Arguments) -> Value:
    return Partial(Imported("functools", ("update_wrapper",)), Arguments([], {"wrapped": arguments.get(0, "wrapped")}))


def _update_wrapper(machine: Machine, arguments: Arguments) -> Value:
    wrapper, wrapped = arguments.get(0, "wrapper"), arguments.get(1, "wrapped")
    names.set_attribute(machine, wrapper, "__wrapped__", wrapped)
    names.set_attribute(machine, wrapper, "__name__", names.attribute(machine, wrapped, "__name__"))
    return wrapper


def _dedent(text: str) -> str:
    import textwrap

    return textwrap.dedent(text)


def _cleandoc(text: str) -> str:
    import inspect

    return inspect.cleandoc(text)


def _on_constants(function: Callable[..., Value], machine: Machine, arguments: Arguments) -> Value:
    if arguments.keywords:
        return MISSING
    return operations.each(machine, partial(methods.apply, machine, function), *arguments.positional)


_FUNCTIONS: dict[str, Callable[[Machine, Arguments], Value]] = {
    **{f"builtins.{one.__name__}": partial(_on_constants, one) for one in (str, repr, int, float, bool, range)},
    **{f"builtins.{kind}": partial(_copy, kind) for kind in ("list", "tuple", "set")},
    "builtins.frozenset": partial(_copy, "set"),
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
    "functools.partial": _partial,
    "functools.wraps": _wraps,
    "functools.update_wrapper": _update_wrapper,
    "inspect.cleandoc": partial(_on_constants, _cleandoc),
    "inspect.signature": _signature,
    "itertools.chain": partial(_copy, "list"),
    "itertools.product": _product,
    "textwrap.dedent": partial(_on_constants, _dedent),
    "typing.cast": lambda machine, arguments: arguments.get(1, "val"),
}
