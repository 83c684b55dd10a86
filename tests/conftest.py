import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.project import ROOT, Project


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT"))]:
            patch.delenv(name)
        for name in ("NO_COLOR", "FORCE_COLOR"):
            patch.delenv(name, raising=False)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
        yield


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder, capsys)


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """This project as a git repository of its own, as users would install it from."""
    folder = Path(tmp_path_factory.mktemp("published"))
    for name in ("schemacheck", "grammar", "schemas"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    for command in ("init -q -b main", "add -A", "commit -q -m release"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    return folder
