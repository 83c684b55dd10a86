"""Runs the rules on two schemas of one operator, and keeps one change for each cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from schemacheck.rules.change import Change
from schemacheck.rules.changes.aliasing import ALIAS_RENAMED, alias_changes, allowing_for_a_correction
from schemacheck.rules.changes.alignment import Alignment, align, first_out
from schemacheck.rules.changes.argument_types import dispatch_changes, type_changes
from schemacheck.rules.changes.defaults import default_changes
from schemacheck.rules.changes.forward import forward_changes
from schemacheck.rules.changes.layout import REQUIRED_OUT_ADDED, adds_required_out, layout_changes, varargs_changes
from schemacheck.rules.changes.returns import return_changes, return_pairs
from schemacheck.rules.findings import Finding
from schemacheck.rules.rule import BACKWARD, ERROR, Levels
from schemacheck.schema.values import Argument, Signature, registers_alike
from schemacheck.wording import format_names

_MOST_OF_ONE_RULE = 20


class Changes(NamedTuple):
    """The changes whose rules are on. Each direction is judged in its own right."""

    backward: list[Change]
    forward: list[Change]


def compare_pair(old: Signature, new: Signature, levels: Levels) -> Changes:
    if registers_alike(old, new):
        return Changes([], [])
    backward = list(_backward_changes(old, new, levels))
    # Where the sets were only renamed, the forward rules look at them only if that is a finding in itself.
    compare_marks = levels.is_on(ALIAS_RENAMED) or any(change.rule.is_about_marks for change in backward)
    forward = forward_changes(old, new, compare_marks=compare_marks)
    return Changes(
        backward=[change for change in backward if levels.is_on(change.rule)],
        forward=[change for change in forward if levels.is_on(change.rule)],
    )


def _backward_changes(old: Signature, new: Signature, levels: Levels) -> Iterator[Change]:
    alignment = align(old.arguments, new.arguments)
    pairs = alignment.kept_pairs()
    yield from varargs_changes(old, new)
    yield from layout_changes(alignment)
    for was, now in pairs:
        if was != now:
            yield from type_changes(was, now)
        yield from default_changes(was, now)
    yield from dispatch_changes(pairs)
    mark_changes = alias_changes(pairs, return_pairs(old, new), alignment.gone(), _failing_additions(alignment, levels))
    yield from allowing_for_a_correction(list(mark_changes), old, new)
    yield from return_changes(old, new)


def _failing_additions(alignment: Alignment, levels: Levels) -> list[Argument]:
    """The new arguments that are an error for their lack of a default. PyTorch lets a required out argument pass."""
    examined = len(alignment.new)
    if levels.level_of(REQUIRED_OUT_ADDED) != ERROR:
        examined = first_out(alignment.new)
    added = [alignment.new[index] for index in alignment.added if index < examined]
    return [argument for argument in added if argument.default is None]


def is_error(change: Change, levels: Levels) -> bool:
    return change.level(levels) == ERROR


def has_error(changes: Sequence[Change], levels: Levels) -> bool:
    """Whether any of the backward changes is an error."""
    return any(is_error(change, levels) and change.rule.direction == BACKWARD for change in changes)


def one_for_each_cause(backward: list[Change], forward: list[Change], levels: Levels) -> list[Change]:
    """Leave out the forward changes that only repeat a backward error."""
    errors = [change for change in backward if is_error(change, levels)]
    if not any(is_error(change, levels) for change in forward):
        # A forward warning also repeats a change that was let off with a warning.
        errors = [change for change in backward if levels.level_of(change.rule) == ERROR]
    if any(change.rule.hides_forward_findings or adds_required_out(change) for change in errors):
        return _fold_long_runs(backward)
    reported = {change.argument for change in errors} - {None}
    return _fold_long_runs(backward + [change for change in forward if change.argument not in reported])


def _fold_long_runs(changes: list[Change]) -> list[Change]:
    """Each finding repeats both schemas, so one for each of 2,000 arguments would take quadratic room."""
    if len(changes) <= _MOST_OF_ONE_RULE:
        return changes
    by_rule = defaultdict(list)
    for change in changes:
        by_rule[change.rule].append(change)
    kept = []
    for group in by_rule.values():
        shown, rest = group[:_MOST_OF_ONE_RULE], group[_MOST_OF_ONE_RULE:]
        if rest:
            shown[-1] = _standing_for(shown[-1], rest)
        kept += shown
    return kept


def _standing_for(change: Change, others: list[Change]) -> Change:
    names = format_names(str(other.argument) for other in others)
    values = (change.values, *((other.argument, other.values) for other in others))
    return attrs.evolve(change, message=f"{change.message} The like holds for {names}.", values=values)


def to_finding(op: str, change: Change, levels: Levels, old: str | None, new: str | None, call: str | None) -> Finding:
    """`old` and `new` are the texts of the schemas, and `call` is the example call, if one was found."""
    rule, message = change.rule, change.message
    if call is None and rule.note_without_call:
        message += f" {rule.note_without_call}"
    return Finding(
        op=op,
        rule=rule.id,
        level=change.level(levels),
        direction=rule.direction,
        argument=change.argument,
        message=message,
        fix=change.fix or rule.fix,
        example=call,
        old=old,
        new=new,
    )
