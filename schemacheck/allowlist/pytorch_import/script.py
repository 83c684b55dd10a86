"""Reads the lists in PyTorch's `check_forward_backward_compatibility.py`, without running it."""

from __future__ import annotations

import ast
import datetime
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs
from msgspec import Struct

from schemacheck.allowlist.pytorch_import.comments import Comments
from schemacheck.errors import Error

ALLOW_LIST, SKIP_LIST = "ALLOW_LIST", "dont_parse_list"
# The list that each variable holds. Up to PyTorch 1.9 the name was in lower case.
_LISTS = {ALLOW_LIST: ALLOW_LIST, "allow_list": ALLOW_LIST, SKIP_LIST: SKIP_LIST}
_CHARACTERS_QUOTED = 100


class Group(Struct, frozen=True):
    """A comment, and the first of the items that follow it."""

    comment: str
    first_pattern: str
    first_date: datetime.date


@attrs.frozen(kw_only=True)
class Item:
    """One tuple of a list."""

    list_name: str
    line: int
    # A regular expression, which the script searches for in the whole schema.
    pattern: str
    date: datetime.date
    second_pattern: str | None
    # The fourth field, with which the script lets the item cover a core operator.
    covers_core: bool
    # The comments just above it and beside it.
    comment: str
    # Set for the later items of a group. A blank line or a comment ends a group.
    group: Group | None
    # The `if` that it stands under, which is not evaluated.
    condition: str | None


class Remark(NamedTuple):
    """Something to tell the user about a line of the script."""

    line: int
    text: str


class Script(Struct, frozen=True):
    # In the order in which the script tries them.
    items: list[Item]
    not_understood: list[Remark]


class _NotAnItem(ValueError):
    """An element of a list that is not a pattern and a date, written out."""


def read_script(text: str, file_name: str) -> Script:
    module = _parse(text, file_name)
    reader = _ListReader(text)
    reader.read(module.body, condition=None)
    if not reader.lists:
        raise Error(f"{file_name}: there is no {ALLOW_LIST} or {SKIP_LIST} in this file")
    return Script(reader.lists.get(SKIP_LIST, []) + reader.lists.get(ALLOW_LIST, []), reader.not_understood)


def _parse(text: str, file_name: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise Error(f"{file_name}:{error.lineno or 1}: this does not parse as Python {version}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise Error(f"{file_name}: this does not parse as Python: it is binary, or nested too deeply") from None


class _ListReader:
    """Follows the statements that build the lists: assignments, `+=`, `append` and `extend`."""

    def __init__(self, text: str) -> None:
        self.lists: dict[str, list[Item]] = {}
        self.not_understood: list[Remark] = []
        self._constants: dict[str, ast.expr] = {}
        self._lines = text.split("\n")
        self._comments = Comments(text)
        # The group that each item so far is in, by the item's last line.
        self._group_at: dict[int, Group] = {}

    def read(self, statements: Sequence[ast.AST], condition: str | None) -> None:
        for statement in statements:
            if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
                self._read_assignment(statement, condition)
            elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
                self._read_call(statement.value, condition)
            elif isinstance(statement, ast.If):
                test = self._quote(statement.test)
                self.read(statement.body, test)
                self.read(statement.orelse, f"not ({test})")
            elif isinstance(statement, ast.stmt | ast.ExceptHandler):
                self.read(list(ast.iter_child_nodes(statement)), condition)

    def _read_assignment(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign, condition: str | None) -> None:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if not isinstance(target, ast.Name) or node.value is None:
            return
        if target.id not in _LISTS:
            self._constants[target.id] = self._value_of(node.value)
            return
        list_name = _LISTS[target.id]
        mentions_itself = any(isinstance(part, ast.Name) and part.id == target.id for part in ast.walk(node.value))
        if not (isinstance(node, ast.AugAssign) or mentions_itself or condition):
            self.lists[list_name] = []
        self._add(list_name, list(self._elements(node.value, target.id)), condition)

    def _read_call(self, call: ast.Call, condition: str | None) -> None:
        match call.func:
            case ast.Attribute(value=ast.Name(id=variable), attr=method) if variable in _LISTS:
                list_name = _LISTS[variable]
            case _:
                return
        if method == "append" and len(call.args) == 1:
            self._add(list_name, call.args, condition, call.lineno)
        elif method == "extend" and len(call.args) == 1:
            self._add(list_name, list(self._elements(call.args[0], list_name)), condition)
        else:
            self._give_up_on(call, "is not understood")

    def _elements(self, expression: ast.expr, own_name: str) -> Iterator[ast.expr]:
        """The elements of a list that is written out, or of a sum of such lists."""
        pending = [expression]
        while pending:
            part = self._value_of(pending.pop())
            if isinstance(part, ast.List | ast.Tuple):
                yield from part.elts
            # A sum that a constant holds is not followed, since `a = a + a` repeated would never end.
            elif isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add) and part in ast.walk(expression):
                pending += [part.right, part.left]
            elif not (isinstance(part, ast.Name) and part.id == own_name):
                self._give_up_on(part, "is computed, not written out")

    def _add(self, list_name: str, elements: list[ast.expr], condition: str | None, line: int | None = None) -> None:
        items = self.lists.setdefault(list_name, [])
        for element in elements:
            try:
                items.append(self._item(list_name, element, condition, line or element.lineno))
            except (ValueError, TypeError, OverflowError):
                self._give_up_on(element, "is not a pattern and a date, written out")

    def _item(self, list_name: str, element: ast.expr, condition: str | None, line: int) -> Item:
        written = self._value_of(element)
        if not isinstance(written, ast.Tuple | ast.List) or not 2 <= len(written.elts) <= 4:
            raise _NotAnItem
        fields = [self._value_of(field) for field in written.elts]
        fields += [ast.Constant(None)] * (4 - len(fields))
        pattern, second_pattern = ast.literal_eval(fields[0]), ast.literal_eval(fields[2])
        if not isinstance(pattern, str) or not isinstance(second_pattern, str | None):
            raise _NotAnItem
        date = _date(fields[1])
        last_line = element.end_lineno or line
        group = self._group_at.get(line - 1)
        if group is not None:
            self._group_at[last_line] = group
        elif heading := self._comments.heading(line):
            self._group_at[last_line] = Group(heading, pattern, date)
        return Item(
            list_name=list_name,
            line=line,
            pattern=pattern,
            date=date,
            second_pattern=second_pattern,
            covers_core=bool(ast.literal_eval(fields[3])),
            comment=self._comments.about(line, last_line),
            group=group,
            condition=condition,
        )

    def _value_of(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Name):
            return self._constants.get(node.id, node)
        return node

    def _give_up_on(self, node: ast.expr, why: str) -> None:
        self.not_understood.append(Remark(node.lineno, f"{self._quote(node)} {why}"))

    def _quote(self, node: ast.expr) -> str:
        """The first line of an expression's source. `ast` counts columns in bytes."""
        line = self._lines[node.lineno - 1].encode()
        if node.end_lineno == node.lineno:
            return line[node.col_offset : node.end_col_offset].decode()[:_CHARACTERS_QUOTED]
        return line[node.col_offset :].decode()[:_CHARACTERS_QUOTED] + " ..."


def _date(node: ast.expr) -> datetime.date:
    match node:
        case ast.Attribute(attr="max"):
            return datetime.date.max
        case ast.Call(func=ast.Attribute(attr="date") | ast.Name(id="date"), args=positional, keywords=keywords):
            named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in keywords}
            return datetime.date(*map(ast.literal_eval, positional), **named)
    raise _NotAnItem
