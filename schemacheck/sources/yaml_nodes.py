"""YAML as plain strings, lists and mappings that know their lines.

It is built from the parser's events, so an alias is one shared object, never a copy, and depth needs no recursion.
"""

from __future__ import annotations

from typing import Any

import yaml

from schemacheck import limits
from schemacheck.errors import LimitError


class Mapping(dict[str, Any]):
    """`lines` has the line of each key's value."""

    __slots__ = ("lines",)
    lines: dict[str, int]

    def find(self, key: str) -> Mapping | None:
        """The mapping that gives `key`: this one, or one merged in with `<<`."""
        pending, seen = [self], set()
        while pending:
            mapping = pending.pop()
            if key in mapping:
                return mapping
            if "<<" in mapping and id(mapping) not in seen:
                seen.add(id(mapping))
                merged = mapping["<<"] if isinstance(mapping["<<"], list) else [mapping["<<"]]
                pending += [item for item in reversed(merged) if isinstance(item, Mapping)]
        return None

    def value(self, key: str) -> Any:
        holder = self.find(key)
        return None if holder is None else holder[key]


def documents(text: str, path: str) -> list[Any]:
    """Raises `yaml.YAMLError`."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(text)
    top: list[Any] = []
    stack: list[Any] = []
    anchors: dict[str, Any] = {}
    current: Any = top
    key: str | None = None
    for event in iter(loader.get_event, None):
        kind = type(event)
        value: Any
        if kind is yaml.ScalarEvent:
            value = event.value
        elif kind is yaml.MappingStartEvent:
            value = Mapping()
            value.lines = {}
        elif kind is yaml.SequenceStartEvent:
            value = []
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise yaml.MarkedYAMLError(None, None, f"the alias *{event.anchor} has no anchor", event.start_mark)
            value = anchors[event.anchor]
        else:
            if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                current, key = stack.pop()
            continue
        if event.anchor:
            anchors[event.anchor] = value
        if type(current) is list:
            current.append(value)
        elif key is None:
            key = value if type(value) is str else ""
        else:
            if key == "func" and key in current:
                problem = "one entry has two 'func' keys; a '-' may be missing"
                raise yaml.MarkedYAMLError(None, None, problem, event.start_mark)
            current[key], current.lines[key] = value, event.start_mark.line + 1
            key = None
        if kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            stack.append((current, key))
            current, key = value, None
            if len(stack) > limits.DATA_NESTING:
                line = event.start_mark.line + 1
                raise LimitError(f"{path}:{line}: the YAML is nested deeper than the limit of {limits.DATA_NESTING}")
    return top
