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

    def merged(self) -> YamlMapping:
        """With the keys that `<<` brings in. Its own come first."""
        if "<<" not in self:
            return self
        whole = YamlMapping()
        whole.lines = {}
        pending, seen = [self], set()
        while pending:
            mapping = pending.pop()
            if id(mapping) in seen:
                continue
            seen.add(id(mapping))
            for key in mapping.keys() - whole.keys():
                whole[key], whole.lines[key] = mapping[key], mapping.lines[key]
            others = mapping.get("<<", [])
            if not isinstance(others, list):
                others = [others]
            pending += [other for other in reversed(others) if isinstance(other, YamlMapping)]
        return whole


def children(node: Any) -> list[Any]:
    if isinstance(node, YamlMapping):
        return list(node.values())
    if isinstance(node, list):
        return node
    return []
