"""The wording and the order that the formats of `diff` share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from schemacheck.gate.change_list import MAJOR, MINOR, ChangeList, ListedChange
from schemacheck.rules.changes.differences import ADDED, CHANGED, REMOVED, Difference
from schemacheck.rules.changes.fields import FieldChange
from schemacheck.rules.changes.operators import OPERATOR_REMOVED
from schemacheck.rules.levels import find_rule
from schemacheck.rules.rule import ERROR
from schemacheck.schema.names import namespace_of, split_name
from schemacheck.wording import format_count

_ORDER_OF_KINDS = (REMOVED, CHANGED, ADDED)


class Namespace(Struct, frozen=True):
    name: str
    public: list[ListedChange]
    private: list[ListedChange]


def by_namespace(changes: Sequence[ListedChange]) -> list[Namespace]:
    """The namespaces by name, and in each the breaking changes first."""
    namespaces: dict[str, Namespace] = {}
    for change in sorted(changes, key=_worst_first):
        op = change.difference.op
        name = namespace_of(op) or "(no namespace)"
        namespace = namespaces.setdefault(name, Namespace(name, [], []))
        if _is_private(op):
            namespace.private.append(change)
        else:
            namespace.public.append(change)
    return [namespaces[name] for name in sorted(namespaces)]


def _worst_first(change: ListedChange) -> tuple[bool, int, str]:
    difference = change.difference
    return not difference.breaking, _ORDER_OF_KINDS.index(difference.change), difference.op


def _is_private(op: str) -> bool:
    name = split_name(op)[1]
    is_special_method = name.startswith("__") and name.endswith("__")
    return name.startswith("_") and not is_special_method


def counts(changes: Sequence[ListedChange]) -> dict[str, int]:
    kinds = Counter(change.difference.change for change in changes)
    breaking = sum(change.difference.breaking for change in changes)
    return {ADDED: kinds[ADDED], REMOVED: kinds[REMOVED], CHANGED: kinds[CHANGED], "breaking": breaking}


def summary(changes: Sequence[ListedChange]) -> str:
    if not changes:
        return "No operator has changed."
    return "{added:,} added, {removed:,} removed, {changed:,} changed; {breaking:,} breaking.".format(**counts(changes))


def version_advice(change_list: ChangeList) -> str:
    advice = f"Version bump: {change_list.bump}"
    exempt = sum(change.exempt for change in change_list.changes)
    if change_list.bump == MAJOR:
        errors = sum(change.is_error for change in change_list.changes)
        advice += f", for {format_count(errors, 'breaking change')}"
        if exempt:
            advice += f"; overrides exempt {exempt:,} more"
    elif change_list.bump == MINOR and exempt:
        advice += ", since overrides exempt all that breaks"
    return f"{advice}."


def describe_field(change: FieldChange) -> str:
    """As in "default of `k` from `1` to `2`"."""
    subject = change.argument if change.is_return else f"`{change.argument}`"
    old, new = _quoted(change.old), _quoted(change.new)
    gains_or_loses = "gains" if change.new == "True" else "loses"
    match change.field:
        case "argument" if change.new:
            return f"new argument {new}"
        case "argument":
            return f"argument {old} removed"
        case "name" if change.new:
            return f"{subject} renamed to {new}"
        case "name":
            return f"{subject} loses its name"
        case "passing":
            return f"{subject} is now {change.new}"
        case "core":
            return f"{gains_or_loses} the `core` tag"
        case "varargs":
            return f"{gains_or_loses} `...`"
    if change.argument is None:
        return f"{change.field} from {old} to {new}"
    return f"{change.field} of {subject} from {old} to {new}"


def _quoted(value: str | None) -> str:
    return f"`{value}`" if value else "none"


def cautions(difference: Difference) -> list[str]:
    """Why a break is one where its fields do not make that plain, and what may matter in a safe change."""
    no_field_shows_it = difference.change == CHANGED and not difference.fields
    sentences = []
    for finding in difference.findings:
        rule = find_rule(finding.rule)
        if rule is OPERATOR_REMOVED:
            # After "The operator was removed." may come a guess at its successor.
            sentences.append(finding.message.partition(". ")[2])
        elif rule.release_note:
            sentences.append(rule.release_note)
        elif finding.level != ERROR or no_field_shows_it:
            sentences.append(finding.message)
    return list(dict.fromkeys(filter(None, sentences)))
