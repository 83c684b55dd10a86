"""Changes that only warn, because they put a schema right or leave what torch registers as it was."""

import pytest

from schemacheck import compare
from tests.rules.changes.sides import dump, findings, fired, source
from tests.support.project import CHECK


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("(Tensor o, Tensor x) -> ()", "(Tensor! o, Tensor x) -> ()", "mutation-changed?"),
        ("(Tensor p, Tensor! s) -> ()", "(Tensor! p, Tensor! s) -> ()", "mutation-changed?"),
        ("(Tensor p, Tensor(a!) s) -> ()", "(Tensor(a!) p, Tensor(b!) s) -> ()", "mutation-changed?"),
        (
            "(Tensor? p, Tensor[] q) -> ()",
            "(Tensor(a!)? p, Tensor(b!)[] q) -> ()",
            "mutation-changed? mutation-changed?",
        ),
        ("(Tensor x, *, Tensor o) -> ()", "(Tensor x, *, Tensor(a!) o) -> ()", "mutation-changed?"),
        ("(Tensor o) -> Tensor", "(Tensor! o) -> Tensor", "mutation-changed"),
        ("(Tensor o) -> ...", "(Tensor! o) -> ()", "mutation-changed return-count-changed"),
        ("(Tensor o) -> ()", "(Tensor! o) -> ...", "mutation-changed return-count-changed"),
        ("(Dict(str, Tensor)(a!) d) -> ()", "(Dict(str, Tensor(b!))(a!) d) -> ()", "nested-mutation-changed"),
        ("(Tensor o) -> ...", "(Tensor! o) -> ...", "mutation-changed"),
        ("(Tensor o) -> Tensor", "(Tensor! o) -> ()", "mutation-changed return-count-changed"),
        ("(Tensor o) -> ()", "(Tensor! o) -> Tensor", "mutation-changed return-count-changed"),
        ("(Tensor! o) -> ()", "(Tensor o) -> ()", "mutation-changed"),
        ("(Tensor! p, Tensor q) -> ()", "(Tensor p, Tensor! q) -> ()", "mutation-changed mutation-changed"),
        ("(Tensor p, Tensor q) -> ()", "(Tensor! p, Tensor(a) q) -> ()", "mutation-changed aliasing-changed"),
        ("(Dict(str, Tensor) d) -> ()", "(Dict(str, Tensor(a!)) d) -> ()", "nested-mutation-changed"),
    ],
)
def test_adding_a_missing_write_mark_only_warns(old, new, rules):
    assert fired(source(f"m::f{old}"), source(f"m::f{new}")) == rules


def test_a_corrected_mark_is_one_finding_unless_more_is_asked_for(project):
    def levels(options=""):
        return [(finding["rule"], finding["level"]) for finding in project.report(f"{CHECK} {options}")["findings"]]

    project.sides("m::f(Tensor o) -> ()", "m::f(Tensor! o) -> ()")
    assert levels() == [("mutation-changed", "warning")]
    assert "there is nothing to do" in project.report()["findings"][0]["fix"]
    assert levels("--profile torch") == levels("--level mutation-changed=error") == [("mutation-changed", "error")]
    assert levels("--forward error") == [("mutation-changed", "warning"), ("forward-argument-changed", "error")]


@pytest.mark.parametrize(
    ("old", "new", "default", "torch", "says"),
    [
        ("int k=31", "int k=0x1F", "default-misread", "default-misread", "as 0. Calls that omit it used to get 31."),
        ("int k=5", "int k=0x1F", "default-misread", "default-misread", "registers `0x1F` as 0."),
        ("int k=0", "int k=0x1F", "default-misread?", "default-misread?", "registers `0x1F` as 0, not as 31."),
        ("int k=0x1F", "int k=0", "default-misread?", "default-misread?", "registers `0x1F` as 0, not as 31."),
        ("int k=0x1F", "int k=31", "default-misread?", "default-misread", "calls that omit it now get 31."),
        ("int k=0x1F", "int k=5", "default-changed", "default-changed", "changed from `0x1F` to `5`."),
        ("int k=0x1F", "int k", "default-removed", "default-removed", "lost its default"),
        ("float? k=1e-5", "float? k=1E-5", "default-misread", "default-misread", "registers `1E-5` as 1."),
        ("int[] k=[0, 2]", "int[] k=[0xF, 2]", "default-misread?", "default-misread?", "as [0, 2], not as [15, 2]."),
        ("float k=1e-5", "float k=1E-5", "", "", ""),
        ("int k=0x1F", "int k=0X1f, int n=0", "", "", ""),
    ],
)
def test_a_default_that_torch_misreads_is_named_as_that(old, new, default, torch, says):
    sides = source(f"m::f({old}) -> ()"), source(f"m::f({new}) -> ()")
    assert (fired(*sides), fired(*sides, "torch")) == (default, torch)
    assert says in "".join(finding.message for finding in findings(*sides))


def test_a_report_shows_a_misread_default_as_it_is_written(project):
    report = project.sides("m::f(float? k=1e-5) -> ()", "m::f(float? k=1E-5) -> ()").run(CHECK).out
    assert "+ m::f(float? k=1E-5) -> ()" in report


def test_source_with_a_misread_default_passes_against_snapshots_of_itself(project):
    written = "m::f(int k=0x1F, int[2] n=[0x1, 0x1]) -> ()"
    assert fired(dump("m::f(int k=0, int[2] n=0) -> ()"), source(written)) == "default-misread? default-misread?"
    assert fired(dump("m::f(int k=31, int[2] n=1) -> ()"), source(written)) == "default-misread? default-misread?"
    assert fired(dump("m::f(int k=31) -> ()"), dump("m::f(int k=0x1F) -> ()")) == "default-misread"
    assert compare("m::f(int k=0) -> ()", "m::f(int k=0x1F) -> ()", "torch").forward_compatible
    project.write({"ops.cpp": f'TORCH_LIBRARY(m, m) {{ m.def("{written}"); }}'})
    assert project.run("snapshot ops.cpp --plain").out == "m::f(int k=0, int[2] n=0) -> ()\n"
