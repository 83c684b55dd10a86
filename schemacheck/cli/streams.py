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
from schemacheck.reports.wrapping import DEFAULT_WIDTH

_NARROWEST = 50
_CLEAR_LINE = "\r\x1b[K"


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


def width() -> int:
    """The number of columns that text on stdout should fit."""
    if sys.stdout is None or not sys.stdout.isatty():
        return DEFAULT_WIDTH
    return max(os.get_terminal_size(sys.stdout.fileno()).columns or DEFAULT_WIDTH, _NARROWEST)


def _write(stream: TextIO | None, text: str, encoding: str | None = None) -> None:
    if stream is None:
        return
    try:
        pending = memoryview(text.encode(encoding or stream.encoding, "backslashreplace"))
        while pending:
            # An unbuffered stream may take only a part.
            written = stream.buffer.write(pending)
            pending = pending[written:]
        stream.buffer.flush()
    except OSError as error:
        # What is still buffered would fail again, noisily, when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader that has had enough is no error, and changes no verdict.
        if not isinstance(error, BrokenPipeError) and stream is sys.stdout:
            raise Error(f"cannot write to stdout: {error.strerror}") from None


def emit(text: str) -> None:
    """Write a report. A terminal gets its own encoding, and anything else UTF-8, which is what every format is."""
    if sys.stdout is not None and sys.stdout.isatty():
        _write(sys.stdout, text)
    else:
        _write(sys.stdout, text, encoding="utf-8")


def say(text: str) -> None:
    """Write a message to stdout."""
    emit(plain_lines(text) + "\n")


def complain(text: str) -> None:
    """Write a message to stderr."""
    _write(sys.stderr, plain_lines(text) + "\n")


class Progress:
    """One line on a terminal's stderr, which appears only once the work has taken a while."""

    # In seconds.
    DELAY = 0.5
    INTERVAL = 0.1

    def __init__(self) -> None:
        self.is_enabled = _takes_escapes(sys.stderr)
        self._next_update = time.monotonic() + self.DELAY
        self._shown = False

    def __call__(self, text: str) -> None:
        # A fork is cut off from the terminal, so this is asked each time.
        if time.monotonic() < self._next_update or not _takes_escapes(sys.stderr):
            return
        self._next_update = time.monotonic() + self.INTERVAL
        self._shown = True
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        _write(sys.stderr, _CLEAR_LINE + printable(text)[: columns - 1])

    def close(self) -> None:
        if self._shown:
            _write(sys.stderr, _CLEAR_LINE)
