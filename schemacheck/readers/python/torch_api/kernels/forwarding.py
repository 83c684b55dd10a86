"""Finds the `inner` of `def outer(*args, **kwargs): ... inner(*args, **kwargs)`, whose signature is the real one."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from schemacheck.readers.python.files.outline import name_bound_by
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations.operators import truth
from schemacheck.readers.python.interpreter.syntax.definitions import new_scope
from schemacheck.readers.python.interpreter.syntax.shapes import last_name
from schemacheck.readers.python.interpreter.values import Container, Function, FunctionNode, Value, options

# Going through a body costs time for each kernel that it wraps, so the tests in a larger one are not decided.
_MOST_NODES_TO_DECIDE = 500


class _Body(Struct, frozen=True):
    """What the text shows of a function that takes nothing but `*args` and `**kwargs`."""

    # The calls that are given `*args`.
    forwards: frozenset[ast.Call]
    # Those calls get both as they came, nothing else sees either, and no error of theirs is caught.
    is_plain: bool
    assigned_names: frozenset[str]
    is_small: bool


def is_forwarder(function: Function) -> bool:
    """Whether it accepts any call, only to hand that to another function. The functions below expect such a one."""
    signature = function.node.args
    if function.parameters or not signature.vararg or not signature.kwarg:
        return False
    return bool(_read_body(function.node).forwards)


def gives_back_results(function: Function, results: Sequence[ast.expr | None]) -> bool:
    """Whether it has results, and each is just what the other function gave."""
    return bool(results) and _read_body(function.node).forwards.issuperset(results)


def forwarded_to(machine: Machine, function: Function) -> Value | None:
    """None unless it is sure to be one function, which gets the call unchanged."""
    body = _read_body(function.node)
    if not body.is_plain:
        return None
    calls = _Reach(machine, function, body).calls if body.is_small else body.forwards
    callees = [call.func for call in calls if isinstance(call.func, ast.Name)]
    # An attribute or an item may be replaced at any time.
    if len(callees) < len(calls):
        return None
    is_one_name = len({callee.id for callee in callees}) == 1
    if not is_one_name or not _is_settled(callees[0].id, function, body):
        return None
    return machine.evaluate(new_scope(function), callees[0])


@lru_cache(maxsize=64)
def _read_body(definition: FunctionNode) -> _Body:
    """One decorator may wrap hundreds of kernels."""
    signature = definition.args
    assert signature.vararg and signature.kwarg
    places, keywords = signature.vararg.arg, signature.kwarg.arg
    nodes = list(ast.walk(definition))
    calls = [node for node in nodes if isinstance(node, ast.Call) and _unpacks(node, places)]
    mentions = Counter(node.id for node in nodes if isinstance(node, ast.Name))
    only_the_calls_see_them = mentions[places] == mentions[keywords] == len(calls)
    is_unchanged = all(_passes_only(call, keywords) for call in calls)
    inside = nodes[1:]
    parameters = [node.arg for node in inside if isinstance(node, ast.arg)]
    return _Body(
        forwards=frozenset(calls),
        is_plain=only_the_calls_see_them and is_unchanged and not any(map(_catches_errors, nodes)),
        assigned_names=frozenset([*parameters, *filter(None, map(name_bound_by, inside))]),
        is_small=len(nodes) <= _MOST_NODES_TO_DECIDE,
    )


def _catches_errors(node: ast.AST) -> bool:
    return isinstance(node, ast.ExceptHandler) or (isinstance(node, ast.Call) and last_name(node.func) == "suppress")


def _unpacks(call: ast.Call, name: str) -> bool:
    unpacked = [argument.value for argument in call.args if isinstance(argument, ast.Starred)]
    return any(isinstance(value, ast.Name) and value.id == name for value in unpacked)


def _passes_only(call: ast.Call, keywords: str) -> bool:
    match call:
        case ast.Call(args=[_], keywords=[ast.keyword(arg=None, value=ast.Name(id=name))]):
            return name == keywords
    return False


def _is_settled(name: str, function: Function, body: _Body) -> bool:
    """Whether the name will still have today's value when the function is called."""
    text = function.scope.source.text
    if name in body.assigned_names:
        return False
    if function.scope.is_local(name):
        return name not in text.declared_nonlocal
    return name not in text.declared_global and name not in _bound_again(text.syntax)


@lru_cache(maxsize=4)
def _bound_again(module: ast.Module | SyntaxError) -> frozenset[str]:
    """The names that a module's top level binds in several places. Unlike an `Outline`, it looks for `:=` too."""
    bindings: Counter[str] = Counter()
    waiting: list[ast.AST] = [module] if isinstance(module, ast.Module) else []
    while waiting:
        node = waiting.pop()
        if name := name_bound_by(node):
            bindings[name] += 1
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return frozenset(name for name, count in bindings.items() if count > 1)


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
        for part in ast.walk(test):
            if isinstance(part, ast.Attribute | ast.Subscript | ast.Call):
                return None
            if isinstance(part, ast.Name) and not self._is_option(part):
                return None
        return truth(self._value_of(test))

    def _is_option(self, name: ast.Name) -> bool:
        """A variable of a function around it. Other files may set a global, and anything may fill a container."""
        if not self._function.scope.is_local(name.id) or not _is_settled(name.id, self._function, self._body):
            return False
        return not any(isinstance(option, Container) for option in options(self._value_of(name)))

    def _value_of(self, node: ast.expr) -> Value:
        return self._machine.force(self._machine.evaluate(new_scope(self._function), node))
