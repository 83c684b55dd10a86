import pytest

import schemacheck
from tests.support.project import cpp

BAD_CALL = "import torch\ntorch.ops.m.f()\n"


def test_lint_needs_no_baseline(project):
    report = project.write({"ops.cpp": cpp("f(Tensor x) -> Tensor"), "a.py": BAD_CALL}).report("lint")
    assert report["summary"] == {"operators": 1, "broken": 1, "uses": {"found": 1, "checked": 1}}
    assert report["findings"] == []
    (problem,) = report["problems"]
    assert (problem["op"], problem["rule"], problem["schema"]) == ("m::f", "call-mismatch", "m::f(Tensor x) -> Tensor")
    assert (problem["location"]["path"], problem["declared_at"]["path"]) == ("a.py", "ops.cpp")


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("lint a.py", "could check none. Give the operators' schemas with --with"),
        ("lint m.txt", "give the snapshot with --with"),
        ("lint empty.py", "--allow-empty"),
        ("lint a.py --with m.txt --only other::*", "--allow-empty"),
        ("lint a.py --with m.txt --profile torch", "every rule of `lint` is off"),
        ("lint a.py --with missing.txt", "missing.txt"),
        ("lint a.py --with m.txt --used-by missing", "missing"),
    ],
)
def test_lint_never_passes_having_checked_nothing(project, command, says):
    project.write({"a.py": BAD_CALL, "m.txt": "m::f(Tensor x) -> Tensor", "empty.py": ""})
    assert says in project.refusal(command)


def test_a_level_can_be_set(project):
    project.write({"a.py": BAD_CALL, "m.txt": "m::f(Tensor x) -> Tensor"})
    run = project.run("lint a.py --with m.txt --level call-mismatch=warning")
    assert run.status == 0 and run.out.endswith("Passed: 1 use checked (1 warning).\n")


def test_the_library_function(project, capsys):
    project.write({"a.py": BAD_CALL, "tests/b.py": BAD_CALL, "m.txt": "m::f(Tensor x) -> Tensor"})
    result = schemacheck.lint("a.py", with_=project.folder / "m.txt", used_by=["tests"])
    assert not result.passed and result.summary.uses.checked == 2
    assert [problem.location.path for problem in result.problems] == ["a.py", "tests/b.py"]
    assert schemacheck.lint("a.py", with_="m.txt", level={"call-mismatch": "note"}).passed
    assert capsys.readouterr() == ("", "")
