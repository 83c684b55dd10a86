"""Decides which old declaration of an operator to compare with which new one, where it has several."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schemacheck import limits
from schemacheck.errors import LimitError
from schemacheck.library.declarations import Declaration
from schemacheck.rules.change import Change
from schemacheck.rules.changes.pair import compare_pair, has_error, is_error, one_for_each_cause
from schemacheck.rules.rule import Levels
from schemacheck.schema.spelling import on_equal_terms
from schemacheck.schema.values import Signature


class ComparedPair(NamedTuple):
    old: Declaration
    new: Declaration
    changes: list[Change]


def signatures(old: Declaration, new: Declaration) -> tuple[Signature, Signature]:
    """The two schemas as they are compared: without what only one of their sources can show."""
    return on_equal_terms(old.signature, old.origin.spelling, new.signature, new.origin.spelling)


def distinct_schemas(group: Sequence[Declaration]) -> list[Declaration]:
    """The first declaration of each schema. Name-only ones are left out."""
    # Built from the end, so that the first declaration of a text is the one that stays.
    by_text = {declaration.text: declaration for declaration in reversed(group) if declaration.text}
    return list(reversed(by_text.values()))


def compare_best_pairs(olds: Sequence[Declaration], news: Sequence[Declaration], levels: Levels) -> list[ComparedPair]:
    """Each old schema with the new one that suits it best; and in source, each new one with an old one too."""
    olds, news = distinct_schemas(olds), distinct_schemas(news)
    if not olds or not news:
        return []
    old_texts, new_texts = {old.text for old in olds}, {new.text for new in news}
    if len(old_texts ^ new_texts) * max(len(olds), len(news)) > 2 * limits.DECLARATIONS_OF_ONE_NAME**2:
        raise LimitError(
            f"{news[0].location}: {news[0].name} has more differing declarations "
            f"than the limit of {limits.DECLARATIONS_OF_ONE_NAME}"
        )
    pairs = []
    for old in olds:
        if old.text not in new_texts:
            pairs.append(_mildest((_compare(old, new, levels) for new in news), levels))
    paired = {pair.new for pair in pairs}
    # In source, two declarations are for two builds, and callers meet either. In a dump they are live side by side.
    for new in news:
        if new.origin.is_source and new.text not in old_texts and new not in paired:
            pairs.append(_mildest((_compare(old, new, levels) for old in olds), levels))
    return pairs


def _compare(old: Declaration, new: Declaration, levels: Levels) -> ComparedPair:
    if old.text == new.text or old.signature == new.signature:
        return ComparedPair(old, new, [])
    changes = compare_pair(*signatures(old, new), levels)
    return ComparedPair(old, new, one_for_each_cause(changes.backward, changes.forward, levels))


def _mildest(pairs: Iterable[ComparedPair], levels: Levels) -> ComparedPair:
    def severity(pair: ComparedPair) -> tuple[bool, int, int]:
        errors = sum(is_error(change, levels) for change in pair.changes)
        return has_error(pair.changes, levels), errors, len(pair.changes)

    return min(pairs, key=severity)
