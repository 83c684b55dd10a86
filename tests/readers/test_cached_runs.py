"""A stale reading would be a silent pass, so runs that use the cache are held to runs that remember nothing."""

import os
from random import Random

import pytest

from schemacheck.readers.read_ahead import FILES_WORTH_A_PROCESS
from schemacheck.trees.cache import Shelf
from tests.support import histories
from tests.support.cores import needs_forks, share_eagerly

# `STEPS=200 pytest tests/readers/test_cached_runs.py` tries longer histories.
STEPS = int(os.environ.get("STEPS", "25"))
COMMANDS = ("check --against git:HEAD --format json", "lint --verbose", "snapshot")


@pytest.mark.parametrize("seed", range(3))
def test_cached_and_fresh_runs_agree_along_a_history(project, monkeypatch, seed):
    random = Random(seed)
    project.commit(histories.first_files())
    find, hits, outputs = Shelf.find, [], set()

    def counting_find(*arguments, **keywords):
        found = find(*arguments, **keywords)
        hits.append(found is not None)
        return found

    for step in range(STEPS):
        histories.edit(project, random)
        for command in COMMANDS:
            with monkeypatch.context() as patch:
                patch.setenv("SCHEMACHECK_NO_CACHE", "1")
                patch.setattr(Shelf, "find", lambda *arguments, **keywords: None)
                fresh = project.run(command)
            with monkeypatch.context() as patch:
                patch.setattr(Shelf, "find", counting_find)
                assert project.run(command) == fresh, f"step {step}: {project.git('status --short')}"
            outputs.add(fresh.out)
        if random.random() < 0.4:
            project.commit({})
    assert len(outputs) > STEPS, "the edits should change what is reported"
    assert sum(hits) > len(hits) / 2, "the cache should be in use"


@needs_forks
def test_a_run_in_several_processes_agrees_with_a_run_in_one(project, monkeypatch):
    filler = {f"filler/{number}.{suffix}": "\n" for number in range(FILES_WORTH_A_PROCESS) for suffix in ("py", "cpp")}
    project.commit(histories.first_files() | filler)
    project.write({path: histories.VERSIONS[path][1] for path in ("include/schemas.h", "pkg/names.py")})
    monkeypatch.setenv("SCHEMACHECK_NO_CACHE", "1")
    runs = []
    for idle_cores in (0, 1, 3):
        with monkeypatch.context() as patch:
            forks = share_eagerly(patch, idle_cores)
            runs.append(project.run(COMMANDS[0]))
        assert bool(forks) == bool(idle_cores)
    assert runs[0] == runs[1] == runs[2] and runs[0].status == 1
