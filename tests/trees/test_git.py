import os
import shlex
import subprocess

import pytest

from tests.support.project import COMMAND, cpp

A, B = "a(int k) -> ()", "b() -> ()"
HEAD = "check --against git:HEAD"


def test_the_work_tree_is_tracked_and_untracked_files_less_the_ignored(project):
    project.commit({".gitignore": "build/", "x.cpp": cpp(A, B, "c() -> ()", "d() -> ()")})
    project.write({"x.cpp": None, "new/y.cu": cpp(A), "build/z.cpp": cpp(B), "../outside.cpp": cpp("c() -> ()")})
    (project.folder / "link.cpp").symlink_to("../outside.cpp")
    project.write({"nested/n.cpp": cpp("d() -> ()")}).git("init nested")
    assert project.broken(HEAD) == {"m::b", "m::c", "m::d"}
    assert project.report("check build --against build")["summary"]["operators"] == 1


def test_a_removal_is_placed_at_its_revision_and_nothing_is_written(project):
    project.commit({"dir \u00e9/x.cpp": cpp(A, B)}).write({"dir \u00e9/x.cpp": cpp(A)})

    def state():
        return {path: path.stat().st_mtime_ns for path in project.folder.rglob("*")}

    before = state()
    (finding,) = project.report(HEAD)["findings"]
    assert finding["location"] == {"path": "dir \u00e9/x.cpp", "line": 3, "revision": "HEAD"}
    assert state() == before


def test_revisions(project):
    project.commit({"x.cpp": cpp(A)}).git("tag v1")
    project.commit({"x.cpp": cpp(A, B)}).git("checkout -b topic v1")
    assert project.broken("check --against git:main") == {"m::b"}
    assert project.broken("check --against git:main...") == set()
    assert project.broken("check git:v1 --against git:main") == {"m::b"}
    assert project.broken("check git:main --against git:topic...main") == set()
    assert project.statuses("check --against git:main --base git:main...") == {"m::b": "inherited"}
    for command in ("diff git:v1 git:main", "diff x.cpp git:main", "diff . git:main:x.cpp"):
        assert "1 added, 0 removed" in project.run(command).out


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("git:v9", "no revision 'v9'"),
        ("git:--output=written", "is not a revision"),
        ("git:main...--all", "is not a revision"),
        ("git:main..HEAD", "git:REV... for the merge base"),
        ("git:", "expected a revision"),
        ("git:HEAD:absent", "absent does not exist at HEAD"),
        ("main", "A revision is written git:main"),
    ],
)
def test_a_bad_revision(project, source, says):
    assert says in project.commit({"x.cpp": cpp(A)}).refusal(f"check --against {source}")
    assert not (project.folder / "written").exists()


def test_outside_a_repository_and_before_the_first_commit(project):
    assert "not in a git repository" in project.write({"x.cpp": cpp(A)}).refusal(HEAD)
    project.git("init")
    assert "--allow-empty" in project.refusal(HEAD)
    assert project.broken(f"{HEAD} --allow-empty") == set()


@pytest.mark.parametrize("revision", ["origin/main...", "main", "v1.0", "HEAD~1"])
def test_a_shallow_clone_gets_the_command_that_fixes_it(project, monkeypatch, revision):
    project.commit({"x.cpp": cpp(A, B)}).git("tag v1.0")
    project.git("checkout -b topic")
    project.commit({"x.cpp": cpp(A)}).git(f"clone --depth 1 --branch topic file://{project.folder} ../clone")
    monkeypatch.chdir("../clone")
    fix = project.refusal(f"check --against git:{revision}").partition("Run: ")[2]
    subprocess.run(shlex.split(fix), check=True, capture_output=True)
    assert project.broken(f"check --against git:{revision}") == {"m::b"}


def test_from_a_subfolder_of_a_linked_work_tree(project, monkeypatch):
    project.commit({"src/x.cpp": cpp(A, B), "other/y.cpp": cpp("c() -> ()")}).git("worktree add ../linked")
    project.write({"../linked/src/x.cpp": cpp(A), "../linked/other/y.cpp": None})
    monkeypatch.chdir("../linked/src")
    assert project.broken(HEAD) == {"m::b"}
    assert project.broken("check .. --against git:HEAD") == {"m::b", "m::c"}
    assert (
        project.broken("check --against git:HEAD:src") == project.broken("check --against git:HEAD:x.cpp") == {"m::b"}
    )


def test_a_sparse_checkout_removes_nothing(project):
    project.commit({"in/x.cpp": cpp(A), "out/y.cpp": cpp(B)}).git("sparse-checkout set in")
    assert not (project.folder / "out").exists()
    assert project.broken(HEAD) == set()


def test_inside_a_hook_of_a_linked_work_tree(project):
    hook = f"#!/bin/sh\ncd src && exec {shlex.join(COMMAND)} {HEAD}\n"
    project.commit({"src/x.cpp": cpp(A, B)}).write({".git/hooks/pre-commit": hook}).git("worktree add ../linked")
    os.chmod(".git/hooks/pre-commit", 0o755)
    project.write({"../linked/src/x.cpp": cpp(A)})
    done = subprocess.run(["git", "commit", "-am", "x"], cwd="../linked", capture_output=True, text=True)
    assert done.returncode == 1 and "m::b  x.cpp:3 at HEAD" in done.stderr


def test_a_revision_is_read_with_its_own_configuration(project):
    config = "sources = ['{}']\ndefine = {{ NS = '{}' }}\nexclude = [{}]"
    project.commit({"schemacheck.toml": config.format("old", "m", ""), "old/x.cpp": cpp(A, B, namespace="NS")})
    project.write({"old/x.cpp": None, "new/x.cpp": cpp(A, namespace="NS"), "new/y.cpp": cpp(B)})
    assert project.write({"schemacheck.toml": config.format("new", "m", "")}).broken(HEAD) == set()
    assert project.write({"schemacheck.toml": config.format("new", "n", "")}).broken(HEAD) == {"m::a"}
    assert "newly-excluded" in project.write({"schemacheck.toml": config.format("new", "m", "'y.cpp'")}).notices(HEAD)
    assert project.notices(f"{HEAD} new --allow-empty")[-1] == "path-missing"


def test_giving_a_macro_its_first_value_or_mending_a_key_breaks_nothing(project):
    project.commit({"schemacheck.toml": "ignroe = []", "x.cpp": cpp(A, namespace="MY_NS")})
    assert project.write({"schemacheck.toml": ""}).notices(HEAD) == ["namespace-unset"]
    report = project.write({"schemacheck.toml": "define = { MY_NS = 'm' }"}).report(HEAD)
    assert report["findings"] == report["notices"] == []


def test_a_configuration_that_moves_hides_nothing(project):
    project.commit({"pkg/schemacheck.toml": "define = { NS = 'm' }", "pkg/x.cpp": cpp(A, namespace="NS")})
    project.write({"pkg/schemacheck.toml": None, "schemacheck.toml": "define = { NS = 'n' }"})
    assert project.broken(HEAD) == {"m::a"}


def test_a_work_tree_is_listed_by_a_python_that_cannot_widen_pipes(project, monkeypatch):
    monkeypatch.delattr(pytest.importorskip("fcntl"), "F_SETPIPE_SZ", raising=False)
    project.commit({"x.cpp": cpp(A, B)}).write({"x.cpp": cpp(A)})
    assert project.broken(HEAD) == {"m::b"}
