"""Runs the rules on two schemas of one operator."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import attrs

from schemacheck.rules.catalogue import RULES
from schemacheck.rules.changes.aliasing import alias_changes
from schemacheck.rules.changes.alignment import align, first_out, layout_changes
from schemacheck.rules.changes.arguments import argument_changes, dispatch_changes
from schemacheck.rules.changes.forward import forward_changes
from schemacheck.rules.changes.returns import return_changes, return_pairs
from schemacheck.rules.findings import Change, Finding
from schemacheck.rules.levels import Levels
from schemacheck.rules.rule import BACKWARD, ERROR, MOBILE, OFF
from schemacheck.schema.subtyping import is_out
from schemacheck.schema.values import Signature
from schemacheck.wording import format_names

_MOST_OF_ONE_RULE = 20
_OF_MARKS = {"mutation-changed", "aliasing-changed", "write-mark-unnamed"}
# After one of these, PyTorch's position-by-position forward check has nothing of its own to say.
_SHIFTING = _OF_MARKS | {
    *("argument-removed", "argument-inserted", "keyword-inserted", "arguments-reordered", "keywords-reordered"),
    *("argument-made-keyword-only", "out-made-positional", "required-out-added", "alias-renamed"),
    *("varargs-changed", "return-count-changed"),
}
_SEEN_BY_SCRIPT = {
    "argument-type-changed",
    "list-size-changed",
    "write-mark-unnamed",
    "return-renamed",
    "varargs-changed",
}


def _backward_changes(old: Signature, new: Signature, outs_count: bool) -> Iterator[Change]:
    if old.more_arguments != new.more_arguments:
        message = f"`...` was {'added to' if new.more_arguments else 'removed from'} the arguments."
        yield Change("varargs-changed", None, message)
    lined = align(old.arguments, new.arguments)
    yield from layout_changes(lined)
    pairs = lined.matched()
    for was, now in pairs:
        yield from argument_changes(was, now)
    yield from dispatch_changes(pairs)
    gone = [lined.old[index] for index in (*lined.removed, *(i for i, _ in lined.replaced))]
    limit = len(lined.new) if outs_count else first_out(lined.new)
    # PyTorch passes a required out argument, so under its profile that cannot stand for a change of the returns.
    required = [lined.new[index] for index in lined.added if index < limit and lined.new[index].default is None]
    yield from alias_changes(pairs, return_pairs(old, new), gone, required)
    yield from return_changes(old, new)


def compare_pair(old: Signature, new: Signature, levels: Levels) -> tuple[list[Change], list[Change]]:
    """The backward and the forward changes whose rules are on. Each direction is judged in its own right."""
    if old == new:
        return [], []
    backward = list(_backward_changes(old, new, levels.of["required-out-added"] == ERROR))
    compare_marks = levels.of["alias-renamed"] != OFF or any(change.rule in _OF_MARKS for change in backward)
    forward = list(forward_changes(old, new, compare_marks))
    return _switched_on(backward, levels), _switched_on(forward, levels)


def _switched_on(changes: list[Change], levels: Levels) -> list[Change]:
    return [change for change in changes if levels.of[change.rule] != OFF]


def has_error(changes: list[Change], levels: Levels) -> bool:
    return any(levels.of[change.rule] == ERROR and RULES[change.rule].direction == BACKWARD for change in changes)


def _adds_an_out(change: Change) -> bool:
    return change.rule == "required-argument-added" and change.new is not None and is_out(change.new)


def one_for_each_cause(backward: list[Change], forward: list[Change], levels: Levels) -> list[Change]:
    errors = [change for change in backward if levels.of[change.rule] == ERROR]
    if any(change.rule in _SHIFTING or _adds_an_out(change) for change in errors):
        return _folded(backward)
    blamed = {change.argument for change in errors}
    return _folded(
        backward + [change for change in forward if change.argument is None or change.argument not in blamed]
    )


def _folded(changes: list[Change]) -> list[Change]:
    """Each finding repeats both schemas, so one for each of 2,000 arguments would take quadratic room."""
    if len(changes) <= _MOST_OF_ONE_RULE:
        return changes
    by_rule = defaultdict(list)
    for change in changes:
        by_rule[change.rule].append(change)
    kept = []
    for group in by_rule.values():
        kept += group[:_MOST_OF_ONE_RULE]
        if rest := group[_MOST_OF_ONE_RULE:]:
            message = f"{kept[-1].message} The like holds for {format_names(str(change.argument) for change in rest)}."
            values = (kept[-1].values, *((change.argument, change.values) for change in rest))
            kept[-1] = attrs.evolve(kept[-1], message=message, values=values)
    return kept


def to_finding(op: str, change: Change, levels: Levels, old: str | None, new: str | None, call: str | None) -> Finding:
    rule, message = RULES[change.rule], change.message
    if call is None and rule.callers == (MOBILE,):
        message += " Only saved mobile models break, so no call shows it."
    elif call is None and rule.id in _SEEN_BY_SCRIPT:
        message += " No Python call was found that shows it; TorchScript and saved models break."
    level = levels.of[rule.id]
    return Finding(op, rule.id, level, rule.direction, change.argument, message, rule.fix, call, old, new)
