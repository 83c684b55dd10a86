"""`schemacheck lint`."""

from __future__ import annotations

from typing import Any

import click

from schemacheck.cli.options import LINTING, loading, options, settings_from, sources_argument
from schemacheck.cli.publishing import publish, reporting
from schemacheck.gate.lint import run_lint


@click.command()
@sources_argument
@options(LINTING)
def lint(**given: Any) -> int:
    """Check that schemas, kernels, calls and models agree today.

    It needs no baseline. A SOURCE is as for check, or a saved model (.pt2 or TorchScript). With none, the current
    folder is read.

    Exit status: 0 passed, 1 there is a problem, 2 could not check.

    \b
    Examples:
      schemacheck lint
      schemacheck lint csrc python --used-by tests
      schemacheck lint backend --with torch:2.13
      schemacheck lint model.pt2 --with torch:2.7
    """
    settings = settings_from(given)
    with reporting(settings):
        with loading(settings) as loader:
            outcome = run_lint(settings, loader)
        return publish(outcome, settings)
