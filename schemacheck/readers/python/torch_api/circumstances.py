"""What the tests on the way to a declaration or a kernel say about it."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable
from typing import cast

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, Condition, all_of, any_of, unknown_test
from schemacheck.readers.python.if_tests import (
    ANY_MAY_BE_MISSING,
    ERRORS_OF_A_KERNEL,
    LookupResult,
    catches_missing_operator,
)
from schemacheck.readers.python.interpreter.guards import CERTAIN, Fork, Guard, all_guards, any_guard, outcomes_in
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import operators
from schemacheck.readers.python.interpreter.syntax.shapes import names_in
from schemacheck.readers.python.interpreter.values import MISSING, Choice, Unknown, Value, cases

_Meaning = Callable[[Fork, bool], Condition]


class Circumstances(Struct, frozen=True):
    # When the place is reached. Tests of local values count, by their text.
    condition: Condition = ALWAYS
    # The same by those tests alone that mean one thing all over a build.
    build_condition: Condition = ALWAYS
    # False if the tests contradict each other, as for a name from one arm with a schema from the other.
    is_possible: bool = True
    # `build_condition` is the whole truth: the place is reached whenever it holds, and no `try` hides an error there.
    is_exact: bool = True
    # Any operator may be missing here. If not, those that a `hasattr` has found still may.
    may_be_missing: bool = False
    found_operators: frozenset[str] = frozenset()
    under_version_test: bool = False
    # It is reached only if the dispatcher has, or lacks, some kernel.
    asks_for_kernel: bool = False
    # The lines of the tests that call something, and so may give another answer each time.
    calling_tests: tuple[int, ...] = ()


class _Facts(Struct, frozen=True):
    """What kind of test a fork is."""

    tests_the_build: bool = False
    tests_local_values: bool = False
    looks_for_operator: bool = False
    lets_operator_be_missing: bool = False
    tests_torch_version: bool = False
    asks_for_kernel: bool = False
    calls: bool = False


def circumstances_of(machine: Machine) -> Circumstances:
    """Those of the point that the interpreter has reached."""
    guard = machine.whole_guard
    outcomes = outcomes_in(guard)
    if not outcomes:
        return Circumstances()
    machine.spend(len(outcomes))
    forks = list(dict.fromkeys(outcome.fork for outcome in outcomes if outcome.fork))
    facts = [_facts_of(fork) for fork in forks]
    build_forks = [fork for fork in forks if _facts_of(fork).tests_the_build]
    meanings = {(one.fork, one.outcome): _meaning(machine, one.fork, one.outcome) for one in outcomes if one.fork}

    def meaning(fork: Fork, outcome: bool) -> Condition:
        return meanings[fork, outcome]

    def build_meaning(fork: Fork, outcome: bool) -> Condition:
        return meaning(fork, outcome) if fork in build_forks else ALWAYS

    condition = _translated(guard, meaning)
    build_condition = _translated(guard, build_meaning)
    if not condition.can_hold():
        # A local name may have had another value at each test.
        condition = build_condition
    lookups = [_lookup_result(fork, outcome) for fork, outcome in meanings if _facts_of(fork).lets_operator_be_missing]
    return Circumstances(
        condition=simplified(condition),
        build_condition=simplified(build_condition),
        is_possible=build_condition.can_hold() and _can_be_reached(guard),
        is_exact=all(outcome.fork in build_forks for outcome in outcomes),
        may_be_missing=any(lookup.any_may_be_missing for lookup in lookups) or _may_hide_a_lookup(facts),
        found_operators=frozenset(op for lookup in lookups for op in lookup.found),
        under_version_test=any(fact.tests_torch_version for fact in facts),
        asks_for_kernel=any(fact.asks_for_kernel for fact in facts),
        calling_tests=tuple(fork.node.lineno for fork in forks if _facts_of(fork).calls),
    )


def _may_hide_a_lookup(facts: list[_Facts]) -> bool:
    """Beside a `hasattr` on `torch.ops`, a test of local values is often the next step of the same search."""
    has_lookup = any(fact.looks_for_operator and not fact.asks_for_kernel for fact in facts)
    return has_lookup and any(fact.tests_local_values for fact in facts)


def _lookup_result(fork: Fork, outcome: bool) -> LookupResult:
    if isinstance(fork.node, ast.Try | ast.TryStar):
        return ANY_MAY_BE_MISSING
    return fork.source.text.if_tests.lookup_result(fork.node, outcome, fork.is_local)


def _can_be_reached(guard: Guard) -> bool:
    """False if a fork would have to go both ways, as where a test has ruled out the very value that is used."""
    numbers: dict[Fork, int] = {}

    def went(fork: Fork, outcome: bool) -> Condition:
        test = unknown_test(str(numbers.setdefault(fork, len(numbers))))
        return test if outcome else ~test

    def went_with_its_values(fork: Fork, outcome: bool) -> Condition:
        return went(fork, outcome) & _translated(_when_values_give(fork, fork.node, outcome), went)

    return _translated(guard, went_with_its_values).can_hold()


def _when_values_give(fork: Fork, test: ast.AST, outcome: bool) -> Guard:
    """What holds if a test comes out so, by the options of its values. After `if ok:`, some arm has set `ok`."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _when_values_give(fork, test.operand, not outcome)
    if isinstance(test, ast.BoolOp):
        parts = [_when_values_give(fork, part, outcome) for part in test.values]
        return all_guards(parts) if isinstance(test.op, ast.And) == outcome else any_guard(parts)
    value = fork.operands.get(test) if isinstance(test, ast.expr) else None
    if not isinstance(value, Choice):
        return CERTAIN
    return any_guard(case.guard for case in cases(value) if operators.truth(case.value) in (outcome, None))


