"""Generated calls and kernels: `lint` must report exactly those that fail on real operators."""

import itertools
import os
import random
from typing import NamedTuple

import torch

import schemacheck
from tests.support.strategies import PLAIN

EXAMPLES = int(os.environ.get("EXAMPLES", "1500"))
NAMES = ["a", "b", "c", "d", "e"]
# A type, its default in a schema, that value in Python, and another value.
TYPES = [
    ("int", "1", "1", "2"),
    ("SymInt", "0", "0", "3"),
    ("float", "0.5", "0.5", "1.5"),
    ("bool", "False", "False", "True"),
    ("str", "'a'", "'a'", "'b'"),
    ("Scalar", "1", "1", "2.5"),
    ("int[]", "[]", "[]", "[1, 2]"),
    ("int[2]", "1", "[1, 1]", "[2, 3]"),
    ("int?", "None", "None", "4"),
    ("Tensor?", "None", "None", "x"),
]
LITERALS = [
    *("None", "0", "3", "True", "2.5", "2j", "'cpu'", "''", "[]", "()", "[1, 2]", "(1, 2)", "[1.5]", "(1, 2.5)"),
    *("[True, False]", "['a']", "[None]", "[[1]]", "[1, 'a']"),
]


class Argument(NamedTuple):
    name: str
    type: str
    default: str | None
    keyword_only: bool
    # In Python.
    usual_value: str
    other_value: str


def draw_arguments(rng):
    count = rng.randint(0, 4)
    first_keyword = rng.randint(0, 2 * count)
    arguments = []
    for index, name in enumerate(rng.sample(NAMES, count)):
        type_, default, usual, other = rng.choice(TYPES)
        keyword_only = index >= first_keyword
        follows_default = any(one.default for one in arguments)
        needs_default = follows_default and not keyword_only and not type_.endswith("]")
        has_default = needs_default or rng.random() < 0.4
        arguments.append(Argument(name, type_, default if has_default else None, keyword_only, usual, other))
    return arguments


def schema_of(name, arguments, returns="Tensor"):
    parts = ["Tensor x"]
    for argument in arguments:
        if argument.keyword_only and "*" not in parts:
            parts.append("*")
        parts.append(f"{argument.type} {argument.name}" + (f"={argument.default}" if argument.default else ""))
    return f"{name}({', '.join(parts)}) -> {returns}"


def run_and_lint(tmp_path, namespace, lines, rule):
    """Runs the source for real, and returns its variables and the operators that `lint` finds an error in."""
    source = "\n".join(["import torch", f"lib = torch.library.Library('{namespace}', 'FRAGMENT')", *lines, ""])
    (tmp_path / "ops.py").write_text(source)
    variables = {"x": torch.ones(2, 2)}
    exec(source, variables)
    result = schemacheck.lint(tmp_path / "ops.py")
    assert result.summary.uses.checked == result.summary.uses.found > 0
    assert {problem.rule for problem in result.problems} == {rule}
    return variables, {problem.op.partition("::")[2].partition(".")[0] for problem in result.problems}


def fails(code, variables):
    try:
        eval(code, variables)
    except (RuntimeError, TypeError, ValueError, IndexError, AttributeError):
        return True
    return False


def draw_parameters(rng, arguments):
    """The signature that fits, after a few edits. It may not be valid Python."""
    parts = ["x"]
    for argument in arguments:
        if argument.keyword_only and "*" not in parts:
            parts.append("*")
        parts.append(argument.name + ("=None" if argument.default else ""))
    for _ in range(rng.randint(0, 3)):
        index = rng.randrange(len(parts))
        name = parts[index].partition("=")[0]
        edit = rng.choice(["drop", "insert", "replace", "move"])
        if edit == "drop" and len(parts) > 1:
            del parts[index]
        elif edit == "insert":
            parts.insert(index + 1, rng.choice(["*", "/", "*args", "**kwargs", "more", "more=1"]))
        elif edit == "replace":
            parts[index] = rng.choice([name, f"{name}=None", "other", "other=None"])
        elif edit == "move":
            parts.insert(rng.randrange(len(parts)), parts.pop(index))
    return ", ".join(parts)


def draw_valid_parameters(rng, arguments):
    while True:
        parameters = draw_parameters(rng, arguments)
        try:
            compile(f"def kernel({parameters}): ...", "", "exec")
        except SyntaxError:
            continue
        return parameters


def every_call(arguments):
    """Each argument has its default's value or another, since that decides what the dispatcher passes."""
    choices = [[f"{one.name}={one.usual_value}", f"{one.name}={one.other_value}"] for one in arguments]
    return [", ".join(["x", *values]) for values in itertools.product(*choices)]


REGISTRATIONS = [
    "lib.impl('{name}', lambda *args, **kwargs: {name}(*args, **kwargs), 'Meta')",
    "torch.library.register_fake('kernels::{name}', {name}, lib=lib)",
    "torch.library.register_kernel('kernels::{name}', 'meta', {name}, lib=lib)",
    "lib.impl('{name}', {name}, 'Meta')",
    "lib.impl('{name}', {name}, 'Meta', with_keyset=True)",
]


