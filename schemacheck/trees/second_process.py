"""Runs a function on another core, in a fork of this process."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, NoReturn


def is_worth_starting() -> bool:
    """A fork needs a second core, and is safe only on Linux: the system libraries of macOS may have threads."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


class SecondProcess:
    def __init__(self, work: Callable[[], bytes]) -> None:
        read_end, write_end = os.pipe()
        self._output: BinaryIO = open(read_end, "rb")  # noqa: SIM115
        self._pid: int | None = None
        with suppress(OSError):
            self._pid = os.fork()
        if self._pid == 0:
            self._output.close()
            _work_and_exit(work, write_end)
        os.close(write_end)

    def result(self) -> bytes | None:
        """Wait for what the function returned. None if it raised, or if its process did not start or was killed."""
        if self._pid is None:
            return None
        output = self._output.read()
        _, status = os.waitpid(self._pid, 0)
        self._pid = None
        if status != 0:
            return None
        return output

    def stop(self) -> None:
        self._output.close()
        if self._pid is not None:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)


@contextmanager
def running(work: Callable[[], bytes]) -> Iterator[SecondProcess]:
    """The process never outlives the block."""
    process = SecondProcess(work)
    try:
        yield process
    finally:
        process.stop()


def _work_and_exit(work: Callable[[], bytes], output: int) -> NoReturn:
    status = 1
    try:
        # Only the first process talks to the user.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard_stream in (0, 1, 2):
            os.dup2(nowhere, standard_stream)
        with open(output, "wb") as stream:
            stream.write(work())
        status = 0
    finally:
        # No handler or clean-up of the first process may run a second time.
        os._exit(status)
