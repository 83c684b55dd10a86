import json

import pytest

from tests.support.project import CHECK, cpp, ours

HEAD = "check --against git:HEAD"
OLD = "m::f(int a) -> ()\nm::_p(int a) -> ()\nm::_q(int k=1) -> ()"
NEW = "m::f(int b) -> ()\nm::_p(int b) -> ()\nm::_q(int k=2) -> ()"
PRIVATE = "op = '*::_*'"


def override(*keys):
    return "\n".join(["[[overrides]]", *keys, ""])


def levels(project, command=CHECK):
    findings = project.report(f"{command} --forward off")["findings"]
    return {finding["op"]: finding["level"] for finding in findings}


@pytest.mark.parametrize(
    ("config", "p", "q"),
    [
        (override(PRIVATE, "breaks = 'warning'"), "warning", "warning"),
        (override(PRIVATE, "breaks = 'off'"), None, None),
        (override(PRIVATE, "level = { default-changed = 'off' }"), "error", None),
        (override(PRIVATE, "breaks = 'warning'", "level = { default-changed = 'note' }"), "warning", "note"),
        (override(PRIVATE, "breaks = 'off'") + override("op = 'm::_p'", "breaks = 'note'"), "note", None),
        (override("op = 'm::_p'", "breaks = 'note'") + override(PRIVATE, "breaks = 'off'"), None, None),
        ("level = { default-changed = 'note' }\n" + override(PRIVATE, "breaks = 'warning'"), "warning", "note"),
        ("level.default-changed = 'off'\n" + override(PRIVATE, "level.default-changed = 'error'"), "error", "error"),
        ("protect = 'm::_p'\n" + override(PRIVATE, "breaks = 'off'"), "error", None),
    ],
)  # fmt: skip
def test_the_level_of_a_private_operator(project, config, p, q):
    found = levels(project.sides(OLD, NEW).write({"schemacheck.toml": config}))
    assert (found["m::f"], found.get("m::_p"), found.get("m::_q")) == ("error", p, q)


def test_breaks_does_not_touch_a_core_operator(project):
    project.write({"schemacheck.toml": override("op = '*'", "breaks = 'off'")})
    assert project.sides(ours(f"{OLD}\n# tags: m::_p core"), ours(NEW)).broken() == {"m::_p"}
    keep = "aten::abs(Tensor self) -> Tensor\n"
    gone = "aten::randperm(SymInt n) -> Tensor\naten::_never_core() -> ()"
    assert project.sides(keep + gone, keep).broken() == {"aten::randperm"}


def test_a_glob_is_held_against_the_baseline(project):
    def schemas(names, argument):
        return cpp(*(f"{name}(int {argument}) -> int" for name in names.split()))

    config = override("glob = 'lab/**'", "breaks = 'off'")
    files = {"a.cpp": schemas("demoted both", "a"), "lab/a.cpp": schemas("draft promoted both", "a")}
    project.commit(files | {"schemacheck.toml": config})
    project.write({"a.cpp": schemas("promoted both", "b"), "lab/a.cpp": schemas("draft demoted both", "b")})
    assert project.broken(HEAD) == {"m::demoted", "m::both"}


def test_an_override_with_both_keys_needs_both_to_match(project, monkeypatch):
    config = override(PRIVATE, "glob = 'lab/**'", "breaks = 'off'")
    files = {"a.cpp": cpp("keep() -> int", "_a() -> int"), "lab/a.cpp": cpp("b() -> int", "_c() -> int")}
    project.commit(files | {"schemacheck.toml": config}).write({"a.cpp": cpp("keep() -> int"), "lab/a.cpp": ""})
    assert project.broken(HEAD) == {"m::_a", "m::b"}
    monkeypatch.chdir("lab")
    assert project.broken(HEAD) == {"m::_a", "m::b"}


def test_a_glob_cannot_match_in_a_snapshot(project):
    project.sides(OLD, NEW).write({"schemacheck.toml": override("glob = '**'", "breaks = 'off'")})
    assert len(project.broken()) == 3
    assert project.notices() == ["override-unused"]
    assert "cannot match in old.txt" in project.run("diff old.txt new.txt").err


@pytest.mark.parametrize(
    ("key", "level"),
    [
        ("breaks = 'off'", "error"),
        ("level.call-mismatch = 'warning'", "warning"),
        ("level.call-mismatch = 'off'", None),
    ],
)
def test_only_level_touches_a_problem(project, key, level):
    files = {"a.cpp": cpp("f() -> int", "_p() -> int"), "schemacheck.toml": override(PRIVATE, key)}
    project.commit(files).write({"t.py": "import torch\ntorch.ops.m.f(1)\ntorch.ops.m._p(1)\n"})
    for command in (HEAD, "lint"):
        found = {problem["op"]: problem["level"] for problem in project.report(command)["problems"]}
        assert (found["m::f"], found.get("m::_p")) == ("error", level)


def test_an_override_turns_a_problem_rule_on_where_the_profile_has_none(project):
    config = "profile = 'torch'\n" + override(PRIVATE, "level.call-mismatch = 'error'")
    project.commit({"a.cpp": cpp("f() -> int", "_p() -> int"), "schemacheck.toml": config})
    project.write({"t.py": "import torch\ntorch.ops.m.f(1)\ntorch.ops.m._p(1)\n"})
    assert [problem["op"] for problem in project.report(HEAD)["problems"]] == ["m::_p"]


def test_a_lowered_break_is_still_the_changes_own(project):
    project.sides("m::_p(int a, int b) -> ()", "m::_p(int x, int y) -> ()")
    project.write(
        {"base.txt": "m::_p(int x, int b) -> ()", "schemacheck.toml": override(PRIVATE, "breaks = 'warning'")}
    )
    findings = project.report(f"{CHECK} --base base.txt --forward off")["findings"]
    assert [(finding["argument"], finding["status"]) for finding in findings] == [("a", "inherited"), ("b", "open")]


def test_diff_lists_what_an_override_exempts_and_asks_no_major_version_for_it(project):
    project.sides(OLD, NEW).write({"schemacheck.toml": override(PRIVATE, "breaks = 'off'")})
    listed = json.loads(project.run("diff old.txt new.txt --only *::_* --format json").out)
    assert [(change["breaking"], change["exempt"]) for change in listed["changes"]] == [(True, True)] * 2
    assert listed["summary"]["bump"] == "minor"
    assert (
        "Version bump: major, for 1 breaking change; overrides exempt 2 more."
        in project.run("diff old.txt new.txt").out
    )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (override("breaks = 'off'"), "needs 'op' or 'glob'"),
        (override(PRIVATE), "needs 'breaks' or 'level'"),
        (override("op = []", "breaks = 'off'"), "'op' is empty"),
        (override(PRIVATE, "breaks = 'error'"), "warning, note, off"),
        (override(PRIVATE, "breaks = false"), "'breaks' must be some text"),
        (override("op = 'm::.*'", "breaks = 'off'"), "not an operator pattern"),
        (override(PRIVATE, "level.default-change = 'off'"), "Did you mean 'default-changed'?"),
        (override(PRIVATE, "breaks = 'off'", "exclude = []"), "unknown key 'exclude'"),
        (f"[overrides]\n{PRIVATE}", "headed [[overrides]]"),
    ],
)
def test_a_wrong_override_is_refused(project, text, says):
    assert says in project.sides(OLD, NEW).write({"schemacheck.toml": text}).refusal(CHECK)
