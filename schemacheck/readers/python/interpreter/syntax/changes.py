"""Which calls cannot be put off, because they may change a list or an object that matters.

Later code must see what such a call does, and the call must not see what later code does. Following every call that is
handed something changeable would read most of a project, so only those near the relevant lines are.
"""

from __future__ import annotations

import ast
from itertools import takewhile

from msgspec import Struct

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.syntax import data_flow, shapes
from schemacheck.readers.python.interpreter.values import (
    Arguments,
    Choice,
    Imported,
    Instance,
    Items,
    Scope,
    Table,
    Unknown,
    Value,
    is_put_off,
    options,
)

_MAY_BE_CHANGEABLE = frozenset({Items, Table, Instance, Choice})


class _Argument(Struct, frozen=True):
    written: ast.expr
    value: Value


def may_change_a_value(
    machine: Machine, scope: Scope, node: ast.Call, callee: Value, arguments: Arguments, *, is_for_effect: bool
) -> bool:
    """As in `fill(table)` or `options.set(...)`."""
    if machine.reads_as_earlier or _belongs_to_the_host(machine, callee):
        return False
    if not is_for_effect and _MAY_BE_CHANGEABLE.isdisjoint(map(type, arguments.values())):
        return False
    at_risk = _what_it_may_change(scope, node, callee, arguments, is_for_effect=is_for_effect)
    if is_for_effect and scope.function is None:
        # On import, the callee may also keep what it is given for later.
        return bool(at_risk)
    return any(_may_matter(scope, written) for written in at_risk)


def may_change_its_owner(machine: Machine, decorator: Value) -> bool:
    """As in `@registry.add` or `@registry.add("name")`."""
    if isinstance(decorator, Unknown) and decorator.operation == "call" and decorator.parts:
        decorator = decorator.parts[0]
    return _is_method_of_made_object(decorator) and not machine.reads_as_earlier


def _what_it_may_change(
    scope: Scope, node: ast.Call, callee: Value, arguments: Arguments, *, is_for_effect: bool
) -> list[ast.expr]:
    is_in_plain_helper = scope.function is not None and not scope.source.is_relevant(scope.function.node)
    if is_in_plain_helper and not is_for_effect:
        return []
    given = _each_argument(node, arguments)
    containers = [one.written for one in given if _is_changeable_container(one.value)]
    if is_in_plain_helper:
        return containers
    at_risk = containers + [one.written for one in given if isinstance(one.value, Instance)]
    if is_for_effect:
        # What a call was put off for may be a list or an object too.
        at_risk += [one.written for one in given if isinstance(one.value, Unknown) and is_put_off(one.value)]
        if _is_method_of_made_object(callee):
            at_risk.append(_start_of_chain(node))
    return at_risk


def _belongs_to_the_host(machine: Machine, callee: Value) -> bool:
    return isinstance(callee, Imported) and callee.dotted.partition(".")[0] == machine.host.package


def _is_method_of_made_object(callee: Value) -> bool:
    return isinstance(callee, Unknown) and callee.is_attribute


def _is_changeable_container(value: Value) -> bool:
    return any(isinstance(one, Table) or (isinstance(one, Items) and one.kind != "tuple") for one in options(value))


def _each_argument(node: ast.Call, arguments: Arguments) -> list[_Argument]:
    """What `*` or `**` unpacks is left out."""
    plain = takewhile(lambda one: not isinstance(one, ast.Starred), node.args)
    keywords = [_Argument(one.value, arguments.keywords[one.arg]) for one in node.keywords if one.arg]
    return [*map(_Argument, plain, arguments.positional), *keywords]


def _start_of_chain(node: ast.expr) -> ast.expr:
    """`builder` for `builder.add(1).add(2)`."""
    while isinstance(node, ast.Call | ast.Attribute):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node


def _may_matter(scope: Scope, written: ast.expr) -> bool:
    """A list that is written out in the call has no name, so no other code can see it."""
    name = shapes.first_name(written)
    if not name:
        return False
    if scope.function is None:
        return True
    return name in data_flow.names_that_matter(scope.function, has_caller=not scope.is_entry)
