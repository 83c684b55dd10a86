"""Mutation testing: makes small faults in the given modules, and lists those that no test notices.

    python -m tests.mutants schemacheck/schema/subtyping.py -- tests/schema/test_subtyping.py

What follows `--` goes to pytest. Cosmic Ray makes the mutants. Each is tried in a fork of one warm pytest process, on
the tests that reach its line, so no file is ever changed. Only the bodies of functions are mutated.
"""

import ast
import gc
import importlib
import os
import signal
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

import pytest
from _pytest.runner import runtestprotocol
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.operator import Operator
from cosmic_ray.operators.provider import OperatorProvider

from schemacheck.schema import tables
from tests.support.project import ROOT

# Cosmic Ray swaps each operator for every other. Most of those swaps only raise TypeError, or turn `==` into `is`.
COMPARISONS = "Eq_NotEq NotEq_Eq Is_IsNot IsNot_Is Lt_LtE Lt_GtE LtE_Lt LtE_Gt Gt_GtE Gt_LtE GtE_Gt GtE_Lt"
ARITHMETIC = "Add_Sub Sub_Add Sub_BitOr Mul_Add BitOr_BitAnd BitAnd_BitOr BitXor_BitAnd"
OPERATORS = [
    *(f"ReplaceComparisonOperator_{swap}" for swap in COMPARISONS.split()),
    *(f"ReplaceBinaryOperator_{swap}" for swap in ARITHMETIC.split()),
    *("ReplaceUnaryOperator_Delete_Not", "AddNot", "ReplaceTrueWithFalse", "ReplaceFalseWithTrue"),
    *("ReplaceAndWithOr", "ReplaceOrWithAnd", "ReplaceBreakWithContinue", "ReplaceContinueWithBreak"),
    *("NumberReplacer", "ZeroIterationForLoop"),
]
SECONDS_FOR_ONE_MUTANT = 30


class DropOperand(Operator):
    """Leaves one condition out of an `and` or an `or`, which Cosmic Ray has no operator for."""

    def mutation_positions(self, node):
        if node.type in ("and_test", "or_test"):
            for operand in node.children[::2]:
                yield operand.start_pos, operand.end_pos

    def mutate(self, node, index):
        prefix = node.get_first_leaf().prefix
        start = max(2 * index - 1, 0)
        del node.children[start : start + 2]
        node.get_first_leaf().prefix = prefix
        return node

    @classmethod
    def examples(cls):
        return ()


class Mutant(NamedTuple):
    path: Path
    line: int
    operator: Operator
    occurrence: int

    def source(self):
        return mutate_code(self.path.read_text(), self.operator, self.occurrence)

    def __str__(self):
        pairs = zip(self.path.read_text().splitlines(), self.source().splitlines(), strict=False)
        before, after = next(pair for pair in pairs if pair[0] != pair[1])
        return f"{os.path.relpath(self.path)}:{self.line}\n  - {before.strip()}\n  + {after.strip()}"


def mutants_of(path):
    text = path.read_text()
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    in_bodies = {line for node in functions for line in range(node.body[0].lineno, node.end_lineno + 1)}
    nodes = list(ast_nodes(get_ast(text)))
    for operator in [DropOperand(), *(OperatorProvider()[name]() for name in OPERATORS)]:
        places = [(node, start) for node in nodes for start, _ in operator.mutation_positions(node)]
        for occurrence, (node, (line, _)) in enumerate(places):
            if line in in_bodies and not is_annotation(node):
                yield Mutant(path, line, operator, occurrence)


def is_annotation(node):
    declaration = node.search_ancestor("annassign")
    return declaration is not None and node.start_pos < declaration.children[1].end_pos


def named_code(code):
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant.co_qualname, constant
            yield from named_code(constant)


def clear_caches(caches):
    for cache in caches:
        cache.cache_clear()


def passes(item):
    return not any(report.failed for report in runtestprotocol(item, log=False))


class Runner:
    """A pytest plugin that takes over the running of the tests."""

    def __init__(self, paths):
        self.paths = paths
        self.tests_at = defaultdict(set)
        self.seconds = {}
        self.kills = Counter()

    def pytest_runtestloop(self, session):
        self.items = session.items
        self.measure()
        everything = gc.get_objects()
        self.functions = [one for one in everything if type(one) is FunctionType]
        # A cached result would hide the mutant. The parser's tables are slow to load, and depend on none.
        clear_caches(one for one in everything if is_our_cache(one) and one.__module__ != tables.__name__)
        gc.freeze()
        for path in self.paths:
            mutants = sorted(mutants_of(path), key=lambda mutant: mutant.line)
            survivors = [mutant for mutant in mutants if not self.is_killed(mutant)]
            killed = f"{os.path.relpath(path)}: {len(mutants) - len(survivors)} of {len(mutants)} mutants killed"
            print(*survivors, killed, sep="\n", flush=True)
        return True

    def measure(self):
        """Find the lines that each test reaches, and how long it takes."""
        files = {str(path) for path in self.paths}
        for path in self.paths:
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        caches = [one for one in gc.get_objects() if is_our_cache(one)]
        caches = [cache for cache in caches if cache.__wrapped__.__code__.co_filename in files]
        for index, item in enumerate(self.items):

            def trace(frame, _event, _argument, index=index):
                if frame.f_code.co_filename not in files:
                    return None
                self.tests_at[frame.f_code.co_filename, frame.f_lineno].add(index)
                return trace

            clear_caches(caches)
            start = time.process_time()
            sys.settrace(trace)
            has_passed = passes(item)
            sys.settrace(None)
            self.seconds[index] = time.process_time() - start
            if not has_passed:
                pytest.exit(f"{item.nodeid} fails with no mutant", 1)

    def is_killed(self, mutant):
        # A line inside a long expression may have no instruction of its own.
        reaching = self.tests_at[str(mutant.path), mutant.line] or self.tests_at[str(mutant.path), mutant.line - 1]
        tests = sorted(reaching, key=lambda index: self.seconds[index] / (1 + self.kills[index]) ** 2)
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            try:
                self.try_in_this_process(mutant, tests, writer)
            finally:
                os._exit(1)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            killer = pipe.read()
        if killer:
            self.kills[int(killer)] += 1
        return os.waitpid(child, 0)[1] != 0

    def try_in_this_process(self, mutant, tests, writer):
        """Exits with 0 if all the tests pass. An endless loop ends with a signal."""
        signal.setitimer(signal.ITIMER_PROF, SECONDS_FOR_ONE_MUTANT)
        mutated = dict(named_code(compile(mutant.source(), str(mutant.path), "exec")))
        for function in self.functions:
            code = function.__code__
            if code.co_filename == str(mutant.path) and "<" not in code.co_qualname:
                function.__code__ = mutated[code.co_qualname]
        for index in tests:
            if not passes(self.items[index]):
                os.write(writer, str(index).encode())
                os._exit(1)
        os._exit(0)


def is_our_cache(value):
    return type(value).__name__ == "_lru_cache_wrapper" and value.__module__.startswith("schemacheck.")


if __name__ == "__main__":
    dashes = sys.argv.index("--")
    runner = Runner([Path(name).resolve() for name in sys.argv[1:dashes]])
    options = ["-q", "--tb=native", "--capture=sys", "-p", "no:cacheprovider", "-o", "tmp_path_retention_policy=failed"]
    sys.exit(pytest.main([*options, *sys.argv[dashes + 1 :]], plugins=[runner]))
