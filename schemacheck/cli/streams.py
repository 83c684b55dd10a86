"""Standard input, output and error, and the clock."""

from __future__ import annotations

import datetime
import os
import sys
import time
from typing import TextIO

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.reports.safety import plain_lines, printable


def today() -> datetime.date:
    return datetime.datetime.now(datetime.UTC).date()


def read_stdin() -> bytes:
    if sys.stdin is None:
        raise Error("stdin: it is closed")
    return files.read_stream(sys.stdin.buffer, "stdin")


def _takes_escapes(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return _takes_escapes(sys.stdout) or os.environ.get("FORCE_COLOR", "") not in ("", "0")


def _write(stream: TextIO | None, text: str, encoding: str | None = None) -> None:
    if stream is None:
        return
    try:
        pending = memoryview(text.encode(encoding or stream.encoding, "backslashreplace"))
        while pending:
            pending = pending[stream.buffer.write(pending) :]
        stream.buffer.flush()
    except OSError as error:
        # What is still buffered would fail again, noisily, when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader that has had enough is no error, and changes no verdict.
        if not isinstance(error, BrokenPipeError) and stream is sys.stdout:
            raise Error(f"cannot write to stdout: {error.strerror}") from None


def emit(text: str) -> None:
    """A terminal gets its own encoding. Anything else gets UTF-8, which is what every format here is."""
    _write(sys.stdout, text, None if sys.stdout is not None and sys.stdout.isatty() else "utf-8")


def say(text: str) -> None:
    emit(plain_lines(text) + "\n")


def complain(text: str) -> None:
    _write(sys.stderr, plain_lines(text) + "\n")


class Progress:
    """One line on a terminal's stderr, which appears only once the work has taken a while."""

    DELAY, INTERVAL = 0.5, 0.1

    def __init__(self) -> None:
        self._on = _takes_escapes(sys.stderr)
        self._next = time.monotonic() + self.DELAY
        self._shown = False

    def __call__(self, text: str) -> None:
        if self._on and time.monotonic() >= self._next:
            self._next, self._shown = time.monotonic() + self.INTERVAL, True
            _write(
                sys.stderr,
                f"\r\x1b[K{printable(text)[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]}",
            )

    def close(self) -> None:
        if self._shown:
            _write(sys.stderr, "\r\x1b[K")
