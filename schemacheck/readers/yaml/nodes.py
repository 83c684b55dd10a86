"""YAML as plain strings, lists and mappings that know their lines."""

from __future__ import annotations

from typing import Any


class NotYamlError(Exception):
    """Text that does not parse."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.line = line


class YamlMapping(dict[str, Any]):
    """`lines` has the line of each key's value."""

    __slots__ = ("lines",)
    lines: dict[str, int]

    def holder_of(self, key: str) -> YamlMapping | None:
        """The mapping that gives `key`: this one, or one merged in with `<<`."""
        if key in self:
            return self
        if "<<" not in self:
            return None
        pending, seen = [self], set()
        while pending:
            mapping = pending.pop()
            if key in mapping:
                return mapping
            if "<<" in mapping and id(mapping) not in seen:
                seen.add(id(mapping))
                merged = mapping["<<"] if isinstance(mapping["<<"], list) else [mapping["<<"]]
                pending += [item for item in reversed(merged) if isinstance(item, YamlMapping)]
        return None

    def value(self, key: str) -> Any:
        if "<<" not in self:
            return self.get(key)
        holder = self.holder_of(key)
        return None if holder is None else holder[key]


def children(node: Any) -> list[Any]:
    if isinstance(node, YamlMapping):
        return list(node.values())
    if isinstance(node, list):
        return node
    return []
