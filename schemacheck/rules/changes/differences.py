"""Every operator that was added, removed or changed between two sides, for `diff` and `history`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.changes.fields import FieldChange, field_changes
from schemacheck.rules.changes.operators import CORE, SCHEMA_LOST
from schemacheck.rules.changes.sides import Successors, compare_sides, differing
from schemacheck.rules.findings import Finding
from schemacheck.rules.rule import BACKWARD, ERROR, Levels
from schemacheck.rules.verdicts import Verdict

ADDED, REMOVED, CHANGED = "added", "removed", "changed"

# An old declaration and its successor. One is None for an addition or a removal.
_Pair = tuple[Declaration | None, Declaration | None]


@attrs.frozen
class Difference:
    op: str
    change: str
    breaking: bool
    old: str | None
    new: str | None
    fields: tuple[FieldChange, ...]
    findings: tuple[Finding, ...]


def differences(old: Side, new: Side, levels: Levels) -> list[Difference]:
    return differences_given(old, new, compare_sides(old, new, levels))


def differences_given(old: Side, new: Side, found_by_the_rules: Sequence[Verdict]) -> list[Difference]:
    verdicts = defaultdict(list)
    for verdict in found_by_the_rules:
        if verdict.finding.direction == BACKWARD:
            verdicts[verdict.finding.op].append(verdict)
    names = {declaration.name for declaration in differing(old, new) + differing(new, old)}
    names |= _core_names(old) ^ _core_names(new)
    # A new condition, or C++ parameters that change places, leave the schema as it was.
    names |= verdicts.keys()
    successors = Successors(new)
    news_of = {name: successors.of(old.operators[name]) for name in names & old.operators.keys()}
    # A static method has another name in a dump than in source, and is not new for that.
    followed = {declaration.name for news in news_of.values() for declaration in news}
    found: list[Difference] = []
    for name in sorted(names):
        if name in news_of:
            found += _operator_differences(name, old.operators[name], news_of[name], verdicts[name])
        elif name not in followed:
            found += _operator_differences(name, [], new.operators[name], verdicts[name])
    return found


def _core_names(side: Side) -> set[str]:
    return {declaration.name for declaration in side.declarations() if CORE in declaration.tags}


def _operator_differences(
    name: str, olds: Sequence[Declaration], news: Sequence[Declaration], verdicts: Sequence[Verdict]
) -> Iterator[Difference]:
    for old, new in _pairs(olds, news, verdicts):
        own = [verdict for verdict in verdicts if verdict.new is new]
        errors = [verdict.change for verdict in own if verdict.finding.level == ERROR]
        fields: tuple[FieldChange, ...] = ()
        if old is None:
            kind = ADDED
        elif new is None:
            is_only_hidden = any(verdict.change.rule is SCHEMA_LOST for verdict in own)
            kind = CHANGED if is_only_hidden else REMOVED
        else:
            kind = CHANGED
            fields = tuple(field_changes(old, new, errors))
            if not fields and not own:
                continue
        yield Difference(
            op=name,
            change=kind,
            breaking=bool(errors),
            old=old.text if old else None,
            new=new.text if new else None,
            fields=fields,
            findings=tuple(verdict.finding for verdict in own),
        )


def _pairs(olds: Sequence[Declaration], news: Sequence[Declaration], verdicts: Sequence[Verdict]) -> list[_Pair]:
    if not olds:
        return [(None, news[0])]
    if not news:
        return [(olds[0], None)]
    judged: list[_Pair] = [(verdict.old, verdict.new) for verdict in verdicts if verdict.old in olds]
    if judged:
        return list(dict.fromkeys(judged))
    if len(olds) == len(news) == 1:
        return [(olds[0], news[0])]
    # Of several declarations of one name, those that differ are paired in order, and the rest are additions.
    old_texts, new_texts = {old.text for old in olds}, {new.text for new in news}
    gone = [old for old in olds if old.text not in new_texts]
    fresh = [new for new in news if new.text not in old_texts]
    return [*zip(gone, fresh, strict=False), *((None, added) for added in fresh[len(gone) :])]
