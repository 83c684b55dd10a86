"""Cuts TorchScript's saved code into statements, and parses each with Python's own parser.

The code is nearly Python, but any word may be a name, as in `parts.lambda`. One statement is parsed at a time, which
bounds the memory and lets blocks nest deeper than Python allows.
"""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Iterator

from msgspec import Struct

from schemacheck import limits
from schemacheck.readers.models.archive import Allowance, DamagedError, require_shallow, too_deep

_STRING = r'"(?>[^"\\\n]++|\\.)*+"' + r"|'(?>[^'\\\n]++|\\.)*+'"
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|#.*|[\"'].*")
_KEYWORDS = "|".join(word for word in keyword.kwlist if word not in ("None", "True", "False"))
_ANY_KEYWORD = "|".join(keyword.kwlist)
_KEYWORD_AS_NAME = re.compile(
    rf"(?:(?<=[\w)\]]\.)|(?<=^def )|(?<=^class ))(?:{_ANY_KEYWORD})\b"  # `parts.lambda` and `def from(`
    rf"|\b(?:{_KEYWORDS})(?==[^=])"  # `from=0`
    rf"|^(?:{_ANY_KEYWORD})(?= : )"  # `lambda : Tensor`
)
_NAME_MARK = "__was_keyword"
# Python needs these to follow an `if`. On its own, each is parsed as the `if` that it stands for.
_ELSE = re.compile(r"else\s*:|elif\b")


class Statement(Struct, frozen=True):
    line: int
    indent: int
    text: str


def statements(code: str, allowance: Allowance) -> Iterator[Statement]:
    """Each statement on one line. A block's heading, such as `if x:`, is a statement of its own."""
    parts: list[str] = []
    depth = size = first_line = 0
    for number, match in enumerate(re.finditer(r"(?m)^.*", code), 1):
        size += len(match[0])
        if size > limits.MODEL_STATEMENT_CHARACTERS:
            Allowance(limits.MODEL_STATEMENT_CHARACTERS, "characters in one statement").spend(size)
        line = _STRING_OR_COMMENT.sub(_plain_string, match[0])
        if not parts:
            first_line = number
        parts.append(line)
        depth += line.count("(") + line.count("[") + line.count("{")
        depth -= line.count(")") + line.count("]") + line.count("}")
        require_shallow(depth)
        allowance.spend()
        if depth <= 0:
            text = " ".join(parts)
            if text.strip():
                yield Statement(first_line, len(text) - len(text.lstrip()), text.strip())
            parts, depth, size = [], 0, 0
    if parts:
        raise DamagedError(f"line {first_line} opens a bracket that is never closed")


def _plain_string(match: re.Match[str]) -> str:
    """A string matters only as an attribute's name. Any other loses its content, which could pass for code."""
    text = match[0]
    if text.startswith("#"):
        return ""
    if len(text) < 2 or text[0] != text[-1]:
        return text  # it is never closed, and Python's parser will say so
    if re.fullmatch(r"[\w\-]*", text[1:-1]):
        return text
    return '"?"'


def parse(statement: Statement) -> list[ast.stmt]:
    """A heading comes back with `pass` as its body."""
    text = _KEYWORD_AS_NAME.sub(rf"\g<0>{_NAME_MARK}", statement.text)
    if match := _ELSE.match(text):
        opening = "if" if match[0] == "elif" else "if True:"
        text = opening + text[match.end() :]
    if text.endswith(":"):
        text += " pass"
    if text.startswith("@"):
        return []
    try:
        return ast.parse(text).body
    except (RecursionError, MemoryError):
        # Python's parser raises MemoryError when its own stack is full.
        raise too_deep() from None
    except (SyntaxError, ValueError) as error:
        if "nested" in str(error):
            raise too_deep() from None
        raise DamagedError(f"line {statement.line} is not TorchScript") from None


def real_name(name: str) -> str:
    """A name as the archive has it."""
    return name.removesuffix(_NAME_MARK)


def dotted_name(node: ast.expr) -> str | None:
    """`a.b.c` as text. None for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(real_name(node.attr))
        node = node.value
    if not isinstance(node, ast.Name):
        return None
    return ".".join([node.id, *reversed(parts)])
