"""Reads a git repository through git's plumbing. Nothing is checked out, and only a fetch writes to it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO

from msgspec import Struct

from schemacheck import files
from schemacheck.errors import Error

if TYPE_CHECKING:
    import subprocess

# A hook sets these, some relative to a folder that we may not be in. The repository is found from the path instead.
_LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
# With this one set, git would take our patterns for the names of files.
_PATTERN_VARIABLE = "GIT_LITERAL_PATHSPECS"
_FILE_MODES = ("100644", "100755")
_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
# The files that git stores as they are. For the others, it would also run the filter's command to see a change.
_UNFILTERED = ":(attr:!filter !ident !working-tree-encoding)"
# A file system monitor is a command that the repository's own configuration names. The others let an edit go unseen.
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "core.trustctime=true", "-c", "core.checkStat=default")
_PIPE_BYTES = 1024 * 1024
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")


class Listing(Struct, frozen=True):
    """What a commit holds: the object id at each path."""

    files: dict[str, str]
    links: dict[str, str]
    submodules: dict[str, str]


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
        self._blob_client = os.getpid()

    def ask(self, *arguments: str, stdin: str = "") -> str | None:
        """What git prints, or None when it says no with status 1."""
        with self._start(*arguments) as process:
            return self._answer(process, arguments[0], stdin)

    def _answer(self, process: subprocess.Popen[bytes], command: str, stdin: str = "") -> str | None:
        output, complaint = process.communicate(stdin.encode())
        if process.returncode == 0:
            return os.fsdecode(output).rstrip("\n")
        if process.returncode == 1:
            return None
        raise Error(f"git {command} failed in {self.root}: {complaint.decode('utf-8', 'replace').strip()}")

    def words(self, *arguments: str) -> list[str]:
        """The names that git lists."""
        return (self.ask(*arguments) or "").split()

    @cached_property
    def shared_folder(self) -> Path:
        """The `.git` folder, which linked work trees share."""
        return self.root / (self.ask("rev-parse", "--git-common-dir") or ".git")

    @cached_property
    def hash_algorithm(self) -> str:
        return "sha256" if self.ask("config", "extensions.objectFormat") == "sha256" else "sha1"

    def is_shallow(self) -> bool:
        return bool(self.shallow_commits())

    def shallow_commits(self) -> set[str]:
        """The commits at which a shallow clone's history is cut off."""
        path = self.shared_folder / "shallow"
        return set(files.read_text(path).split()) if path.is_file() else set()

    def has_submodule(self, path: str) -> bool:
        records = self._records("ls-files", "-z", "--stage", "--", f":(literal){path}")
        return any(record.startswith(_SUBMODULE_MODE) for record in records)

    def has_changes(self) -> bool:
        """Whether a tracked file differs from HEAD."""
        return bool(self.ask("status", "--porcelain", "--untracked-files=no"))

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
        configured = self.ask("config", "init.defaultBranch")
        if configured in branches:
            return configured
        return self.ask("symbolic-ref", "--quiet", "--short", "HEAD")

    def listing(self, commit: str) -> Listing:
        listing = Listing({}, {}, {})
        for record in self._records("ls-tree", "-r", "-z", "--full-tree", commit):
            description, _, path = record.partition("\t")
            mode, _, object_id = description.split()
            if mode in _FILE_MODES:
                listing.files[path] = object_id
            elif mode == _LINK_MODE:
                listing.links[path] = object_id
            elif mode == _SUBMODULE_MODE:
                listing.submodules[path] = object_id
        return listing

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

    def unmodified_files(self, meanwhile: Callable[[], object] | None = None) -> dict[str, str]:
        """The object id of each file that is as git's index records it, apart from its line ends."""
        options = "-z", "-v", "--stage", "--cached", "--modified"
        found = {}
        modified = set()
        for record in self._records("ls-files", *options, "--", _UNFILTERED, meanwhile=meanwhile):
            description, _, path = record.partition("\t")
            state, mode, object_id, _ = description.split()
            # Any other state is a change, a conflict, or a file that git was told not to look at.
            if state == "H" and mode in _FILE_MODES:
                found[path] = object_id
            else:
                modified.add(path)
        return {path: object_id for path, object_id in found.items() if path not in modified}

    def blob(self, object_id: str, name: str) -> bytes:
        """The contents of a file. One `cat-file --batch` process serves the whole run."""
        if self._blob_client != os.getpid():
            # This process is a fork, and must not take answers that are meant for its parent.
            self._blob_server, self._blob_client = None, os.getpid()
        if self._blob_server is None:
            self._blob_server = self._start("cat-file", "--batch", is_silent=True)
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
            raise _unreadable(name) from None
        except Error:
            self.close()
            raise
        return data[:-1]

    def open_blob(self, object_id: str, name: str) -> BinaryIO:
        """The contents of a file of any size, in a temporary file that has no name."""
        # Imported late, since few runs have such a file.
        import tempfile

        copy = tempfile.TemporaryFile()  # noqa: SIM115
        with self._start("cat-file", "blob", object_id, stdout=copy) as process:
            process.communicate()
        if process.returncode != 0:
            copy.close()
            raise _unreadable(name)
        copy.seek(0)
        return copy

    def missing_objects(self, commit: str) -> set[str]:
        """The objects of a commit that a partial clone has not fetched yet."""
        if self._promisor is None:
            return set()
        listed = self.ask("rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", commit) or ""
        return {line[1:] for line in listed.splitlines() if line.startswith("?")}

    def fetch_objects(self, object_ids: Collection[str]) -> None:
        """Fetch in one batch what git would fetch one object at a time, with the command that git uses itself."""
        assert self._promisor is not None
        wanted = "".join(f"{object_id}\n" for object_id in object_ids)
        try:
            self.fetch("--filter=blob:none", "--stdin", "--", self._promisor, stdin=wanted, negotiates=False)
        except Error as error:
            raise Error(f"this partial clone lacks some files, and {error}") from None

    def fetch(self, *arguments: str, stdin: str = "", negotiates: bool = True) -> None:
        """A fetch that `negotiates` leaves out all that is behind the commits which are here already."""
        settings = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"]
        if not negotiates:
            settings += ["-c", "fetch.negotiationAlgorithm=noop"]
        options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"]
        with self._start(*settings, "fetch", *options, *arguments) as process:
            _, complaint = process.communicate(stdin.encode())
        if process.returncode != 0:
            raise Error(f"git fetch failed in {self.root}: {complaint.decode('utf-8', 'replace').strip()}")

    @cached_property
    def _promisor(self) -> str | None:
        """The remote that a partial clone gets its missing objects from."""
        settings = self.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$") or ""
        for line in settings.splitlines():
            key, _, value = line.partition(" ")
            if key == "extensions.partialclone":
                return value
            if value == "true":
                return key.removeprefix("remote.").removesuffix(".promisor")
        return None

    def close(self) -> None:
        if self._blob_server is not None:
            self._blob_server.kill()
            self._blob_server.communicate()
            self._blob_server = None

    def _records(self, *arguments: str, meanwhile: Callable[[], object] | None = None) -> list[str]:
        """`meanwhile` is called while git is at work."""
        with self._start(*arguments) as process:
            if meanwhile is not None:
                _widen_pipe(process)
                meanwhile()
            output = self._answer(process, arguments[0])
        if output is None:
            raise Error(f"git {arguments[0]} failed in {self.root}: the repository may be damaged")
        return output.split("\0")[:-1]

    def _start(
        self, *arguments: str, stdout: IO[bytes] | None = None, is_silent: bool = False
    ) -> subprocess.Popen[bytes]:
        """What it prints goes to a pipe, or else to `stdout`."""
        # Imported late, since a run on named files may never start git.
        import subprocess

        stderr = subprocess.DEVNULL if is_silent else subprocess.PIPE
        env = {key: value for key, value in os.environ.items() if key not in (*_LOCAL_VARIABLES, _PATTERN_VARIABLE)}
        command = ["git", "--no-optional-locks", *_SETTINGS, *arguments]
        try:
            return subprocess.Popen(
                command, cwd=self.root, env=env, stdin=subprocess.PIPE, stdout=stdout or subprocess.PIPE, stderr=stderr
            )
        except OSError as error:
            raise Error(f"cannot run git, which is needed to read {self.root}: {error.strerror}") from None


def _widen_pipe(process: subprocess.Popen[bytes]) -> None:
    """Git stops once its pipe is full, and a listing is far longer than the usual pipe."""
    if sys.platform == "linux" and process.stdout is not None:
        import fcntl

        # Some builds of Python, such as conda's, lack the constant.
        with suppress(OSError, AttributeError):
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _unreadable(name: str) -> Error:
    return Error(f"{name}: git cannot read this file; the clone may be partial or damaged")