def test_kernels(tmp_path):
    rng = random.Random(1)
    lines, cases = ["result = torch.ones(1, device='meta')"], {}
    for name in (f"f{number}" for number in range(EXAMPLES // 2)):
        arguments, registration = draw_arguments(rng), rng.choice(REGISTRATIONS)
        parameters = draw_valid_parameters(rng, arguments)
        if "keyset" in registration and rng.random() < 0.7:
            parameters = f"keys, {parameters}"
        returns, returned = "Tensor", "result"
        if rng.random() < 0.2:
            returns = rng.choice(["Tensor", "Tensor?", "Tensor[]", "(Tensor, Tensor)", "(Tensor, Tensor, Tensor)"])
            # Torch reads past the end of its own list for a tuple that is too long.
            returned = "result, " * rng.randint(1, max(2, returns.count("Tensor")))
        case = [f"lib.define({schema_of(name, arguments, returns)!r})", f"def {name}({parameters}): return {returned}"]
        case.append(registration.format(name=name))
        lines += case
        # Torch lets a short tuple through, and it is the caller that fails to unpack it.
        unpacking = f"[{returns.count(',')}].shape" if "," in returns else ""
        cases[name] = (case, [f"torch.ops.kernels.{name}({call}){unpacking}" for call in every_call(arguments)])

    variables, reported = run_and_lint(tmp_path, "kernels", lines, "kernel-mismatch")
    variables["x"] = variables["result"]
    for name, (case, calls) in cases.items():
        some_call_fails = any(fails(call, variables) for call in calls)
        assert (name in reported) == some_call_fails, case
    assert 0.25 < len(reported) / len(cases) < 0.75


def draw_call(rng, arguments):
    """A call that fits, after a few edits."""
    by_place = rng.randint(0, sum(not one.keyword_only for one in arguments))
    values = [f"{one.other_value}" for one in arguments[:by_place]]
    keywords = {one.name: one.other_value for one in arguments[by_place:] if not one.default or rng.random() < 0.5}
    for _ in range(rng.randint(0, 2)):
        edit = rng.choice(["drop value", "add value", "drop keyword", "add keyword"])
        if edit == "drop value" and values:
            del values[rng.randrange(len(values))]
        elif edit == "add value":
            values.insert(rng.randint(0, len(values)), rng.choice(LITERALS))
        elif edit == "drop keyword" and keywords:
            del keywords[rng.choice(list(keywords))]
        elif edit == "add keyword":
            keywords[rng.choice(NAMES)] = rng.choice(LITERALS)
    return ", ".join(["x", *values, *(f"{name}={value}" for name, value in keywords.items())])


def test_calls(tmp_path):
    rng = random.Random(2)
    lines, cases = [], {}
    for name in (f"f{number}" for number in range(EXAMPLES)):
        overloads = {name: draw_arguments(rng)}
        if rng.random() < 0.4:
            overloads[f"{name}.other"] = draw_arguments(rng)
        callee = rng.choice([name, f"{name}.default", *overloads])
        # Only literals can be judged, so a tensor that may land on another type is replaced.
        call = draw_call(rng, rng.choice(list(overloads.values()))).replace(", x", ", None").replace("=x", "=None")
        case = [f"lib.define({schema_of(overload, arguments)!r})" for overload, arguments in overloads.items()]
        case += [f"lib.impl('{overload}', lambda x, *a, **k: x, 'CPU')" for overload in overloads]
        case.append(f"def call_{name}(): return torch.ops.calls.{callee}({call})")
        lines += case
        cases[name] = case

    variables, reported = run_and_lint(tmp_path, "calls", lines, "call-mismatch")
    for name, case in cases.items():
        assert (name in reported) == fails(f"call_{name}()", variables), case
    assert 0.25 < len(reported) / len(cases) < 0.75


# Each gives the operator `{}`, since `yes` is true and `no` is None.
WAYS_TO_AN_OPERATOR = [
    "({})",
    "({} if yes else None)",
    "(None if no else {})",
    "(yes and {})",
    "({} or None)",
    "(None or {})",
    "(chosen := {})",
    "torch.compiler.allow_in_graph({})",
    "torch.compile({}, backend='eager')",
]


def test_calls_through_expressions_that_give_an_operator(tmp_path):
    lines, names = ["yes, no = True, None"], []
    for inner, outer, is_named, arguments in itertools.product(
        WAYS_TO_AN_OPERATOR, WAYS_TO_AN_OPERATOR, (False, True), ("x, k=1", "x, j=1")
    ):
        name = f"f{len(names)}"
        names.append(name)
        callee = outer.format(inner.format(f"torch.ops.ways.{name}"))
        body = f"op = {callee}\n    op({arguments})" if is_named else f"{callee}({arguments})"
        lines.append(f"lib.define('{name}(Tensor x, int k) -> Tensor')")
        lines.append(f"lib.impl('{name}', lambda x, k: x + k, 'CompositeImplicitAutograd')")
        lines.append(f"def call_{name}():\n    {body}")

    variables, reported = run_and_lint(tmp_path, "ways", lines, "call-mismatch")
    assert reported == {name for name in names if fails(f"call_{name}()", variables)}
    assert len(reported) == len(names) / 2


def test_no_literal_that_torch_takes_is_reported(tmp_path):
    """Every type with every literal. Some pairs are not judged, so not all that fail are reported."""
    lines, cases = [], {}
    for number, (type_, literal) in enumerate(itertools.product(PLAIN, LITERALS)):
        name = f"f{number}"
        cases[name] = (type_, literal)
        lines.append(f"lib.define('{name}(Tensor x, {type_} k) -> Tensor')")
        lines.append(f"lib.impl('{name}', lambda x, k: x, 'CompositeImplicitAutograd')")
        lines.append(f"def call_{name}(): return torch.ops.literals.{name}(x, {literal})")

    variables, reported = run_and_lint(tmp_path, "literals", lines, "call-mismatch")
    failing = {name for name in cases if fails(f"call_{name}()", variables)}
    assert [cases[name] for name in reported - failing] == []
    assert len(reported) > 0.9 * len(failing)
