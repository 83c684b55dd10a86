"""Sorts a module's statements into those that must run when it is imported, and those that can wait.

Each file is read with an interpreter of its own. A module of constants that many files import would otherwise be run
in full for each of them.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from schemacheck.readers.python.printing import as_code

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# These decorators have no effect beyond their class.
_MARKS = ("dataclass", "unique", "enum.unique")


class Outline(Struct, frozen=True):
    to_run: ast.Module
    # A statement that does nothing but give this name its only value, and would do the same at any later time.
    waiting: dict[str, ast.stmt]


def outline_of(module: ast.Module) -> Outline:
    bindings = Counter(_bound_names(module))
    if "*" in bindings:
        return Outline(module, {})
    to_run = []
    waiting = {}
    for statement in module.body:
        name = _plainly_bound(statement, bindings)
        if name and bindings[name] == 1 and not name.startswith("__"):
            waiting[name] = statement
        else:
            to_run.append(statement)
    return Outline(ast.Module(to_run, []), waiting)


def _plainly_bound(statement: ast.stmt, bindings: Counter[str]) -> str | None:
    match statement:
        case ast.ClassDef(name=name, keywords=[]) if _is_plain_class(statement):
            bases = [node.id for base in statement.bases for node in ast.walk(base) if isinstance(node, ast.Name)]
            return name if all(bindings[base] <= 1 for base in bases) else None
        case ast.FunctionDef(name=name) if _is_plain_member(statement):
            return name
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value):
            return name if _is_literal(value) else None
    return None


def _is_plain_class(statement: ast.ClassDef) -> bool:
    is_only_marked = all(as_code(one).startswith(_MARKS) for one in statement.decorator_list)
    return is_only_marked and all(map(_is_plain_member, statement.body))


def _is_plain_member(statement: ast.stmt) -> bool:
    """Whether running it needs no other name."""
    match statement:
        case ast.FunctionDef(decorator_list=[], args=signature):
            return all(map(_is_literal, [*signature.defaults, *filter(None, signature.kw_defaults)]))
        case ast.Assign([ast.Name()], value) | ast.Expr(value):
            return _is_literal(value)
        case ast.AnnAssign(target=ast.Name(), value=annotated):
            return annotated is None or _is_literal(annotated)
    return isinstance(statement, ast.Pass)


def _is_literal(node: ast.expr | None) -> bool:
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return all(map(_is_literal, node.elts))
    if isinstance(node, ast.Dict):
        return all(map(_is_literal, [*node.keys, *node.values]))
    return isinstance(node, ast.Constant)


def name_bound_by(node: ast.AST) -> str | None:
    """For a definition, one name of an import, or a target."""
    if isinstance(node, _DEFINITIONS):
        return node.name
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return None


def _bound_names(module: ast.Module) -> Iterator[str]:
    """Each name as often as the top level binds it, and `*` for a star import."""
    waiting: list[ast.AST] = list(module.body)
    while waiting:
        node = waiting.pop()
        if name := name_bound_by(node):
            yield name
        elif isinstance(node, ast.Assign):
            waiting += node.targets
        else:
            waiting += ast.iter_child_nodes(node)
