"""`schemacheck explain`."""

from __future__ import annotations

import click

from schemacheck.cli import streams
from schemacheck.reports.explanations import explanation, rule_list
from schemacheck.rules.catalogue import RULES
from schemacheck.rules.levels import find_rule


def _complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in RULES if name.startswith(typed)]


@click.command()
@click.argument("rule", required=False, shell_complete=_complete)
def explain(rule: str | None) -> int:
    """List the rules, or explain one.

    \b
    Examples:
      schemacheck explain
      schemacheck explain broadcast-lost
    """
    if rule is None:
        streams.emit(rule_list())
    else:
        streams.emit(explanation(find_rule(rule), streams.width()))
    return 0
