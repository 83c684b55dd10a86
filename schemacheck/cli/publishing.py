"""Sends the outcome of `check` or `lint` to stdout and to each `--report` file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

from schemacheck import files
from schemacheck.cli import streams
from schemacheck.config.settings import Settings
from schemacheck.errors import Error, raise_all
from schemacheck.gate.result import Outcome
from schemacheck.readers.specs import is_path
from schemacheck.reports.rendering import render
from schemacheck.reports.report import Report

PASSED, FAILED = 0, 1


@contextmanager
def reporting(settings: Settings) -> Iterator[None]:
    """Surrounds a run that writes reports. If it ends with no verdict, an earlier run's reports do not stay behind."""
    _refuse_overwriting_input(settings)
    try:
        yield
    except BaseException:
        from schemacheck.cli.stale_reports import remove_reports

        remove_reports(file.path for file in settings.report)
        raise


def _refuse_overwriting_input(settings: Settings) -> None:
    if not settings.report:
        return
    specs = [*settings.sources, *settings.against, settings.base, *settings.used_by, *settings.dependencies]
    inputs = [*(spec for spec in specs if spec and is_path(spec)), settings.allowlist, settings.config_file]
    taken = {os.path.realpath(path) for path in inputs if path}
    for _, path in settings.report:
        if files.is_stream(path):
            continue
        if os.path.realpath(path) in taken:
            raise Error(f"{files.shown(path)}: a report would overwrite this file, which the run reads or writes too")
        taken.add(os.path.realpath(path))


def publish(outcome: Outcome, settings: Settings, accept_command: str | None = None) -> int:
    """Write every report, and return the exit status."""
    report = Report(outcome=outcome, accept_command=accept_command, verbose=settings.verbose)
    if settings.report or settings.format not in ("text", "json"):
        report = _placed_in_repository(report)
    # The files come first, so that a reader who closes the pipe loses none.
    _write_files(report, settings)
    streams.emit(render(settings.format, attrs.evolve(report, colour=streams.wants_colour(), width=streams.width())))
    return PASSED if outcome.result.passed else FAILED


def _placed_in_repository(report: Report) -> Report:
    """CI systems want paths from the top of the repository."""
    from schemacheck.trees.git import find_root

    here = Path.cwd()
    return attrs.evolve(report, current_folder=here, repository_root=find_root(here) or here)


def _write_files(report: Report, settings: Settings) -> None:
    errors = []
    for format_name, path in settings.report:
        try:
            files.write_atomically(path, render(format_name, report).encode("utf-8", "backslashreplace"))
        except Error as error:
            errors.append(error)
    raise_all(errors)
