"""Parses any YAML into nodes, with PyYAML.

They are built from the parser's events, so an alias is one shared object, never a copy, and depth needs no recursion.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, SequenceStartEvent

from schemacheck import limits
from schemacheck.errors import LimitError
from schemacheck.readers.yaml.nodes import NotYamlError, YamlMapping, children

# In counting what aliases stand for, a string is one node for each so many characters.
_CHARACTERS_IN_A_NODE = 16


class YamlFile(Struct, frozen=True):
    documents: list[Any]
    has_anchors: bool


def load(text: str, path: str) -> YamlFile:
    """Raises `NotYamlError`, or `LimitError` with `path` in its message."""
    anchors = _Anchors(path)
    try:
        parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(text)
        documents = _build(iter(parser.get_event, None), anchors, path)
    except yaml.MarkedYAMLError as error:
        # The scanner reads ahead, and may reach a limit of its own first.
        if "nesting depth" in str(error.problem):
            raise _too_deep(path) from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise NotYamlError(error.problem or "it is not YAML", line) from None
    except yaml.YAMLError as error:
        raise NotYamlError(getattr(error, "reason", "it is not YAML"), 1) from None
    return YamlFile(documents, has_anchors=bool(anchors.nodes))


class _Anchors:
    """The anchored nodes, and a count of the nodes that their aliases stand for, which a reader may have to visit."""

    def __init__(self, path: str) -> None:
        self.nodes: dict[str, Any] = {}
        self._path = path
        self._room = limits.YAML_ALIAS_NODES

    def follow(self, alias: Any) -> Any:
        if alias.anchor not in self.nodes:
            raise _refusal(f"the alias *{alias.anchor} has no anchor", alias)
        pending = [self.nodes[alias.anchor]]
        while pending:
            node = pending.pop()
            self._room -= len(node) // _CHARACTERS_IN_A_NODE if isinstance(node, str) else len(node)
            if self._room < 0:
                raise LimitError(
                    f"{self._path}:{alias.start_mark.line + 1}: the YAML's aliases stand for more nodes "
                    f"than the limit of {limits.YAML_ALIAS_NODES:,}"
                )
            pending += children(node)
        return self.nodes[alias.anchor]


def _build(events: Iterator[Any], anchors: _Anchors, path: str) -> list[Any]:
    """One loop with no calls on its usual path, since a large file has tens of thousands of events."""
    documents: list[Any] = []
    # The list or mapping being filled, the key that awaits its value, and the same for each one around it.
    container: Any = documents
    key: str | None = None
    enclosing: list[tuple[Any, str | None]] = []
    for event in events:
        kind = type(event)
        node: Any
        if kind is ScalarEvent:
            node = event.value
        elif kind is MappingStartEvent:
            node = YamlMapping()
            node.lines = {}
        elif kind is SequenceStartEvent:
            node = []
        elif kind is AliasEvent:
            node = anchors.follow(event)
        elif kind is MappingEndEvent or kind is SequenceEndEvent:
            container, key = enclosing.pop()
            continue
        else:
            continue
        if event.anchor:
            anchors.nodes[event.anchor] = node

        if type(container) is list:
            container.append(node)
        elif key is None:
            key = node if type(node) is str else ""
        elif key == "func" and key in container:
            raise _refusal("one entry has two 'func' keys; a '-' may be missing", event)
        else:
            container[key] = node
            container.lines[key] = event.start_mark.line + 1
            key = None

        if kind is MappingStartEvent or kind is SequenceStartEvent:
            enclosing.append((container, key))
            container, key = node, None
            if len(enclosing) > limits.DATA_NESTING:
                raise _too_deep(path)
    return documents


def _refusal(problem: str, event: Any) -> NotYamlError:
    return NotYamlError(problem, event.start_mark.line + 1)


def _too_deep(path: str) -> LimitError:
    return LimitError(f"{path}: the YAML is nested deeper than the limit of {limits.DATA_NESTING}")
