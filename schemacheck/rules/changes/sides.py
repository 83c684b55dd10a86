"""Compares two whole sides, operator by operator."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import attrs

from schemacheck import limits
from schemacheck.errors import Error, raise_all
from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.library.declarations import Declaration
from schemacheck.library.side import SOURCE, Side
from schemacheck.rules.change import Change
from schemacheck.rules.changes import operators
from schemacheck.rules.changes.absence import Absences
from schemacheck.rules.changes.availability import narrowing
from schemacheck.rules.changes.capture import OVERLOAD_CAPTURES, captures
from schemacheck.rules.changes.examples import example, removal_example
from schemacheck.rules.changes.pair import to_finding
from schemacheck.rules.changes.pairing import (
    are_source,
    compare_best_pairs,
    distinct_schemas,
    have_one_schema,
    less_other_builds,
    variants,
)
from schemacheck.rules.changes.parameter_names import with_advice_for_cpp
from schemacheck.rules.rule import OFF, Levels
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.names import is_method
from schemacheck.schema.spelling import Spelling


def differing(one: Side, other: Side) -> list[Declaration]:
    """The declarations of one side whose text the other side lacks."""
    texts = other.texts
    own = chain.from_iterable(one.operators.values())
    return [declaration for declaration in own if (declaration.text or declaration.name) not in texts]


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


class Successors:
    """Finds the new side's declarations of an old operator. They have its name, except for some methods."""

    def __init__(self, new: Side) -> None:
        self._new = new

    def of(self, olds: Sequence[Declaration]) -> list[Declaration]:
        name = olds[0].name
        if is_method(name):
            # A method whose first argument was widened has a bare name now. A static method always has one in a dump.
            return self._new.operators.get(name) or self._new.operators.get(name.rpartition("::")[2], [])
        news = self._new.operators.get(name, [])
        if "::" in name or are_source(olds):
            return news
        return news + self._static_methods.get(name, [])

    @cached_property
    def _static_methods(self) -> dict[str, list[Declaration]]:
        """By their bare names. A name-only method may be static."""
        found = defaultdict(list)
        for name in filter(is_method, self._new.operators):
            for declaration in self._new.operators[name]:
                if declaration.text is None or declaration.text.startswith(name):
                    found[name.rpartition("::")[2]].append(declaration)
        return found


class _SideComparer:
    def __init__(self, old: Side, new: Side, levels: Levels) -> None:
        self._old, self._new, self._levels = old, new, levels

    def verdicts(self) -> Iterator[Verdict]:
        # Nearly all lines are the same on both sides, and those are never parsed.
        only_in_old, only_in_new = differing(self._old, self._new), differing(self._new, self._old)
        touched = {declaration.name for declaration in only_in_old + only_in_new}
        touched.update(self._changed_beyond_their_texts())
        successors = Successors(self._new)
        missing = []
        for name in sorted(touched & self._old.operators.keys()):
            olds = self._old.operators[name]
            news = successors.of(olds)
            if not news:
                missing += distinct_schemas(olds) or olds[:1]
                continue
            if not _is_only_respelt(olds, news):
                yield from self._schema_changes(olds, news)
            if are_source(olds, news) and (narrowed := narrowing(olds, news)):
                yield self._verdict(narrowed.change, narrowed.old, narrowed.new)
        if missing:
            yield from self._absences(missing)
        yield from self._dropped_tags()
        if self._levels.is_on(OVERLOAD_CAPTURES):
            yield from self._captures(only_in_new)

    def _changed_beyond_their_texts(self) -> Iterator[str]:
        """The operators whose conditions, copies or C++ names differ. Only source code shows those."""
        if SOURCE not in self._old.kinds & self._new.kinds:
            return
        for name, olds in self._old.operators.items():
            news = self._new.operators.get(name, [])
            if not _are_plainly_alike(olds, news) and variants(olds) != variants(news) and are_source(olds, news):
                yield name

    def _schema_changes(self, olds: Sequence[Declaration], news: Sequence[Declaration]) -> Iterator[Verdict]:
        if unreadable := operators.unreadable_successor(olds, news):
            yield self._verdict(operators.schema_loss(), distinct_schemas(olds)[0], unreadable)
        if _shows_one_build(self._old, olds):
            news = less_other_builds(news, olds, self._levels, is_old=False)
        elif _shows_one_build(self._new, news):
            olds = less_other_builds(olds, news, self._levels, is_old=True)
        for old, new, changes, (was, now) in compare_best_pairs(olds, news, self._levels):
            has_cpp_names = old.details.parameter_names is not None or new.details.parameter_names is not None
            for change in changes:
                call = example(old.name, change, was, now, has_cpp_names=has_cpp_names)
                if new.details.parameter_names is not None:
                    change = with_advice_for_cpp(change, is_method=is_method(new.name))
                if len(olds) > 1 or len(news) > 1:
                    change = _saying_which_builds(change, old.details.condition & new.details.condition)
                yield self._verdict(change, old, new, call)

    def _absences(self, missing: Sequence[Declaration]) -> Iterator[Verdict]:
        absences = Absences(missing, self._old, self._new)
        for old in missing:
            change, call = absences.change_for(old), None
            if change.rule.is_removal and old.text:
                call = removal_example(old.name, old.signature)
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


def _saying_which_builds(change: Change, condition: Condition) -> Change:
    """Where arms have changed places, no line has changed, and only the condition explains the finding."""
    if condition == ALWAYS or not condition.can_hold():
        return change
    return attrs.evolve(change, message=f"{change.message} This is in builds where `{condition}`.")


def _shows_one_build(side: Side, declarations: Sequence[Declaration]) -> bool:
    """A snapshot of source has every arm, unless an earlier release wrote it, which often knew only one."""
    if are_source(declarations):
        return False
    return side.has_earlier_digests or declarations[0].origin.spelling is not Spelling.DECLARED


def _are_plainly_alike(olds: Sequence[Declaration], news: Sequence[Declaration]) -> bool:
    """A quick test, which most operators pass."""
    return len(olds) == len(news) == 1 and olds[0].text == news[0].text and olds[0].details is news[0].details


def _is_only_respelt(olds: Sequence[Declaration], news: Sequence[Declaration]) -> bool:
    """A short cut for what nearly every line is between some releases."""
    if len(olds) != 1 or len(news) != 1:
        return False
    old, new = olds[0], news[0]
    return old.text is not None and new.text is not None and have_one_schema(old, new)
