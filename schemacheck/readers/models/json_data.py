"""Reads the JSON in a .pt2 archive, within limits, and takes it apart without trusting its shape."""

from __future__ import annotations

import json
from typing import Any, TypeVar

from schemacheck import limits
from schemacheck.readers.models.archive import Allowance, Archive, DamagedError, too_deep

Kind = TypeVar("Kind")
_KIND_NAMES = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}


class JsonEntries:
    """The JSON entries of one archive, which share the limits."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._bytes = Allowance(limits.MODEL_GRAPH_BYTES, "bytes of graphs")
        self._values = Allowance(limits.MODEL_GRAPH_VALUES, "values in its graphs")

    def load(self, name: str) -> object:
        data = self._archive.read(name, self._bytes)
        # Two bytes of JSON can make a Python object of sixty, so the size alone does not bound the memory.
        self._values.spend(data.count(b",") + data.count(b"[") + data.count(b"{"))
        # torch writes ASCII. As UTF-8, one emoji would make Python store the whole text at four bytes a character.
        text = data.decode("ascii", "ignore")
        del data
        try:
            return json.loads(text)
        except RecursionError:
            raise too_deep() from None
        except ValueError as error:
            raise DamagedError(f"{name} is not valid JSON ({error})") from None


def field(holder: Any, key: str, kind: type[Kind]) -> Kind:
    """A field that torch always writes."""
    value = optional_field(holder, key, kind)
    if value is None:
        raise DamagedError(f"its graph lacks the field '{key}'")
    return value


def optional_field(holder: Any, key: str, kind: type[Kind]) -> Kind | None:
    if not isinstance(holder, dict):
        raise DamagedError(f"its graph has no object where the field '{key}' should be")
    value = holder.get(key)
    if value is not None and not isinstance(value, kind):
        raise DamagedError(f"the field '{key}' of its graph is not {_KIND_NAMES[kind]}")
    return value
