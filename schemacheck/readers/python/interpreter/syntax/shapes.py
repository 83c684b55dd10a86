"""What can be told from the shape of a piece of code, without running it."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import lru_cache

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import Scope, Value, is_constant
from schemacheck.readers.python.printing import as_code


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c` and for `c`, and empty for anything else."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


@lru_cache(maxsize=256)
def names_in(node: ast.expr) -> Sequence[str]:
    """The tests of a wrapper are asked about again for each of its callers."""
    return [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]


def first_name(node: ast.expr) -> str:
    """`a` for `a[b].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def is_bookkeeping(machine: Machine, scope: Scope, loop: ast.For | ast.AsyncFor) -> bool:
    """Whether another file's wrapper has done its work, and this loop can change only that file's own tables."""
    if machine.reads_as_earlier or scope.source.path == machine.path or not is_past_last_relevant_line(scope, loop):
        return False
    for node in ast.walk(loop):
        if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom | ast.Assign | ast.AugAssign | ast.NamedExpr):
            return False
        if isinstance(node, ast.Call) and scope.is_local(first_name(node.func)):
            return False
    return True


def is_past_last_relevant_line(scope: Scope, loop: ast.stmt | ast.expr) -> bool:
    if scope.function is None or not scope.source.is_relevant(scope.function.node):
        return False
    return not scope.source.has_relevant_line(loop.lineno, scope.function.node.end_lineno or loop.lineno)


def only_checks_input(machine: Machine, scope: Scope, node: ast.If) -> bool:
    """Whether it is `if ...: raise`. The code after it is read as if the test had passed."""
    if node.orelse or len(node.body) > 1 or not isinstance(node.body[0], ast.Raise) or machine.reads_as_earlier:
        return False
    if scope.source.is_relevant(node):
        return False
    if not scope.source.text.contains_any((b":=",)):
        return True
    return not any(isinstance(part, ast.NamedExpr) for part in ast.walk(node.test))


def ends_by_raising(body: Sequence[ast.stmt]) -> bool:
    return bool(body) and isinstance(body[-1], ast.Raise)


def is_for_type_checkers(machine: Machine, scope: Scope, node: ast.If) -> bool:
    if machine.reads_as_earlier or not scope.source.text.contains_any((b"TYPE_CHECKING",)):
        return False
    return any(last_name(part) == "TYPE_CHECKING" for part in ast.walk(node.test))


def is_switch(scope: Scope, node: ast.If) -> bool:
    """A flag can be set from elsewhere, so it never hides a relevant line. A loop's or a call's own values may."""
    if isinstance(node.test, ast.Constant) or scope.loop_depth:
        return False
    if not scope.source.is_relevant(_guarded_by(scope, node)):
        return False
    return scope.is_entry or not any(map(scope.is_local, names_in(node.test)))


def _guarded_by(scope: Scope, node: ast.If) -> ast.stmt | ast.expr:
    """The code that a test decides on. If an arm leaves the function, that is the rest of the function too."""
    leaves = any(isinstance(arm[-1], (ast.Return, ast.Raise)) for arm in (node.body, node.orelse) if arm)
    return scope.function.node if leaves and scope.function else node


def is_main_guard(test: ast.expr) -> bool:
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    right = test.comparators[0]
    is_main = isinstance(right, ast.Constant) and right.value == "__main__"
    return is_main and last_name(test.left) == "__name__"


def as_test(subject: ast.expr, case: ast.match_case) -> ast.expr:
    """The test of an `if` that would do what a `case` does, as far as its spelling goes."""
    pattern = ast.Name(as_code(case.pattern), ast.Load())
    test = ast.Compare(subject, [ast.Eq()], [pattern])
    whole: ast.expr = ast.BoolOp(ast.And(), [test, case.guard]) if case.guard else test
    return ast.copy_location(whole, case.pattern)


def fits(pattern: ast.pattern, subject: Value) -> bool | None:
    if isinstance(pattern, ast.MatchValue) and isinstance(pattern.value, ast.Constant) and is_constant(subject):
        return pattern.value.value == subject
    if isinstance(pattern, ast.MatchAs) and not pattern.pattern:
        return True
    return None


def is_relevant_with_decorators(scope: Scope, statement: ast.stmt) -> bool:
    """A definition's own first line is that of its `def` or `class`."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return scope.source.has_relevant_line(first, statement.end_lineno or first)


def sets_an_attribute(body: Sequence[ast.stmt]) -> bool:
    nodes = (node for statement in body for node in ast.walk(statement))
    return any(isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) for node in nodes)


def entry_test_of(loop: ast.stmt | ast.expr) -> ast.expr | None:
    """What decides whether a loop runs at all, if it acts as an `if` does: its turns do not depend on its variable."""
    if isinstance(loop, ast.While):
        return loop.test
    if not isinstance(loop, ast.For):
        return None
    used = {node.id for statement in loop.body for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return loop.iter if used.isdisjoint(names_in(loop.target)) else None
