import json

import pytest

from tests.support.project import cpp, entry

FLAGS = "--against git:HEAD --allowlist a.toml"
RULE, FOREVER = "rules = ['call-mismatch']", "permanent = true"
WAS = "was = 'm::f() -> int'"


@pytest.fixture
def left_behind(project):
    project.commit({"a.cpp": cpp("f() -> int"), "t.py": "import torch\ntorch.ops.m.f()\n", "a.toml": ""})
    return project.write({"a.cpp": cpp("f(int k) -> int")})


@pytest.mark.parametrize(
    ("keys", "flags", "status"),
    [
        ([FOREVER], "", "open"),
        ([FOREVER, RULE], "", "allowed"),
        ([FOREVER, "rules = ['kernel-mismatch']"], "", "open"),
        (["expires = 2001-01-01", RULE], "", "open"),
        ([FOREVER, RULE], "--protect m::f", "open"),
        ([WAS, "becomes = 'm::f(int  k) -> (int)'", RULE], "", "allowed"),
        ([WAS, "becomes = 'm::f(int other) -> int'", RULE], "", "open"),
    ],
)
def test_which_entry_excuses_a_problem(left_behind, keys, flags, status):
    report = left_behind.write({"a.toml": entry("m::f", *keys)}).report(f"check {FLAGS} {flags}")
    assert [problem["status"] for problem in report["problems"]] == [status]


def test_add_accepts_the_break_and_names_the_call_that_still_fails(left_behind):
    assert "t.py:2: m::f [call-mismatch]" in left_behind.run(f"allow add {FLAGS} --reason r").out
    assert "call-mismatch" not in left_behind.read("a.toml")
    assert (left_behind.broken(f"check {FLAGS}"), left_behind.run(f"check {FLAGS}").status) == (set(), 1)


def test_an_entry_for_a_problem_is_in_use_until_that_is_mended(left_behind):
    def state():
        return json.loads(left_behind.run(f"allow list {FLAGS} --format json").out)["entries"][0]["state"]

    left_behind.commit({"a.toml": entry("m::f", "expires = 2999-01-01", RULE)})
    assert state() == "active"
    left_behind.write({"t.py": ""})
    assert state() == "unused"
