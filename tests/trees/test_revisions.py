"""Version tags, and merge bases in shallow clones."""

import shlex
import subprocess

import pytest

from schemacheck.trees.revisions import releases_among
from tests.support.project import cpp

A, B = "a(int k) -> ()", "b() -> ()"


@pytest.mark.parametrize(
    ("pattern", "releases", "others"),
    [
        ("v*", "v0.9.0 v0.10 v0.10.0.post1 v0.10.1 v1", "v2.0rc1 v2.0.0-beta v2.0.dev0 viable/strict/17 1.5 vnext"),
        ("v0.9.*", "v0.9.2 v0.9.10", "v0.10.0"),
        ("[0-9]*", "0.9 0.45.0", "v1.0 1.0a1"),
        ("*", "0.9 v1.0", "nightly"),
        ("mylib-v*-release", "mylib-v1.2-release mylib-v1.10-release", "mylib-v2.0"),
        ("release/*", "release/1.2 release/v1.3", "v2.0"),
    ],
)
def test_releases_are_ordered_by_version(pattern, releases, others):
    assert releases_among(sorted(f"{releases} {others}".split()), pattern) == releases.split()


def test_a_pattern_stands_for_its_highest_tag_which_the_report_names(project):
    project.commit({"x.cpp": cpp(A, B)}).git("tag v0.10.0")
    project.commit({"x.cpp": cpp(A)}).git("tag v0.9.1")
    for pattern in ("git:v*", "git:v*...", "git:v*:x.cpp"):
        (finding,) = project.report(f"check --against {pattern}")["findings"]
        assert (finding["op"], finding["baseline"]) == ("m::b", pattern.replace("v*", "v0.10.0"))
    assert "no tag that matches 'release-*'" in project.refusal("check --against git:release-*")


def follow_advice(project, command):
    subprocess.run(shlex.split(project.refusal(command).partition("Run: ")[2]), check=True, capture_output=True)
    return project.broken(command)


def test_a_clone_with_no_tags_gets_the_command_that_fetches_them(project, monkeypatch):
    project.commit({"x.cpp": cpp(A, B)}).git("tag v1.0")
    project.commit({"x.cpp": cpp(A)}).git(f"clone --depth 1 file://{project.folder} ../clone")
    monkeypatch.chdir("../clone")
    assert follow_advice(project, "check --against git:v*") == {"m::b"}


def test_a_shallow_clone_never_gives_too_old_a_merge_base(project, monkeypatch):
    """The true one is out of sight, and an older one is in sight through a branch that was merged late."""
    project.commit({"x.cpp": cpp(A, B)}).git("branch slow")
    project.commit({"x.cpp": cpp(A)}).git("branch topic")
    for _ in range(6):
        project.commit({})
    project.git("checkout slow")
    project.commit({"slow": ""}).git("checkout main")
    project.git("merge --no-ff -m merge slow")
    project.git("checkout topic")
    project.commit({"topic": ""}).git(f"clone --depth 4 --no-single-branch file://{project.folder} ../clone")
    monkeypatch.chdir("../clone")
    assert project.git("merge-base origin/main HEAD", ".") == project.git("rev-parse slow~1")
    assert follow_advice(project, "check --against git:origin/main...") == set()
