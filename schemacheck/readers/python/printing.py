"""Prints a syntax tree in one way, whichever release of Python runs schemacheck.

Snapshots hold digests of these texts, and one Python may write a snapshot that another checks. But `ast.dump` differs
between releases, `ast.unparse` quotes f-strings in different ways, and both refuse some valid code.
"""

from __future__ import annotations

import ast
import copy
import sys
from typing import Any

_QUOTES = ("'", '"', '"""', "'''")
# Python can be set to refuse the decimal form of any integer with more digits than this.
_TOO_LARGE_FOR_DECIMAL = 10**sys.int_info.str_digits_check_threshold
_BRACKETED_IN_A_FIELD = (ast.IfExp, ast.Lambda)
# The fields that can be empty or 0 in Python 3.11. One that a later release adds is shown only where code uses it.
_SHOWN_EVEN_IF_EMPTY = {
    *("body", "orelse", "finalbody", "handlers", "type_ignores", "decorator_list", "bases", "keywords"),
    *("args", "posonlyargs", "kwonlyargs", "kw_defaults", "defaults", "elts", "keys", "values", "ifs"),
    *("patterns", "kwd_attrs", "kwd_patterns", "is_async", "level", "simple"),
}


def as_code(node: ast.AST) -> str:
    """Like `ast.unparse`."""
    if any(map(_needs_own_text, ast.walk(node))):
        node = _with_own_texts(node)
    return ast.unparse(node)  # noqa: TID251


def as_tree(part: object) -> str:
    """Like `ast.dump` in Python 3.11."""
    if isinstance(part, list):
        return f"[{', '.join(map(as_tree, part))}]"
    if not isinstance(part, ast.AST):
        return _literal(part)
    fields = dict(ast.iter_fields(part))
    if isinstance(part, ast.JoinedStr):
        # Some releases end a format specification with an empty string.
        fields["values"] = [one for one in part.values if not (isinstance(one, ast.Constant) and one.value == "")]
    shown = [f"{name}={as_tree(value)}" for name, value in fields.items() if _is_shown(part, name, value)]
    return f"{type(part).__name__}({', '.join(shown)})"


def _is_huge_integer(value: object) -> bool:
    """Whether `repr` may refuse it."""
    return isinstance(value, int) and value >= _TOO_LARGE_FOR_DECIMAL


def _is_shown(node: ast.AST, field: str, value: object) -> bool:
    if field == "value" and isinstance(node, (ast.Constant, ast.MatchSingleton)):
        return True
    return bool(value) or field in _SHOWN_EVEN_IF_EMPTY


def _needs_own_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and _is_huge_integer(node.value))


def _literal(value: Any) -> str:
    return hex(value) if _is_huge_integer(value) else repr(value)


def _with_own_texts(part: Any) -> Any:
    """A copy in which each node that we print ourselves has become a name, since a name is printed as it stands."""
    if isinstance(part, list):
        return list(map(_with_own_texts, part))
    if not isinstance(part, ast.AST):
        return part
    if isinstance(part, ast.JoinedStr):
        return ast.Name(_f_string(part), ast.Load())
    if isinstance(part, ast.Constant) and _is_huge_integer(part.value):
        return ast.Name(_literal(part.value), ast.Load())
    copied = copy.copy(part)
    for name, value in ast.iter_fields(part):
        setattr(copied, name, _with_own_texts(value))
    return copied


def _f_string(node: ast.JoinedStr) -> str:
    inside = _inside_f_string(node)
    fitting = (quote for quote in _QUOTES if quote not in inside and not inside.endswith(quote[0]))
    quote = next(fitting, _QUOTES[-1])
    return f"f{quote}{inside}{quote}"


def _inside_f_string(node: ast.expr) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_inside_f_string, node.values))
    if isinstance(node, ast.FormattedValue):
        return _field(node)
    assert isinstance(node, ast.Constant)
    return "".join(map(_escaped, str(node.value)))


def _field(node: ast.FormattedValue) -> str:
    code = as_code(node.value)
    if isinstance(node.value, _BRACKETED_IN_A_FIELD):
        code = f"({code})"
    # Two braces in a row would stand for one brace in the text.
    gap = " " if code.startswith("{") else ""
    conversion = f"!{chr(node.conversion)}" if node.conversion >= 0 else ""
    specification = f":{_inside_f_string(node.format_spec)}" if node.format_spec else ""
    return "{" + gap + code + conversion + specification + "}"


def _escaped(character: str) -> str:
    if character in "{}":
        return character * 2
    if character == "\\" or not character.isprintable():
        return character.encode("unicode_escape").decode()
    return character
