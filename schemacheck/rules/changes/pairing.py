"""Decides which old declaration of an operator to compare with which new one, where it has several."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from schemacheck import limits
from schemacheck.errors import LimitError
from schemacheck.library.conditions import ALWAYS
from schemacheck.library.declarations import Declaration
from schemacheck.rules.change import Change
from schemacheck.rules.changes.availability import AVAILABILITY_NARROWED
from schemacheck.rules.changes.pair import compare_pair, has_error, is_error, one_for_each_cause
from schemacheck.rules.changes.parameter_names import by_parameter_names
from schemacheck.rules.rule import PROFILES, Levels
from schemacheck.schema.spelling import on_equal_terms
from schemacheck.schema.values import Signature, registers_alike

Declarations = Sequence[Declaration]


class ComparedPair(NamedTuple):
    old: Declaration
    new: Declaration
    changes: list[Change]
    # The two schemas as they were compared. The changes refer to their very arguments.
    signatures: tuple[Signature, Signature]


def signatures(old: Declaration, new: Declaration) -> tuple[Signature, Signature]:
    """The two schemas as they are compared: without what only one source can show, and with their C++ names."""
    was, now = on_equal_terms(old.signature, old.origin.spelling, new.signature, new.origin.spelling)
    return by_parameter_names(was, old.details.parameter_names, now, new.details.parameter_names)


def are_source(*groups: Declarations) -> bool:
    """Only source code shows conditions, copies and C++ names."""
    return all(declaration.origin.is_source for group in groups for declaration in group)


def have_one_schema(old: Declaration, new: Declaration) -> bool:
    return old.details.parameter_names == new.details.parameter_names and registers_alike(old.signature, new.signature)


def variants(group: Declarations) -> list[Hashable]:
    """Equal for two sides if an operator has the same schemas, conditions and number of copies on both."""
    paths = [declaration.origin.path for declaration in group]
    return [len(set(paths)), *map(_variant, group)]


def distinct_schemas(group: Declarations) -> list[Declaration]:
    """The first declaration of each schema. Name-only ones are left out."""
    return _distinct((declaration for declaration in group if declaration.text), _schema)


def compare_best_pairs(olds: Declarations, news: Declarations, levels: Levels) -> list[ComparedPair]:
    """Each old schema with the new one that suits it best; and in source, each new one with an old one too."""
    if are_source(olds, news):
        pairs = _pair_by_condition([old for old in olds if old.text], [new for new in news if new.text], levels)
    else:
        pairs = _pair_by_schema(distinct_schemas(olds), distinct_schemas(news), levels)
    # One edit that was made in several copies is reported once.
    by_edit: dict[Hashable, ComparedPair] = {}
    for pair in pairs:
        by_edit.setdefault((_schema(pair.old), _schema(pair.new)), pair)
    return list(by_edit.values())


def less_other_builds(group: Declarations, built: Declarations, levels: Levels, *, is_old: bool) -> Declarations:
    """Leave out the arms that one build did not take.

    A line of source whose constant has a value in each arm of an `if` gives a declaration for each, and a build
    shows just one of those. It is taken to be the one that fits best.
    """
    built = distinct_schemas(built)
    arms = defaultdict(list)
    for declaration in group:
        if declaration.text and declaration.details.condition != ALWAYS:
            arms[declaration.location].append(declaration)
    kept = list(group)
    for alternatives in arms.values():
        if len(alternatives) > 1 and built:
            _require_few(len(alternatives), alternatives, built)
            taken = _mildest(alternatives, built, levels).old if is_old else _mildest(built, alternatives, levels).new
            others = [arm for arm in alternatives if arm.details.condition.excludes(taken.details.condition)]
            kept = [declaration for declaration in kept if declaration not in others]
    return kept


def _pair_by_schema(olds: Declarations, news: Declarations, levels: Levels) -> Iterator[ComparedPair]:
    if not olds or not news:
        return
    old_texts, new_texts = {old.text for old in olds}, {new.text for new in news}
    _require_few(len(old_texts ^ new_texts), olds, news)
    paired = set()
    for old in olds:
        if old.text not in new_texts:
            yield (pair := _mildest([old], news, levels))
            paired.add(pair.new)
    # In source, two declarations are for two builds, and callers meet either. In a dump they are live side by side.
    for new in news:
        is_a_variant = new.origin.is_source and new.name == olds[0].name
        if is_a_variant and new.text not in old_texts and new not in paired:
            yield _mildest(olds, [new], levels)


def _pair_by_condition(olds: Declarations, news: Declarations, levels: Levels) -> Iterator[ComparedPair]:
    """A declaration is compared with those that one of its builds may have in its place."""
    if not olds or not news:
        return
    # First set aside those that are unchanged in their file, and then those that have only moved.
    gone, fresh = _less_equals(olds, news, lambda declaration: (declaration.origin.path, _variant(declaration)))
    gone, fresh = _less_equals(gone, fresh, _variant)
    gone, fresh, olds, news = (_distinct(group, _variant) for group in (gone, fresh, olds, news))
    _require_few(len(gone) + len(fresh), olds, news)
    for_new_builds = [new for new in fresh if not _in_the_same_builds(new, olds)]
    paired = set()
    for old in gone:
        candidates = _under_the_same_condition(old, fresh) or _in_the_same_builds(old, fresh)
        candidates = candidates or _in_the_same_builds(old, news) or for_new_builds
        # With no candidate, its builds have lost the operator. If that rule is off, any other schema has to do.
        if not candidates and not levels.is_on(AVAILABILITY_NARROWED):
            candidates = news
        if candidates:
            yield (pair := _mildest([old], candidates, levels))
            paired.add(pair.new)
    for new in fresh:
        if new not in paired and (candidates := _in_the_same_builds(new, olds)):
            yield _mildest(candidates, [new], levels)


def _schema(declaration: Declaration) -> Hashable:
    return declaration.text, declaration.details.parameter_names


def _variant(declaration: Declaration) -> Hashable:
    return _schema(declaration), declaration.details.condition


def _distinct(group: Iterable[Declaration], key: Callable[[Declaration], Hashable]) -> list[Declaration]:
    firsts: dict[Hashable, Declaration] = {}
    for declaration in group:
        firsts.setdefault(key(declaration), declaration)
    return list(firsts.values())


def _less_equals(
    olds: Declarations, news: Declarations, key: Callable[[Declaration], Hashable]
) -> tuple[list[Declaration], list[Declaration]]:
    """What is left of each side once each declaration has cancelled an equal one of the other side."""

    def left_of(group: Declarations, others: Declarations) -> Iterator[Declaration]:
        equals = Counter(map(key, others))
        for declaration in group:
            equals[key(declaration)] -= 1
            if equals[key(declaration)] < 0:
                yield declaration

    return list(left_of(olds, news)), list(left_of(news, olds))


def _under_the_same_condition(one: Declaration, others: Declarations) -> Declarations:
    return [other for other in others if other.details.condition == one.details.condition]


def _in_the_same_builds(one: Declaration, others: Declarations) -> Declarations:
    return [other for other in others if not other.details.condition.excludes(one.details.condition)]


def _require_few(differing: int, olds: Declarations, news: Declarations) -> None:
    """Each declaration that differs is compared with all those of the other side."""
    if differing * max(len(olds), len(news)) > 2 * limits.DECLARATIONS_OF_ONE_NAME**2:
        raise LimitError(
            f"{news[0].location}: {news[0].name} has more differing declarations "
            f"than the limit of {limits.DECLARATIONS_OF_ONE_NAME}"
        )


def _mildest(olds: Declarations, news: Declarations, levels: Levels) -> ComparedPair:
    def severity(pair: ComparedPair) -> tuple[bool, int, int]:
        errors = sum(is_error(change, levels) for change in pair.changes)
        return has_error(pair.changes, levels), errors, len(pair.changes)

    return min((_compare(old, new, levels) for old in olds for new in news), key=severity)


def _compare(old: Declaration, new: Declaration, levels: Levels) -> ComparedPair:
    if have_one_schema(old, new):
        return ComparedPair(old, new, [], (old.signature, new.signature))
    was, now = signatures(old, new)
    backward, forward = compare_pair(was, now, levels)
    if was == now and new.origin.is_source and not old.origin.is_source:
        # They differ only in a default that torch misreads. Snapshots of source have spelt `0x1F` as 31, so this
        # may be the very source that the snapshot was taken of.
        backward, forward = [attrs.evolve(change, only_warns_in=PROFILES) for change in backward], []
    return ComparedPair(old, new, one_for_each_cause(backward, forward, levels), (was, now))
