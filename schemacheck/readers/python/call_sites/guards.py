"""What the tests around a call say about it: its condition, and whether its operator may be missing."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.python.call_sites.clues import OPS
from schemacheck.readers.python.call_sites.expectations import last_name
from schemacheck.readers.python.call_sites.scopes import MOST_BINDINGS, Context, Test, bindings_reaching
from schemacheck.readers.python.call_sites.summary import NO_GUARD, Guard
from schemacheck.readers.python.call_sites.words import occurrences
from schemacheck.readers.python.if_tests import IfTests, may_ask_torch
from schemacheck.schema.names import split_name

# A flag such as `HAS_F = hasattr(...)` is followed to its definition through at most this many names.
_DEEPEST_FLAG = 3
_LOOKUPS = ("hasattr", "getattr", "dir")
# The first argument of a lookup, unless it has nested brackets, a string or a comment.
_OWNER = re.compile(rb"""\s*+\((?>[^,()\[{"'#]++|\([^()"'#]*+\)|\[[^\[\]#]*+\])*+[,)]""")
_LONGEST_OWNER = 400
# What follows the word where it is a keyword, as in `dir=`, or is part of a sentence or a string.
_NO_LOOKUP = re.compile(rb"""[=:"']| (?!as\b)\w""")
_WORD = re.compile(r"\w+")


def may_have_guards(data: bytes, leads: frozenset[str]) -> bool:
    """Whether a test in the file may look for an operator or at torch's version. In most files none does."""
    for word in _LOOKUPS:
        for found in occurrences(word, data):
            if _NO_LOOKUP.match(data, found.end):
                continue
            owner = _OWNER.match(data, found.end, found.end + _LONGEST_OWNER)
            # With no plain first argument, it may be anything, or be given another name.
            if owner is None or not leads.isdisjoint(_WORD.findall(owner[0].decode(errors="replace"))):
                return True
    return may_ask_torch(data)


class _Surroundings(Struct, frozen=True):
    """What a test says, together with all the tests around it."""

    condition: Condition
    guard: Guard


class Guards:
    """Reads the tests of one file. `leads` are the names that may stand for operators."""

    def __init__(self, module: ast.Module, leads: frozenset[str], *, are_possible: bool) -> None:
        """`are_possible` is what `may_have_guards` says. Without it, tests give only conditions."""
        self._module = module
        self._are_possible = are_possible
        self._leads = leads | {OPS}
        self._surroundings: dict[Test | None, _Surroundings] = {None: _Surroundings(ALWAYS, NO_GUARD)}

    @cached_property
    def _if_tests(self) -> IfTests:
        return IfTests(self._module)

    def condition(self, context: Context) -> Condition:
        return self._under(context.test).condition

    def of(self, contexts: Iterable[Context]) -> Guard:
        guard = NO_GUARD
        for context in contexts:
            guard = guard.joined(self._under(context.test).guard)
            if context.is_tried:
                guard = guard.joined(Guard(excuses_any=True))
        return guard

    def _under(self, innermost: Test | None) -> _Surroundings:
        """Each test is read once, however many calls and other tests stand under it."""
        unread = []
        test = innermost
        while test is not None and test not in self._surroundings:
            unread.append(test)
            test = test.outer
        for test in reversed(unread):
            outer = self._surroundings[test.outer]
            condition = outer.condition
            # A test of local values says nothing about the build.
            if test.encloses and self._if_tests.is_steady(test.node, test.scope.is_local):
                condition &= self._condition_of(test)
            guard = outer.guard.joined(self._read(test)) if self._are_possible else NO_GUARD
            self._surroundings[test] = _Surroundings(condition, guard)
        return self._surroundings[innermost]

    def _condition_of(self, test: Test) -> Condition:
        condition = self._if_tests.condition(test.node)
        return condition if test.outcome else ~condition

    def _read(self, test: Test) -> Guard:
        guard = NO_GUARD
        for part, outcome in _parts(test.node, test.outcome, Context(test.scope), _DEEPEST_FLAG):
            guard = guard.joined(self._read_part(part, outcome))
        return guard

    def _read_part(self, part: ast.expr, outcome: bool | None) -> Guard:
        match part:
            case ast.Call(func=ast.Name(id="hasattr"), args=[owner, name]) if self._mentions_lead(owner):
                if outcome and isinstance(name, ast.Constant):
                    return Guard(found_names=frozenset({str(name.value)}))
                # Where one operator is absent, the code is meant for another version of the library.
                return Guard(excuses_any=True)
        lookup = self._if_tests.lookup_result(part, outcome)
        return Guard(
            excuses_any=lookup.any_may_be_missing,
            found_names=frozenset(split_name(op).base for op in lookup.found),
            tests_version=self._if_tests.tests_torch_version(part),
        )

    def _mentions_lead(self, node: ast.expr) -> bool:
        return any(last_name(part) in self._leads for part in ast.walk(node))


def _parts(
    node: ast.expr, outcome: bool | None, context: Context, depth: int
) -> Iterator[tuple[ast.expr, bool | None]]:
    """The simple tests in a test, and those that its flags and helper functions stand for.

    Each comes with the outcome that it must have had, or None if that is not known.
    """
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield from _parts(node.operand, None if outcome is None else not outcome, context, depth)
        return
    if isinstance(node, ast.BoolOp):
        settles_each = outcome == isinstance(node.op, ast.And)
        for operand in node.values:
            yield from _parts(operand, outcome if settles_each else None, context, depth)
        return
    yield node, outcome
    if not depth:
        return
    for name in ast.walk(node):
        if isinstance(name, ast.Name):
            definitions = list(_definitions(name, context))
            is_the_whole_test = len(definitions) == 1 and last_name(node) == name.id
            for definition in definitions:
                yield from _parts(definition, outcome if is_the_whole_test else None, context, depth - 1)


def _definitions(name: ast.Name, context: Context) -> Iterator[ast.expr]:
    """The expressions that a name was assigned, or that the function of that name returns."""
    for binding in bindings_reaching(name, context)[:MOST_BINDINGS]:
        if isinstance(binding.value, ast.FunctionDef):
            for statement in binding.value.body:
                if isinstance(statement, ast.Return) and statement.value is not None:
                    yield statement.value
        elif isinstance(binding.value, ast.expr):
            yield binding.value
