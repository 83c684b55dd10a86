"""`schemacheck supports`."""

from __future__ import annotations

from typing import Any

import click

from schemacheck.cli import streams
from schemacheck.cli.options import PATH, loading, options, settings_from

_OPTIONS = (
    *("with", "level", "allowlist", "today", "only", "ignore", "exclude", "define", "verbose"),
    *("config", "no-config", "python", "import", "load-library"),
)


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=PATH)
@click.option("--format", "format_", type=click.Choice(["text", "json", "markdown"]), default="text", help="Of stdout.")
@click.option("--strict", is_flag=True, help="Exit 2 if a model needs a library that was not given.")
@options(_OPTIONS)
def supports(format_: str, **given: Any) -> int:
    """Say which PyTorch releases fit a saved model, or code that uses operators.

    Each SOURCE is linted against every built-in release. A release that fits has no operator that stands in the way;
    only loading a model shows that it loads. The exit status is 0 unless a source could not be read.

    \b
    Examples:
      schemacheck supports model.pt2
      schemacheck supports model.pt --with mylib/csrc
      schemacheck supports backend --format markdown
    """
    # `--help` lists every command, and must not pay for these.
    from schemacheck.gate.supports import run_supports
    from schemacheck.reports import supports as report
    from schemacheck.reports.terminal import Terminal

    settings = settings_from(given)
    with loading(settings) as loader:
        support = run_supports(settings, loader)
    if format_ == "json":
        streams.emit(report.as_json(support))
    elif format_ == "markdown":
        streams.emit(report.as_markdown(support, verbose=settings.verbose))
    else:
        terminal = Terminal(colour=streams.wants_colour(), width=streams.width(), fold=not settings.verbose)
        streams.emit(report.as_text(support, terminal))
    return 0
