"""Finds the comments that silence a rule on one line, such as `# schemacheck: ignore[call-mismatch]`."""

from __future__ import annotations

import re

from schemacheck.readers.reading import Tree
from schemacheck.trees.cache import Cache

_COMMENT = re.compile(rb"(?:#|//|/\*)[ \t]*+schemacheck:[ \t]*+ignore[ \t]*+\[([^\[\]\n]*+)\]")


def lines_with_ignores(tree: Tree, path: str, cache: Cache | None) -> dict[int, bytes]:
    """Each line of a file that has such a comment, in any language, by its number."""
    if cache is None:
        return _lines_with_ignores(tree.read(path))
    return cache.shelf("ignores").remember(tree.content_id(path), lambda: _lines_with_ignores(tree.read(path)))


def _lines_with_ignores(text: bytes) -> dict[int, bytes]:
    if b"schemacheck:" not in text:
        return {}
    return {number: line for number, line in enumerate(text.split(b"\n"), 1) if ignored_rules(line)}


def ignored_rules(line: bytes) -> frozenset[str]:
    listed = b",".join(_COMMENT.findall(line)).decode("utf-8", "replace")
    return frozenset(listed.replace(",", " ").split())
