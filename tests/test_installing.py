"""The ways in which the tool reaches its users, each tried for real: wheel, git, pre-commit and the action."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.examples import assert_prints
from tests.support.project import ROOT, cpp

A, B = "a(int k) -> ()", "b() -> ()"
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
_, INSTALL, MAIN_STEP = ACTION["runs"]["steps"]


def sh(*words, **options):
    done = subprocess.run([*map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert "Traceback" not in done.stdout
    return done


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(project, published, route):
    source = f"git+file://{published}"
    if route == "wheel":
        assert sh(sys.executable, "-m", "build", "--outdir", "dist", published).returncode == 0
        (source,) = (project.folder / "dist").glob("*.whl")
        assert source.stat().st_size < 2_000_000
    assert sh(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", source).returncode == 0
    env = os.environ | {"PYTHONPATH": "site"}
    assert "/site/" in sh(sys.executable, "-c", "import schemacheck; print(schemacheck)", env=env).stdout
    shutil.copytree(ROOT / "examples", "examples")
    examples = re.findall(r"(?s)```console\n(.*?)```", (ROOT / "README.md").read_text())
    assert len(examples) == 3
    for example in examples:
        assert_prints(example, lambda command: sh(*f"site/bin/{command}".split(), env=env).stdout)
    shipped = {path.name for path in (project.folder / "site").rglob("*")}
    assert shipped >= {"schema.lark", "report.schema.json", "py.typed"}


def test_pre_commit_stops_a_commit_that_only_deletes_a_file(project, published, monkeypatch, tmp_path):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    revision = project.git("rev-parse HEAD", published).strip()
    config = yaml.dump({"repos": [{"repo": str(published), "rev": revision, "hooks": [{"id": "schemacheck"}]}]})
    project.commit({"a.cpp": cpp(A), "b.cpp": cpp(B), ".pre-commit-config.yaml": config})
    assert sh(sys.executable, "-m", "pre_commit", "install").returncode == 0
    refused = sh("git", "commit", "-am", "Drop b", cwd=project.write({"b.cpp": None}).folder)
    assert refused.returncode == 1 and "m::b  b.cpp:2 at HEAD" in refused.stdout

    project.git("commit --no-verify -am 'Drop b'")
    in_ci = [sys.executable, "-m", "pre_commit", "run"]
    refused = sh(*in_ci, "--from-ref", "HEAD~1", "--to-ref", "HEAD")
    assert refused.returncode == 1 and "m::b" in refused.stdout
    idle = sh(*in_ci, "--all-files")
    assert idle.returncode == 0 and "There is nothing to compare" in idle.stdout

    project.git("reset --soft HEAD~1")
    assert project.run("allow add --against git:HEAD --reason Unused").status == 0
    project.git("add -A")
    assert sh("git", "commit", "-m", "Drop b").returncode == 0


@pytest.mark.parametrize("tag", ["v1.0", "not-a-release"])
def test_the_gitlab_recipe_after_init(project, monkeypatch, tag):
    job = yaml.safe_load(re.search(r"(?s)```yaml\n(schemas:.*?)```", (ROOT / "docs/ci.md").read_text())[1])["schemas"]
    project.commit({"x.cpp": cpp(A, B)}).git(f"tag {tag}")
    project.git("clone . ../contributor")
    monkeypatch.chdir("../contributor")
    assert project.run("init").status == 0
    project.commit({"schemacheck.toml": project.read("../contributor/schemacheck.toml")}).git("checkout -b topic")
    project.commit({"x.cpp": cpp(A)}).git(f"clone --single-branch --no-tags file://{project.folder} ../checkout")
    env = os.environ | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": project.git("rev-parse main").strip()}
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), env["PATH"]])
    done = sh("bash", "-ec", "\n".join(job["script"][1:]), env=env, cwd="../checkout")
    assert done.returncode == 1 and "m::b" in project.read("../checkout/quality.json"), done.stdout


def run_step(step, env, inputs=(), event=()):
    """As the runner does it: expressions are filled in for `env`, and the script goes to bash."""
    known = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
    known |= {f"inputs.{name}": value for name, value in dict(inputs).items()} | dict(event)
    filled = {name: known.get(re.fullmatch(r"\${{ (\S+) }}", text)[1], "") for name, text in step["env"].items()}
    return sh("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=os.environ | env | filled)


@pytest.fixture(scope="module")
def runner(published, tmp_path_factory):
    env = {"RUNNER_TEMP": str(tmp_path_factory.mktemp("runner")), "GITHUB_ACTION_PATH": str(published)}
    assert run_step(INSTALL, env, event={"steps.python.outputs.python-path": sys.executable}).returncode == 0
    return env


@pytest.fixture
def act(project, runner, monkeypatch):
    """A shallow checkout of a branch that removes `b`, while `main` has moved on and added `c`."""
    project.commit({"src/x.cpp": cpp(A, B)}).git("checkout -b topic")
    for files in ({"src/x.cpp": cpp(A)}, {}, {}):
        project.commit(files)
    project.git("checkout main")
    for files in ({"src/y.cpp": cpp("c() -> ()")}, {}, {}):
        project.commit(files)
    project.git(f"clone --depth 1 --branch topic file://{project.folder} ../checkout")
    monkeypatch.chdir("../checkout")
    env = runner | {"GITHUB_STEP_SUMMARY": f"{project.folder}/summary", "GITHUB_OUTPUT": f"{project.folder}/output"}

    def run(base, variables=(), **more):
        return run_step(MAIN_STEP, env | {"GITHUB_BASE_REF": base} | dict(variables), **more)

    return run


def test_the_action_checks_a_shallow_pull_request_against_its_merge_base(project, act):
    done = act("main")
    assert done.returncode == 1
    assert re.findall(r"::error (.*?)::", done.stdout) == ["file=src/x.cpp,line=3,title=m%3A%3Ab%3A operator-removed"]
    assert project.read("summary").startswith("## schemacheck failed")
    assert "passed=false" in project.read("output")
    passing = act("main", inputs={"sources": "src\n", "args": "--ignore m::b*\n--strict", "against": "git:origin/main"})
    assert passing.returncode == 0 and "1 inherited" in passing.stdout


def test_the_action_checks_a_push_against_the_commit_before(project, act):
    before = project.git("rev-parse topic~1").strip()
    assert act("", event={"github.event.before": before}).returncode == 0
    first_push = {"github.event.before": "0" * 40, "github.event.repository.default_branch": "main"}
    assert act("", event=first_push).returncode == 1


def test_the_action_finds_python_where_a_venv_on_windows_has_it(project, act, runner):
    installed = f"{runner['RUNNER_TEMP']}/schemacheck/bin/python"
    project.write({"temp/schemacheck/Scripts/python.exe": f'#!/bin/sh\nexec {installed} "$@"'})
    os.chmod(project.folder / "temp/schemacheck/Scripts/python.exe", 0o755)
    assert act("main", variables={"RUNNER_TEMP": f"{project.folder}/temp"}).returncode == 1


def test_the_actions_inputs_are_never_run(project, act):
    assert act("$(touch ran)").returncode == act("absent").returncode == 2
    assert act("main", inputs={"sources": "$(touch ran)", "args": "`touch ran`; touch ran"}).returncode == 2
    assert not os.path.exists("ran") and "could not check" in project.read("summary")
    assert not any("${{" in step["run"] for step in (INSTALL, MAIN_STEP))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_passes_the_action_its_scripts_and_the_recipes(project):
    # actionlint checks an action through a workflow that uses it, and scripts only where they stand in a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps = [{"uses": "./", "with": dict.fromkeys(inputs, "x")}, *ACTION["runs"]["steps"]]
    workflow = {
        "on": {"workflow_call": {"inputs": inputs}},
        "jobs": {"j": {"runs-on": "ubuntu-latest", "steps": steps}},
    }
    recipes = re.findall(r"(?s)```yaml\n# (\.github/workflows/\S+)\n(.*?)```", (ROOT / "docs/ci.md").read_text())
    project.commit({".github/workflows/w.yml": yaml.dump(workflow), **dict(recipes)})
    shutil.copy(ROOT / "action.yml", project.folder)
    done = sh("actionlint")
    assert (len(recipes), done.stdout, done.returncode) == (2, "", 0)
