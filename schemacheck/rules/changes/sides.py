"""Compares two whole sides, operator by operator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from schemacheck import limits
from schemacheck.errors import Error, raise_all
from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.change import Change
from schemacheck.rules.changes import operators
from schemacheck.rules.changes.capture import OVERLOAD_CAPTURES, captures
from schemacheck.rules.changes.examples import example, removal_example
from schemacheck.rules.changes.pair import to_finding
from schemacheck.rules.changes.pairing import compare_best_pairs, distinct_schemas, signatures
from schemacheck.rules.changes.successors import successor_hints
from schemacheck.rules.rule import OFF, Levels
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.names import family, is_method


def differing(one: Side, other: Side) -> list[Declaration]:
    """The declarations of one side whose text the other side lacks."""
    texts = other.texts
    return [declaration for declaration in one.declarations() if (declaration.text or declaration.name) not in texts]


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


def compare_sides(old: Side, new: Side, levels: Levels) -> list[Verdict]:
    """What the change rules find between two sides, in the order of the operators' names."""
    verdicts = [verdict for verdict in _SideComparer(old, new, levels).verdicts() if verdict.finding.level != OFF]
    return sorted(verdicts, key=lambda verdict: verdict.finding.op)


class _SideComparer:
    def __init__(self, old: Side, new: Side, levels: Levels) -> None:
        self._old, self._new, self._levels = old, new, levels

    def verdicts(self) -> Iterator[Verdict]:
        # Nearly all lines are the same on both sides, and those are never parsed.
        only_in_old, only_in_new = differing(self._old, self._new), differing(self._new, self._old)
        touched = {declaration.name for declaration in only_in_old + only_in_new}
        removed = []
        for name in sorted(touched & self._old.operators.keys()):
            olds, news = self._old.operators[name], self._successors_of(name)
            if not news:
                removed += distinct_schemas(olds) or olds[:1]
            elif not _is_only_respelt(olds, news):
                yield from self._schema_changes(olds, news)
        if removed:
            yield from self._removals(removed)
        yield from self._dropped_tags()
        if self._levels.is_on(OVERLOAD_CAPTURES):
            yield from self._captures(only_in_new)

    def _successors_of(self, name: str) -> list[Declaration]:
        """The new side's declarations of an old operator."""
        if name in self._new.operators:
            return self._new.operators[name]
        # A method whose first argument was widened has a bare name now. A static method always has one in a dump.
        if is_method(name):
            return self._new.operators.get(name.rpartition("::")[2], [])
        return []

    def _schema_changes(self, olds: Sequence[Declaration], news: Sequence[Declaration]) -> Iterator[Verdict]:
        if unreadable := operators.unreadable_successor(olds, news):
            yield self._verdict(operators.schema_loss(), distinct_schemas(olds)[0], unreadable)
        for old, new, changes in compare_best_pairs(olds, news, self._levels):
            for change in changes:
                yield self._verdict(change, old, new, example(old.name, change, *signatures(old, new)))

    def _removals(self, removed: Sequence[Declaration]) -> Iterator[Verdict]:
        hints = successor_hints(removed, self._old, self._new)
        families = set(map(family, self._new.operators))
        for old in removed:
            change = operators.removal(has_other_overloads=family(old.name) in families, hint=hints.get(old.name, ""))
            call = removal_example(old.name, old.signature) if old.text else None
            yield self._verdict(change, old, None, call)

    def _dropped_tags(self) -> Iterator[Verdict]:
        core = {old.name: old for old in self._old.declarations() if operators.CORE in old.tags}
        for name, old in core.items():
            news = self._new.operators.get(name, [])
            if change := operators.tag_change(news):
                yield self._verdict(change, old, news[0])

    def _captures(self, only_in_new: Sequence[Declaration]) -> Iterator[Verdict]:
        for capture in captures(only_in_new, self._old, self._new):
            verdict = self._verdict(capture.change, capture.shown_as_old, capture.newcomer, capture.example)
            yield attrs.evolve(verdict, finding=attrs.evolve(verdict.finding, op=capture.newcomer.name))

    def _verdict(self, change: Change, old: Declaration, new: Declaration | None, call: str | None = None) -> Verdict:
        finding = to_finding(old.name, change, self._levels, old.text, new.text if new else None, call)
        return Verdict(attrs.evolve(finding, location=(new or old).location), change, old, new, self._old)


def _is_only_respelt(olds: Sequence[Declaration], news: Sequence[Declaration]) -> bool:
    """A short cut for what nearly every line is between some releases."""
    if len(olds) != 1 or len(news) != 1:
        return False
    old, new = olds[0], news[0]
    return old.text is not None and new.text is not None and old.signature == new.signature
