"""Partial clones, Git LFS, links, and the ids of contents."""

import hashlib
import os
import shlex
import shutil
import subprocess
from contextlib import closing

import pytest

from schemacheck.readers.table import is_source_code
from schemacheck.trees.checkouts import Checkouts
from schemacheck.trees.content_ids import has_id
from tests.support.project import cpp

A, B = "a(int k) -> ()", "b() -> ()"
HEAD = "check --against git:HEAD"


@pytest.mark.parametrize("sparse", ["", "--sparse"])
def test_a_blobless_clone_fetches_in_batches(project, monkeypatch, tmp_path, sparse):
    project.commit({f"src/{number}.cpp": cpp(f"f{number}(int k) -> ()") for number in range(12)})
    project.commit({f"src/{number}.cpp": cpp(f"f{number}(int n) -> ()") for number in range(12)})
    project.git("config uploadpack.allowFilter true")
    project.git(f"clone --filter=blob:none {sparse} file://{project.folder} ../clone")
    monkeypatch.chdir("../clone")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert len(project.broken("check --against git:HEAD~1")) == 12
    assert project.read("../trace").count("built-in: git fetch") == (2 if sparse else 1)


def test_a_blobless_clone_with_no_server_is_refused(project, monkeypatch):
    project.commit({"x.cpp": cpp(A, B)}).commit({"x.cpp": cpp(A)}).git("config uploadpack.allowFilter true")
    project.git(f"clone --filter=blob:none file://{project.folder} ../clone")
    monkeypatch.chdir("../clone")
    project.git("remote set-url origin ../gone", ".")
    assert "partial clone" in project.refusal("check --against git:HEAD~1")


def test_a_snapshot_in_lfs_is_read_from_the_store_or_the_work_tree(project):
    old = f"m::{A}\nm::{B}\n"
    digest = hashlib.sha256(old.encode()).hexdigest()
    project.commit({"ops.txt": f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(old)}\n"})
    assert project.write({"ops.txt": old}).broken(f"{HEAD} ops.txt") == set()
    assert "git lfs fetch origin" in project.write({"ops.txt": f"m::{A}"}).refusal(f"{HEAD} ops.txt")
    project.write({f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": old})
    assert project.broken(f"{HEAD} ops.txt") == {"m::b"}


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_the_advice_for_a_missing_lfs_file_works(project, monkeypatch):
    project.commit({".gitattributes": "*.txt filter=lfs -text"}).git("lfs install --local")
    project.commit({"ops.txt": f"m::{A}\nm::{B}"}).commit({"ops.txt": f"m::{A}"})
    project.git(f"clone file://{project.folder} ../clone")
    monkeypatch.chdir("../clone")
    project.git("lfs install --local", ".")
    command = "check ops.txt --against git:HEAD~1"
    assert "Run `git lfs pull`" in project.refusal(command)
    project.git("lfs pull", ".")
    subprocess.run(shlex.split(project.refusal(command).partition("Run: ")[2]), check=True, capture_output=True)
    assert project.broken(command) == {"m::b"}


def test_a_project_that_is_reached_through_a_link(project, monkeypatch):
    config = "exclude = ['/tests/']\npaths = [{ glob = 'src/**', define = { NS = 'm' } }]"
    project.commit(
        {"schemacheck.toml": config, "src/x.cpp": cpp(A, B, namespace="NS"), "tests/t.cpp": cpp("t() -> ()")}
    )
    project.write({"src/x.cpp": cpp(A, namespace="NS"), "tests/t.cpp": cpp()})
    link = project.folder.with_name("link")
    link.symlink_to(project.folder)
    for words in (str(link), f"{link}/src", f"--config {link}/schemacheck.toml"):
        (finding,) = project.report(f"{HEAD} {words}")["findings"]
        assert (finding["op"], finding["location"]["path"]) == ("m::b", "src/x.cpp")
    monkeypatch.chdir(link.parent)
    assert project.broken(f"{HEAD} --config link/schemacheck.toml") == {"m::b"}


@pytest.mark.parametrize("link", ["link.cpp", "latest.txt"])
def test_a_file_that_is_named_through_a_link(project, link):
    target, old, new = (
        ("x.cpp", cpp(A, B), cpp(A)) if link.endswith(".cpp") else ("x.txt", f"m::{A}\nm::{B}", f"m::{A}")
    )
    (project.folder / link).symlink_to(target)
    assert project.commit({target: old}).write({target: new}).broken(f"{HEAD} {link}") == {"m::b"}


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_content_id_is_gits_and_sees_every_edit(project, algorithm):
    names = ["same", "edited", "assumed", "skipped", "filtered", "staged"]
    project.git(f"init -b main --object-format={algorithm}")
    project.git("config filter.upper.clean 'tr a-z A-Z'")
    project.commit({".gitattributes": "filtered filter=upper"} | dict.fromkeys(names, "old"))
    project.git("update-index --assume-unchanged assumed")
    project.git("update-index --skip-worktree skipped")
    before = os.stat("edited")
    project.write(dict.fromkeys(["edited", "assumed", "skipped", "staged", "untracked"], "new")).git("add staged")
    os.utime("edited", ns=(before.st_atime_ns, before.st_mtime_ns))
    with closing(Checkouts(is_source_code)) as checkouts:
        head = checkouts.revision(".", "HEAD")
        for name in [*names, "untracked"]:
            object_id = project.git(f"hash-object --no-filters {name}").strip()
            assert head.work_tree.content_id(name) == object_id
            assert has_id(b"new", object_id) == (name not in ("same", "filtered"))
        assert head.work_tree.already_read("same") is None
        assert [name for name in names if head.is_same_in(head.work_tree, name)] == ["same"]


def test_a_file_that_is_saved_during_a_run_keeps_the_contents_of_its_id(project):
    project.commit({"x.cpp": "old"})
    with closing(Checkouts(is_source_code)) as checkouts:
        work_tree = checkouts.work_tree(project.folder)
        content_id = work_tree.content_id("x.cpp")
        project.write({"x.cpp": "saved"})
        assert (work_tree.raw("x.cpp"), work_tree.content_id("x.cpp")) == (b"old", content_id)
