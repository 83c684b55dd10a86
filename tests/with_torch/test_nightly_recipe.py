"""The nightly job of docs/ci.md, run as it is written. Only `gh` is a stand-in."""

import gzip
import os
import re
import subprocess
import sys

import yaml

from tests.support.project import ROOT

MANUAL = (ROOT / "docs/ci.md").read_text()
DECLARING = "import torch\ntorch.library.define('my_library::f', '(Tensor {}) -> Tensor')\n"


def run_script(script, site):
    path = os.pathsep.join([str(site), os.path.dirname(sys.executable), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "PYTHONPATH": str(site), "GITHUB_RUN_ID": "7"}
    return subprocess.run(["bash", "-e", "-c", script], env=env, capture_output=True, text=True)


def test_the_job_snapshots_the_installed_library_and_prunes_after_a_release(project, monkeypatch):
    workflow = yaml.safe_load(re.search(r"(?s)# \.github/workflows/nightly-schemas.yml\n(.*?)```", MANUAL)[1])
    *_, publish, prune = (step.get("run") for step in workflow["jobs"]["publish"]["steps"])
    unbuilt = "from . import _C, ops"
    project.commit({"my_library/__init__.py": unbuilt, "my_library/ops.py": DECLARING.format("x")}).git("tag v1.0")
    project.git("clone . ../checkout")
    site = project.folder.parent / "site"
    project.write({"../site/my_library/__init__.py": DECLARING.format("y"), "../site/gh": "#!/bin/sh\n"})
    (site / "gh").chmod(0o755)

    monkeypatch.chdir("../checkout")
    assert project.run("init").status == 0
    project.write({"../checkout/my_library/ops.py": DECLARING.format("y")})
    assert project.run("allow add --reason 'A better name.'").status == 0
    for command in ("add -A", "commit -m rename", "update-ref refs/remotes/origin/main HEAD"):
        project.git(command, ".")

    assert (done := run_script(publish + prune, site)).returncode == 0, done.stderr
    assert b"my_library::f(Tensor y)" in gzip.decompress((site.parent / "checkout/nightly.txt.gz").read_bytes())
    assert project.git("branch --list prune-*") == ""
    project.git("tag v2.0", ".")
    assert (done := run_script(prune, site)).returncode == 0, done.stderr
    assert "-reason = " in project.git("show prune-allowlist-7")

    pull_request = re.search(r"(?s)```sh\n(gh release download.*?)```", MANUAL)[1]
    project.write({"../site/my_library/__init__.py": DECLARING.format("other")})
    done = run_script(pull_request, site)
    assert done.returncode == 1 and "argument-renamed" in done.stdout, done.stderr
