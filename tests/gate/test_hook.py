"""`check` with the variables that pre-commit sets. tests/test_installing.py runs pre-commit itself."""

import shlex

import pytest

from tests.support.project import cpp

A, B = "a(int k) -> ()", "b() -> ()"
CONFIGS = [
    "",
    "against = ['git:HEAD']",
    "against = ['git:main...']",
    "against = ['git:main']\nbase = 'git:main'",
    "against = ['git:v*']\nbase = 'git:main...'",
]


@pytest.fixture
def hook(project, monkeypatch):
    """`b` was released, and the last commit on main removes it."""
    project.commit({"src/x.cpp": cpp(A, B)}).git("tag v1.0")
    project.commit({"src/x.cpp": cpp(A)})
    monkeypatch.setenv("PRE_COMMIT", "1")

    def with_range(start, end):
        monkeypatch.setenv("PRE_COMMIT_FROM_REF", start)
        monkeypatch.setenv("PRE_COMMIT_TO_REF", end)
        return project

    return with_range


@pytest.mark.parametrize("config", CONFIGS)
def test_a_range_is_checked_even_on_the_branch_that_the_configuration_names(project, hook, config):
    project.write({"schemacheck.toml": config})
    assert hook("HEAD~1", "HEAD").broken("check") == {"m::b"}
    assert project.commit({}).broken("check") == set()


@pytest.mark.parametrize("config", CONFIGS)
def test_with_nothing_to_compare_it_says_so(project, hook, config):
    project.commit({"schemacheck.toml": config})
    assert project.notices("check") == ["nothing-to-compare"]
    assert hook("HEAD", "HEAD").notices("check") == ["nothing-to-compare"]
    assert project.write({"src/x.cpp": cpp(A) + "\n"}).notices("check") == []


@pytest.mark.parametrize("command", ["check", "check src"])
def test_a_range_that_ends_elsewhere_is_checked_at_its_end(project, hook, command):
    project.commit({"src/x.cpp": cpp(B)})
    assert hook("v1.0", "HEAD~1").broken(command) == {"m::b"}


def test_the_command_to_accept_names_the_range(project, hook, monkeypatch):
    printed = hook("HEAD~1", "HEAD").run("check --format markdown").out
    command = printed[printed.index("schemacheck allow add") :].partition("--reason")[0]
    with monkeypatch.context() as outside_the_hook:
        outside_the_hook.delenv("PRE_COMMIT")
        assert project.run([*shlex.split(command)[1:], "--reason", "Nobody calls it."]).status == 0
    assert project.statuses("check") == {"m::b": "allowed"}


def test_a_snapshot_as_the_baseline_is_left_alone(project, hook):
    project.write({"schemacheck.toml": "against = ['old.txt']", "old.txt": "m::c() -> ()"})
    assert hook("v1.0", "HEAD~1").broken("check") == {"m::c"}
