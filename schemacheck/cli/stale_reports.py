"""Removes the reports of an earlier run when this one could not check, so that CI never shows an old pass."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from schemacheck import files
from schemacheck.config.file import report_paths
from schemacheck.errors import Error

_OPTION = "--report"
# What only a report of ours holds, in any of the formats.
_SIGNS_OF_A_REPORT = re.compile(
    r"""
      ^(Passed|Failed):\ .*\ checked           # text, github, pytorch
    | \A\{\s*"format":\ 1,\s*"passed"          # json
    | \A\#\#\ schemacheck\ (passed|failed)     # markdown
    | "name":\ "schemacheck",\s*"version"      # sarif
    | <testsuites\ name="schemacheck"          # junit
    | \A\[\]\s*\Z | "check_name":              # gitlab
    """,
    re.MULTILINE | re.VERBOSE,
)


def remove_reports(paths: Iterable[Path]) -> None:
    """For files that this run was about to replace in any case."""
    for path in paths:
        if _is_plain_file(path):
            try:
                os.unlink(os.path.realpath(path))
            except OSError:
                # The folder may be read-only though the file is not.
                with suppress(OSError):
                    os.truncate(path, 0)


def remove_reports_named_in(arguments: Sequence[str]) -> None:
    """For a command line or a configuration that was refused. A file goes only if it is plainly a report of ours."""
    paths = [Path(value.partition("=")[2]) for value in _values_of(_OPTION, arguments)]
    if not paths and "--no-config" not in arguments:
        with suppress(Error, OSError):
            paths = report_paths(Path(next(_values_of("--config", arguments), ".")).absolute())
    remove_reports(filter(_holds_a_report, paths))


def _values_of(option: str, arguments: Sequence[str]) -> Iterator[str]:
    for word, following in pairwise([*arguments, ""]):
        if word == option:
            yield following
        elif word.startswith(f"{option}="):
            yield word.removeprefix(f"{option}=")


def _is_plain_file(path: Path) -> bool:
    """`/dev/stdout` may lead to a plain file too, but that one is somebody's log."""
    return os.path.isfile(path) and not files.is_stream(path)


def _holds_a_report(path: Path) -> bool:
    try:
        return _is_plain_file(path) and _SIGNS_OF_A_REPORT.search(files.read_text(path)) is not None
    except Error:
        return False
