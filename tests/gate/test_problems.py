"""Which problems `check` holds against a change."""

import pytest

from tests.support.project import cpp, entry

HEAD = "check --against git:HEAD"
LIBRARY = {"ops.cpp": cpp("f(Tensor x) -> Tensor", "g(Tensor x) -> Tensor")}
GOOD, BAD, OTHER_BAD = "torch.ops.m.f(x)", "torch.ops.m.f(x, 1)", "torch.ops.m.f(x, k=1)"


def calls(*lines):
    return "import torch\n" + "".join(f"def use{number}(x): {line}\n" for number, line in enumerate(lines))


def problems(project, command=HEAD):
    found = project.report(command)["problems"]
    return sorted(f"{one['status']} {one['location']['path']}:{one['location']['line']}" for one in found)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({}, ["inherited a.py:2"]),
        ({"a.py": calls(GOOD)}, []),
        ({"a.py": calls(GOOD, GOOD, BAD)}, ["inherited a.py:4"]),
        ({"a.py": None, "z.py": calls(BAD)}, ["inherited z.py:2"]),
        ({"a.py": calls(BAD, BAD)}, ["inherited a.py:2", "open a.py:3"]),
        ({"0.py": calls(BAD)}, ["inherited a.py:2", "open 0.py:2"]),
        ({"a.py": calls(OTHER_BAD)}, ["open a.py:2"]),
    ],
    ids=["untouched", "mended", "line moved", "file moved", "copied", "copied to another file", "another fault"],
)
def test_only_what_the_change_brought_is_open(project, edit, expected):
    project.commit(LIBRARY | {"a.py": calls(BAD)}).write(edit)
    assert problems(project) == expected


def test_the_base_decides_alone_and_without_one_any_source_baseline_does(project):
    project.commit(LIBRARY | {"a.py": calls(BAD)}).git("tag v1")
    project.commit({"a.py": calls(GOOD)}).write({"a.py": calls(BAD)})
    assert problems(project, "check --against git:v1 --base git:HEAD") == ["open a.py:2"]
    assert problems(project, "check --against git:HEAD --against git:v1") == ["inherited a.py:2"]


def test_a_snapshot_does_not_decide_where_source_can(project):
    project.commit(LIBRARY | {"a.py": calls(GOOD)})
    project.write({"a.py": calls(BAD), "old.txt": "m::f(Tensor x) -> Tensor"})
    assert problems(project, f"{HEAD} --against old.txt") == ["open a.py:2"]


def test_against_a_snapshot_a_bad_call_may_be_old_and_the_report_says_so(project):
    project.write(LIBRARY | {"a.py": calls(BAD), "old.txt": "m::f(Tensor x) -> Tensor"})
    assert "1 possibly old problem that `lint` shows" in project.run("check --against old.txt").out
    project.write({"old.txt": "m::f(Tensor x, int k=0) -> Tensor"})
    assert problems(project, "check --against old.txt") == ["open a.py:2"]


OVERLOADS = """at::Tensor inferred(at::Tensor x);
TORCH_LIBRARY(m, m) {
  m.def("f", &inferred);
  m.def("f.wide(Tensor x, int a, int b) -> Tensor");
}
"""
# What the first release, which inferred no schema, wrote for that source.
NAME_ONLY_SNAPSHOT = """# schemacheck snapshot 1
# spelling: declared
# records: tags unresolved
m::f.wide(Tensor x, int a, int b) -> Tensor
# name-only: m::f
# unresolved: 2374b13c536525c0 m::f the schema of m::f is inferred from a C++ signature
# end
"""


@pytest.mark.parametrize(
    ("call", "source", "status"),
    [
        ("torch.ops.m.f(x, 1)", OVERLOADS, "inherited"),
        ("torch.ops.m.f.default(x, 1)", OVERLOADS, "inherited"),
        ("torch.ops.m.f(x, 1)", OVERLOADS.replace('"f", &inferred', '"f(Tensor x) -> Tensor"'), "open"),
        ("torch.ops.m.f(x, 1)", OVERLOADS.replace("inferred", "another"), "open"),
        ("torch.ops.m.f(x, 1, 2)", OVERLOADS.replace("int b", "int b, int c"), "open"),
    ],
    ids=["untouched", "one overload named", "schema written out", "another function", "the other overload changed"],
)
def test_a_bad_call_may_be_old_where_an_older_snapshot_knew_only_the_name(project, call, source, status):
    project.write({"ops.cpp": source, "a.py": calls(call), "old.txt": NAME_ONLY_SNAPSHOT})
    assert problems(project, "check --against old.txt") == [f"{status} a.py:2"]


