"""Patterns must match alike on every Python that we support.

Before 3.11.5, as in Debian 12, `(?:ab?c)*+` keeps what a failed last round has consumed. `(?>ab?c)*+` does not.
"""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PIECE = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<opening>\((?:\?>)?)|(?P<closing>\))(?P<possessive>(?:[*+?]|\{[\d,]+\})\+)?"
)


def has_unsafe_group(pattern):
    openings = []
    for piece in PIECE.finditer(pattern):
        if piece["opening"]:
            openings.append(piece["opening"])
        elif piece["closing"]:
            opening = openings.pop() if openings else ""
            if piece["possessive"] and opening != "(?>":
                return True
    return False


def strings_in(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


@pytest.mark.parametrize(
    ("pattern", "is_unsafe"),
    [("(?:ab?c)*+", True), ("(?>(a|bc){1,9}+)", True), (r"(?>a[)]\()++", False), (r"\)*+[)*+]", False)],
)
def test_an_unsafe_group_is_recognised(pattern, is_unsafe):
    assert has_unsafe_group(pattern) == is_unsafe


def test_only_atomic_groups_are_repeated_possessively():
    texts = (ROOT / "grammar" / "schema.lark").read_text().splitlines()
    for path in (ROOT / "schemacheck").rglob("*.py"):
        texts += strings_in(ast.parse(path.read_bytes()))
    assert any("(?>" in text for text in texts)
    assert list(filter(has_unsafe_group, texts)) == []
