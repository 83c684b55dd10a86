"""Finds the comments that silence a rule on one line, such as `# schemacheck: ignore[call-mismatch]`."""

from __future__ import annotations

import re

_COMMENT = re.compile(rb"(?:#|//|/\*)[ \t]*+schemacheck:[ \t]*+ignore[ \t]*+\[([^\[\]\n]*+)\]")


def ignored_rules(text: bytes) -> dict[int, frozenset[str]]:
    """The rules that are named on each line that has such a comment, in any language."""
    if b"schemacheck:" not in text:
        return {}
    ignored = {}
    for number, line in enumerate(text.split(b"\n"), 1):
        listed = b",".join(_COMMENT.findall(line)).decode("utf-8", "replace")
        if rules := frozenset(listed.replace(",", " ").split()):
            ignored[number] = rules
    return ignored
