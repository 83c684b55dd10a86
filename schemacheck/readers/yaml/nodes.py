"""YAML as plain strings, lists and mappings that know their lines.

It is built from the parser's events, so an alias is one shared object, never a copy, and depth needs no recursion.
"""

from __future__ import annotations

from collections.abc import Iterator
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


def _refusal(problem: str, event: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(None, None, problem, event.start_mark)


class _Aliases:
    """Anchors, and a count of the nodes that their aliases stand for, which a reader may have to visit."""

    def __init__(self, path: str) -> None:
        self.anchors: dict[str, Any] = {}
        self._path = path
        self._left = limits.YAML_ALIAS_NODES

    def follow(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise _refusal(f"the alias *{event.anchor} has no anchor", event)
        pending = [self.anchors[event.anchor]]
        while pending and self._left >= 0:
            node = pending.pop()
            inner = () if isinstance(node, str) else node.values() if isinstance(node, Mapping) else node
            self._left -= len(node) // 16 if isinstance(node, str) else len(node)
            pending += inner
        if self._left < 0:
            raise LimitError(
                f"{self._path}:{event.start_mark.line + 1}: the YAML's aliases stand for more nodes "
                f"than the limit of {limits.YAML_ALIAS_NODES:,}"
            )
        return self.anchors[event.anchor]


def documents(text: str, path: str) -> list[Any]:
    """Raises `yaml.YAMLError`."""
    too_deep = LimitError(f"{path}: the YAML is nested deeper than the limit of {limits.DATA_NESTING}")
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(text)
    try:
        return _build(iter(loader.get_event, None), _Aliases(path), too_deep)
    except yaml.MarkedYAMLError as error:
        # The scanner reads ahead, and may reach a limit of its own first.
        raise (too_deep if "nesting depth" in str(error.problem) else error) from None


def _build(events: Iterator[Any], aliases: _Aliases, too_deep: LimitError) -> list[Any]:
    top: list[Any] = []
    stack: list[Any] = []
    current: Any = top
    key: str | None = None
    for event in events:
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
            value = aliases.follow(event)
        else:
            if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                current, key = stack.pop()
            continue
        if event.anchor:
            aliases.anchors[event.anchor] = value
        if type(current) is list:
            current.append(value)
        elif key is None:
            key = value if type(value) is str else ""
        elif key == "func" and key in current:
            raise _refusal("one entry has two 'func' keys; a '-' may be missing", event)
        else:
            current[key], current.lines[key] = value, event.start_mark.line + 1
            key = None
        if kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            stack.append((current, key))
            current, key = value, None
            if len(stack) > limits.DATA_NESTING:
                raise too_deep
    return top
