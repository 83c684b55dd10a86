"""Finds the `inner` of `def outer(*args, **kwargs): ... inner(*args, **kwargs)`, whose signature is the real one."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations.operators import truth
from schemacheck.readers.python.interpreter.syntax.definitions import new_scope
from schemacheck.readers.python.interpreter.values import Function, FunctionNode, Value


class _Body(NamedTuple):
    """What the text shows of a function that takes nothing but `*args` and `**kwargs`."""

    # The calls that are given `*args`.
    forwards: frozenset[ast.Call]
    # Those calls get both as they came, nothing else sees either, and no error of theirs is caught.
    is_plain: bool
    assigned_names: frozenset[str]


def forwards(function: Function) -> bool:
    """Whether it accepts any call, only to hand that to another function."""
    signature = function.node.args
    if function.parameters or not signature.vararg or not signature.kwarg:
        return False
    return bool(_read_body(function.node).forwards)


def are_forwards(function: Function, results: Sequence[ast.expr | None]) -> bool:
    """For a function that `forwards`: whether it has results, and each is just what it got back."""
    return bool(results) and _read_body(function.node).forwards.issuperset(results)


def forwarded_to(machine: Machine, function: Function) -> Value | None:
    """For a function that `forwards`. None unless it is sure to be one function, which gets the call unchanged."""
    body = _read_body(function.node)
    if not body.is_plain:
        return None
    reach = _Reach(machine, function, body)
    callees = {ast.dump(call.func): call.func for call in reach.calls}
    if len(callees) != 1:
        return None
    (callee,) = callees.values()
    if not _only_reads(callee, body):
        return None
    return machine.evaluate(new_scope(function), callee)


@lru_cache(maxsize=64)
def _read_body(definition: FunctionNode) -> _Body:
    """One decorator may wrap hundreds of kernels."""
    signature = definition.args
    assert signature.vararg and signature.kwarg
    places, keywords = signature.vararg.arg, signature.kwarg.arg
    nodes = list(ast.walk(definition))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and _unpacks(node, places)]
    mentions = [name for name in names if name.id in (places, keywords)]
    is_plain = (
        all(_passes_only(call, keywords) for call in calls)
        and len(mentions) == 2 * len(calls)
        and not any(isinstance(node, ast.ExceptHandler) for node in nodes)
    )
    return _Body(frozenset(calls), is_plain, frozenset(name for node in nodes[1:] for name in _names_bound_by(node)))


def _unpacks(call: ast.Call, name: str) -> bool:
    unpacked = [argument.value for argument in call.args if isinstance(argument, ast.Starred)]
    return any(isinstance(value, ast.Name) and value.id == name for value in unpacked)


def _passes_only(call: ast.Call, keywords: str) -> bool:
    match call:
        case ast.Call(args=[_], keywords=[ast.keyword(arg=None, value=ast.Name(id=name))]):
            return name == keywords
    return False


def _names_bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return [name]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
    return []


def _only_reads(node: ast.expr, body: _Body) -> bool:
    """Whether it can be worked out without running the function: it calls nothing, and needs none of its variables."""
    for part in ast.walk(node):
        if isinstance(part, ast.Call) or (isinstance(part, ast.Name) and part.id in body.assigned_names):
            return False
    return True


class _Reach:
    """The forwarding calls that can run, given the options with which the function was made."""

    def __init__(self, machine: Machine, function: Function, body: _Body) -> None:
        self._machine = machine
        self._function = function
        self._body = body
        self.calls: list[ast.Call] = []
        if isinstance(function.node, ast.Lambda):
            self._note(function.node.body)
        else:
            self._go_through(function.node.body)

    def _go_through(self, statements: Sequence[ast.stmt]) -> bool:
        """True if the function never gets past them."""
        for statement in statements:
            if isinstance(statement, ast.If):
                self._note(statement.test)
                arms_end = [self._go_through(arm) for arm in self._possible_arms(statement)]
                ends = all(arms_end)
            else:
                self._note(statement)
                ends = isinstance(statement, ast.Return | ast.Raise)
            if ends:
                return True
        return False

    def _note(self, code: ast.AST) -> None:
        self.calls += [node for node in ast.walk(code) if isinstance(node, ast.Call) and node in self._body.forwards]

    def _possible_arms(self, statement: ast.If) -> list[list[ast.stmt]]:
        verdict = self._decide(statement.test)
        if verdict is None:
            return [statement.body, statement.orelse]
        return [statement.body if verdict else statement.orelse]

    def _decide(self, test: ast.expr) -> bool | None:
        """Only the variables of the functions around it are settled. A global or an attribute may change any time."""
        for part in ast.walk(test):
            if isinstance(part, ast.Attribute | ast.Subscript):
                return None
            if isinstance(part, ast.Name) and not self._function.scope.is_local(part.id):
                return None
        if not _only_reads(test, self._body):
            return None
        return truth(self._machine.force(self._machine.evaluate(new_scope(self._function), test)))
