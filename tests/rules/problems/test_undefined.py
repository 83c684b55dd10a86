"""What it means that a use names an operator which is not there."""

import pytest

from tests.rules.problems.linting import library, messages, problems, uses_checked, verdicts

SCALE = "scale(Tensor x) -> Tensor"
WARNING, ERROR = ["warning operator-undefined"], ["error operator-undefined"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("torch.ops.m.gone(x)", WARNING),
        ("torch.ops.m.scale.out(x)", WARNING),
        ("torch.library.register_fake('m::gone', lambda x: x)", WARNING),
        ("if hasattr(torch.ops.m, 'scale'): torch.ops.m.gone(x)", WARNING),
        ("torch.ops.m.scale.default(x)", []),
        ("torch.ops.other.gone(x)", []),
        ("if hasattr(torch.ops.m, 'gone'): torch.ops.m.gone(x)", []),
        ("if hasattr(torch.ops.m, 'newer'): torch.ops.m.gone(x)", []),
        ("try: torch.ops.m.gone(x)\nexcept AttributeError: pass", []),
        ("if hasattr(torch.ops.m, 'scale'): torch.ops.m.scale()", ["error call-mismatch"]),
    ],
)
def test_in_a_known_namespace_it_warns(project, code, expected):
    assert verdicts(project, library(SCALE, code=code)) == expected


def test_the_words(project):
    slip, overload = problems(project, library(SCALE, code="torch.ops.m.scael(x)\ntorch.ops.m.scale.out(x)"))
    assert slip["message"] == "The call names m::scael, which is not declared."
    assert slip["fix"].startswith("Did you mean 'scale'?")
    wanted = "The call names the overload `out` of m::scale, which is not declared (it has only `default`)."
    assert overload["message"] == wanted


@pytest.mark.parametrize(
    ("code", "levels"),
    [
        ("torch.ops.m.gone(x)", ["error"]),
        ("torch.library.register_fake('m::gone', lambda x: x)", ["error"]),
        ("torch.ops.m.never(x)", ["warning"]),
        ("if hasattr(torch.ops.m, 'gone'): torch.ops.m.gone(x)", []),
    ],
)
def test_it_is_an_error_if_the_baseline_had_the_operator(project, code, levels):
    project.write({"old.txt": f"m::{SCALE}\nm::gone(Tensor x) -> Tensor", "ops.py": library(SCALE, code=code)})
    assert [problem["level"] for problem in project.report("check --against old.txt")["problems"]] == levels


@pytest.mark.parametrize(
    ("name", "release", "expected"),
    [("rms_norm", "2.0", ERROR), ("rms_norm", "2.13", []), ("never_was", "2.13", WARNING)],
)
def test_it_is_an_error_if_another_release_of_pytorch_has_it(project, name, release, expected):
    assert verdicts(project, f"import torch\ntorch.ops.aten.{name}(x, [1])", f"--with torch:{release}") == expected


def test_a_few_declarations_do_not_make_aten_known(project):
    files = {"ops.yaml": "- func: aten::mine(Tensor x) -> Tensor", "a.py": "import torch\ntorch.ops.aten.relu(x)"}
    assert (messages(project, files), uses_checked(project)) == ([], "0 of 1")
