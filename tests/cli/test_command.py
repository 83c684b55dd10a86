"""The command as a process: streams, signals, exit status."""

import os
import pty
import select
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

import schemacheck
from schemacheck.cli import streams
from schemacheck.rules.catalogue import RULES
from tests.support.project import CHECK, COMMAND, ROOT, cpp

MANY = "".join(f"m::op{number}() -> ()\n" for number in range(2000))


def on_terminal(words, **env):
    leader, follower = pty.openpty()
    subprocess.run([*COMMAND, *words.split()], stdout=follower, env=os.environ | {"TERM": "xterm"} | env)
    os.close(follower)
    with open(leader, "rb", buffering=0) as terminal:
        return terminal.read(4096)


def test_colour_is_for_terminals_that_want_it(project):
    assert "\x1b" not in project.sides("m::a(int k) -> ()", "m::a(int n) -> ()").run(CHECK).out
    assert b"\x1b[31m" in on_terminal(CHECK)
    assert b"\x1b" not in on_terminal(CHECK, NO_COLOR="1")


def test_a_long_scan_shows_progress_on_a_terminal_only(project, monkeypatch):
    project.write({f"src/{number}.cpp": cpp(f"f{number}() -> ()") for number in range(60)})
    monkeypatch.setattr(streams.Progress, "DELAY", 0)
    monkeypatch.setenv("SCHEMACHECK_NO_CACHE", "1")
    assert project.run("check src --against src").err == ""
    leader, follower = pty.openpty()
    with open(follower, "w") as terminal, open(leader, "rb", buffering=0) as screen:
        monkeypatch.setattr(sys, "stderr", terminal)
        monkeypatch.setenv("TERM", "xterm")
        project.run("check src --against src")
        assert select.select([screen], [], [], 5)[0], "nothing was shown"
        assert b"Reading src: C++, 1 of 60 files" in screen.read(4096)


@pytest.fixture
def show_all_progress(monkeypatch):
    """Gives a function that puts stderr on a terminal, and returns the other end of that."""
    monkeypatch.setattr(streams.Progress, "DELAY", 0)
    monkeypatch.setattr(streams.Progress, "INTERVAL", 0)
    monkeypatch.setenv("TERM", "xterm")
    leader, follower = pty.openpty()
    with open(follower, "w") as terminal, open(leader, "rb", buffering=0) as screen:
        yield lambda: monkeypatch.setattr(sys, "stderr", terminal) or screen


def test_progress_names_the_file_that_is_being_parsed(project, show_all_progress):
    project.write({"a.cpp": cpp("f() -> ()"), "b.py": "import torch\ntorch.ops.m.f()"})
    screen, shown = show_all_progress(), b""
    project.run("lint .")
    while select.select([screen], [], [], 0.5)[0]:
        shown += screen.read(4096)
    assert b"C++, a.cpp" in shown and b"Python, b.py" in shown


def test_progress_is_harmless_in_a_fork_that_has_lost_the_terminal(show_all_progress, tmp_path):
    show_all_progress()
    progress = streams.Progress()
    with open(tmp_path / "stderr", "w") as elsewhere:
        os.dup2(elsewhere.fileno(), sys.stderr.fileno())
    progress("Reading")
    assert (tmp_path / "stderr").read_text() == ""


@pytest.mark.parametrize(("new", "status"), [("m::a() -> ()", 1), (MANY, 0)], ids=["broken", "clean"])
def test_a_closed_pipe_is_quiet_and_keeps_the_verdict(project, new, status):
    project.sides(MANY, new)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *CHECK.split(), "--verbose"], stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (status, b"")


def test_ctrl_c_is_quiet(project):
    os.mkfifo("new.txt")
    # A shell's background jobs ignore SIGINT, and so would the command if the tests are one.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        process = subprocess.Popen([*COMMAND, *CHECK.split()], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    finally:
        signal.signal(signal.SIGINT, before)
    with open("new.txt", "w"):
        process.send_signal(signal.SIGINT)
    assert (process.communicate()[0], process.returncode) == (b"", 130)


def test_a_crash_is_not_a_break(project, monkeypatch, capsys):
    from schemacheck.cli import main

    monkeypatch.setattr("schemacheck.cli.check.run_check", lambda *_: 1 / 0)
    assert main.main(CHECK.split()) == 2
    assert "bug in schemacheck" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("chek", "Did you mean 'check'?"),
        ("check --format pdf", "'pdf' is not one of"),
        ("check --today tomorrow", "YYYY-MM-DD"),
        ("check --define NAME", "NAME=VALUE"),
        ("check --config a --no-config", "contradict"),
        ("check --against a --import m", "'torch:'"),
        ("check torch: --against git:HEAD --python absent", "cannot run absent"),
        ("explain default-change", "Did you mean 'default-changed'?"),
    ],
)
def test_bad_usage(project, command, says):
    assert says in project.refusal(command)


@pytest.mark.parametrize(
    "command", ["", "check", "lint", "diff", "snapshot", "explain", "init", "allow", "allow add", "allow import"]
)
def test_help_has_examples(project, command):
    assert "Examples:\n    schemacheck " in project.run(f"{command} --help").out


def test_version_and_explain(project):
    assert project.run("--version").out == f"schemacheck {schemacheck.__version__}\n"
    assert [line.split()[0] for line in project.run("explain").out.splitlines()[1:-2]] == list(RULES)
    assert "Call:   torch.ops.m.f.default(x, 2)  # now raises" in project.run("explain broadcast-lost").out


@pytest.mark.parametrize(
    ("words", "offered"),
    [("al", "plain,allow"), ("explain broad", "plain,broadcast-lost"), ("check --aga", "plain,--against")],
)
def test_shell_completion(words, offered):
    env = {"_SCHEMACHECK_COMPLETE": "bash_complete", "COMP_WORDS": f"schemacheck {words}"}
    env["COMP_CWORD"] = str(len(words.split()))
    assert subprocess.run(COMMAND, env=os.environ | env, capture_output=True, text=True).stdout.strip() == offered


def test_a_check_of_snapshots_imports_nothing_slow():
    words = ["check", "schemas/torch-2.14.1.txt", "--against", "schemas/torch-2.13.0.txt"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *words], cwd=ROOT, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 1 and "click" in imported
    assert not imported & {"deepdiff", "lark", "yaml", "tomlkit", "torch", "subprocess"}


def test_a_glob_is_not_expanded_on_windows(project, monkeypatch):
    project.commit({"ops.cpp": cpp("f() -> ()"), "tests/a.cpp": cpp("a() -> ()"), "tests/b.cpp": cpp("b() -> ()")})
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["schemacheck", "check", "--against", "git:HEAD", "--exclude", "tests/*"])
    assert project.run(None).out == "Passed: 1 operator checked against git:HEAD.\n"


def test_running_out_of_memory_is_no_verdict(project, monkeypatch):
    monkeypatch.setattr("schemacheck.cli.check.run_check", lambda *_: bytearray(2**62))
    assert "ran out of memory" in project.refusal(CHECK)
