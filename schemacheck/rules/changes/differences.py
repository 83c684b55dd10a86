"""Every change between two sides, field by field, each marked breaking or safe."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
from deepdiff import DeepDiff

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.changes.alignment import align
from schemacheck.rules.changes.returns import same_return_count
from schemacheck.rules.changes.sides import compare_sides, differing, signatures
from schemacheck.rules.findings import Finding
from schemacheck.rules.levels import Levels
from schemacheck.rules.rule import BACKWARD, ERROR
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.defaults import same_default
from schemacheck.schema.printer import show_argument, show_default, show_type
from schemacheck.schema.values import Argument, Signature

ADDED, REMOVED, CHANGED = "added", "removed", "changed"
# The field that a rule is about. The rules that are not here are about a type, or about a whole argument.
_FIELDS = {
    **dict.fromkeys(("default-changed", "default-removed"), "default"),
    **dict.fromkeys(("argument-renamed", "return-renamed", "return-named"), "name"),
    **dict.fromkeys(("argument-made-keyword-only", "out-made-positional"), "passing"),
    **dict.fromkeys(("arguments-reordered", "keywords-reordered"), "order"),
    "return-count-changed": "returns",
    "varargs-changed": "varargs",
    "core-tag-dropped": "core",
    "schema-lost": "schema",
}
# Each of these is reported once for an operator, however many arguments or returns it touches.
_REPORTED_ONCE = {"argument-made-keyword-only": "keyword-only", "out-made-positional": "positional"}


@attrs.frozen
class FieldChange:
    """`argument` is an argument's name, or `return N`, or None for a field of the whole operator."""

    argument: str | None
    field: str
    old: str | None
    new: str | None
    breaking: bool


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
    verdicts = defaultdict(list)
    for verdict in compare_sides(old, new, levels):
        if verdict.finding.direction == BACKWARD:
            verdicts[verdict.finding.op].append(verdict)
    names = {declaration.name for declaration in (*differing(old, new), *differing(new, old))}
    names |= {d.name for d in old.declarations() if "core" in d.tags} ^ {
        d.name for d in new.declarations() if "core" in d.tags
    }
    found = (
        _operator(name, old.operators.get(name, []), new.operators.get(name, []), verdicts[name])
        for name in sorted(names)
    )
    return [difference for group in found for difference in group]


def _pairs(
    olds: Sequence[Declaration], news: Sequence[Declaration], verdicts: Sequence[Verdict]
) -> list[tuple[Declaration | None, Declaration | None]]:
    if not olds or not news:
        return [(olds[0] if olds else None, news[0] if news else None)]
    judged = dict.fromkeys((d.old, d.new) for d in verdicts if d.old in olds)
    if judged or len(olds) == len(news) == 1:
        return [*judged] or [(olds[0], news[0])]
    # Of several declarations of one name, those that differ are paired in order, and the rest are additions.
    old_texts, new_texts = {d.text for d in olds}, {d.text for d in news}
    gone, fresh = [d for d in olds if d.text not in new_texts], [d for d in news if d.text not in old_texts]
    return [*zip(gone, fresh, strict=False), *((None, added) for added in fresh[len(gone) :])]


def _operator(
    name: str, olds: Sequence[Declaration], news: Sequence[Declaration], verdicts: Sequence[Verdict]
) -> Iterator[Difference]:
    for old, new in _pairs(olds, news, verdicts):
        own = [d for d in verdicts if d.new is new]
        errors = [d for d in own if d.finding.level == ERROR]
        fields = tuple(_field_changes(old, new, errors)) if old and new else ()
        if fields or errors or not (old and new):
            change = CHANGED if old and new else ADDED if new else REMOVED
            findings = tuple(d.finding for d in own)
            texts = old.text if old else None, new.text if new else None
            yield Difference(name, change, bool(errors), *texts, fields, findings)


def _described(argument: Argument, like: Argument | None = None) -> dict[str, str | None]:
    """`like` is the argument's old self, whose spelling of an equal default is kept."""
    default = like.default if like and same_default(like.default, argument.default) else argument.default
    return {
        "name": argument.name or None,
        "type": show_type(argument.type),
        "default": show_default(default) if default else None,
        "passing": "keyword-only" if argument.keyword_only else "positional",
    }


def _fields(old: Signature, new: Signature) -> tuple[dict[str, Any], dict[str, Any]]:
    """Both schemas as dicts, in which one argument has one key on both sides, even if it was renamed."""
    lined = align(old.arguments, new.arguments)
    before: dict[str, Any] = {was.name: _described(was) for was, _ in lined.matched()}
    after: dict[str, Any] = {was.name: _described(now, was) for was, now in lined.matched()}
    for index in sorted((*lined.removed, *(i for i, _ in lined.replaced))):
        before[f"-{old.arguments[index].name}"] = show_argument(old.arguments[index])
    for index in sorted((*lined.added, *(j for _, j in lined.replaced))):
        after[f"+{new.arguments[index].name}"] = show_argument(new.arguments[index])
    orders = (lined.pairs, sorted(lined.pairs, key=lambda pair: pair[1]))
    for fields, signature, order in zip((before, after), (old, new), orders, strict=True):
        fields[""] = {
            "order": ", ".join(old.arguments[i].name for i, _ in order),
            "varargs": str(signature.more_arguments),
        }
        if same_return_count(old, new):
            fields |= {f"return {number}": _described(result) for number, result in enumerate(signature.returns, 1)}
        else:
            fields[""]["returns"] = str(attrs.evolve(signature, arguments=())).partition(") -> ")[2]
    return before, after


def _field_changes(old: Declaration, new: Declaration, errors: Sequence[Verdict]) -> Iterator[FieldChange]:
    if old.text is None or new.text is None:
        before, after = ({"": {"schema": declaration.text}} for declaration in (old, new))
    else:
        was, now = signatures(old, new)
        before, after = _fields(was, now) if was != now else ({"": {}}, {"": {}})
    if old.origin.has_tags and new.origin.has_tags:
        before[""]["core"], after[""]["core"] = str("core" in old.tags), str("core" in new.tags)
    if before == after:
        return
    tree = DeepDiff(before, after, view="tree", threshold_to_diff_deeper=0, ignore_private_variables=False)
    places = {key: place for place, key in enumerate(before | after)}
    found = [(level.path(output_format="list"), level.t1, level.t2) for group in tree.values() for level in group]
    for (key, *field), one, other in sorted(found, key=lambda item: (places[item[0][0]], item[0][1:])):
        values = [value if isinstance(value, str) else None for value in (one, other)]
        change = FieldChange(key.lstrip("+-") or None, field[0] if field else "argument", values[0], values[1], False)
        yield attrs.evolve(change, breaking=any(_explains(verdict, change) for verdict in errors))


def _explains(verdict: Verdict, change: FieldChange) -> bool:
    rule, argument = verdict.change.rule, verdict.change.argument
    field = _FIELDS.get(rule, change.field if change.field in ("type", "argument") else None)
    whole = change.argument is None or (rule in _REPORTED_ONCE and change.new == _REPORTED_ONCE[rule])
    # A return's mark that follows its argument's is part of that one finding.
    follows = rule in ("mutation-changed", "aliasing-changed") and " " in (change.argument or "")
    replaces = rule == "argument-removed" and verdict.change.new and verdict.change.new.name == change.argument
    return field == change.field and bool(whole or follows or replaces or argument == change.argument)
