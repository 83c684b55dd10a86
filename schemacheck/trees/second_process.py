"""Runs a function on an idle core, in a fork of this process."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import BinaryIO, NoReturn

# Each process costs memory, and more than this many find little to do.
_MOST_PROCESSES = 4


class Tokens:
    """A count that a process shares with its forks, so that no two of them take the same token."""

    def __init__(self, count: int) -> None:
        self._descriptor: int | None = None
        # The system libraries of macOS may have threads, which make a fork unsafe. So only Linux has any tokens.
        if sys.platform == "linux":
            with suppress(OSError, AttributeError):
                self._descriptor = os.eventfd(count, os.EFD_SEMAPHORE | os.EFD_NONBLOCK | os.EFD_CLOEXEC)

    def take(self) -> bool:
        """False if there is none left. It never waits."""
        if sys.platform != "linux" or self._descriptor is None:
            return False
        try:
            return bool(os.eventfd_read(self._descriptor))
        except BlockingIOError:
            return False

    def give(self) -> None:
        if sys.platform == "linux" and self._descriptor is not None:
            os.eventfd_write(self._descriptor, 1)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)


@cache
def idle_cores() -> Tokens:
    """One token for each core that no process of this run is working on."""
    if sys.platform != "linux":
        return Tokens(0)
    return Tokens(min(len(os.sched_getaffinity(0)), _MOST_PROCESSES) - 1)


class SecondProcess:
    """Whoever starts one has taken a token from `idle_cores`. It is given back when the work is done."""

    def __init__(self, work: Callable[[], bytes]) -> None:
        # With a pipe, the process and all its memory would have to stay until we read what it wrote.
        self._output: BinaryIO | None = None
        self._pid: int | None = None
        with suppress(OSError, AttributeError):
            self._output = _nameless_file()
            self._pid = os.fork()
            if self._pid == 0:
                _work_and_exit(work, self._output)

    def result(self) -> bytes | None:
        """Wait for what the function returned. None if it raised, or if its process did not start or was killed."""
        # Our own core is idle while we wait.
        idle_cores().give()
        has_succeeded = self._wait()
        idle_cores().take()
        if self._output is None or not has_succeeded:
            return None
        self._output.seek(0)
        return self._output.read()

    def close(self) -> None:
        """Ends the process, if it is still at work."""
        if self._pid is not None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
            self._wait()
        if self._output is not None:
            self._output.close()

    def _wait(self) -> bool:
        if self._pid is None:
            return False
        status = None
        # If whoever started us has SIGCHLD ignored, the status is lost.
        with suppress(ChildProcessError):
            status = os.waitpid(self._pid, 0)[1]
        self._pid = None
        return status == 0


def _nameless_file() -> BinaryIO:
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("schemacheck"), "w+b")
    # Conda's Python is built for systems that are too old for that.
    import tempfile

    return tempfile.TemporaryFile()


def _work_and_exit(work: Callable[[], bytes], output: BinaryIO) -> NoReturn:
    status = 1
    try:
        # Only the first process talks to the user.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard_stream in (0, 1, 2):
            os.dup2(nowhere, standard_stream)
        try:
            output.write(work())
        finally:
            idle_cores().give()
        output.flush()
        status = 0
    finally:
        # No handler or clean-up of the first process may run a second time.
        os._exit(status)
