"""Runs functions on an idle core, in a fork of this process."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Sequence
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
    """Whoever starts one has taken a token from `idle_cores`. It is given back when the last step is done."""

    def __init__(self, steps: Sequence[Callable[[], bytes]]) -> None:
        self._pid: int | None = None
        self._channel: _Channel | None = None
        self._lifeline: _Lifeline | None = None
        with suppress(OSError, AttributeError):
            self._channel = _Channel()
            self._lifeline = _Lifeline()
            self._pid = os.fork()
            if self._pid == 0:
                _work_and_exit(steps, self._channel, self._lifeline)
        if self._channel is not None:
            self._channel.stop_sending()

    def next_result(self) -> bytes | None:
        """Wait for what the next step returns. None if a step raised, or if the process did not start or was killed."""
        # Our own core is idle while we wait.
        idle_cores().give()
        result = None if self._channel is None else self._channel.receive()
        idle_cores().take()
        return result

    def close(self) -> None:
        """Ends the process, if it is still at work."""
        if self._pid is not None:
            # If whoever started us has SIGCHLD ignored, a process that has ended is gone at once.
            with suppress(ProcessLookupError, ChildProcessError):
                if os.waitpid(self._pid, os.WNOHANG)[0] == 0:
                    os.kill(self._pid, signal.SIGKILL)
                    os.waitpid(self._pid, 0)
            self._pid = None
        if self._channel is not None:
            self._channel.close()
        if self._lifeline is not None:
            self._lifeline.close()


class _Lifeline:
    """Ends a fork when its parent ends, even if the parent is killed and can do nothing about it.

    It is a pipe that nobody writes to. The system closes the parent's end, and signals whoever owns the other.
    """

    def __init__(self) -> None:
        reading, writing = os.pipe()
        self._forks_end, self._parents_end = open(reading, "rb"), open(writing, "wb")  # noqa: SIM115

    def die_with_parent(self) -> None:
        self._parents_end.close()
        if sys.platform == "linux":
            import fcntl

            # A sandbox may lack these. The fork then ends when its work does.
            with suppress(OSError):
                fcntl.fcntl(self._forks_end, fcntl.F_SETOWN, os.getpid())
                fcntl.fcntl(self._forks_end, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(self._forks_end, fcntl.F_SETFL, os.O_ASYNC)

    def close(self) -> None:
        self._forks_end.close()
        self._parents_end.close()


class _Channel:
    """Carries results from a fork to its parent.

    They go into a file, and a pipe only tells the size of each once it is whole. If they went through the pipe, the
    fork would have to stop until its parent read them.
    """

    _BYTES_OF_A_SIZE = 8

    def __init__(self) -> None:
        self._results = _nameless_file()
        self._received = 0
        reading, writing = os.pipe()
        self._sizes_in, self._sizes_out = open(reading, "rb"), open(writing, "wb")  # noqa: SIM115

    def send(self, result: bytes) -> None:
        self._results.write(result)
        self._results.flush()
        self._sizes_out.write(len(result).to_bytes(self._BYTES_OF_A_SIZE))
        self._sizes_out.flush()

    def stop_sending(self) -> None:
        self._sizes_out.close()

    def receive(self) -> bytes | None:
        """None once the sender has ended."""
        announced = self._sizes_in.read(self._BYTES_OF_A_SIZE)
        if not announced:
            return None
        # The two processes share the file's position, so this must not move it.
        result = os.pread(self._results.fileno(), int.from_bytes(announced), self._received)
        self._received += len(result)
        return result

    def close(self) -> None:
        self._sizes_in.close()
        self._results.close()


def _nameless_file() -> BinaryIO:
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("schemacheck"), "w+b")
    # Conda's Python is built for systems that are too old for that.
    import tempfile

    return tempfile.TemporaryFile()


def _work_and_exit(steps: Sequence[Callable[[], bytes]], channel: _Channel, lifeline: _Lifeline) -> NoReturn:
    status = 1
    try:
        lifeline.die_with_parent()
        # Only the first process talks to the user.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor, stream in enumerate((sys.__stdin__, sys.__stdout__, sys.__stderr__)):
            # If the run began with one closed, its number has gone to something else, such as the channel.
            if stream is not None:
                os.dup2(nowhere, descriptor)
        try:
            for step in steps[:-1]:
                channel.send(step())
            last_result = steps[-1]()
        finally:
            idle_cores().give()
        channel.send(last_result)
        status = 0
    finally:
        # No handler or clean-up of the first process may run a second time.
        os._exit(status)
