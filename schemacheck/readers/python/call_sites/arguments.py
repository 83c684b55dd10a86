"""What a call passes, as far as its text shows."""

from __future__ import annotations

import ast

from schemacheck.schema.binding import Call
from schemacheck.schema.call_values import UNKNOWN, Value, literal, sequence
from schemacheck.schema.values import LIST, TUPLE


def read_arguments(node: ast.Call) -> Call:
    stars = [index for index, argument in enumerate(node.args) if isinstance(argument, ast.Starred)]
    placed = node.args[: stars[0]] if stars else node.args
    return Call(
        positional=tuple(map(_value, placed)),
        keywords=tuple((keyword.arg, _value(keyword.value)) for keyword in node.keywords if keyword.arg),
        has_star_args=bool(stars),
        count_after_star_args=len(node.args) - len(placed) - len(stars),
        has_star_kwargs=any(keyword.arg is None for keyword in node.keywords),
    )


def _value(node: ast.expr) -> Value:
    match node:
        case ast.Constant():
            return literal(node.value)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number) | float(number))):
            return literal(-number)
        case ast.List() | ast.Tuple() if not any(isinstance(item, ast.Starred) for item in node.elts):
            kind = LIST if isinstance(node, ast.List) else TUPLE
            return sequence(kind, [_value(item) for item in node.elts])
    return UNKNOWN
