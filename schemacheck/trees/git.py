"""Reads a git repository through git's plumbing. Nothing is checked out, and nothing is written."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from pathlib import Path

from schemacheck import files
from schemacheck.errors import Error

# A hook sets these, some relative to a folder that we may not be in. The repository is found from the path instead.
_LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_FILE_MODES = ("100644", "100755")


def find_root(path: Path) -> Path | None:
    """The top of the work tree, or the bare repository, that holds an absolute path."""
    for folder in (path, *path.parents):
        dot_git = folder / ".git"
        bare = os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")
        if bare or os.path.isfile(dot_git) or os.path.exists(dot_git / "HEAD"):
            return folder
    return None


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._batch: subprocess.Popen[bytes] | None = None

    def _start(self, *args: str) -> subprocess.Popen[bytes]:
        env = {key: value for key, value in os.environ.items() if key not in _LOCAL_VARIABLES}
        # A file system monitor is a command that the repository's own configuration names.
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *args]
        pipe = subprocess.PIPE
        errors = subprocess.DEVNULL if args[0] == "cat-file" else pipe
        try:
            return subprocess.Popen(command, cwd=self.root, env=env, stdin=pipe, stdout=pipe, stderr=errors)
        except OSError as error:
            raise Error(f"cannot run git, which is needed to read {self.root}: {error.strerror}") from None

    def ask(self, *args: str) -> str | None:
        """What git prints, or None when it says no with status 1."""
        with self._start(*args) as process:
            output, complaint = process.communicate()
        if process.returncode not in (0, 1):
            raise Error(f"git {args[0]} failed in {self.root}: {complaint.decode('utf-8', 'replace').strip()}")
        return None if process.returncode else os.fsdecode(output).rstrip("\n")

    def _records(self, *args: str) -> list[str]:
        output = self.ask(*args)
        if output is None:
            raise Error(f"git {args[0]} failed in {self.root}: the repository may be damaged")
        return output.split("\0")[:-1]

    def resolve(self, revision: str) -> str | None:
        """The commit that `REV`, `REV...` or `A...B` names, or None for HEAD before the first commit."""
        left, dots, right = revision.partition("...")
        if not dots:
            return self._commit(revision)
        commits = [self._commit(name or "HEAD") for name in (left, right)]
        if commits[0] is None or commits[1] is None:
            return None
        base = self.ask("merge-base", commits[0], commits[1])
        if base is None:
            fix = ". This clone is shallow. Run: git fetch --unshallow" if self._is_shallow() else ""
            raise Error(f"git:{revision}: '{left or 'HEAD'}' and '{right or 'HEAD'}' have no common ancestor{fix}")
        return base

    def _commit(self, name: str) -> str | None:
        if name.startswith("-") or not name.isprintable() or ".." in name:
            raise Error(f"git:{name}: '{name}' is not a revision. Write git:REV, or git:REV... for the merge base")
        try:
            commit = self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        except Error as error:
            raise Error(f"git:{name}: {error}") from None
        if commit is None and name != "HEAD":
            raise Error(f"git:{name}: this repository has no revision '{name}'. {self._how_to_fetch(name)}")
        return commit

    def _is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def _how_to_fetch(self, revision: str) -> str:
        name = re.split(r"[~^@]", revision)[0]
        remotes = (self.ask("remote") or "").split()
        if not remotes:
            return "Check the spelling with `git branch --all` and `git tag`"
        remote = next((r for r in remotes if name.startswith(f"{r}/")), "origin" if "origin" in remotes else remotes[0])
        if name.startswith(f"{remote}/"):
            wanted = [f"+refs/heads/{name.removeprefix(f'{remote}/')}:refs/remotes/{name}"]
        elif name in ("", "HEAD") or (name != revision and self.ask("rev-parse", "--verify", "--quiet", name)):
            wanted = []
        elif re.fullmatch(r"[0-9a-f]{7,64}", name):
            wanted = [name] if len(name) >= 40 else []
        else:
            wanted = ["tag", name] if re.search(r"[0-9]\.[0-9]|^v[0-9]", name) else [f"{name}:{name}"]
        if self._is_shallow():
            return f"This clone is shallow. Run: {shlex.join(['git', 'fetch', '--unshallow', remote, *wanted])}"
        return f"If the name is right, run: {shlex.join(['git', 'fetch', remote, *wanted])}"

    def default_branch(self) -> str | None:
        """The remote's own word if there is one, else a usual name."""
        if named := self.ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"):
            return named
        known = (self.ask("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes") or "").split()
        usual = (f"{prefix}{name}" for prefix in ("origin/", "") for name in ("main", "master", "trunk", "develop"))
        # A clone of one topic branch must not be compared with itself. The guess fails with the command to fetch it.
        cloned = any(name.startswith("origin/") for name in known)
        last = "origin/main" if cloned else self.ask("symbolic-ref", "--quiet", "--short", "HEAD")
        return next((name for name in usual if name in known), last)

    def blobs_at(self, commit: str) -> dict[str, str]:
        """Each regular file's object id. Symlinks and submodules are left out."""
        records = (record.partition("\t") for record in self._records("ls-tree", "-r", "-z", "--full-tree", commit))
        return {path: head[12:] for head, _, path in records if head.startswith(_FILE_MODES)}

    def work_files(self) -> dict[str, str | None]:
        """Tracked and untracked files, less the ignored. One that a sparse checkout omits comes with its object id."""
        found: dict[str, str | None] = {}
        for record in self._records("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"):
            if record[0] == "?":
                found[record[2:]] = None
            else:
                head, _, path = record.partition("\t")
                state, mode, blob, _ = head.split()
                if mode in _FILE_MODES or (mode == "120000" and not os.path.islink(self.root / path)):
                    found[path] = blob if state == "S" and mode in _FILE_MODES else None
        return found

    def ignores(self, path: str) -> bool:
        return self.ask("check-ignore", "--quiet", "--", f"./{path}") is not None

    def blob(self, object_id: str, name: str) -> bytes:
        """One `cat-file --batch` process serves the whole run."""
        self._batch = process = self._batch or self._start("cat-file", "--batch")
        assert process.stdin is not None and process.stdout is not None
        try:
            process.stdin.write(f"{object_id}\n".encode())
            process.stdin.flush()
            size = int(process.stdout.readline().split()[2])
            files.check_size(size, name)
            data = process.stdout.read(size + 1)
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
        if self._batch is not None:
            self._batch.kill()
            self._batch.communicate()
            self._batch = None
