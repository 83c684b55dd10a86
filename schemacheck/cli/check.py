"""`schemacheck check`."""

from __future__ import annotations

import os
import shlex
from typing import Any

import click

from schemacheck.allowlist.entry import PLACEHOLDER_REASON
from schemacheck.cli.options import CHECKING, loading, options, settings_from, sources_argument
from schemacheck.cli.publishing import publish, reporting
from schemacheck.gate.check import run_check
from schemacheck.gate.hook import hook_flags, warn_if_idle
from schemacheck.gate.result import Outcome
from schemacheck.rules.findings import fails_gate

_ABOUT_OUTPUT = ("format", "report", "verbose")


@click.command()
@sources_argument
@options(CHECKING)
def check(**given: Any) -> int:
    """Check that a change breaks no operator, and leaves no kernel, call or model behind.

    A SOURCE is a snapshot (also gzipped, or '-'), a YAML, C++ or Python file, a folder, git:REV, git:REV... for the
    merge base, git:REV:PATH, git:v* for the last release, torch:2.13 for a release of PyTorch, or torch: for the
    live registry. With none, the current folder is checked.

    Exit status: 0 passed, 1 an operator is broken, 2 could not check.

    \b
    Examples:
      schemacheck check --against git:origin/main...
      schemacheck check csrc --against git:v1.0 --define TORCH_EXTENSION_NAME=_C
      schemacheck check torch: --against nightly.txt --base merge-base.txt
      schemacheck check --format github --report sarif=schemacheck.sarif
    """
    settings = settings_from(given)
    is_hook = bool(os.environ.get("PRE_COMMIT"))
    if is_hook:
        given |= hook_flags(settings, os.environ)
        settings = settings_from(given)
    with reporting(settings):
        with loading(settings) as loader:
            outcome = run_check(settings, loader)
            if is_hook:
                outcome = warn_if_idle(outcome, settings, loader)
        return publish(outcome, settings, _accept_command(given, outcome))


def _accept_command(given: dict[str, Any], outcome: Outcome) -> str | None:
    """This command line again, as an `allow add`. That accepts breaks and never problems, so it may be no help."""
    if not any(map(fails_gate, outcome.result.findings)):
        return None
    words = ["schemacheck", "allow", "add"]
    for source in given["sources"]:
        looks_like_option = source.startswith("-") and source != "-"
        words.append(f"./{source}" if looks_like_option else source)
    for name in CHECKING:
        if name not in _ABOUT_OUTPUT:
            words += _option_words(name, given[name.replace("-", "_")])
    if outcome.breaks_protected_operator:
        words.append("--protected")
    return shlex.join([*words, "--reason", PLACEHOLDER_REASON])


def _option_words(name: str, value: str | bool | tuple[str, ...] | None) -> list[str]:
    """An option as it was given: not at all, as a switch, with a value, or several times."""
    if not value:
        return []
    if value is True:
        return [f"--{name}"]
    if isinstance(value, str):
        return [f"--{name}", value]
    return [word for item in value for word in _option_words(name, item)]
