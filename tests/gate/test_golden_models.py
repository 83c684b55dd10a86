"""A library's own saved models under `check --used-by`."""

import pytest

from tests.support.models import exported, node, scripted, tensor
from tests.support.project import cpp

OLD, NEW = (f"f(Tensor x, int k={k}) -> Tensor" for k in (1, 2))
OTHER = "g(Tensor x) -> Tensor"
RELIES = exported(node("m.f.default", x=tensor()))
SAVED_AGAIN = exported(node("m.f.default", x=tensor(), name="again"))
GOLDEN = {
    "relies.pt2": RELIES,
    "relies.pt": scripted("return ops.m.f(x)"),
    "gives.pt2": exported(node("m.f.default", x=tensor(), k=5)),
    "other.pt2": exported(node("m.g.default", x=tensor())),
}
CHECK = "check --against git:HEAD --used-by relies.pt2"


def problems(project, command):
    found = project.report(command)["problems"]
    return {one["location"]["path"]: (one["rule"], one["level"], one["status"]) for one in found}


@pytest.mark.parametrize(
    ("new", "rule", "broken"),
    [
        (NEW, "model-differs", ["relies.pt2", "relies.pt"]),
        ("f(Tensor x, int n=1) -> Tensor", "model-differs", ["gives.pt2"]),
        ("f(Tensor x, int k) -> Tensor", "call-mismatch", ["relies.pt2", "relies.pt"]),
        ("h(Tensor x, int k=1) -> Tensor", "operator-undefined", ["relies.pt2", "relies.pt", "gives.pt2"]),
        ("f(Tensor x, int k=1, bool fast=False) -> Tensor", None, []),
    ],
)
def test_check_names_the_models_that_a_change_breaks(project, new, rule, broken):
    project.commit({"ops.cpp": cpp(OLD, OTHER), "schemacheck.toml": f"used-by = {list(GOLDEN)}", **GOLDEN})
    project.write({"ops.cpp": cpp(new, OTHER)})
    assert problems(project, "check --against git:HEAD") == dict.fromkeys(broken, (rule, "error", "open"))


def test_a_model_that_the_change_saves_again_only_warns(project):
    project.commit({"ops.cpp": cpp(OLD), "relies.pt2": RELIES}).write({"ops.cpp": cpp(NEW), "relies.pt2": SAVED_AGAIN})
    assert problems(project, CHECK) == {"relies.pt2": ("model-differs", "warning", "open")}


def test_what_needs_no_baseline_is_an_error_in_a_new_model_too(project):
    project.commit({"ops.cpp": cpp(OLD)}).write({"ops.cpp": cpp("f(Tensor x, int k) -> Tensor"), "relies.pt2": RELIES})
    assert problems(project, CHECK) == {"relies.pt2": ("call-mismatch", "error", "open")}


def test_a_model_that_only_moves_still_dates_from_the_baseline(project):
    project.commit({"ops.cpp": cpp(OLD), "a.pt2": RELIES, "schemacheck.toml": "used-by = ['a.pt2']"})
    project.write({"ops.cpp": cpp(NEW), "a.pt2": None, "b.pt2": RELIES, "schemacheck.toml": "used-by = ['b.pt2']"})
    assert problems(project, "check --against git:HEAD") == {"b.pt2": ("model-differs", "error", "open")}


def test_a_model_saved_since_the_release_is_held_to_the_base(project):
    project.commit({"ops.cpp": cpp(OLD), "relies.pt2": RELIES}).git("tag v1")
    project.commit({"ops.cpp": cpp(NEW), "relies.pt2": SAVED_AGAIN})
    command = "check --against git:v1 --base git:HEAD --used-by relies.pt2"
    assert problems(project, command) == {}
    project.write({"ops.cpp": cpp(OLD)})
    assert problems(project, command) == {"relies.pt2": ("model-differs", "error", "open")}


def test_a_model_that_git_ignores_dates_from_the_baseline(project):
    project.commit({"ops.cpp": cpp(OLD), ".gitignore": "*.pt2", "relies.pt2": RELIES}).write({"ops.cpp": cpp(NEW)})
    assert problems(project, CHECK) == {"relies.pt2": ("model-differs", "error", "open")}


def test_against_a_snapshot_the_model_dates_from_it(project):
    project.sides(f"m::{OLD}", f"m::{NEW}").write({"relies.pt2": RELIES})
    command = "check new.txt --against old.txt --used-by relies.pt2"
    assert problems(project, command) == {"relies.pt2": ("model-differs", "error", "open")}


def test_a_model_that_was_broken_before_is_inherited(project):
    project.commit({"ops.cpp": cpp("f(Tensor x, int k) -> Tensor"), "relies.pt2": RELIES})
    assert problems(project, CHECK) == {"relies.pt2": ("call-mismatch", "error", "inherited")}
