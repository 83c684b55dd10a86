# ruff: noqa: E501
import json

import pytest

from tests.support.project import cpp, entry, ours

DIFF = "diff old.txt new.txt"


@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [
        ("(int a, int b=1) -> ()", "(SymInt a, int b=2) -> ()", [("a", "type", "int", "SymInt", False), ("b", "default", "1", "2", True)]),
        ("(int a) -> ()", "(int? z, int c=0) -> ()", [("a", "name", "a", "z", True), ("a", "type", "int", "int?", False), ("c", "argument", None, "int c=0", False)]),
        ("(int a, int b) -> ()", "(*, int a, int b) -> ()", [(name, "passing", "positional", "keyword-only", True) for name in "ab"]),
        ("(int a, int b) -> ()", "(int b, int a) -> ()", [(None, "order", "a, b", "b, a", True)]),
        ("(int a) -> ()", "(str b) -> ()", [("a", "argument", "int a", None, True), ("b", "argument", None, "str b", True)]),
        ("() -> int", "() -> (int, int)", [(None, "returns", "int", "(int, int)", True)]),
        ("() -> (Scalar, int)", "() -> (int, int?)", [("return 1", "type", "Scalar", "int", False), ("return 2", "type", "int", "int?", True)]),
    ],
)  # fmt: skip
def test_each_field_is_marked_breaking_or_safe(project, old, new, fields):
    run = project.sides(f"m::f{old}", f"m::f{new}").run(f"{DIFF} --format json")
    (change,) = json.loads(run.out)["changes"]
    assert (run.status, change["change"], change["breaking"]) == (0, "changed", True)
    assert [tuple(field.values()) for field in change["fields"]] == fields


def test_respellings_are_left_out(project):
    project.sides(
        "m::f(int[2] k=[1, 1], int? dtype=6) -> (Tensor)", "m::f(int[2] k=1, ScalarType? dtype=float) -> Tensor"
    )
    assert project.run(DIFF).out == "Version bump: none.\nFrom old.txt to new.txt: No operator has changed.\n"


OLD = ours("m::a() -> ()\nm::_p(int k) -> ()\nn::c(int[2] k) -> ()\n# tags: n::c core")
NEW = ours("m::b(int k) -> ()\nm::_p(int k=1) -> ()\nn::c(SymInt[2] k) -> ()")


def test_text(project):
    assert project.sides(OLD, NEW).run(DIFF).out.splitlines() == [
        "m",
        "  BREAKING - m::a() -> ()",
        "  safe     + m::b(int k) -> ()",
        "",
        "m, private",
        "  safe     ~ m::_p",
        "               default of `k` from none to `1`",
        "",
        "n",
        "  BREAKING ~ n::c",
        "               type of `k` from `int[2]` to `SymInt[2]` (breaking)",
        "               loses the `core` tag (breaking)",
        "               One number no longer stands for the whole list.",
        "",
        "Version bump: major, for 2 breaking changes.",
        "From old.txt to new.txt: 1 added, 1 removed, 2 changed; 2 breaking.",
    ]
    assert project.run(f"{DIFF} --profile torch").out.endswith("1 breaking.\n")


def test_markdown_keeps_namespaces_and_private_operators_apart(project):
    out = project.sides(OLD, NEW).run(f"{DIFF} --format markdown").out
    marks = ["### `m`", "#### Breaking", "- `m::a`: removed.", "#### Added (safe)", "<details>", "`m::_p`", "### `n`"]
    assert sorted(marks, key=out.index) == marks


def test_a_side_that_cannot_be_read(project):
    assert "new.txt" in project.write({"old.txt": OLD}).refusal(DIFF)


def test_a_second_declaration_of_a_name_and_a_scope_that_only_one_side_fills_are_additions(project):
    project.sides("m::f(int k) -> ()", "m::f(int k) -> ()\nm::f(str k) -> ()\nm::g() -> ()")
    assert "2 added, 0 removed, 0 changed" in project.run(DIFF).out
    assert "1 added" in project.run(f"{DIFF} --only m::g").out
    assert "in scope" in project.refusal(f"{DIFF} --only m::typo")


@pytest.mark.parametrize(
    ("new", "bump"), [("(int  k) -> ()", "none"), ("(int k, int n=0) -> ()", "minor"), ("(int n) -> ()", "major")]
)
def test_the_version_bump(project, new, bump):
    project.sides("m::f(int k) -> ()", f"m::f{new}")
    assert json.loads(project.run(f"{DIFF} --format json").out)["summary"]["bump"] == bump
    assert all(f"Version bump: {bump}" in project.run(f"{DIFF} --format {name}").out for name in ("text", "markdown"))


def test_a_change_has_the_reasons_of_its_entries_and_is_breaking_all_the_same(project):
    project.sides(OLD, NEW).write({"schemacheck-allowlist/a.toml": entry("m::*", "permanent = true")})
    listed = json.loads(project.run(f"{DIFF} --only m::a --only m::b --format json").out)
    assert {change["op"]: change["reasons"] for change in listed["changes"]} == {"m::a": ["Because."], "m::b": []}
    assert listed["summary"]["bump"] == "major"
    assert "m::a() -> ()\n               Reason: Because.\n" in project.run(DIFF).out
    assert "- `m::a`: removed.\n  - Reason: Because.\n" in project.run(f"{DIFF} --format markdown").out


def test_release_notes_drop_the_indentation_inside_a_schema(project):
    project.sides("m::a() -> ()", "m::a() -> ()\nm::b(int k,       str s='x  y')    -> ()")
    assert "- `m::b(int k, str s='x  y') -> ()`" in project.run(f"{DIFF} --format markdown").out


def test_an_operator_that_some_builds_lose_is_not_called_safe(project):
    project.write({"old/a.cpp": cpp("f() -> ()"), "new/a.cpp": f"#ifdef CUDA\n{cpp('f() -> ()')}#endif\n"})
    assert "  warning  ~ m::f\n" in project.run("diff old new").out
    assert "#### Changed (warning)" in project.run("diff old new --format markdown").out
