"""What holds for every rule about problems: examples, levels, ignores, scope and counts."""

import re

import pytest

from schemacheck.rules.problems.catalogue import PROBLEM_RULES
from tests.rules.problems.linting import library, problems, uses_checked, verdicts
from tests.support.project import ROOT, cpp

F = "f(Tensor x) -> Tensor"
IGNORE = "schemacheck: ignore"


@pytest.mark.parametrize("rule", [r for r in PROBLEM_RULES if r.example_language == "python"], ids=lambda r: r.id)
def test_each_rules_example_fires_it_alone_at_the_level_that_is_set(project, rule):
    files = {f"{n}.py": f"import torch\n{text}" for n, text in enumerate(rule.example.split("# gpu.py"))}
    assert [problem["rule"] for problem in problems(project, files)] == [rule.id]
    assert verdicts(project, {}, f"--level {rule.id}=note") == [f"note {rule.id}"]
    assert verdicts(project, {}, f"--level {rule.id}=off") == []


@pytest.mark.parametrize(
    ("silenced", "still_reported"),
    [
        ("torch.ops.m.f(  # I[call-mismatch]\n)", "torch.ops.m.f(\n)  # I[call-mismatch]"),
        ("torch.ops.m.f()  # I[kernel-mismatch, call-mismatch]", "torch.ops.m.f()  # I[kernel-mismatch]"),
        (
            "@torch.library.register_fake('m::f')\ndef _(): ...  # I[kernel-mismatch]",
            "@torch.library.register_fake('m::f')  # I[kernel-mismatch]\ndef _(): ...",
        ),
        (
            "@torch.library.register_fake('m::g')  # I[operator-undefined]\ndef _(): ...",
            "@torch.library.register_fake('m::g')\ndef _(): ...  # I[operator-undefined]",
        ),
    ],
)
def test_an_ignore_silences_its_rule_on_the_line_that_is_reported(project, silenced, still_reported):
    assert problems(project, library(F, code=silenced.replace("# I", f"# {IGNORE}"))) == []
    assert len(problems(project, library(F, code=still_reported.replace("# I", f"# {IGNORE}")))) == 1


def test_an_ignore_in_cpp(project):
    source = cpp("f(Tensor x) -> ()").replace(";", f";  // {IGNORE}[write-mark-missing]")
    assert problems(project, {"ops.cpp": source}) == []


def test_a_call_may_fit_an_overload_that_is_out_of_scope(project):
    source = library(F, "f.two(Tensor x, int k) -> Tensor", "g(double k) -> int", code="torch.ops.m.f(x, 1)")
    assert problems(project, source, "--ignore m::f.two --ignore m::g") == []


def test_what_used_by_declares_serves_only_its_own_uses(project):
    files = {
        "src/ops.py": library(F, code="torch.ops.m.toy(x)"),
        "tests/a.py": library("toy(Tensor x) -> ()", code="torch.ops.m.toy(x)"),
    }
    (problem,) = problems(project, files, "src --used-by tests")
    assert (problem["rule"], problem["location"]["path"]) == ("operator-undefined", "src/ops.py")


def test_an_older_build_of_the_library_does_not_excuse_a_use(project):
    files = {"built.txt": f"m::{F}", "ops.py": library("f(Tensor x, int k) -> Tensor", code="torch.ops.m.f(x)")}
    assert verdicts(project, files, "--with built.txt") == ["error call-mismatch"]
    files["ops.py"] = files["ops.py"].replace("lib.define", "if torch.version.hip: lib.define")
    assert verdicts(project, files, "--with built.txt") == []


def test_a_file_that_is_named_twice_counts_once(project):
    assert len(problems(project, library(F, code="torch.ops.m.f()"), "--used-by ops.py")) == 1
    assert uses_checked(project, "--used-by ops.py") == "1 of 1"


def test_a_file_with_calls_that_does_not_parse_is_listed_and_stops_nothing(project):
    files = {"ops.py": library(F, code="torch.ops.m.f()"), "broken.py": "import torch\ntorch.ops.m.f(x,,)"}
    assert verdicts(project, files) == ["error call-mismatch"]
    (notice,) = project.report("lint")["notices"]
    assert (notice["kind"], notice["location"]["path"]) == ("uses-unread", "broken.py")


def test_the_manuals_example_prints_what_it_shows(project):
    code, shown = re.findall(r"(?s)```\w+\n(.*?)```", (ROOT / "docs/problems.md").read_text())[:2]
    assert project.write({"ops.py": code}).run("lint")[:2] == (1, shown)
