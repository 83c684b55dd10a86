"""Declarations that are wrong. tests/with_torch/test_invalid_schemas.py asks torch which it refuses."""

import pytest

from tests.rules.problems.linting import library, messages, problems, verdicts
from tests.support.project import cpp

F = "f(Tensor x) -> Tensor"


@pytest.mark.parametrize(
    ("wrong", "fix", "right"),
    [
        ("Tensr y", "Write `Tensor` for", "Tensor y"),
        ("torch.Tensor y", "Write `Tensor` for", "mylib.Opaque y"),
        ("double k", "Write `float` for", "float k"),
        ("int64_t[] k", "Write `int` for", "int[] k"),
        ("IntArrayRef k", "Write `int[]` for", "SymInt[] k"),
        ("t[] items", "Use a schema type", "Any[] items"),
        ("bool b=false", "Write `False` for", "bool b=0"),
        ("Tensor? y=none", "Write `None` for", "Tensor? y=None"),
        ("str mode=mean", 'Put it in quotes: "mean".', "int mode=Mean"),
        ("int dtype=float16", "Write its number, 5.", "ScalarType dtype=float16"),
        ("int[]? k=[]", "Write `=None`.", "int[] k=[]"),
        ("int[] k=None", "Make it `int[]?`", "int[]? k=None"),
        ("int[] k=1", "Write a list in brackets.", "int[2] k=1"),
        ("int[] k=[1.5]", "Write values of that type", "float[] k=[1]"),
        ("bool[2] k=0", "Write values of that type", "bool[2] k=False"),
        ("int j=0, int k", "Give `k` a default", "int j=0, *, int k"),
        ("int j=0, int[]? k", "Give `k` a default", "int j=0, int[] k"),
    ],
)
def test_a_schema_that_torch_refuses_and_one_beside_it_that_it_takes(project, wrong, fix, right):
    (problem,) = problems(project, library(f"f(Tensor x, {wrong}) -> Tensor"))
    assert (problem["level"], problem["rule"]) == ("error", "schema-invalid")
    assert problem["fix"].startswith(fix)
    assert problems(project, library(f"f(Tensor x, {right}) -> Tensor")) == []


@pytest.mark.parametrize("argument", ["Mesh mesh", "ScalarType dtype=float6_e3m2"])
def test_what_a_later_torch_may_know_only_warns(project, argument):
    assert verdicts(project, library(f"f(Tensor x, {argument}) -> Tensor")) == ["warning schema-invalid"]


def test_an_annotation_that_infer_schema_refuses(project):
    code = "@torch.library.custom_op('m::f', mutates_args=())\ndef f(x: torch.Tensor, size: {}) -> torch.Tensor: ..."
    assert verdicts(project, library(code=code.format("tuple[int, int]"))) == ["error schema-invalid"]
    assert verdicts(project, library(code=code.format("list[int]"))) == []


def test_snapshots_and_dependencies_are_not_judged(project):
    files = {"a.txt": "m::g(t[] items, Tensor x) -> ()", "dep/ops.cpp": cpp("g(double k) -> ()"), "ops.py": library(F)}
    assert problems(project, files, "ops.py a.txt --with dep") == []


def test_pytorchs_own_namespaces_may_have_type_variables(project):
    assert problems(project, {"ops.cpp": cpp("len.t(t[] items) -> int", namespace="aten")}) == []


