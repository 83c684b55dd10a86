"""Times two commands side by side, as whole processes, and prints a row of a Markdown table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
_SECONDS_BETWEEN_LOOKS = 0.02


class Command(NamedTuple):
    words: list[str]
    folder: Path = ROOT
    # The cache folder. With none, each run gets an empty one.
    cache: Path | None = None
    # Called before each run, and not timed.
    prepare: Callable[[], None] | None = None


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def race(one: Command, other: Command, rounds: int) -> tuple[Cost, Cost]:
    """The median time of each command, which run in turn. Memory is measured apart, since watching it takes time."""
    commands = (one, other)
    for command in commands:
        _seconds(command)
    times = [[_seconds(command) for command in commands] for _ in range(rounds)]
    first, second = (statistics.median(column) for column in zip(*times, strict=True))
    return Cost(first, _mebibytes(one)), Cost(second, _mebibytes(other))


def _seconds(command: Command) -> float:
    with _started(command) as (process, start):
        process.wait()
        return time.perf_counter() - start


def _mebibytes(command: Command) -> float:
    """The peak of one process, or that of it and its children together if that is higher."""
    together = 0
    with _started(command) as (process, _):
        while True:
            pid, status, usage = os.wait4(process.pid, os.WNOHANG)
            if pid:
                break
            # A look that a fork interrupts counts the shared pages twice, so a peak must show in two in a row.
            together = max(together, min(_kibibytes_with_children(process.pid) for _ in range(2)))
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        process.returncode = os.waitstatus_to_exitcode(status)
    alone = usage.ru_maxrss
    if sys.platform == "darwin":
        alone //= 1024
    return max(alone, together) / 1024


def _kibibytes_with_children(pid: int) -> int:
    """Linux's proportional set size, which counts once the pages that a fork shares. It is 0 elsewhere."""
    total = 0
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                total += int(line.split()[1])
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            total += _kibibytes_with_children(int(child))
    return total


@contextmanager
def _started(command: Command) -> Iterator[tuple[subprocess.Popen[bytes], float]]:
    """The process and when it started. It must have given a verdict by the end of the block."""
    if command.prepare is not None:
        command.prepare()
    # An installed package has its bytecode, so the first run must be let write it.
    unwanted = ("PYTHONDONTWRITEBYTECODE", "SCHEMACHECK_NO_CACHE")
    env = {key: value for key, value in os.environ.items() if key not in unwanted}
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as errors:
        env["XDG_CACHE_HOME"] = str(command.cache or empty)
        start = time.perf_counter()
        process = subprocess.Popen(command.words, cwd=command.folder, env=env, stdout=subprocess.DEVNULL, stderr=errors)
        yield process, start
        errors.seek(0)
        complaint = errors.read().decode(errors="replace")
    if process.returncode not in (0, 1) or "Traceback" in complaint:
        sys.exit(f"This gave no verdict: {' '.join(command.words)}\n{complaint}")
