"""Turns our records into bytes and back, for the cache. Unlike a pickle, the bytes cannot name code to run.

A value may hold None, numbers, strings, bytes, tuples, lists, sets and dicts, and this package's attrs classes, named
tuples and enums. What comes back is equal to what went in, and is never the same object.

The bytes are marshal's, of three lists: the simple values, the names of the classes, and one row for each container or
record. A row gives its class and the numbers of its parts, which always come before it.
"""

from __future__ import annotations

import enum
import marshal
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from itertools import chain
from operator import attrgetter
from typing import Any

import attrs

_PACKAGE = "schemacheck."
_SIMPLE = frozenset({type(None), bool, int, float, complex, str, bytes})
_CONTAINERS: dict[str, Callable[[Iterator[Any]], object]] = {
    "tuple": tuple,
    "list": list,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda parts: dict(zip(parts, parts, strict=True)),
}


def encode(value: object) -> bytes:
    """Raises TypeError for a value that is not plain data."""
    table = _Table()
    table.add_row([value])
    # Simple values are numbered from the end, so that one list can hold them and the rows that are being built.
    return marshal.dumps((table.simple[::-1], [layout.name for layout in table.classes], table.rows))


def decode(data: bytes) -> Any:
    simple, class_names, rows = marshal.loads(data)
    makers = list(map(_maker, class_names))
    values = [None] * len(rows) + simple
    value_at = values.__getitem__
    for number, (class_number, parts) in enumerate(rows):
        values[number] = makers[class_number](map(value_at, parts))
    # The last row is the list that `encode` put the value in.
    return values[len(rows) - 1][0]


class _Table:
    def __init__(self) -> None:
        self.simple: list[object] = []
        self.classes: dict[_Layout, int] = {}
        self.rows: list[tuple[int, list[int]]] = []
        # By the object's id. The value that is being encoded holds them all, so no id is given to another.
        self._numbers: dict[int, int] = {}

    def add_row(self, value: object) -> int:
        """Most of a first run's objects pass through this loop, so it makes no call for a simple or a known part."""
        layout = _layout(type(value))
        numbers, simple = self._numbers, self.simple
        parts = []
        for part in layout.parts_of(value):
            identity = id(part)
            if identity in numbers:
                parts.append(numbers[identity])
                continue
            if type(part) in _SIMPLE:
                simple.append(part)
                number = -len(simple)
            else:
                number = self.add_row(part)
            numbers[identity] = number
            parts.append(number)
        if layout not in self.classes:
            self.classes[layout] = len(self.classes)
        self.rows.append((self.classes[layout], parts))
        return len(self.rows) - 1


class _Layout:
    """How the values of one class are stored."""

    def __init__(self, kind: type) -> None:
        self.name = f"{kind.__module__}:{kind.__qualname__}"
        if kind.__module__ == "builtins" and kind.__name__ in _CONTAINERS:
            self.name = kind.__name__
        # What could not be decoded must not be encoded.
        _maker(self.name)
        self.parts_of = _splitter(kind)


_layout: Callable[[type], _Layout] = cache(_Layout)


def _splitter(kind: Any) -> Callable[[Any], Iterable[object]]:
    """What gives the parts of a value of the class."""
    if issubclass(kind, enum.Enum):
        return lambda value: [value.name]
    if kind is dict:
        return lambda value: chain.from_iterable(value.items())
    if issubclass(kind, tuple | list | set | frozenset):
        return iter
    names = [field.name for field in attrs.fields(kind)]
    if len(names) < 2:
        return lambda value: [getattr(value, name) for name in names]
    return attrgetter(*names)


@cache
def _maker(class_name: str) -> Callable[[Iterator[Any]], Any]:
    """What builds a value of the class from its parts. No class but our own records is ever built."""
    if class_name in _CONTAINERS:
        return _CONTAINERS[class_name]
    module, _, name = class_name.partition(":")
    if module.startswith(_PACKAGE):
        kind = getattr(import_module(module), name, None)
        if isinstance(kind, type) and kind.__module__ == module:
            return _record_maker(kind)
    raise TypeError(f"{class_name} is not plain data")


def _record_maker(kind: Any) -> Callable[[Iterator[Any]], Any]:
    if issubclass(kind, enum.Enum):
        return lambda parts: kind[next(parts)]
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return partial(tuple.__new__, kind)
    if attrs.has(kind) and all(field.init for field in attrs.fields(kind)):
        if not any(field.kw_only for field in attrs.fields(kind)):
            return lambda parts: kind(*parts)
        names = [field.alias for field in attrs.fields(kind)]
        return lambda parts: kind(**dict(zip(names, parts, strict=True)))
    raise TypeError(f"{kind.__qualname__} is not plain data")
