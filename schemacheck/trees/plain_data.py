"""Turns our records into bytes and back, for the cache. Unlike a pickle, the bytes cannot name code to run.

A value may hold None, numbers, strings, bytes, tuples, lists, sets and dicts, and this package's attrs classes, named
tuples, structs and enums. What comes back is equal to what went in, and is never the same object.

The bytes are marshal's, of a table with one row for each container or record. A row gives its class and the numbers of
its parts, which are simple values or earlier rows. The table is stored by columns, since a few long lists are much
quicker to write and read than many short ones.
"""

from __future__ import annotations

import enum
import marshal
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from itertools import chain
from operator import attrgetter
from struct import pack
from typing import Any, Generic, TypeVar

import attrs
from msgspec import Struct

T = TypeVar("T")

_PACKAGE = "schemacheck."
_SIMPLE = frozenset({type(None), bool, int, float, complex, str, bytes})
# Later versions look for objects that are shared. That is slow, and the table has done it already.
_MARSHAL_VERSION = 2
# The type codes of `array` and `struct` for signed numbers.
_TWO_BYTES, _FOUR_BYTES = "h", "i"
_LARGEST_IN_TWO_BYTES = 2**15 - 1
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
    class_names = [layout.name for layout in table.layouts]
    # No number in a table is larger than its count of parts.
    width = _TWO_BYTES if len(table.parts) <= _LARGEST_IN_TWO_BYTES else _FOUR_BYTES
    # This gives the bytes that an `array` would, and is quicker.
    columns = [pack(f"{len(column)}{width}", *column) for column in (table.class_numbers, table.ends, table.parts)]
    # Simple values are numbered from the end, so that one list can hold them and the rows that are being built.
    return marshal.dumps((table.simple[::-1], class_names, width, columns), _MARSHAL_VERSION)


def decode(data: bytes) -> Any:
    """Any bytes that follow the value are ignored."""
    simple, class_names, width, columns = marshal.loads(data)
    class_numbers, ends, parts = [array(width, column).tolist() for column in columns]
    makers = list(map(_maker, class_names))
    values = [None] * len(ends) + simple
    value_at = values.__getitem__
    start = 0
    for row, end in enumerate(ends):
        values[row] = makers[class_numbers[row]](map(value_at, parts[start:end]))
        start = end
    # The last row is the list that `encode` put the value in.
    return values[len(ends) - 1][0]


class Memo(Generic[T]):
    """Gives one value for the same bytes, so nobody may change a value that has passed through it."""

    def __init__(self) -> None:
        self._values: dict[bytes, T] = {}

    def encode(self, value: T) -> bytes:
        data = encode(value)
        self._values[data] = value
        return data

    def decode(self, data: bytes) -> T:
        if data not in self._values:
            self._values[data] = decode(data)
        return self._values[data]


class _Table:
    def __init__(self) -> None:
        self.simple: list[object] = []
        self.layouts: list[_Layout] = []
        # For each row, its place in `layouts`, and where its parts end in `parts`.
        self.class_numbers: list[int] = []
        self.ends: list[int] = []
        self.parts: list[int] = []
        self._number_of_class: dict[type, int] = {}
        # By the object's id. The value that is being encoded holds them all, so no id is given to another.
        self._numbers: dict[int, int] = {}

    def add_row(self, value: object) -> int:
        """Most of a first run's objects pass through this loop, so it makes no call for a simple or a known part."""
        kind = type(value)
        if kind not in self._number_of_class:
            self._number_of_class[kind] = len(self.layouts)
            self.layouts.append(_layout(kind))
        class_number = self._number_of_class[kind]
        numbers, simple = self._numbers, self.simple
        parts = []
        for part in self.layouts[class_number].parts_of(value):
            number = numbers.get(id(part))
            if number is None:
                if type(part) in _SIMPLE:
                    simple.append(part)
                    number = -len(simple)
                else:
                    number = self.add_row(part)
                numbers[id(part)] = number
            parts.append(number)
        self.parts += parts
        self.ends.append(len(self.parts))
        self.class_numbers.append(class_number)
        return len(self.ends) - 1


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
    names = _field_names(kind)
    if len(names) < 2:
        return lambda value: [getattr(value, name) for name in names]
    return attrgetter(*names)


def _field_names(kind: Any) -> list[str]:
    if issubclass(kind, Struct):
        return list(kind.__struct_fields__)
    return [field.name for field in attrs.fields(kind)]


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
    if issubclass(kind, Struct):
        names = _field_names(kind)
    elif attrs.has(kind) and all(field.init for field in attrs.fields(kind)):
        names = [field.alias for field in attrs.fields(kind)]
    else:
        raise TypeError(f"{kind.__qualname__} is not plain data")
    # These are the fields that can be given by position.
    if len(kind.__match_args__) == len(names):
        return lambda parts: kind(*parts)
    return lambda parts: kind(**dict(zip(names, parts, strict=True)))
