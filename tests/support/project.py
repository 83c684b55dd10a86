"""A folder in which a test writes files, runs real git, and runs the command."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from schemacheck.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "schemacheck"]
CHECK = "check new.txt --against old.txt"


class Run(NamedTuple):
    status: int
    out: str
    err: str


def cpp(*schemas, namespace="m"):
    return f"TORCH_LIBRARY_FRAGMENT({namespace}, m) {{\n" + "".join(f'  m.def("{s}");\n' for s in schemas) + "}\n"


def ours(lines, records="tags upgraders"):
    return f"# schemacheck snapshot 1\n# records: {records}\n{lines}\n# end\n"


def entry(op, *more):
    return "\n".join(["[[allow]]", f"op = '{op}'", "reason = 'Because.'", *more, ""])


def lint_imports(module, source):
    """Whether linting `source` imports the module. It runs in a new Python, which has imported nothing yet."""
    script = (
        f"import sys; sys.path[0] = {str(ROOT)!r}; import schemacheck; schemacheck.lint([{source!r}]);"
        f"print({module!r} in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() in (["True"], ["False"]), done.stderr
    return done.stdout.split() == ["True"]


class Project:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def sides(self, old, new):
        return self.write({"old.txt": old, "new.txt": new})

    def read(self, name):
        return (self.folder / name).read_text()

    def git(self, command, folder=None):
        words = ["git", *shlex.split(command)]
        return subprocess.run(words, cwd=folder or self.folder, check=True, capture_output=True, text=True).stdout

    def commit(self, files):
        if not (self.folder / ".git").exists():
            self.git("init -b main")
        self.write(files)
        self.git("add -A")
        self.git("commit --allow-empty -m step")
        return self

    def run(self, command):
        status = main(shlex.split(command) if isinstance(command, str) else command)
        run = Run(status, *self._capsys.readouterr())
        assert "bug in schemacheck" not in run.err
        return run

    def refusal(self, command):
        """What a command that could not check said."""
        run = self.run(command)
        assert (run.status, run.out) == (2, ""), run
        return run.err

    def report(self, command=CHECK):
        run = self.run(f"{command} --format json")
        assert run.status in (0, 1), run.err
        report = json.loads(run.out)
        assert report["passed"] == (run.status == 0)
        return report

    def statuses(self, command=CHECK):
        return {f["op"]: f["status"] for f in self.report(command)["findings"] if f["level"] == "error"}

    def broken(self, command=CHECK):
        return {f["op"] for f in self.report(command)["findings"] if (f["level"], f["status"]) == ("error", "open")}

    def notices(self, command=CHECK, kind=None):
        return [
            n["message"] if kind else n["kind"] for n in self.report(command)["notices"] if kind in (None, n["kind"])
        ]