def test_a_clean_run_with_old_problems_is_one_line(project):
    run = project.commit(LIBRARY | {"a.py": calls(BAD, "torch.ops.other.f(x)")}).run(HEAD)
    counts = "1 of 2 uses checked, 1 old problem that `lint` shows"
    assert (run.status, run.out) == (0, f"Passed: 2 operators checked against git:HEAD ({counts}).\n")
    verbose = project.run(f"{HEAD} --verbose").out
    assert "inherited[call-mismatch]" in verbose and "unchecked: call of other::f" in verbose


def test_moving_to_a_newer_dependency_is_the_changes_doing(project):
    files = {"a.py": calls("torch.ops.dep.f(x)"), "1.txt": "dep::f(Tensor x) -> ()", "2.txt": "dep::f() -> ()"}
    project.commit(LIBRARY | files | {"schemacheck.toml": "with = ['1.txt']"})
    assert problems(project.write({"schemacheck.toml": "with = ['2.txt']"})) == ["open a.py:2"]


def test_an_entry_must_name_a_problems_rule(project):
    project.commit(LIBRARY).write({"a.py": calls(BAD), "a.toml": entry("m::f", "permanent = true")})
    assert problems(project, f"{HEAD} --allowlist a.toml") == ["open a.py:2"]
    project.write({"a.toml": entry("m::f", "permanent = true", "rules = ['call-mismatch']")})
    assert problems(project, f"{HEAD} --allowlist a.toml") == ["allowed a.py:2"]
    assert problems(project, "lint --allowlist a.toml") == ["allowed a.py:2"]


def test_a_break_says_how_its_uses_fare(project):
    project.commit(LIBRARY | {"a.py": calls(GOOD, "torch.ops.m.f(x=x)")})
    out = project.write({"ops.cpp": cpp("f(Tensor y) -> Tensor")}).run(HEAD).out
    assert "uses: 2 found, of which 1 no longer fits" in out and "uses: none found" in out


def test_accepting_is_offered_only_for_breaks(project):
    run = project.commit(LIBRARY).write({"a.py": calls(BAD)}).run(HEAD)
    assert run.status == 1 and "allow add" not in run.out and "--base" not in run.out


def test_the_torch_profile_looks_at_no_use(project):
    report = project.commit(LIBRARY).write({"a.py": calls(BAD)}).report(f"{HEAD} --profile torch")
    assert (report["problems"], report["summary"]["uses"]) == ([], {"found": 0, "checked": 0})


def test_strict_refuses_a_file_of_uses_only_if_the_change_made_it_unreadable(project):
    unreadable = {"a.py": calls(GOOD, f"print {GOOD}")}
    project.commit(LIBRARY | {"a.py": calls(GOOD)}).write(unreadable)
    assert project.notices(HEAD) == ["uses-unread"]
    assert "a.py:3: The uses in this file were not checked" in project.refusal(f"{HEAD} --strict")
    assert project.commit({}).notices(f"{HEAD} --strict") == ["uses-unread"]


def test_a_missing_path_is_blamed_on_used_by(project):
    project.commit(LIBRARY | {"schemacheck.toml": "used-by = 'tests'"})
    assert "used-by: tests: no such file or folder" in project.refusal(HEAD)


def test_a_break_whose_uses_all_fit_says_so(project):
    project.commit({"ops.cpp": cpp("f(Tensor x, int k=1) -> Tensor"), "a.py": calls(GOOD)})
    out = project.write({"ops.cpp": cpp("f(Tensor x, int k=2) -> Tensor")}).run(HEAD).out
    assert "uses: 1 found, and none is known to fail" in out


@pytest.mark.parametrize(("pinned", "status"), [("Tensor x", "allowed"), ("Tensor y", "open")])
def test_a_pinned_entry_excuses_a_problem_only_while_the_schema_stands(project, pinned, status):
    pins = ["was = 'm::f(Tensor x, int k) -> Tensor'", f"becomes = 'm::f({pinned}) -> Tensor'"]
    project.write(LIBRARY | {"a.py": calls(BAD), "a.toml": entry("m::f", "rules = ['call-mismatch']", *pins)})
    assert problems(project, "lint --allowlist a.toml") == [f"{status} a.py:2"]