def simplified(condition: Condition) -> Condition:
    """Arms that together cover every build are no condition."""
    return ALWAYS if ALWAYS.implies(condition) else condition


def _translated(guard: Guard, meaning: _Meaning) -> Condition:
    if guard.fork is not None:
        return meaning(guard.fork, guard.outcome)
    parts = [_translated(part, meaning) for part in guard.parts]
    return all_of(parts) if guard.needs_all else any_of(parts)


def _facts_of(fork: Fork) -> _Facts:
    """They follow from the text alone, and a wrapper's tests are met once for each of its callers."""
    known = fork.source.facts_of_tests
    if fork.node not in known:
        known[fork.node] = _read_facts(fork)
    return cast(_Facts, known[fork.node])


def _read_facts(fork: Fork) -> _Facts:
    test, text = fork.node, fork.source.text
    if not isinstance(test, ast.expr):
        return _Facts(lets_operator_be_missing=catches_missing_operator(test, ERRORS_OF_A_KERNEL))
    if_tests = text.if_tests
    looks_for_operator = if_tests.looks_for_operator(test, fork.is_local)
    is_steady = if_tests.is_steady(test, lambda name: fork.is_local(name) or name in text.declared_global)
    return _Facts(
        tests_the_build=is_steady and not looks_for_operator,
        tests_local_values=not is_steady and not looks_for_operator,
        looks_for_operator=looks_for_operator,
        lets_operator_be_missing=looks_for_operator and if_tests.lets_operator_be_missing(test, fork.is_local),
        tests_torch_version=if_tests.tests_torch_version(test, fork.is_local),
        asks_for_kernel="has_kernel" in if_tests.text_of(test),
        calls=any(isinstance(node, ast.Call) for node in ast.walk(test)),
    )


def _meaning(machine: Machine, fork: Fork, outcome: bool) -> Condition:
    if isinstance(fork.node, ast.expr):
        return _meaning_of_test(machine, fork, fork.node, outcome)
    packages = _optional_packages(fork.node)
    if not packages:
        return ALWAYS if outcome else unknown_test("a `try` fails")
    imported = all_of(unknown_test(f"{package} can be imported") for package in packages)
    return imported if outcome else ~imported


def _optional_packages(node: ast.Try | ast.TryStar) -> list[str]:
    """The packages without which a `try` skips its body and goes on."""
    if all(isinstance(handler.body[-1], ast.Raise) for handler in node.handlers):
        return []
    modules = []
    for statement in node.body:
        if isinstance(statement, ast.Import):
            modules += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            modules.append(statement.module)
    packages = {module.partition(".")[0] for module in modules}
    return sorted(packages - {"torch"} - sys.stdlib_module_names)


def _meaning_of_test(machine: Machine, fork: Fork, test: ast.expr, outcome: bool) -> Condition:
    """When `test` comes out as `outcome`."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _meaning_of_test(machine, fork, test.operand, not outcome)
    if isinstance(test, ast.BoolOp):
        parts = [_meaning_of_test(machine, fork, part, outcome) for part in test.values]
        return all_of(parts) if isinstance(test.op, ast.And) == outcome else any_of(parts)
    if_tests = fork.source.text.if_tests
    looks_for_operator = _facts_of(fork).looks_for_operator and if_tests.looks_for_operator(test, fork.is_local)
    if looks_for_operator or _asks_if_done_already(fork, test):
        # `if not hasattr(torch.ops.ns, "f"): define(...)` leaves the operator there either way.
        return ALWAYS
    condition = if_tests.condition(test, fork.is_local)
    if not outcome:
        condition = ~condition
    verdict = _verdict(machine, fork, test)
    if verdict is None or not condition.can_hold():
        return condition
    if verdict == outcome:
        return ALWAYS
    # Other code may set a flag, so what it switches off is not gone for certain.
    return unknown_test(f"{if_tests.text_of(test)} is changed to {outcome}")


def _asks_if_done_already(fork: Fork, test: ast.expr) -> bool:
    """`if not _REGISTERED` in the function that sets that flag, or `if name not in _SEEN` where functions add to it."""
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.In | ast.NotIn):
        return not fork.source.text.grown_in_functions.isdisjoint(names_in(test.comparators[0]))
    return isinstance(test, ast.Name) and test.id in fork.outer_names


def _verdict(machine: Machine, fork: Fork, test: ast.expr) -> bool | None:
    """Which way a simple test goes, once the constants of other files are read."""
    value = fork.operands.get(test, MISSING)
    changeable = fork.source.text.declared_global
    if value is MISSING or (changeable and not changeable.isdisjoint(names_in(test))):
        return None
    if isinstance(test, ast.Compare) and isinstance(value, Unknown) and len(value.parts) == 2:
        return _compared(machine, type(test.ops[0]).__name__, *value.parts)
    return operators.truth(machine.force(value))


def _compared(machine: Machine, operator: str, left: Value, right: Value) -> bool | None:
    return operators.truth(operators.compare(machine, operator, machine.force(left), machine.force(right)))
