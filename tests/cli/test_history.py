import json

from tests.support.project import cpp


def changes(project, words):
    run = project.run(f"history {words} --format json")
    assert run.status == 0, run.err
    operators = json.loads(run.out)["operators"]
    return {one["op"]: [(c["source"], c["change"], c["breaking"]) for c in one["changes"]] for one in operators}


def tagged(project):
    for tag, schemas in {
        "v0.9": ["f(Tensor x) -> Tensor", "g() -> ()"],
        "v0.10": ["f(Tensor x, int tile=1) -> Tensor", "g() -> ()"],
        "v1.0": ["f(Tensor x, int tile=1) -> Tensor"],
    }.items():
        project.commit({"ops.cpp": cpp(*schemas)}).git(f"tag {tag}")
    return project


def test_over_the_built_in_releases(project):
    assert changes(project, "aten::qr.Q") == {"aten::qr.Q": [("1.10", "present", False), ("2.14", "removed", True)]}


def test_a_pattern_stands_for_every_tag_in_the_order_of_versions(project):
    tagged(project).write({"ops.cpp": cpp("f(Tensor x, int tile=1) -> Tensor", "g() -> ()")})
    assert changes(project, "m::* git:v* .") == {
        "m::f": [("v0.9", "present", False), ("v0.10", "changed", False)],
        "m::g": [("v0.9", "present", False), ("v1.0", "removed", True), (".", "added", False)],
    }


def test_text_and_markdown(project):
    text = tagged(project).run("history m::f git:v*").out
    assert "  v0.10  changed: new argument `int tile=1`.\n" in text
    assert text.endswith("From v0.9 to v1.0: 1 operator.\n")
    markdown = project.run("history m::g git:v* --format markdown").out
    assert "### `m::g`\n\n- `v0.9`: present. `m::g() -> ()`\n- `v1.0`: removed (breaking)." in markdown


def test_the_first_schema_is_whole_and_later_ones_are_folded(project):
    command = "history aten::scaled_dot_product_attention torch:2.0 torch:2.1"
    first, _, later = project.run(command).out.partition("changed")
    assert "attn_mask" in first and "attn_mask" not in later
    assert project.run(f"{command} --verbose").out.count("attn_mask") == 2


def test_what_only_a_cuda_build_has_does_not_come_and_go(project):
    assert "no operator matches" in project.refusal("history cuda::* torch:2.1 torch:2.2 torch:2.3")


def test_a_misspelt_operator_gets_a_suggestion(project):
    assert "aten::relu" in project.refusal("history aten::rellu torch:2.13")
