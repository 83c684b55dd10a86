"""`schemacheck history`."""

from __future__ import annotations

from typing import Any

import click

from schemacheck.cli import streams
from schemacheck.cli.options import loading, options, settings_from, sources_argument

_OPTIONS = (
    *("profile", "level", "exclude", "define", "verbose"),
    *("config", "no-config", "python", "import", "load-library"),
)


@click.command()
@click.argument("pattern")
@sources_argument
@click.option("--format", "format_", type=click.Choice(["text", "json", "markdown"]), default="text", help="Of stdout.")
@options(_OPTIONS)
def history(pattern: str, format_: str, **given: Any) -> int:
    """Show when each matching operator appeared, changed and went.

    PATTERN is as for --only. The sources are compared in the order given, and git:v* stands for every tag that
    matches. With none, the built-in releases of PyTorch are compared.

    \b
    Examples:
      schemacheck history aten::scaled_dot_product_attention
      schemacheck history 'aten::linalg_*' torch:2.7 torch:2.13 torch:
      schemacheck history 'mylib::*' 'git:v*' .
    """
    # Importing deepdiff costs as much as a whole check, so `--help` must not.
    from schemacheck.gate.history import run_history
    from schemacheck.reports import history as report
    from schemacheck.reports.terminal import Terminal

    settings = settings_from(given)
    with loading(settings) as loader:
        found = run_history(pattern, given["sources"], settings, loader)
    if format_ == "json":
        streams.emit(report.as_json(found))
    elif format_ == "markdown":
        streams.emit(report.as_markdown(found))
    else:
        terminal = Terminal(colour=streams.wants_colour(), width=streams.width(), fold=not settings.verbose)
        streams.emit(report.as_text(found, terminal))
    return 0
