"""Reads the lists in PyTorch's `check_forward_backward_compatibility.py`, without running it."""

from __future__ import annotations

import ast
import datetime
import io
import sys
import tokenize
import warnings
from collections.abc import Iterator

import attrs

from schemacheck.errors import Error

ALLOW_LIST, SKIP_LIST = "ALLOW_LIST", "dont_parse_list"
# The name that the list had up to PyTorch 1.9.
_NAMES = {ALLOW_LIST: ALLOW_LIST, "allow_list": ALLOW_LIST, SKIP_LIST: SKIP_LIST}


@attrs.frozen
class Item:
    """One tuple of a list. `condition` is the `if` that it stands under, which is not evaluated."""

    list_name: str
    line: int
    pattern: str
    date: datetime.date
    second_pattern: str | None
    not_core: bool
    comment: str
    condition: str | None


def read_script(text: str, name: str) -> tuple[list[Item], list[tuple[int, str]]]:
    """The items in order, and the line and reason of everything that could not be read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except SyntaxError as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise Error(f"{name}:{error.lineno or 1}: this does not parse as Python {version}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise Error(f"{name}: this does not parse as Python: it is binary, or nested too deeply") from None
    reader = _Reader(text)
    reader.read(module.body, None)
    if not reader.lists:
        raise Error(f"{name}: there is no {ALLOW_LIST} or {SKIP_LIST} in this file")
    return [item for name in (SKIP_LIST, ALLOW_LIST) for item in reader.lists.get(name, ())], reader.problems


class _Reader:
    def __init__(self, text: str) -> None:
        self.lists: dict[str, list[Item]] = {}
        self.problems: list[tuple[int, str]] = []
        self._constants: dict[str, ast.expr] = {}
        self._lines = text.split("\n")
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        self._comments = {t.start[0]: t.string.lstrip("# ").strip() for t in tokens if t.type == tokenize.COMMENT}

    def read(self, body: list[ast.stmt], condition: str | None) -> None:
        for node in body:
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                self._assign(node, condition)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                self._call(node.value, condition)
            elif isinstance(node, ast.If):
                test = self._source(node.test)
                self.read(node.body, test)
                self.read(node.orelse, f"not ({test})")
            else:
                for child in ast.iter_child_nodes(node):
                    inner = child.body if isinstance(child, ast.ExceptHandler) else [child]
                    self.read([part for part in inner if isinstance(part, ast.stmt)], condition)

    def _source(self, node: ast.expr) -> str:
        line = self._lines[node.lineno - 1].encode()
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return line[node.col_offset : end].decode()[:100] + " ..." * (end is None)

    def _assign(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign, condition: str | None) -> None:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if not isinstance(target, ast.Name) or node.value is None:
            return
        if target.id not in _NAMES:
            self._constants[target.id] = self._resolved(node.value)
            return
        name, kept = _NAMES[target.id], self.lists.get(_NAMES[target.id], [])
        mentions = any(isinstance(part, ast.Name) and part.id == target.id for part in ast.walk(node.value))
        self.lists[name] = kept if isinstance(node, ast.AugAssign) or mentions or condition else []
        self._add(name, list(self._elements(node.value, target.id)), condition)

    def _call(self, call: ast.Call, condition: str | None) -> None:
        method = call.func
        if not (isinstance(method, ast.Attribute) and isinstance(method.value, ast.Name) and method.value.id in _NAMES):
            return
        name = _NAMES[method.value.id]
        if method.attr == "append" and len(call.args) == 1:
            self._add(name, call.args, condition, call.lineno)
        elif method.attr == "extend" and len(call.args) == 1:
            self._add(name, list(self._elements(call.args[0], name)), condition)
        else:
            self.problems.append((call.lineno, f"{self._source(call)} is not understood"))

    def _resolved(self, node: ast.expr) -> ast.expr:
        return self._constants.get(node.id, node) if isinstance(node, ast.Name) else node

    def _elements(self, node: ast.expr, own_name: str) -> Iterator[ast.expr]:
        pending = [node]
        while pending:
            part = self._resolved(pending.pop())
            if isinstance(part, ast.List | ast.Tuple):
                yield from part.elts
            elif isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add) and part in ast.walk(node):
                pending += [part.right, part.left]
            elif not (isinstance(part, ast.Name) and part.id == own_name):
                self.problems.append((part.lineno, f"{self._source(part)} is computed, not written out"))

    def _add(self, name: str, nodes: list[ast.expr], condition: str | None, line: int | None = None) -> None:
        items = self.lists.setdefault(name, [])
        for node in nodes:
            try:
                items.append(self._item(name, node, condition, line or node.lineno))
            except (ValueError, TypeError, OverflowError):
                self.problems.append((node.lineno, f"{self._source(node)} is not a pattern and a date, written out"))

    def _item(self, name: str, node: ast.expr, condition: str | None, line: int) -> Item:
        fields = self._resolved(node)
        if not isinstance(fields, ast.Tuple | ast.List) or not 2 <= len(fields.elts) <= 4:
            raise ValueError
        first, date, *rest = map(self._resolved, fields.elts)
        pattern, second, not_core = [*map(ast.literal_eval, (first, *rest)), None, None][:3]
        if not isinstance(pattern, str) or not isinstance(second, str | None):
            raise ValueError
        comment = self._comment(line, node.end_lineno or line)
        return Item(name, line, pattern, _date(date), second, bool(not_core), comment, condition)

    def _comment(self, first: int, last: int) -> str:
        """The comments just above the item, and those on its own lines."""
        while first - 1 in self._comments and self._lines[first - 2].lstrip().startswith("#"):
            first -= 1
        return " ".join(filter(None, (self._comments.get(line) for line in range(first, last + 1))))


def _date(node: ast.expr) -> datetime.date:
    if isinstance(node, ast.Attribute) and node.attr == "max":
        return datetime.date.max
    if not isinstance(node, ast.Call) or getattr(node.func, "attr", getattr(node.func, "id", "")) != "date":
        raise ValueError
    named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
    return datetime.date(*map(ast.literal_eval, node.args), **named)
