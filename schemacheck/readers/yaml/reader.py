"""Reads the `- func:` entries of `native_functions.yaml`, and of ExecuTorch's files of the same shape."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from schemacheck.readers.reading import Found, Gap, Reading, Request, Tree
from schemacheck.readers.yaml.autogen import Entry, generated
from schemacheck.readers.yaml.nodes import Mapping, documents

_FUNC_KEY = re.compile(rb"""(?m)^[ \t]*+(?:-[ \t]*+)?(?:[\[{][^\n]*?)?["']?func["']?[ \t]*+:""")
_UNSEEN = {"\t": "a tab", "\u00a0": "a no-break space", "```": "a Markdown fence"}
_NAMESPACE = re.compile(r"\w+\s*::")


class YamlReader:
    def __init__(self) -> None:
        self._memo: dict[object, object] = {}

    def read(self, request: Request) -> Reading:
        return read_native(request.tree, request.selected, self._memo)


def read_native(tree: Tree, selected: Sequence[str], memo: dict[object, object]) -> Reading:
    reading = Reading()
    for path in selected:
        data = tree.read(path)
        # Other YAML has `func` keys too, but a schema cannot be without an arrow or a bracket.
        if _FUNC_KEY.search(data) and (b"->" in data or b"(" in data):
            key = (read_native, path, data)
            if key not in memo:
                memo[key] = _read_file(data.decode("utf-8", "replace"), path)
            one = memo[key]
            assert isinstance(one, Reading)
            reading.schemas += one.schemas
            reading.names += one.names
            reading.gaps += one.gaps
    return reading


def _read_file(text: str, path: str) -> Reading:
    try:
        roots = documents(text, path)
    except yaml.YAMLError as error:
        return Reading(gaps=[_unparsed(error, text, path)] if "->" in text else [])
    reading = Reading()
    entries = []
    items = [(item, holder) for item in _items(roots) if (holder := item.find("func")) and type(holder["func"]) is str]
    # In a file of schemas, a `func` that looks like none is a mistake, and is reported as one.
    for item, holder in items if any(_is_meant_as_schema(holder["func"]) for _, holder in items) else ():
        schema = holder["func"].strip()
        tags = frozenset(_words(item.value("tags")))
        found = Found(schema if _NAMESPACE.match(schema) else f"aten::{schema}", path, holder.lines["func"], tags)
        reading.schemas.append(found)
        entries.append(_entry(found, item))
    more, unknown = generated(entries)
    reading.schemas += more
    reading.names += unknown
    reason = "autogen names a variant whose schema cannot be worked out"
    reading.gaps += [Gap(path, found.line, reason, found.text, name=found.text) for found in unknown]
    return reading


def _is_meant_as_schema(text: str) -> bool:
    """Even a broken one has an arrow or a typed argument, unlike `func: run()` in some other tool's file."""
    return re.search(r"\) ?->|^[\w:.]++ ?\((?:.*->| ?[\w.][^\s,]*+ \w)", " ".join(text.split())) is not None


def _items(roots: list[Any]) -> Iterator[Mapping]:
    """Every mapping with a `func`, at any depth, so that entries which stand under some key are seen too."""
    pending, seen = roots[::-1], set()
    while pending:
        node = pending.pop()
        if isinstance(node, str) or id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, Mapping) and node.find("func"):
            yield node
        else:
            pending += reversed(node.values() if isinstance(node, Mapping) else node)


def _words(value: object) -> list[str]:
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _is_set(value: object) -> bool:
    return isinstance(value, str) and value.lower() in ("true", "yes", "on")


def _entry(found: Found, item: Mapping) -> Entry:
    dispatch = item.value("dispatch")
    if isinstance(dispatch, Mapping):
        implicit = any("CompositeImplicitAutograd" in _words(keys) for keys in dispatch)
    else:
        implicit = not _is_set(item.value("structured")) and item.find("structured_delegate") is None
    autogen = item.find("autogen")
    names = () if autogen is None else tuple(_words(autogen["autogen"]))
    line = autogen.lines["autogen"] if autogen else found.line
    return Entry(found, names, line, implicit, _is_set(item.value("manual_cpp_binding")))


def _unparsed(error: yaml.YAMLError, text: str, path: str) -> Gap:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or getattr(error, "reason", "it is not YAML")
    line = mark.line + 1 if mark else 1
    near = "".join(text.split("\n")[max(line - 2, 0) : line])
    hints = [f" (there is {name} here)" for character, name in _UNSEEN.items() if character in near]
    return Gap(path, line, f"the file does not parse as YAML: {problem}{''.join(hints)}", text, unparsed=True)
