"""What a comparison gives: changes from the rules, and findings for everyone after them."""

from __future__ import annotations

from collections.abc import Hashable

import attrs

from schemacheck.library.places import Location
from schemacheck.rules.rule import ERROR
from schemacheck.schema.printer import show_default, show_type
from schemacheck.schema.values import Argument, Default

OPEN, INHERITED, ALLOWED, UPGRADED = "open", "inherited", "allowed", "upgraded"


@attrs.frozen
class Change:
    """One cause, as a rule saw it. `values` tell it from another change of the same rule and argument.

    `old` and `new` are the arguments concerned, and `effect` is what a call would show that binding it cannot.
    """

    rule: str
    argument: str | None
    message: str
    values: Hashable = None
    old: Argument | None = None
    new: Argument | None = None
    effect: str | None = None


@attrs.frozen
class Finding:
    """A change that a rule objects to. The public fields are the keys of the JSON report."""

    op: str
    rule: str
    level: str
    direction: str
    argument: str | None
    message: str
    fix: str
    example: str | None
    old: str | None
    new: str | None
    baseline: str | None = None
    location: Location | None = None
    status: str = OPEN
    excused_by: str | None = None


def fails_gate(finding: Finding) -> bool:
    return finding.level == ERROR and finding.status == OPEN


def written(default: Default | None) -> str:
    """A default as its author spelt it, so that `float16` is not shown as 5."""
    if default is None:
        return "no default"
    return f"`{default.written if default.written and default.written.isprintable() else show_default(default)}`"


def typed(argument: Argument) -> str:
    return f"`{show_type(argument.type)}`"


def declared(argument: Argument) -> str:
    return f"`{show_type(argument.type)} {argument.name}`"
