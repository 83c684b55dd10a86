"""The GitHub action's main step, run as `python -m schemacheck.cli.action`. `action.yml` sets its variables."""

from __future__ import annotations

import os
import sys
import tempfile
import traceback
from collections.abc import Mapping
from pathlib import Path

import click

from schemacheck import files
from schemacheck.cli import streams
from schemacheck.cli.check import check
from schemacheck.cli.main import COULD_NOT_CHECK, main
from schemacheck.cli.options import settings_from
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.readers.specs import GIT, split_git
from schemacheck.trees.fetching import fetch_baseline, fetch_merge_base
from schemacheck.trees.git import Repository, find_root
from schemacheck.trees.revisions import is_tag_pattern


def run_action(env: Mapping[str, str]) -> int:
    report = Path(tempfile.mkdtemp(prefix="schemacheck-", dir=env["RUNNER_TEMP"]), "report.md")
    status = COULD_NOT_CHECK
    try:
        os.chdir(env["FOLDER"] or ".")
        status = main(["check", *_arguments(env, report)])
    except (Error, OSError) as error:
        streams.complain(f"error: {error}")
    except click.ClickException as error:
        streams.complain(f"error: the input 'args': {error.format_message()}")
    _publish(status, report, env)
    return status


def _arguments(env: Mapping[str, str], report: Path) -> list[str]:
    """The command line of `check`. All that it names in git has been fetched."""
    options, sources = env["ARGS"].split(), ["--", *_lines(env["SOURCES"])]
    settings = settings_from(check.make_context("check", [*options, *sources]).params)
    baselines = _lines(env["AGAINST"])
    # A configuration that names the last release is followed. Any other baseline of its gives way to the merge base.
    follows_releases = any(map(_is_release_pattern, settings.against))
    given_in_args = "against" in settings.flagged
    if follows_releases and not given_in_args:
        baselines = [*settings.against, *baselines]

    start = _fetch([*baselines, *(settings.against if given_in_args else ())], _start_of_change(env))
    if follows_releases or baselines or _has_revision_as_base(settings):
        options += ["--base", start]
    if not follows_releases:
        baselines.insert(0, start)
    for baseline in baselines:
        options += ["--against", baseline]
    return [*options, "--format", "github", "--report", f"markdown={report}", *sources]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _is_release_pattern(spec: str) -> bool:
    return spec.startswith(GIT) and is_tag_pattern(split_git(spec).revision)


def _has_revision_as_base(settings: Settings) -> bool:
    """A configured base names the usual branch. The pull request knows better, and only its base is fetched."""
    return "base" not in settings.flagged and (settings.base or "").startswith(GIT)


def _start_of_change(env: Mapping[str, str]) -> str:
    # The first push of a branch has zeros for its previous commit.
    before_push = env["PUSH_BASE"] if env["PUSH_BASE"].strip("0") else ""
    name = env["BASE"] or env.get("GITHUB_BASE_REF") or env["QUEUE_BASE"] or before_push or env["DEFAULT_BRANCH"]
    if not name:
        raise Error("there is no base to compare with. Set the input 'base' to a branch, a tag or a commit")
    return name.strip().removeprefix(GIT).removesuffix("...")


def _fetch(baselines: list[str], start: str) -> str:
    """Returns the spec of the merge base with `start`."""
    root = find_root(Path.cwd())
    if root is None:
        raise Error(f"{Path.cwd()} is not in a git repository. Run actions/checkout first, with git installed")
    repository = Repository(root)
    revisions = [split_git(spec).revision for spec in baselines if spec.startswith(GIT)]
    for revision in revisions:
        if "..." not in revision:
            fetch_baseline(repository, revision)
    for revision in revisions:
        if revision.endswith("..."):
            fetch_merge_base(repository, revision.removesuffix("..."))
    return GIT + fetch_merge_base(repository, start)


def _publish(status: int, report: Path, env: Mapping[str, str]) -> None:
    """Write the job's summary and the step's outputs."""
    if status == COULD_NOT_CHECK or not report.is_file():
        _append(env["GITHUB_STEP_SUMMARY"], "## schemacheck could not check this change; the log says why\n")
        return
    _append(env["GITHUB_STEP_SUMMARY"], files.read_text(report))
    passed = "true" if status == 0 else "false"
    _append(env["GITHUB_OUTPUT"], f"report={report}\npassed={passed}\n")


def _append(path: str, text: str) -> None:
    with open(path, "a", encoding="utf-8", newline="\n") as file:
        file.write(text)


if __name__ == "__main__":
    try:
        sys.exit(run_action(os.environ))
    except Exception:
        # Python's own status for a crash is 1, which would read as a break.
        traceback.print_exc()
        sys.exit(COULD_NOT_CHECK)
