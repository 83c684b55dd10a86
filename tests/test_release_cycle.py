"""One release cycle from `init` to `prune`, with real git and real pre-commit."""

import json
import shlex
import subprocess
import sys

import yaml

from tests.support.project import COMMAND, ROOT, cpp

KEEP = "keep(Tensor x) -> Tensor"
YOUNG = "young(Tensor x) -> Tensor"


def library(tile_arguments, *more):
    return {"csrc/ops.cpp": cpp(KEEP, f"tile({tile_arguments}) -> Tensor", *more)}


def caller(arguments):
    return {"tests/test_tile.py": f"import torch\n\ndef test(x):\n    torch.ops.m.tile({arguments})\n"}


def install_the_hook(project):
    """The published hook, run from this environment. Letting pre-commit install it is tested apart."""
    (hook,) = [
        hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()) if hook["id"] == "schemacheck"
    ]
    hook |= {"language": "system", "entry": hook["entry"].replace("schemacheck", shlex.join(COMMAND), 1)}
    project.write({".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": [hook]}]})})
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True, capture_output=True)


def refusal_to_commit(project, files):
    """What the hook said if it stopped the commit, or None."""
    project.write(files).git("add -A")
    done = subprocess.run(["git", "commit", "-m", "step"], capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else None


def test_a_release_cycle(project, monkeypatch, tmp_path):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    project.commit(library("Tensor x") | caller("x")).git("tag v1.0.0")

    assert project.run("init").status == 0
    assert project.run("check").out == "Passed: 2 operators checked against git:v1.0.0 (1 use checked).\n"
    install_the_hook(project)
    assert refusal_to_commit(project, {}) is None

    # The first break. Accepting it does not excuse the caller that it leaves behind.
    assert "m::tile" in refusal_to_commit(project, library("Tensor x, int size"))
    assert "tests/test_tile.py:4" in project.run("allow add --reason 'Tiles need a size.'").out
    assert "call-mismatch" in refusal_to_commit(project, {})
    assert refusal_to_commit(project, caller("x, 2")) is None

    # The first entry does not excuse a second break of the same operator.
    assert "stride" in refusal_to_commit(project, library("Tensor x, int size, int stride") | caller("x, 2, 1"))
    assert project.run("allow add --reason 'Tiles need a stride.'").status == 0
    assert refusal_to_commit(project, {}) is None

    # An operator that was never released comes and goes with no entry.
    assert refusal_to_commit(project, library("Tensor x, int size, int stride", YOUNG)) is None
    assert refusal_to_commit(project, library("Tensor x, int size, int stride")) is None

    notes = project.run("diff git:v* . --format markdown").out
    assert notes.index("Tiles need a size.") < notes.index("Tiles need a stride.")
    assert "Version bump: major" in notes and "young" not in notes
    assert project.run("allow prune").out == "No entry is stale.\n"

    project.git("tag v2.0.0-rc1")
    assert project.run("allow prune").out == "No entry is stale.\n"
    project.git("tag v2.0.0")
    assert json.loads(project.run("diff git:v* . --format json").out)["summary"]["bump"] == "none"
    assert project.run("allow prune").out.startswith("Removed 2 entries of 2")
    assert refusal_to_commit(project, {}) is None
    assert project.git("ls-files schemacheck-allowlist") == ""

    # The new release is now the promise.
    assert "m::tile" in refusal_to_commit(project, library("Tensor x") | caller("x"))
