"""Which of a function's names may matter, to judge by where its statements pass their values."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from schemacheck.readers.python.interpreter.source import FunctionRun, Source
from schemacheck.readers.python.interpreter.syntax.shapes import names_in
from schemacheck.readers.python.interpreter.values import Function


class _Step(Struct, frozen=True):
    """The values of some expressions go into the targets."""

    targets: list[ast.expr]
    values: list[ast.expr]


def names_that_matter(function: Function, *, has_caller: bool) -> set[str]:
    """Those whose values may get to a relevant statement, or to the caller."""
    source = function.scope.source
    key = FunctionRun(function.node, has_caller=has_caller)
    if key not in source.names_that_matter:
        source.names_that_matter[key] = _names_that_matter(function, source, has_caller=has_caller)
    return source.names_that_matter[key]


def _names_that_matter(function: Function, source: Source, *, has_caller: bool) -> set[str]:
    waiting = [parameter.arg for parameter in function.parameters] if has_caller else []
    made_from: dict[str, list[str]] = defaultdict(list)
    for statement in _statements_in(function.node):
        step = _step_of(statement)
        used = [name for value in step.values for name in names_in(value)]
        if source.is_relevant(statement) or (has_caller and _gives_a_result(statement)):
            waiting += used
        for target in step.targets:
            for name in names_in(target):
                made_from[name] += used
    found = set()
    while waiting:
        name = waiting.pop()
        found.add(name)
        waiting += made_from.pop(name, ())
    return found


def _statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    waiting = [node]
    while waiting:
        for child in ast.iter_child_nodes(waiting.pop()):
            if isinstance(child, ast.stmt):
                yield child
            if not isinstance(child, ast.expr):
                waiting.append(child)


def _step_of(statement: ast.stmt) -> _Step:
    match statement:
        case ast.Assign(targets, value):
            return _Step(targets, [value])
        case ast.AugAssign(target=target, value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
            return _Step([target], [value])
        case ast.For(target, value):
            return _Step([target], [value])
        case ast.With(items):
            return _Step([one.optional_vars for one in items if one.optional_vars], [one.context_expr for one in items])
        case ast.Expr(ast.Call(func=ast.Attribute(receiver)) as call):
            return _Step([receiver], [call])
        case ast.FunctionDef(args=signature, decorator_list=decorators):
            return _Step([], [*decorators, *signature.defaults, *filter(None, signature.kw_defaults)])
    return _Step([], [child for child in ast.iter_child_nodes(statement) if isinstance(child, ast.expr)])


def _gives_a_result(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Yield | ast.YieldFrom)
    return isinstance(statement, ast.Return)