DEFINE = f'm.def("{F}");'


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (f"{DEFINE}\n{DEFINE}", [3]),
        (f'{DEFINE}\nm.def("f(Tensor x, int k) -> Tensor");', [3]),
        (f"#ifdef A\n{DEFINE}\n#endif\n#if defined(A)\n{DEFINE}\n#endif", [6]),
        (f'{DEFINE}\nm.def("f.other(Tensor x) -> Tensor");', []),
        (f"#ifdef A\n{DEFINE}\n#else\n{DEFINE}\n#endif", []),
        (f"#ifdef A\n{DEFINE}\n#endif\n#ifdef B\n{DEFINE}\n#endif", []),
        (f"{DEFINE}\n}}\nTORCH_LIBRARY_FRAGMENT(m, m) {{\n{DEFINE}", []),
    ],
)
def test_redefinition_in_a_block(project, body, lines):
    found = problems(project, {"ops.cpp": f"TORCH_LIBRARY(m, m) {{\n{body}\n}}\n"})
    assert [(one["rule"], one["location"]["line"]) for one in found] == [("operator-redefined", n) for n in lines]


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("DEFINE\nDEFINE", 1),
        ("if ready:\n  DEFINE\nelse:\n  DEFINE", 0),
        ("DEFINE\nlib._destroy()\nlib = torch.library.Library('m', 'DEF')\nDEFINE", 0),
        ("try:\n  import fast\n  DEFINE\nexcept ImportError:\n  DEFINE", 0),
        ("DEFINE\nif not hasattr(torch.ops.m, 'f'):\n  DEFINE", 0),
        ("DEFINE\nwith pytest.raises(RuntimeError):\n  DEFINE", 0),
        ("def one():\n  DEFINE\ndef other():\n  DEFINE", 0),
        ("def setup(fast):\n  if fast:\n    DEFINE\n    return\n  DEFINE", 0),
    ],
)
def test_redefinition_in_a_python_library(project, code, count):
    source = library(code=code.replace("DEFINE", f"lib.define('{F}')"))
    assert verdicts(project, source) == ["error operator-redefined"] * count


@pytest.mark.parametrize(
    ("other", "difference"),
    [
        ("f(Tensor(a!) x, int j) -> ()", "this one has `int j` where that has `int k`"),
        ("f(Tensor(a!) x, *, int k) -> ()", "this one has keyword-only `int k` where that has `int k`"),
        ("f(Tensor(a!) x) -> ()", "this one has 1 argument, and that has 2"),
        ("f(Tensor(a!) x, int k) -> int", "their returns differ"),
        ("f( Tensor(b!) x,int k ) -> ()", None),
        ("f(Tensor! x, int k) -> ()", None),
        ("f.other(Tensor! x) -> ()", None),
    ],
)
def test_two_files_that_differ(project, other, difference):
    found = messages(project, {"a.cpp": cpp("f(Tensor(a!) x, int k) -> ()"), "b.cpp": cpp(other)})
    assert found == ([f"Another file declares this overload in another way: {difference}."] if difference else [])


def test_two_files_that_are_never_in_one_build_may_differ(project):
    files = {"a.cpp": f"#ifdef A\n{cpp(F)}#endif", "b.cpp": f"#ifndef A\n{cpp('f() -> Tensor')}#endif"}
    assert problems(project, files) == []


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("f(Tensor out) -> ()", "f(Tensor(a!) out) -> ()"),
        ("f(Tensor out) -> None", "f(Tensor out) -> bool"),
        ("f(Tensor[] outs) -> ()", "f(Tensor(a!)[] outs) -> ()"),
        ("f(Tensor? out) -> ()", "f(Tensor!? out) -> ()"),
        ("f(Tensor(a) out, str text) -> ()", "f(str text) -> ()"),
    ],
)
def test_a_missing_write_mark(project, wrong, right):
    assert verdicts(project, library(wrong)) == ["warning write-mark-missing"]
    assert verdicts(project, library(right)) == []


@pytest.mark.parametrize(
    ("block", "options", "expected"),
    [
        ("other", "", ["Torch refuses this schema: it names the namespace `m`, and stands in a block for `other`."]),
        ("m", "", []),
        ("TORCH_EXTENSION_NAME", "", []),
        ("TORCH_EXTENSION_NAME", "--define TORCH_EXTENSION_NAME=_C", []),
    ],
)
def test_a_schema_may_name_only_the_namespace_of_its_block(project, block, options, expected):
    assert messages(project, {"ops.cpp": cpp(f"m::{F}", namespace=block)}, options) == expected
