"""Finds the `- func:` entries of a YAML file, and what each says besides its schema."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from schemacheck.errors import LimitError
from schemacheck.readers.yaml.nodes import NotYamlError, YamlMapping, children
from schemacheck.readers.yaml.usual_items import is_only_comments, usual_item

if TYPE_CHECKING:
    from schemacheck.readers.yaml.parser import YamlFile

_NAMESPACE = re.compile(r"\w+\s*::")
_BEFORE_AN_ITEM = re.compile(r"\n(?=- )")
# What YAML takes for the end of a line, and we do not.
_OTHER_LINE_ENDS = "\x85\u2028\u2029"
_NO_TAGS: frozenset[str] = frozenset()
# All that `_read_entry` looks at, beside `func`.
_KEYS_READ = frozenset({"tags", "autogen", "dispatch", "structured", "structured_delegate", "manual_cpp_binding"})


class Entry(Struct, frozen=True):
    """One `func`. It has no place, so that the work on it serves every file that has the same entry."""

    # As it is written, and with its namespace.
    func: str
    schema: str
    tags: frozenset[str]
    autogen: tuple[str, ...]
    is_composite_implicit: bool
    has_manual_binding: bool


class PlacedEntry(NamedTuple):
    entry: Entry
    line: int
    autogen_line: int

    def moved(self, lines: int) -> PlacedEntry:
        return PlacedEntry(self.entry, self.line + lines, self.autogen_line + lines)


class EntryFinder:
    """Two versions of a file share nearly all of their items, so each distinct item is parsed once in a run."""

    def __init__(self) -> None:
        # The entries of each item of a top-level list, with lines that count from the item's first.
        self._items: dict[str, list[PlacedEntry]] = {}

    def entries(self, text: str, path: str) -> list[PlacedEntry]:
        """Raises `NotYamlError`."""
        head, *items = _BEFORE_AN_ITEM.split("\n" + text)
        if not (items and self._learn(head, items)):
            return list(_entries_in(_load(text, path).documents))
        entries = []
        lines_before = head.count("\n")
        for item in items:
            for placed in self._items[item]:
                entries.append(placed.moved(lines_before))
            lines_before += item.count("\n") + 1
        return entries

    def _learn(self, head: str, items: list[str]) -> bool:
        """Parse the items that are new. False unless the file is one plain list, whose items mean the same alone."""
        new = [item for item in dict.fromkeys(items) if item not in self._items and not self._learn_usual(item)]
        if not new and is_only_comments(head):
            return True
        # The last item shows that the list goes on to the end of the text.
        text = "\n".join([head, *new, "- end"])
        if any(character in text for character in _OTHER_LINE_ENDS):
            return False
        try:
            file = _load(text, "")
        except (NotYamlError, LimitError):
            return False
        if file.has_anchors or len(file.documents) != 1 or not isinstance(file.documents[0], list):
            return False
        *nodes, _ = file.documents[0]
        # A `-` in a quoted string starts no item, and one alone on its line starts an item that was not cut off.
        if len(nodes) != len(new) or re.search(r"\n-(?![ -])", text):
            return False
        lines_before = head.count("\n") + 1
        for item, node in zip(new, nodes, strict=True):
            self._items[item] = [placed.moved(-lines_before) for placed in _entries_in([node])]
            lines_before += item.count("\n") + 1
        return True

    def _learn_usual(self, item: str) -> bool:
        node = usual_item(item, _KEYS_READ)
        if node is not None:
            self._items[item] = [_read_entry(node)]
        return node is not None


def _load(text: str, path: str) -> YamlFile:
    # Imported here because a file of the usual layout never needs PyYAML.
    from schemacheck.readers.yaml.parser import load

    return load(text, path)


def _entries_in(roots: list[Any]) -> Iterator[PlacedEntry]:
    """Every mapping with a `func`, at any depth, so that entries which stand under some key are seen too."""
    pending, seen = roots[::-1], set()
    while pending:
        node = pending.pop()
        if isinstance(node, str) or id(node) in seen:
            continue
        seen.add(id(node))
        item = node.merged() if isinstance(node, YamlMapping) else None
        if item is None or "func" not in item:
            pending += reversed(children(node))
        elif isinstance(item["func"], str):
            yield _read_entry(item)


def _read_entry(item: YamlMapping) -> PlacedEntry:
    func, line = item["func"].strip(), item.lines["func"]
    schema = func if "::" in func and _NAMESPACE.match(func) else f"aten::{func}"
    tags = frozenset(_words(item["tags"])) if "tags" in item else _NO_TAGS
    autogen = tuple(_words(item["autogen"])) if "autogen" in item else ()
    entry = Entry(func, schema, tags, autogen, _is_composite_implicit(item), _is_true(item.get("manual_cpp_binding")))
    return PlacedEntry(entry, line, item.lines.get("autogen", line))


def _is_composite_implicit(item: YamlMapping) -> bool:
    """Whether one kernel, made of other operators, serves every back end. That is so where none is named."""
    dispatch = item.get("dispatch")
    if isinstance(dispatch, YamlMapping):
        return "CompositeImplicitAutograd" in _words(",".join(dispatch))
    return not _is_true(item.get("structured")) and "structured_delegate" not in item


def _words(value: object) -> list[str]:
    """Names, written as a list or with commas."""
    if isinstance(value, str):
        return value.replace(",", " ").split()
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    return []


def _is_true(value: object) -> bool:
    return isinstance(value, str) and value.lower() in ("true", "yes", "on")
