"""The action's main step, on real checkouts. tests/test_installing.py runs the scripts of action.yml."""

import re

import pytest

from schemacheck.cli.action import run_action
from tests.support.project import cpp

A, B, C, D = "a(int k) -> ()", "b() -> ()", "c() -> ()", "d() -> ()"
RELEASES = "against = ['git:v*']\nbase = 'git:origin/main...'"
VARIABLES = ("SOURCES", "BASE", "AGAINST", "ARGS", "FOLDER", "QUEUE_BASE", "PUSH_BASE", "DEFAULT_BRANCH")


@pytest.fixture
def act(project, monkeypatch, capsys, tmp_path):
    """v1.10 has `a`, `b` and `c`. Then main drops `c` and adds `d`, and the branch topic drops `b` and `d`."""
    project.commit({"x.cpp": cpp(A)}).git("tag v1.9")
    project.commit({"x.cpp": cpp(A, B, C)}).git("tag -a -m release v1.10")
    project.commit({"x.cpp": cpp(A, B, D)}).git("tag v2.0-rc1")
    project.git("checkout -b topic")
    project.commit({"x.cpp": cpp(A)}).commit({}).commit({}).git("checkout main")
    project.commit({"y.cpp": cpp("later() -> ()")}).commit({}).commit({})

    def run(config="", clone="--depth 1 --no-tags", **variables):
        if not (tmp_path / "checkout").exists():
            project.git(f"clone {clone} --branch topic file://{project.folder} ../checkout")
        monkeypatch.chdir(tmp_path / "checkout")
        project.write({"../checkout/schemacheck.toml": config})
        env = dict.fromkeys(VARIABLES, "") | {"RUNNER_TEMP": str(tmp_path), "GITHUB_BASE_REF": "main"}
        env |= {"GITHUB_STEP_SUMMARY": f"{tmp_path}/summary", "GITHUB_OUTPUT": f"{tmp_path}/output"}
        status = run_action(env | variables)
        out, err = capsys.readouterr()
        if status == 2:
            return err
        return "".join(sorted(set(re.findall(r"::error .*?title=m%3A%3A(\w+)", out))))

    return run


@pytest.mark.parametrize("clone", ["--depth 1 --no-tags", "--single-branch --no-tags", ""])
def test_the_last_release_is_fetched_and_only_this_changes_breaks_are_open(project, act, clone):
    assert act(RELEASES, clone) == "b"
    assert "v1.10" in project.read("../summary")


@pytest.mark.parametrize(
    "config",
    ["", "against = ['git:origin/trunk...']", "against = ['git:v1.10']", "against = ['a.txt']\nbase = 'git:trunk...'"],
)
def test_any_other_configured_baseline_gives_way_to_the_merge_base(act, config):
    assert act(config) == "bd"


@pytest.mark.parametrize("clone", ["--depth 1 --no-tags", "--single-branch --no-tags", ""])
@pytest.mark.parametrize(
    ("base", "broken"),
    [
        ("main", "bd"),
        ("origin/main", "bd"),
        ("refs/heads/main", "bd"),
        ("v1.10", "bc"),
        ("refs/tags/v1.10", "bc"),
        ("v*", "bc"),
        ("HEAD~2", ""),
        ("rev-parse v1.10^{commit}", "bc"),
        ("rev-parse --short v1.10^{commit}", "bc"),
        ("rev-parse --short main", "bd"),
    ],
)
def test_the_spellings_of_base(project, act, clone, base, broken):
    if base.startswith("rev-parse"):
        base = project.git(base).strip()
    assert act(clone=clone, BASE=base) == broken


def test_more_baselines_are_fetched_too(project, act):
    assert act(AGAINST="git:v1.10\n\n", ARGS="--ignore m::d") == "b"
    assert "1 inherited" in project.read("../summary")


def test_a_full_clone_needs_no_server(project, act):
    assert act(RELEASES, clone="") == "b"
    project.git("remote set-url origin ../gone", project.folder.parent / "checkout")
    assert act(RELEASES) == "b"


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"BASE": "absent"}, "origin has no branch or tag 'absent'"),
        ({"BASE": "abcdef1"}, "no revision 'abcdef1'"),
        ({"GITHUB_BASE_REF": "", "PUSH_BASE": "0" * 40}, "Set the input 'base'"),
        ({"config": "against = ['git:release-*']"}, "no tag that matches 'release-*'"),
        ({"ARGS": "--strcit"}, "the input 'args': No such option"),
        ({"FOLDER": "absent"}, "absent"),
    ],
)
def test_what_cannot_be_checked_is_explained(project, act, settings, says):
    assert says in act(**settings)
    assert "could not check" in project.read("../summary")
    assert not (project.folder / "../output").exists()
