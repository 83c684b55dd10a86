"""Reads a git repository through git's plumbing. Nothing is checked out, and nothing is written."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from schemacheck import files
from schemacheck.errors import Error

# A hook sets these, some relative to a folder that we may not be in. The repository is found from the path instead.
_LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_FILE_MODES = ("100644", "100755")
_LINK_MODE = "120000"
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")


def find_root(path: Path) -> Path | None:
    """The top of the work tree, or the bare repository, that holds an absolute path."""
    for folder in (path, *path.parents):
        dot_git = folder / ".git"
        is_bare = os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")
        if is_bare or os.path.isfile(dot_git) or os.path.exists(dot_git / "HEAD"):
            return folder
    return None


class Repository:
    """Runs git in one repository. `close` ends the process that serves the contents of files."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._blob_server: subprocess.Popen[bytes] | None = None

    def ask(self, *arguments: str) -> str | None:
        """What git prints, or None when it says no with status 1."""
        with self._start(*arguments) as process:
            output, complaint = process.communicate()
        if process.returncode == 0:
            return os.fsdecode(output).rstrip("\n")
        if process.returncode == 1:
            return None
        raise Error(f"git {arguments[0]} failed in {self.root}: {complaint.decode('utf-8', 'replace').strip()}")

    def words(self, *arguments: str) -> list[str]:
        """The names that git lists."""
        return (self.ask(*arguments) or "").split()

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def ignores(self, path: str) -> bool:
        return self.ask("check-ignore", "--quiet", "--", f"./{path}") is not None

    def default_branch(self) -> str | None:
        """The branch that the remote calls its default, or else one with a usual name."""
        if named := self.ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"):
            return named
        branches = self.words("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
        for prefix in ("origin/", ""):
            for name in _USUAL_BRANCHES:
                if prefix + name in branches:
                    return prefix + name
        if any(branch.startswith("origin/") for branch in branches):
            # A clone of one topic branch must not be compared with itself. This guess fails, and says what to fetch.
            return "origin/main"
        return self.ask("symbolic-ref", "--quiet", "--short", "HEAD")

    def blobs_at(self, commit: str) -> dict[str, str]:
        """Each regular file's object id. Symlinks and submodules are left out."""
        blobs = {}
        for record in self._records("ls-tree", "-r", "-z", "--full-tree", commit):
            description, _, path = record.partition("\t")
            mode, _, object_id = description.split()
            if mode in _FILE_MODES:
                blobs[path] = object_id
        return blobs

    def work_files(self) -> dict[str, str | None]:
        """Tracked and untracked files, less the ignored. One that a sparse checkout omits comes with its object id."""
        found: dict[str, str | None] = {}
        for record in self._records("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"):
            if record.startswith("? "):
                found[record.removeprefix("? ")] = None
                continue
            description, _, path = record.partition("\t")
            state, mode, object_id, _ = description.split()
            if mode in _FILE_MODES:
                found[path] = object_id if state == "S" else None
            elif mode == _LINK_MODE and not os.path.islink(self.root / path):
                found[path] = None
        return found

    def blob(self, object_id: str, name: str) -> bytes:
        """The contents of a file. One `cat-file --batch` process serves the whole run."""
        if self._blob_server is None:
            self._blob_server = self._start("cat-file", "--batch", stderr=subprocess.DEVNULL)
        requests, answers = self._blob_server.stdin, self._blob_server.stdout
        assert requests is not None and answers is not None
        try:
            requests.write(f"{object_id}\n".encode())
            requests.flush()
            # The answer is a line "ID blob SIZE", the contents, and a line end.
            size = int(answers.readline().split()[2])
            files.check_size(size, name)
            data = answers.read(size + 1)
            if len(data) != size + 1:
                raise ValueError(object_id)
        except (OSError, IndexError, ValueError):
            self.close()
            raise Error(f"{name}: git cannot read this file; the clone may be partial or damaged") from None
        except Error:
            self.close()
            raise
        return data[:-1]

    def close(self) -> None:
        if self._blob_server is not None:
            self._blob_server.kill()
            self._blob_server.communicate()
            self._blob_server = None

    def _records(self, *arguments: str) -> list[str]:
        output = self.ask(*arguments)
        if output is None:
            raise Error(f"git {arguments[0]} failed in {self.root}: the repository may be damaged")
        return output.split("\0")[:-1]

    def _start(self, *arguments: str, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        env = {key: value for key, value in os.environ.items() if key not in _LOCAL_VARIABLES}
        # A file system monitor is a command that the repository's own configuration names.
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
        try:
            return subprocess.Popen(
                command, cwd=self.root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr
            )
        except OSError as error:
            raise Error(f"cannot run git, which is needed to read {self.root}: {error.strerror}") from None
