"""Compares two whole sides, operator by operator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from schemacheck import limits
from schemacheck.errors import Error, LimitError, raise_all
from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.changes.capture import captures
from schemacheck.rules.changes.examples import example, removal_example
from schemacheck.rules.changes.pair import compare_pair, has_error, one_for_each_cause, to_finding
from schemacheck.rules.changes.successors import successors
from schemacheck.rules.findings import Change
from schemacheck.rules.levels import Levels
from schemacheck.rules.rule import ERROR, OFF
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.names import family, split_name
from schemacheck.schema.spelling import on_equal_terms
from schemacheck.schema.values import Signature


def differing(one: Side, other: Side) -> list[Declaration]:
    """The declarations of one side whose text the other side lacks."""
    keys = other.texts
    return [d for d in one.declarations() if (d.text or d.name) not in keys]


def require_parsed(pairs: Sequence[tuple[Side, Side]]) -> None:
    """A line that differs between two sides must parse. All that do not are named at once."""
    errors: list[Error] = []
    for old, new in pairs:
        for declaration in (*differing(new, old), *differing(old, new)):
            if error := declaration.parse_error():
                errors.append(error)
                if len(errors) > limits.PROBLEMS_SHOWN * len(pairs):
                    raise_all(errors)
    raise_all(errors)


def signatures(old: Declaration, new: Declaration) -> tuple[Signature, Signature]:
    return on_equal_terms(old.signature, old.origin.spelling, new.signature, new.origin.spelling)


def changes_between(old: Declaration, new: Declaration, levels: Levels) -> list[Change]:
    if old.text == new.text or old.signature == new.signature:
        return []
    return one_for_each_cause(*compare_pair(*signatures(old, new), levels), levels)


def compare_sides(old: Side, new: Side, levels: Levels) -> list[Verdict]:
    newcomers = differing(new, old)
    changed = {declaration.name for declaration in (*differing(old, new), *newcomers)} & old.operators.keys()
    found: list[Verdict] = []
    removed = []
    for name in sorted(changed):
        if _only_respelt(old.operators[name], new.operators.get(name, ())):
            continue
        if candidates := new.operators.get(name) or _without_class(name, new):
            found += _compare_operator(old, old.operators[name], candidates, levels)
        else:
            removed += _distinct(old.operators[name])
    found += [*_removals(removed, old, new, levels), *_dropped_tags(old, new, levels)]
    if levels.of["overload-captures"] != OFF:
        found += _captures(newcomers, old, new, levels)
    return sorted((item for item in found if item.finding.level != OFF), key=lambda item: item.finding.op)


def _only_respelt(olds: Sequence[Declaration], news: Sequence[Declaration]) -> bool:
    """A short cut for what nearly every line is between some releases."""
    return (
        len(olds) == len(news) == 1 and bool(olds[0].text and news[0].text) and olds[0].signature == news[0].signature
    )


def _without_class(name: str, new: Side) -> list[Declaration]:
    """A method whose first argument was widened has a bare name now. A static method always has one in a dump."""
    return new.operators.get(name.rpartition("::")[2], []) if "." in split_name(name)[0] else []


def _distinct(group: Sequence[Declaration]) -> list[Declaration]:
    """One declaration for each schema; a name-only one counts only if there is no other."""
    by_text = {declaration.text: declaration for declaration in reversed(group)}
    return [declaration for declaration in reversed(by_text.values()) if declaration.text] or [group[0]]


def _detect(
    baseline: Side, change: Change, old: Declaration, new: Declaration | None, levels: Levels, call: str | None
) -> Verdict:
    finding = to_finding(old.name, change, levels, old.text, new.text if new else None, call)
    return Verdict(attrs.evolve(finding, location=(new or old).location), change, old, new, baseline)


def _compare_operator(
    baseline: Side, olds: Sequence[Declaration], news: Sequence[Declaration], levels: Levels
) -> Iterator[Verdict]:
    # One of two declarations may turn name-only. A dump cannot tell whether it always was.
    hidden = [d for d in news if d.text is None] if all(d.text and d.origin.is_source for d in olds) else []
    olds, news = _distinct(olds), _distinct(news)
    if olds[0].text is None:
        return
    if hidden or news[0].text is None:
        message = "Its schema can no longer be read from the declaration, so it cannot be checked."
        yield _detect(baseline, Change("schema-lost", None, message), olds[0], (hidden or news)[0], levels, None)
        if news[0].text is None:
            return
    for (old, new), changes in _best_pairs(olds, news, levels).items():
        for change in changes:
            yield _detect(baseline, change, old, new, levels, example(old.name, change, *signatures(old, new)))


def _best_pairs(
    olds: Sequence[Declaration], news: Sequence[Declaration], levels: Levels
) -> dict[tuple[Declaration, Declaration], list[Change]]:
    """Each old declaration with the new one that suits it best; and in source, each new one with an old one too."""
    old_texts, new_texts = {old.text for old in olds}, {new.text for new in news}
    if len(old_texts ^ new_texts) * max(len(olds), len(news)) > 2 * limits.DECLARATIONS_OF_ONE_NAME**2:
        raise LimitError(
            f"{news[0].location}: {news[0].name} has more differing declarations "
            f"than the limit of {limits.DECLARATIONS_OF_ONE_NAME}"
        )

    def best(pairs: list[tuple[Declaration, Declaration]]) -> tuple[tuple[Declaration, Declaration], list[Change]]:
        judged = [(pair, changes_between(*pair, levels)) for pair in pairs]
        return min(judged, key=lambda item: _badness(item[1], levels))

    chosen = dict(best([(old, new) for new in news]) for old in olds if old.text not in new_texts)
    paired = {new for _, new in chosen}
    rest = [new for new in news if new.origin.is_source and new.text not in old_texts and new not in paired]
    return chosen | dict(best([(old, new) for old in olds]) for new in rest)


def _badness(changes: list[Change], levels: Levels) -> tuple[bool, int, int]:
    return has_error(changes, levels), sum(levels.of[change.rule] == ERROR for change in changes), len(changes)


def _removals(removed: Sequence[Declaration], old: Side, new: Side, levels: Levels) -> Iterator[Verdict]:
    hints = successors(removed, old, new) if removed else {}
    families = set(map(family, new.operators)) if removed else set()
    for declaration in removed:
        name = declaration.name
        what = "overload" if family(name) in families else "operator"
        change = Change("operator-removed", None, f"The {what} was removed. {hints.get(name, '')}".strip())
        yield _detect(
            old, change, declaration, None, levels, declaration.text and removal_example(name, declaration.signature)
        )


def _dropped_tags(old: Side, new: Side, levels: Levels) -> Iterator[Verdict]:
    for was in {d.name: d for d in old.declarations() if "core" in d.tags}.values():
        now = new.operators.get(was.name, [])
        if now and all(d.origin.has_tags and "core" not in d.tags for d in now):
            yield _detect(
                old, Change("core-tag-dropped", None, "The `core` tag was dropped."), was, now[0], levels, None
            )


def _captures(newcomers: Sequence[Declaration], old: Side, new: Side, levels: Levels) -> Iterator[Verdict]:
    for change, newcomer, shown_as_old, call in captures(newcomers, old, new):
        verdict = _detect(old, change, shown_as_old, newcomer, levels, call)
        yield attrs.evolve(verdict, finding=attrs.evolve(verdict.finding, op=newcomer.name))
