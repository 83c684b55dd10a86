"""Runs a function on another core, in a fork of this process."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, NoReturn


def is_worth_starting(beside: Iterable[SecondProcess] = ()) -> bool:
    """A fork needs a core that is not taken by us, nor by a process that it would run `beside`."""
    # The system libraries of macOS may have threads, which make a fork unsafe.
    if sys.platform != "linux":
        return False
    return len(os.sched_getaffinity(0)) > 1 + sum(process.is_busy() for process in beside)


class SecondProcess:
    def __init__(self, work: Callable[[], bytes]) -> None:
        # With a pipe, the process and all its memory would have to stay until we read what it wrote.
        self._output: BinaryIO | None = None
        self._pid: int | None = None
        self._has_succeeded = False
        with suppress(OSError, AttributeError):
            self._output = open(os.memfd_create("schemacheck"), "w+b")  # noqa: SIM115
            self._pid = os.fork()
            if self._pid == 0:
                _work_and_exit(work, self._output)

    def is_busy(self) -> bool:
        self._note_end(os.WNOHANG)
        return self._pid is not None

    def result(self) -> bytes | None:
        """Wait for what the function returned. None if it raised, or if its process did not start or was killed."""
        self._note_end()
        if self._output is None or not self._has_succeeded:
            return None
        self._output.seek(0)
        return self._output.read()

    def stop(self) -> None:
        if self.is_busy() and self._pid is not None:
            os.kill(self._pid, signal.SIGKILL)
            self._note_end()
        if self._output is not None:
            self._output.close()

    def _note_end(self, wait_options: int = 0) -> None:
        if self._pid is None:
            return
        try:
            ended, status = os.waitpid(self._pid, wait_options)
        except ChildProcessError:
            # Whoever started us has SIGCHLD ignored, so the status is lost.
            self._pid = None
            return
        if ended:
            self._pid = None
            self._has_succeeded = status == 0


@contextmanager
def running(work: Callable[[], bytes]) -> Iterator[SecondProcess]:
    """The process never outlives the block."""
    process = SecondProcess(work)
    try:
        yield process
    finally:
        process.stop()


def _work_and_exit(work: Callable[[], bytes], output: BinaryIO) -> NoReturn:
    status = 1
    try:
        # The first process has the longest way to go, so it is the last to be kept waiting for a core.
        os.nice(5)
        # Only the first process talks to the user.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard_stream in (0, 1, 2):
            os.dup2(nowhere, standard_stream)
        output.write(work())
        output.flush()
        status = 0
    finally:
        # No handler or clean-up of the first process may run a second time.
        os._exit(status)
