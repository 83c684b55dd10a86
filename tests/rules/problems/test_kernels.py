"""Python kernels against their schemas. tests/with_torch/test_uses.py holds the same rule to real torch."""

import pytest

from tests.rules.problems.linting import library, messages, problems, uses_checked
from tests.support.project import cpp


def fake(schema, parameters, body="return x"):
    return library(schema, code=f"@torch.library.register_fake('m::f')\ndef fake({parameters}):\n    {body}")


@pytest.mark.parametrize(
    ("arguments", "wrong", "message", "right"),
    [
        ("int k", "x", "Every call fails, as {} takes 1 of the 2 positional arguments.", "x, renamed"),
        ("int k=0", "x", "A call that sets `k` fails, as {} takes 1 of the 2 positional arguments.", "x, *rest"),
        ("int k=0", "x, **more", "A call that sets `k` fails, as {} takes 1 of the 2 positional arguments.", "*a"),
        ("int k=0", "x, *, k=0", "A call that sets `k` fails, as {} takes 1 of the 2 positional arguments.", "x, k=1"),
        (
            "int j=0, int k=0",
            "x, k=0",
            "A call that sets `k` fails, as {} takes 2 of the 3 positional arguments (it lacks `j`).",
            "x, k=0, j=0",
        ),
        (
            "int k=0",
            "x, k",
            "A call that leaves `k` at the schema's default fails, as {} has no default there.",
            "x, k=None",
        ),
        (
            "int j=0, int[] sizes, int k=0",
            "x, j, sizes, k",
            "A call that leaves `k` at the schema's default fails, as {} has no default there.",
            "x, j, sizes, k=0",
        ),
        (
            "*, int k=0",
            "x, *, k",
            "A call that leaves `k` at the schema's default fails, as {} has no default there.",
            "x, k=0",
        ),
        (
            "*, int k=0",
            "x, renamed=0",
            "A call that sets `k` fails, as {} has no parameter for the keyword `k`.",
            "x, **more",
        ),
        ("*, int k", "x, k=0, /", "Every call fails, as {} has no parameter for the keyword `k`.", "x, /, k"),
        ("int j, *, int k", "x, k", "Every call fails, as {} gets `k` both by place and by name.", "x, k, /, **more"),
        ("int k", "x, k, more", "Every call fails, as {} requires `more`, which it is never given.", "x, k, more=1"),
        (
            "*, Tensor output",
            "x, *, out",
            "Every call fails, as {} has no parameter for the keyword `output`, and requires `out`, which it is never "
            "given.",
            "x, output",
        ),
    ],
)
def test_a_signature_that_fails_and_one_beside_it_that_does_not(project, arguments, wrong, message, right):
    schema = f"f(Tensor x, {arguments}) -> Tensor"
    assert messages(project, fake(schema, wrong)) == [message.format("the fake kernel")]
    assert messages(project, fake(schema, right)) == []
    assert uses_checked(project) == "1 of 1"


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ("int k=1, str mode='a', Tensor? bias=None", 'x, k=1, mode="a", bias=None'),
        ("int[2] size=1, *, bool fast=False, int n", "x, size=[1, 1], *, fast=False, n"),
        ("int j=0, int[] sizes", "x, j, sizes"),
        ("ScalarType dtype=float16, Layout layout=strided", "x, dtype=torch.float16, layout=torch.strided"),
        ("int from, *, int lambda", "x, from_, **kwargs"),
    ],
)
def test_the_fix_is_a_signature_that_fits(project, arguments, wanted):
    schema = f"f(Tensor x, {arguments}) -> Tensor"
    (problem,) = problems(project, fake(schema, "x"))
    assert problem["fix"] == f"Give it the signature `def fake({wanted})`."
    assert problems(project, fake(schema, wanted)) == []


@pytest.mark.parametrize(
    ("returns", "wrong", "right"),
    [
        ("Tensor", "return x, x", "return x"),
        ("Tensor", "return (x,)", "return pair(x)"),
        ("()", "return x, x", "return"),
        ("(Tensor, Tensor)", "return x, x, x", "return x, x"),
        ("(Tensor, Tensor)", "return (x,)", "return (x, *rest)"),
        ("(Tensor, Tensor)", "if a: return (x,)\n    return x, x, x", "if a: return (x,)\n    return x, x"),
        ("((int, int))", "return 1, 2, 3", "return 1, 2"),
    ],
)
def test_returned_tuples(project, returns, wrong, right):
    schema = f"f(Tensor(a!) x) -> {returns}"
    (problem,) = problems(project, fake(schema, "x", wrong))
    assert ", as the fake kernel returns a tuple of " in problem["message"]
    assert problem["fix"].startswith("Return ")
    assert problems(project, fake(schema, "x", right)) == []


def test_a_tuple_may_be_returned_for_a_list(project):
    assert problems(project, fake("f(Tensor x) -> Tensor[]", "x", "return x, x")) == []


@pytest.mark.parametrize(("parameters", "fixes"), [("keys, x", []), ("x", ["lambda keyset, x: ..."])])
def test_with_keyset_adds_a_first_parameter(project, parameters, fixes):
    source = library("f(Tensor x) -> Tensor", code=f"lib.impl('f', lambda {parameters}: x, 'CPU', with_keyset=True)")
    assert [problem["fix"].split("`")[1] for problem in problems(project, source)] == fixes


def test_the_places_are_the_function_and_the_declaration(project):
    code = "import torch\ndef kernel(x): ...\n\ntorch.library.register_fake('m::f', kernel)"
    (problem,) = problems(project, {"ops.cpp": cpp("f(Tensor x, int k) -> Tensor"), "a.py": code})
    assert (problem["location"]["path"], problem["location"]["line"]) == ("a.py", 2)
    assert (problem["declared_at"]["path"], problem["declared_at"]["line"]) == ("ops.cpp", 2)
    assert "def kernel(x)\n" in project.run("lint").out


def test_a_kernel_serves_one_overload_and_need_fit_only_one_of_its_declarations(project):
    assert (
        len(problems(project, fake("f(Tensor x, int k) -> Tensor", "x") + "lib.define('f.one(Tensor x) -> Tensor')"))
        == 1
    )
    assert problems(project, {"ops.cpp": cpp("f(Tensor x) -> Tensor")}, "--level declarations-differ=off") == []
