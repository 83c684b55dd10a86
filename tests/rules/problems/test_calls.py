"""Calls against their schemas. tests/with_torch/test_uses.py holds the same rule to real torch."""

import pytest

from tests.rules.problems.linting import library, messages, problems, uses_checked, verdicts
from tests.support.project import cpp

F = "f(Tensor x, int k, float scale=1.0, *, str mode='a') -> Tensor"
OUT = "f.out(Tensor x, int k, *, Tensor(a!) out) -> Tensor(a!)"


def calling(call, *schemas):
    return library(*schemas, code=f"def use(x, rest, more): return torch.ops.m.{call}")


@pytest.mark.parametrize(
    ("wrong", "message", "fix", "right"),
    [
        ("x", "does not pass `k`, which has no default", "Pass `k` in the call", "x, k=1"),
        ("x, 1, 2, 3, 4", "passes 5 arguments by position, and the schema takes 3", "Drop 2 positional", "x, 1, 2"),
        ("x, 1, 2, 'b'", "passes `mode` by position, which the schema takes only by name", "Pass `mode` by", "x, 1"),
        ("x, 1, fast=1", "passes `fast`, which the schema does not have", "Drop `fast`", "x, 1, mode='b'"),
        ("x, 1, k=1", "passes `k` twice", "Pass `k` by position or by name", "k=1, x=x"),
        ("x, 1.5", "passes `1.5` for `k`, which is `int`", "Pass a value of type `int`", "x, True"),
        ("x, None", "passes `None` for `k`, which is `int`", "Pass a value of type `int`", "None, 1"),
        ("2, 1", "passes `2` for `x`, which is `Tensor`", "Pass a value of type `Tensor`", "two, -1"),
        ("*rest, gone=1", "passes `gone`, which the schema does not have", "Drop `gone`", "*rest, mode='b'"),
        ("x, 'a', **more", 'passes `"a"` for `k`, which is `int`', "Pass a value", "x, **more"),
        ("*rest, x, x, x, x, x", "passes 5 arguments by position, and the schema takes 3", "Drop 2", "*rest, 'a'"),
    ],
)
def test_a_call_that_fails_and_one_beside_it_that_does_not(project, wrong, message, fix, right):
    (problem,) = problems(project, calling(f"f({wrong})", F))
    assert (problem["level"], problem["rule"], problem["message"]) == ("error", "call-mismatch", f"The call {message}.")
    assert problem["fix"].startswith(fix)
    assert problems(project, calling(f"f({right})", F)) == []


@pytest.mark.parametrize(
    ("call", "ops"),
    [
        ("f(x, 1, out=x)", []),
        ("f.out(x, 1, out=x)", []),
        ("f.default(x, 1, out=x)", ["m::f"]),
        ("f.out(x, 1)", ["m::f.out"]),
        ("f(x, 1, 2.0, out=x)", ["m::f"]),
    ],
)
def test_a_call_may_take_any_overload_unless_it_names_one(project, call, ops):
    assert [problem["op"] for problem in problems(project, calling(call, F, OUT))] == ops


def test_the_nearest_overload_is_shown(project):
    (problem,) = problems(project, calling("f(x, 'a', out=x)", F, OUT))
    assert problem["message"].startswith("None of the 2 overloads accepts the call: against the nearest, m::f.out, ")
    assert problem["schema"] == f"m::{OUT}"


@pytest.mark.parametrize(
    ("call", "nearest", "fix"),
    [
        ("add(x)", "aten::add.Scalar", "Pass `other` in the call."),
        ("relu(x, 1)", "aten::relu", "Drop 1 positional argument from the call."),
    ],
)
def test_the_nearest_of_pytorchs_overloads_is_one_that_was_likely_meant(project, call, nearest, fix):
    (problem,) = problems(project, f"import torch\ntorch.ops.aten.{call}", "--with torch:2.13")
    assert (problem["schema"].partition("(")[0], problem["fix"]) == (nearest, fix)


def test_a_library_with_only_the_out_form_may_rely_on_another_for_the_rest(project):
    assert (problems(project, calling("f(x, 1)", OUT)), uses_checked(project)) == ([], "0 of 1")
    assert verdicts(project, calling("f(x, out=x)", OUT)) == ["error call-mismatch"]


@pytest.mark.parametrize(("call", "count"), [("add.Tensor(x, 2)", 0), ("add(x, x, alpha=2)", 0), ("mm(x, 2)", 1)])
def test_only_some_of_pytorchs_operators_take_a_number_for_a_tensor(project, call, count):
    assert len(problems(project, f"import torch\ntorch.ops.aten.{call}", "--with torch:2.13")) == count


def test_a_name_that_may_stand_for_something_else_counts_only_when_it_fits(project):
    code = "op = torch.ops.m.f if fast else other\nop(x)\nop(x, 1)"
    assert (problems(project, library(F, code=code)), uses_checked(project)) == ([], "1 of 2")


def test_a_declaration_that_has_only_a_name_may_be_the_one_that_is_meant(project):
    files = {"ops.py": calling("f(x)", F), "ops.cpp": 'TORCH_LIBRARY_FRAGMENT(m, m) { m.def("f.other", unknown); }'}
    assert (messages(project, files), uses_checked(project)) == ([], "0 of 1")


@pytest.mark.parametrize(
    ("test", "count"), [("torch.version.hip", 0), ("not torch.version.hip", 1), ("torch.version.cuda", 0)]
)
def test_a_call_is_held_to_the_declarations_of_its_own_build(project, test, count):
    code = f"""
        if torch.version.hip:
            lib.define("f(Tensor x) -> Tensor")
        else:
            lib.define("f(Tensor x, int k) -> Tensor")
        def use(x):
            if {test}:
                torch.ops.m.f(x)
    """
    assert len(problems(project, library(code=code))) == count


@pytest.mark.parametrize(("call", "count"), [("aten.relu()", 0), ("m.f()", 1)])
def test_a_test_of_torchs_version_excuses_only_pytorchs_operators(project, call, count):
    files = {"ops.cpp": cpp(F), "a.py": f"import torch\nif torch.__version__ < '2':\n    torch.ops.{call}"}
    assert len(problems(project, files, "--with torch:2.13")) == count
