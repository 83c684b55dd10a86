# ruff: noqa: E501

import pytest

from tests.support.project import lint_imports

CPU = "\n  dispatch: {CPU: kernel}"


def declared(project, text):
    run = project.write({"f.yaml": text}).run("snapshot f.yaml --allow-empty")
    assert run.status == 0, run.err
    return [line for line in run.out.splitlines() if line[0] != "#" or line.startswith("# name-only")]


@pytest.mark.parametrize(
    ("schema", "rest", "generated"),
    [
        ("g.v(Tensor x) -> (Tensor, Tensor)", f"autogen: g.v_out{CPU}", ["g.v_out(Tensor x, *, Tensor(a!) out0, Tensor(b!) out1) -> (Tensor(a!), Tensor(b!))"]),
        ("g(Tensor x) -> Tensor[]", f"autogen: g.out{CPU}", ["g.out(Tensor x, *, Tensor(a!)[] out) -> ()"]),
        ("g(int n, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor", f"autogen: g.out{CPU}", ["g.out(int n, *, Tensor(a!) out) -> Tensor(a!)"]),
        ("g_(Tensor(a!) self) -> Tensor(a!)", f"autogen: g, g.out{CPU}", ["g(Tensor self) -> Tensor", "g.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"]),
        ("g(Tensor x, Tensor(a!) s) -> Tensor", f"autogen: g_functional, g.out{CPU}", ["g.out(Tensor x, Tensor(a!) s, *, Tensor(b!) out) -> Tensor(b!)", "g_functional(Tensor x, Tensor s) -> (Tensor, Tensor s_out)"]),
        ("g(Tensor x) -> Tensor", "autogen: g.out\n  tags: core", ["g.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)"]),
        ("g(Tensor x) -> Tensor", "autogen: g.out", []),
        ("g(Tensor(a) x) -> Tensor(a)", f"autogen: g.out{CPU}", []),
        ("g(Tensor x) -> Tensor", f"autogen: g.out\n  manual_cpp_binding: True{CPU}", []),
    ],
)  # fmt: skip
def test_autogen(project, schema, rest, generated):
    assert set(declared(project, f"- func: {schema}\n  {rest}")) == {f"aten::{text}" for text in (schema, *generated)}


@pytest.mark.parametrize(
    ("keys", "is_generated"),
    [
        ("dispatch:\n    CPU: kernel", True),
        ("dispatch:\n    CompositeImplicitAutograd: kernel", False),
        ("structured: True", True),
        ("structured_delegate: h.out", True),
        ("manual_cpp_binding: True\n  dispatch:\n    CPU: kernel", False),
    ],
)
@pytest.mark.parametrize("schema", ["g(Tensor x) -> Tensor", "&anchor g(Tensor x) -> Tensor"], ids=["usual", "unusual"])
def test_each_key_that_decides_on_autogen_is_read_in_any_layout(project, schema, keys, is_generated):
    schemas = declared(project, f"- func: {schema}\n  autogen: g.out\n  {keys}\n")
    assert ("aten::g.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)" in schemas) == is_generated


def test_a_variant_that_cannot_be_worked_out_is_name_only(project):
    assert "# name-only: aten::odd" in declared(project, f"- func: g(Tensor x) -> Tensor\n  autogen: odd{CPU}")


def test_any_layout_of_yaml(project):
    text = (
        '- &one {func: "n::a(int k=1) -> ()"}\n- <<: *one\n---\nops:\n  - func: >\n      b(int k,\n      int n) -> ()\n'
    )
    assert declared(project, text) == ["aten::b(int k, int n) -> ()", "n::a(int k=1) -> ()"]


@pytest.mark.parametrize(
    "text", ["- op: add.out\n", "- func: add\n  note: a -> b\n", "- func: run(x, 1)\n", "func: [\n"]
)
def test_look_alikes_declare_nothing(project, text):
    assert declared(project, text) == []


def test_a_lost_dash_does_not_lose_an_entry(project):
    project.write({"f.yaml": "- func: a() -> ()\n  func: b() -> ()\n"})
    assert "f.yaml:2: the file does not parse as YAML: one entry has two" in project.refusal("snapshot f.yaml")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("- func: a() -> ()\n- func: b(int n) -> ()\n", 2),
        ("# Heading\n\n- func: z() -> ()\n\n  tags: core\n- func: a() -> ()\n- func: b(int n) -> ()\n", 7),
        ("- func: a() -> ()\n-\n  func: b(int n) -> ()\n", 3),
        ("- note: 'one\n- two'\n-\n  func: a() -> ()\n- func: b(int n) -> ()\n", 5),
        ("- func: a() -> ()\n- &shared\n  tags: core\n- <<: *shared\n  func: b(int n) -> ()\n", 5),
    ],
)
def test_an_entry_has_its_own_line_when_both_sides_share_others(project, text, line):
    project.write({"old.yaml": "- func: a() -> ()\n- func: b(int k) -> ()\n", "new.yaml": text})
    (finding,) = project.report("check new.yaml --against old.yaml")["findings"]
    assert (finding["op"], finding["location"]["line"]) == ("aten::b", line)
    findings = project.report("check old.yaml --against new.yaml --only aten::b")["findings"]
    assert {finding["location"]["line"] for finding in findings} == {2}


def test_bytes_that_are_not_utf8_do_not_make_two_defaults_equal(project):
    old, new = (f'- func: a(str s="{letter}") -> ()  # caf\xe9\n'.encode("latin-1") for letter in "\xe9\xe8")
    project.write({"old.yaml": old, "new.yaml": new})
    assert project.broken("check old.yaml --against old.yaml") == set()
    assert project.broken("check new.yaml --against old.yaml") == {"aten::a"}


@pytest.mark.parametrize("start", ["- func:\u00a0 ", "- func:\u00a0", "- func:", "- func\u00a0: ", "- \u00a0func: "])
@pytest.mark.parametrize("others", ["", "- func: g(Tensor x) -> Tensor\n"])
def test_an_entry_that_yaml_reads_as_something_else_is_an_error(project, start, others):
    project.commit({"f.yaml": others, "kept.yaml": "- func: h(Tensor x) -> Tensor\n"})
    run = project.write({"f.yaml": f"# Operators.\n{start}f(Tensor x) -> Tensor\n{others}"}).run(
        "check --against git:HEAD"
    )
    assert run.status == 2
    assert "f.yaml:2: to YAML this line is no entry" in run.err
    assert ("no-break space" in run.err) == ("\u00a0" in start)


@pytest.mark.parametrize(
    "other",
    [
        "# - func:f(Tensor x) -> Tensor",
        "- func:run()",
        "- note: see - func:f(Tensor x) -> Tensor",
        "- note: |\n    - func: f(Tensor x) -> Tensor",
    ],
)
def test_text_that_only_resembles_an_entry_is_no_error(project, other):
    assert declared(project, f"{other}\n-  func : g(Tensor x) -> Tensor\n") == ["aten::g(Tensor x) -> Tensor"]


@pytest.mark.parametrize(("text", "is_loaded"), [("jobs: {}\n", False), ("- func: g() -> ()\n", True)])
def test_the_reader_is_loaded_only_for_a_file_that_may_have_entries(project, text, is_loaded):
    project.write({"ops.cpp": 'TORCH_LIBRARY(m, m) { m.def("f() -> ()"); }\n', "a.yaml": "on: push\n", "b.yaml": text})
    assert lint_imports("schemacheck.readers.yaml.whole_side", ".") == is_loaded
