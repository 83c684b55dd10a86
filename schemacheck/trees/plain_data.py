"""Turns our records into bytes and back, for the cache. Unlike a pickle, the bytes cannot name code to run.

A value may hold None, numbers, strings, bytes, tuples, lists, sets and dicts, and this package's attrs classes, named
tuples and enums. What comes back is equal to what went in, and is never the same object.

The bytes are marshal's, of three lists: the simple values, the names of the classes, and one row for each container or
record. A row gives its class and the numbers of its parts, which always come before it.
"""

from __future__ import annotations

import enum
import marshal
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from itertools import chain, repeat
from typing import Any

import attrs

_PACKAGE = "schemacheck."
_SIMPLE = frozenset({type(None), bool, int, float, complex, str, bytes})
_CONTAINERS: dict[str, Callable[[list[Any]], object]] = {
    "tuple": tuple,
    "list": list,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
}


def encode(value: object) -> bytes:
    """Raises TypeError for a value that is not plain data."""
    table = _Table()
    table.number_of(value)
    # Simple values are numbered from the end, so that one list can hold them and the rows that are being built.
    return marshal.dumps((table.simple[::-1], list(table.classes), table.rows))


def decode(data: bytes) -> Any:
    simple, class_names, rows = marshal.loads(data)
    makers = [_maker(name) for name in class_names]
    values = [None] * len(rows) + simple
    value_at = values.__getitem__
    for number, (class_number, parts) in enumerate(rows):
        values[number] = makers[class_number](list(map(value_at, parts)))
    # The outermost value is the last row. With no rows it is the one simple value.
    return values[len(rows) - 1]


class _Table:
    def __init__(self) -> None:
        self.simple: list[object] = []
        self.classes: dict[str, int] = {}
        self.rows: list[tuple[int, tuple[int, ...]]] = []
        # By the object's id. Each object is held too, so that its id cannot be given to another.
        self._numbers: dict[int, int] = {}
        self._held: list[object] = []

    def number_of(self, value: object) -> int:
        identity = id(value)
        if identity in self._numbers:
            return self._numbers[identity]
        kind: Any = type(value)
        if kind in _SIMPLE:
            self.simple.append(value)
            number = -len(self.simple)
        else:
            class_number = self.classes.setdefault(_class_name(kind), len(self.classes))
            self.rows.append((class_number, tuple(map(self.number_of, _splitter(kind)(value)))))
            self._held.append(value)
            number = len(self.rows) - 1
        self._numbers[identity] = number
        return number


@cache
def _class_name(kind: type) -> str:
    if kind.__module__ == "builtins" and kind.__name__ in _CONTAINERS:
        return kind.__name__
    name = f"{kind.__module__}:{kind.__qualname__}"
    _maker(name)
    return name


@cache
def _splitter(kind: Any) -> Callable[[Any], Iterable[object]]:
    """What gives the parts of a value of the class."""
    if issubclass(kind, enum.Enum):
        return lambda value: [value.name]
    if kind is dict:
        return lambda value: chain.from_iterable(value.items())
    if issubclass(kind, tuple | list | set | frozenset):
        return iter
    names = [field.name for field in attrs.fields(kind)]
    return lambda value: map(getattr, repeat(value), names)


@cache
def _maker(class_name: str) -> Callable[[list[Any]], Any]:
    """What builds a value of the class from its parts. No class but our own records is ever built."""
    if class_name in _CONTAINERS:
        return _CONTAINERS[class_name]
    module, _, name = class_name.partition(":")
    if module.startswith(_PACKAGE):
        kind = getattr(import_module(module), name, None)
        if isinstance(kind, type) and kind.__module__ == module:
            return _record_maker(kind)
    raise TypeError(f"{class_name} is not plain data")


def _record_maker(kind: Any) -> Callable[[list[Any]], Any]:
    if issubclass(kind, enum.Enum):
        return lambda parts: kind[parts[0]]
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return partial(tuple.__new__, kind)
    if attrs.has(kind) and all(field.init for field in attrs.fields(kind)):
        if not any(field.kw_only for field in attrs.fields(kind)):
            return lambda parts: kind(*parts)
        names = [field.alias for field in attrs.fields(kind)]
        return lambda parts: kind(**dict(zip(names, parts, strict=True)))
    raise TypeError(f"{kind.__qualname__} is not plain data")
