"""`schemacheck check`."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import Any

import attrs
import click

from schemacheck import files
from schemacheck.cli import streams
from schemacheck.cli.options import CHECKING, loading, options, settings_from, sources_argument
from schemacheck.config.settings import Settings
from schemacheck.errors import Error, raise_all
from schemacheck.gate.check import run_gate
from schemacheck.readers.loader import is_path, label
from schemacheck.reports.report import Report, render

_ABOUT_OUTPUT = ("format", "report", "verbose")


@click.command()
@sources_argument
@options(CHECKING)
def check(**given: Any) -> int:
    """Check that no operator of a baseline is broken.

    A SOURCE is a snapshot (also gzipped, or '-'), a YAML, C++ or Python file, a folder, git:REV, git:REV... for the
    merge base, git:REV:PATH, or torch: for the live registry. With none, the current folder is checked.

    Exit status: 0 passed, 1 an operator is broken, 2 could not check.

    \b
    Examples:
      schemacheck check --against git:origin/main...
      schemacheck check csrc --against git:v1.0 --define TORCH_EXTENSION_NAME=_C
      schemacheck check torch: --against nightly.txt --base merge-base.txt
      schemacheck check --format github --report sarif=schemacheck.sarif
    """
    settings = settings_from(given)
    if not settings.against and os.environ.get("PRE_COMMIT"):
        # The hook works with no set-up, yet a default in its `args` would replace the configured baselines.
        given["against"] = ("git:HEAD",)
        settings = settings_from(given)
    _refuse_overwriting_input(settings)
    with loading(settings) as loader:
        result, protected = run_gate(settings, loader)
    baselines = tuple(label([spec]) for spec in dict.fromkeys(settings.against))
    base = settings.base and label([settings.base])
    report = Report(result, baselines, base, _accept_command(given, protected), settings.verbose)
    if settings.report or settings.format not in ("text", "json"):
        from schemacheck.trees.git import find_root

        here = Path.cwd()
        report = attrs.evolve(report, here=here.as_posix(), root=(find_root(here) or here).as_posix())
    _write_reports(settings, report)
    streams.emit(render(settings.format, attrs.evolve(report, colour=streams.wants_colour())))
    return 0 if result.passed else 1


def _refuse_overwriting_input(settings: Settings) -> None:
    specs = [*settings.sources, *settings.against, *([settings.base] if settings.base else [])]
    inputs = [*filter(is_path, specs), settings.allowlist, settings.config_file] if settings.report else []
    taken = {os.path.realpath(path) for path in inputs if path}
    for _, path in settings.report:
        if os.path.realpath(path) in taken:
            raise Error(f"{files.shown(path)}: a report would overwrite this file, which the run reads or writes too")
        taken.add(os.path.realpath(path))


def _write_reports(settings: Settings, report: Report) -> None:
    """Before stdout, so that a reader who closes the pipe loses no file."""
    errors = []
    for format_, path in settings.report:
        try:
            files.write_atomically(path, render(format_, report).encode("utf-8", "backslashreplace"))
        except Error as error:
            errors.append(error)
    raise_all(errors)


def _accept_command(given: dict[str, Any], protected: bool) -> str:
    words = [f"./{source}" if source.startswith("-") and source != "-" else source for source in given["sources"]]
    for name in CHECKING:
        value = given[name.replace("-", "_")]
        for item in value if isinstance(value, tuple) else [value]:
            if item and name not in _ABOUT_OUTPUT:
                words += [f"--{name}"] if item is True else [f"--{name}", item]
    words += ["--protected"] * protected
    return shlex.join(["schemacheck", "allow", "add", *words, "--reason", "Why this break is acceptable"])
