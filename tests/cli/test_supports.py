import json

import pytest

from schemacheck.readers import builtin
from tests.support.models import exported, exported_flat, node, scripted, tensor
from tests.support.project import ROOT, cpp

WHITENER = (ROOT / "examples/model/whitener.pt2").read_bytes()
CUSTOM = exported(node("aten.relu.default", self=tensor()), node("m.f.default", x=tensor("y"), name="z"))


def answer(project, words):
    run = project.run(f"supports {words} --format json")
    assert run.status == 0, run.err
    return json.loads(run.out)


def fitting(project, words):
    names = [one["release"] for one in answer(project, words)["releases"] if one["passed"]]
    return builtin.format_ranges([builtin.release_named(name) for name in names])


def test_each_release_lists_all_that_stops_it(project):
    report = answer(project.write({"m.pt2": WHITENER}), "m.pt2")
    stops = {one["release"]: {(p["rule"], p["op"]) for p in one["problems"]} for one in report["releases"]}
    assert report["format"] == 1 and list(stops) == [release.name for release in builtin.releases()]
    assert stops["2.8"] == {("model-format", "m.pt2")}
    assert stops["2.9"] == stops["2.13"] == set()
    assert stops["2.14"] == {("operator-undefined", "aten::qr")}


def test_text_and_markdown_give_the_range_and_the_node(project):
    project.write({"m.pt2": WHITENER})
    for flag, start in (("", "m.pt2 fits"), ("--format markdown", "## PyTorch releases\n\n`m.pt2` fits")):
        out = project.run(f"supports m.pt2 {flag}").out
        assert out.startswith(f"{start} PyTorch 2.9 to 2.13.\n")
        assert "node `qr` in module `orthogonalise`" in out


def test_a_back_end_fits_the_releases_that_have_all_its_operators(project):
    code = "import torch\ndef lower(x):\n    return torch.ops.aten.rms_norm(x, [4]), torch.ops.aten.qr(x)\n"
    out = project.write({"backend/lower.py": code}).run("supports backend").out
    assert out.startswith("backend fits PyTorch 2.4 to 2.13.\n")
    assert "1.10 to 2.3: aten::rms_norm  backend/lower.py:3" in out


def test_an_operator_that_is_only_named_must_be_there_too(project):
    code = "import torch\naten = torch.ops.aten\nLOWERINGS = {aten.rms_norm.default: None, aten.qr: None}\n"
    assert fitting(project.write({"lower.py": code}), "lower.py") == "2.4 to 2.13"


def test_one_operator_on_many_lines_is_shown_once_and_each_model_for_itself(project):
    project.write({"a.py": "import torch\n" + "print(torch.ops.aten.qr)\n" * 3, "m.pt2": WHITENER, "n.pt2": WHITENER})
    out = project.run("supports a.py m.pt2 n.pt2").out
    headings = [line for line in out.splitlines() if line.startswith("2.14: ")]
    assert headings == [f"2.14: aten::qr  {place}" for place in ("a.py:2 and 2 more places", "m.pt2", "n.pt2")]


def test_problems_behind_an_unreadable_archive_are_counted_until_asked_for(project):
    project.write({"m.pt2": exported(node("aten.rms_norm.default", input=tensor(), normalized_shape=[4]))})
    assert "have 1 more problem, which --verbose lists" in project.run("supports m.pt2").out
    assert "1.10 to 2.3: aten::rms_norm" in project.run("supports m.pt2 --verbose").out


def test_a_missing_library_is_named_and_refused_under_strict(project):
    project.write({"m.pt2": CUSTOM})
    assert "leaves out the operators of `m`" in project.run("supports m.pt2").out
    assert [one["op"] for one in answer(project, "m.pt2")["unchecked"]] == ["m::f"]
    assert "`m`" in project.refusal("supports m.pt2 --strict")


def test_a_library_that_is_given_is_checked_too(project):
    project.write({"m.pt2": CUSTOM, "good.cpp": cpp("f(Tensor x) -> Tensor"), "bad.cpp": cpp("g(Tensor x) -> Tensor")})
    assert fitting(project, "m.pt2 --with good.cpp --strict").startswith("2.9 to ")
    assert "fits none of PyTorch" in project.run("supports m.pt2 --with bad.cpp").out


@pytest.mark.parametrize("given", ["torch:2.13", "dump.txt"])
def test_a_pytorch_that_is_given_hides_no_removal(project, given):
    project.write({"m.pt2": WHITENER, "dump.txt": (ROOT / "schemas/torch-2.13.0.txt").read_text()})
    assert fitting(project, f"m.pt2 --with {given}") == "2.9 to 2.13"


def test_it_says_when_a_changed_default_cannot_be_seen(project):
    relu = node("aten.relu.default", self=tensor())
    project.write({"known.pt2": exported(relu), "script.pt": scripted("return torch.relu(x)")})
    project.write({"nightly.pt2": exported_flat(relu, saved_by="2.7.0.dev20250101")})
    notices = answer(project, "known.pt2 nightly.pt2 script.pt")["notices"]
    assert [(one["kind"], one["location"]["path"]) for one in notices] == [
        ("saver-unknown", "nightly.pt2"),
        ("saver-unknown", "script.pt"),
    ]


@pytest.mark.parametrize(
    ("code", "said"),
    [("x = 1\n", "found no use of an operator"), ("import torch\ntorch.ops.m.f()\n", "none of its uses could be")],
)
def test_with_nothing_to_check_there_is_no_answer(project, code, said):
    assert said in project.write({"a.py": code}).refusal("supports a.py")
