"""Which problems count as the old ones after an edit."""

import pytest

from tests.rules.problems.linting import library

FAKE = "@torch.library.register_fake('m::f')\ndef _({}): ..."


def statuses(project, before, after):
    project.commit({"ops.py": before}).write({"ops.py": after})
    return [problem["status"] for problem in project.report("check --against git:HEAD")["problems"]]


def with_fake(arguments, parameters):
    return library(f"f(Tensor x, {arguments}) -> Tensor", code=FAKE.format(parameters))


@pytest.mark.parametrize(
    ("arguments", "parameters", "status"),
    [
        ("int j=0, int k=0", "x: Tensor", "inherited"),
        ("int j=0, int k=0", "renamed", "inherited"),
        ("int j=0, int k=0", "x, j=0", "inherited"),
        ("int j=0, int k=0, int n=0", "x, n=0", "inherited"),
        ("int j=0, int k=0, int n=0", "x", "open"),
        ("int j=0, int k=0, int n=0", "x, j=0, k=0", "open"),
        ("int j=0, int k=0", "x, j", "open"),
    ],
    ids=["annotated", "renamed", "half mended", "kept up", "further behind", "behind again", "another fault"],
)
def test_a_kernel_that_was_already_behind(project, arguments, parameters, status):
    assert statuses(project, with_fake("int j=0, int k=0", "x"), with_fake(arguments, parameters)) == [status]


def test_one_kernels_old_fault_does_not_cover_another_kernel(project):
    def source(key):
        return library("f(Tensor x, int k) -> Tensor", code=f"lib.impl('f', lambda x: x, '{key}')")

    assert statuses(project, source("CPU"), source("CUDA")) == ["open"]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        (["f(x, a=1, b=1)"], ["inherited"]),
        (["f(y, a=2, b=2)"], ["inherited"]),
        (["f(x, a=1)"], ["inherited"]),
        (["f(x, a=1, c=1)"], ["open"]),
        (["f(y, a=1, b=1)", "f(x, a=1, b=1)"], ["open", "inherited"]),
        (["f(x, a=1)", "f(x, b=1)"], ["inherited", "open"]),
    ],
)
def test_each_old_call_accounts_for_one(project, calls, expected):
    def source(lines):
        return library("f(Tensor x) -> Tensor", code="\n".join(f"torch.ops.m.{line}" for line in lines))

    assert statuses(project, source(["f(x, a=1, b=1)"]), source(calls)) == expected


@pytest.mark.parametrize(
    ("schema", "status"),
    [("f(Tensor x, double k, int n) -> Tensor", "inherited"), ("f(tensor x, double k) -> Tensor", "open")],
)
def test_a_schema_that_was_already_invalid(project, schema, status):
    assert statuses(project, library("f(Tensor x, double k) -> Tensor"), library(schema)) == [status]


def test_a_call_to_a_removed_operator_is_open(project):
    call = "torch.ops.m.g(x)"
    project.commit({"ops.py": library("f() -> int", "g(Tensor x) -> int", code=call)})
    project.write({"ops.py": library("f() -> int", code=call)})
    (problem,) = project.report("check --against git:HEAD")["problems"]
    assert (problem["level"], problem["status"]) == ("error", "open")


@pytest.mark.parametrize(
    ("released", "expected"),
    [
        ("m::f(Tensor x, int k=0) -> Tensor", "inherited"),
        ("m::f(Tensor x, int k=0, int n=0) -> Tensor", "inherited"),
        ("m::f(Tensor x) -> Tensor", "open"),
        ("m::other() -> int", "open"),
    ],
)
def test_against_a_snapshot_a_fault_must_stand_against_its_declaration_too(project, released, expected):
    project.write({"old.txt": released, "ops.py": with_fake("int k=0", "x")})
    assert [problem["status"] for problem in project.report("check --against old.txt")["problems"]] == [expected]


@pytest.mark.parametrize(("released", "expected"), [("Tensor x", "inherited"), ("Tensor(a!) x", "open")])
def test_against_a_snapshot_so_must_a_missing_write_mark(project, released, expected):
    project.write({"old.txt": f"m::f({released}) -> ()", "ops.py": library("f(Tensor x) -> ()")})
    assert [problem["status"] for problem in project.report("check --against old.txt")["problems"]] == [expected]
