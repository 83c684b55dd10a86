"""Long schemas, calls and prose stay readable."""

import ast

import pytest

from schemacheck.reports.terminal import Terminal
from tests.support.project import CHECK, cpp

ARGUMENTS = [f"Tensor argument_{number}" for number in range(12)]
PLAIN = Terminal(colour=False, width=60, fold=True)


def schema(arguments, returns="Tensor"):
    return f"m::f({', '.join(arguments)}) -> {returns}"


def test_a_long_change_is_one_argument_a_line_with_the_rest_folded():
    new = [*ARGUMENTS[:6], "int added", *ARGUMENTS[6:11], "Tensor? argument_11"]
    assert list(PLAIN.change(schema(ARGUMENTS), schema(new, "()"))) == [
        "    m::f(",
        "        Tensor argument_0,",
        "        <4 more arguments>",
        "        Tensor argument_5,",
        "  +     int added,",
        "        Tensor argument_6,",
        "        <3 more arguments>",
        "        Tensor argument_10,",
        "  -     Tensor argument_11,",
        "  +     Tensor? argument_11,",
        "  - ) -> Tensor",
        "  + ) -> ()",
    ]


def test_an_argument_that_a_problem_is_about_is_never_folded_away():
    lines = list(PLAIN.schema(schema(ARGUMENTS), label="", about=["argument_5"]))
    assert "    Tensor argument_5," in lines and "    Tensor argument_8," not in lines


def test_a_wrapped_call_is_still_python():
    call = f"torch.ops.m.f({', '.join(f'k{number}=1' for number in range(30))})"
    lines = PLAIN.code(f"{call}  # now runs with another value for every one of its thirty arguments", label="")
    assert max(map(len, lines)) <= 60
    assert ast.dump(ast.parse("\n".join(lines))) == ast.dump(ast.parse(call))


@pytest.mark.parametrize("more", ["", "--verbose"])
def test_no_line_of_a_report_passes_100_columns(project, more):
    old = f"{schema(ARGUMENTS)}\n{schema(ARGUMENTS).replace('::f', '::gone')}"
    out = project.sides(old, schema(["int first", *ARGUMENTS])).run(f"{CHECK} {more}").out
    assert max(map(len, out.splitlines())) <= 100
    assert ("more arguments>" in out) == (not more)


def test_what_has_long_been_unresolved_or_unset_is_only_counted(project):
    project.commit({"ops.cpp": cpp("f() -> ()") + "TORCH_LIBRARY(TORCH_EXTENSION_NAME, m) { m.def(make()); }"})
    project.commit({"more.cpp": cpp("g() -> ()", namespace="TORCH_EXTENSION_NAME")})
    counts = "1 unresolved, no --define for TORCH_EXTENSION_NAME"
    assert project.run("check --against git:HEAD").out == f"Passed: 2 operators checked against git:HEAD ({counts}).\n"
    verbose = project.run("check --against git:HEAD --verbose").out
    assert "unresolved: ops.cpp:4" in verbose and "--define TORCH_EXTENSION_NAME=NAME" in verbose


def test_the_base_is_suggested_only_where_the_baseline_may_be_ahead(project):
    project.commit({"ops.cpp": cpp("f() -> ()")}).git("branch behind")
    project.commit({"ops.cpp": cpp("f() -> ()", "g() -> ()")})
    project.git("switch behind")
    assert "--base" in project.run("check --against git:main").out
    run = project.write({"ops.cpp": cpp("h() -> ()")}).run("check --against git:main...")
    assert run.status == 1 and "--base" not in run.out
