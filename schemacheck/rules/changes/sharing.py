"""What a schema's alias annotations mean, whatever their sets are called: who shares memory with whom."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache

from msgspec import Struct

from schemacheck.schema.marks import seen_marks
from schemacheck.schema.values import LIST, OPTIONAL, WILDCARD, Alias, Argument, Type


class _Occurrence(Struct, frozen=True, order=True):
    """Where the name of a set stands: in which argument or return, in which of its marks, and on which side of `->`."""

    item: int
    mark: int
    is_after: bool


def meanings(items: Sequence[Argument]) -> list[Hashable]:
    """The marks of each argument or return, with every set named after the place where it first occurs."""
    labels = _label_sets(items)

    def meaning(mark: Alias) -> Hashable:
        before = frozenset(labels[name] for name in mark.before)
        after = frozenset(labels[name] for name in _sets_after(mark))
        return mark.write, before, after

    return [tuple(map(meaning, seen_marks(item.type))) for item in items]


def _label_sets(items: Sequence[Argument]) -> dict[str, Hashable]:
    occurrences: defaultdict[str, list[_Occurrence]] = defaultdict(list)
    for index, item in enumerate(items):
        for depth, mark in enumerate(seen_marks(item.type)):
            for name in mark.before - {WILDCARD}:
                occurrences[name].append(_Occurrence(index, depth, is_after=False))
            for name in _sets_after(mark) - {WILDCARD}:
                occurrences[name].append(_Occurrence(index, depth, is_after=True))
    labels: dict[str, Hashable] = {WILDCARD: WILDCARD}
    # Sets that first occur together, as in `a|b`, are told apart by where else they occur.
    starting_at: Counter[_Occurrence] = Counter()
    for name in sorted(occurrences, key=occurrences.__getitem__):
        first = occurrences[name][0]
        labels[name] = first, starting_at[first]
        starting_at[first] += 1
    return labels


def _sets_after(mark: Alias) -> frozenset[str]:
    """PyTorch gives a bare `!` no sets after the call, but it means the same as `(a!)`."""
    if mark.fresh and not mark.after:
        return mark.before
    return mark.after


def set_names(*items: Argument) -> set[str]:
    names: set[str] = set()
    for item in items:
        for mark in seen_marks(item.type):
            names |= mark.before | mark.after
    return names - {WILDCARD}


def mark_shapes(item: Argument) -> Hashable:
    """The marks less the names of their sets."""
    marks = seen_marks(item.type)
    return tuple((mark.write, len(mark.before), len(_sets_after(mark)), WILDCARD in mark.after) for mark in marks)


def has_bare_mark(item: Argument) -> bool:
    return any(mark.fresh for mark in seen_marks(item.type))


@lru_cache(maxsize=4096)
def hidden_writes(type_: Type, *, is_seen: bool = True) -> frozenset[tuple[int, ...]]:
    """The write marks that PyTorch's parser throws away, each as the path of indexes that leads to it."""
    if type_.name == OPTIONAL:
        return hidden_writes(type_.required, is_seen=is_seen)
    paths: set[tuple[int, ...]] = set()
    if type_.alias and type_.alias.write and not is_seen:
        paths.add(())
    for index, part in enumerate(type_.args):
        # The members of a union have no order.
        step = 0 if type_.name == "Union" else index
        inner_paths = hidden_writes(part, is_seen=is_seen and type_.name == LIST)
        paths.update((step, *path) for path in inner_paths)
    return frozenset(paths)
