"""Reads the arguments and results of an exported graph's nodes.

Each is a union: an object whose one key gives its kind, as in `{"as_int": 3}`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from schemacheck.library.uses.models import NodeValue
from schemacheck.readers.models.archive import DamagedError, require_shallow
from schemacheck.schema.values import LIST


class Tagged(NamedTuple):
    tag: str
    content: Any


_CONSTANTS = {"as_int": int, "as_float": float, "as_bool": bool, "as_string": str}
# The kinds whose value does not matter, or is computed.
_OPAQUE = {
    "as_none": "NoneType",
    "as_tensor": "Tensor",
    "as_sym_int": "int",
    "as_sym_float": "float",
    "as_sym_bool": "bool",
    "as_complex": "complex",
    "as_scalar_type": "ScalarType",
    "as_layout": "Layout",
    "as_memory_format": "MemoryFormat",
    "as_device": "Device",
}
# Each kind of list, and the kind of its items.
_LISTS = {
    "as_ints": "as_int",
    "as_floats": "as_float",
    "as_bools": "as_bool",
    "as_strings": "as_string",
    "as_tensors": "as_tensor",
    "as_sym_ints": "as_sym_int",
    "as_sym_floats": "as_sym_float",
    "as_sym_bools": "as_sym_bool",
    "as_int_lists": "as_ints",
    "as_float_lists": "as_floats",
    "as_nested_tensors": "as_tensors",
}
# A longer list is a shape or a table, and no default, so only the kinds of its items are kept.
_LONGEST_KEPT_LIST = 8


def untag(union: object) -> Tagged:
    if isinstance(union, dict):
        # PyTorch 2.1 wrote every key, and set the others to null.
        present = [Tagged(tag, content) for tag, content in union.items() if content is not None]
        if len(present) == 1:
            return present[0]
    raise DamagedError("its graph has an argument that is not of exactly one kind")


def read_value(tagged: Tagged) -> NodeValue | None:
    """None for a kind that is not known. New releases add kinds."""
    tag, content = tagged
    if tag in _OPAQUE:
        return NodeValue(_OPAQUE[tag])
    if tag in _CONSTANTS:
        return _constant(_CONSTANTS[tag], content)
    if tag in _LISTS:
        return _list([Tagged(_LISTS[tag], item) for item in _items(content)])
    if tag == "as_optional_tensor":
        return _optional_tensor(content)
    if tag == "as_optional_tensors":
        return NodeValue(LIST, items=tuple(dict.fromkeys(map(_optional_tensor, _items(content)))))
    return None


def _constant(kind: type, content: object) -> NodeValue:
    # JSON has no infinity, so torch may write one as a string.
    if kind is float and content in ("Infinity", "-Infinity", "NaN"):
        content = float(str(content))
    is_of_kind = isinstance(content, kind) or (kind is float and isinstance(content, int))
    if not is_of_kind or not isinstance(content, int | float | str):
        raise DamagedError(f"its graph has an argument of the kind '{kind.__name__}' that holds something else")
    return NodeValue(kind.__name__, content)


def _optional_tensor(content: object) -> NodeValue:
    if untag(content).tag == "as_none":
        return NodeValue("NoneType")
    return NodeValue("Tensor")


def _items(content: object) -> list[object]:
    if not isinstance(content, list):
        raise DamagedError("its graph has a list argument that is not a list")
    return content


def _list(tagged: list[Tagged]) -> NodeValue:
    items = [item for item in map(read_value, tagged) if item is not None]
    if len(items) > _LONGEST_KEPT_LIST:
        items = list(dict.fromkeys(NodeValue(item.kind) for item in items))
    return NodeValue(LIST, items=tuple(items))


def names_in(data: object, depth: int = 0) -> Iterator[str]:
    """The names of the graph's values that an argument or a result stands for."""
    require_shallow(depth)
    if isinstance(data, list):
        for item in data:
            if isinstance(item, dict | list):
                yield from names_in(item, depth + 1)
    elif isinstance(data, dict):
        for key, value in data.items():
            if key in ("name", "as_name", "as_tensor") and isinstance(value, str):
                yield value
            elif key != "as_graph" and isinstance(value, dict | list):
                yield from names_in(value, depth + 1)
