"""Rules for alias annotations. They compare what the marks mean, and then, for PyTorch's sake, their letters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from schemacheck.rules.findings import Change, typed
from schemacheck.schema.subtyping import is_subtype, is_written, seen_marks
from schemacheck.schema.values import LIST, OPTIONAL, WILDCARD, Alias, Argument, Type

Pairs = Sequence[tuple[Argument, Argument]]


def _after(mark: Alias) -> frozenset[str]:
    return mark.before if mark.fresh and not mark.after else mark.after


def _sets(item: Argument) -> set[str]:
    return {name for mark in seen_marks(item.type) for name in mark.before | mark.after} - {WILDCARD}


def _meanings(items: Sequence[Argument]) -> list[Hashable]:
    """Each item's marks, with every set named after the place where it first occurs."""
    places: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for index, item in enumerate(items):
        for depth, mark in enumerate(seen_marks(item.type)):
            for side, names in enumerate((mark.before, _after(mark))):
                for name in names - {WILDCARD}:
                    places[name].append((index, depth, side))
    labels: dict[str, Hashable] = {WILDCARD: WILDCARD}
    sharing: Counter[tuple[int, int, int]] = Counter()
    for name, where in sorted(places.items(), key=lambda entry: entry[1]):
        labels[name] = where[0], sharing[where[0]]
        sharing[where[0]] += 1

    def meaning(mark: Alias) -> Hashable:
        return mark.write, frozenset(labels[n] for n in mark.before), frozenset(labels[n] for n in _after(mark))

    return [tuple(map(meaning, seen_marks(item.type))) for item in items]


def _shape(item: Argument) -> Hashable:
    """The marks less the names of their sets."""
    return tuple((m.write, len(m.before), len(_after(m)), WILDCARD in m.after) for m in seen_marks(item.type))


def _is_fresh(item: Argument) -> bool:
    return any(mark.fresh for mark in seen_marks(item.type))


def alias_changes(
    arguments: Pairs, returns: Pairs, gone: Sequence[Argument], required: Sequence[Argument]
) -> Iterator[Change]:
    """`gone` are removed arguments and `required` are new ones with no default: each has a finding of its own."""
    pairs = [*arguments, *returns]
    yield from (change for old, new in arguments if old.type != new.type for change in _nested(old, new))
    respelt = [pair for pair in pairs if seen_marks(pair[0].type) != seen_marks(pair[1].type)]
    if not respelt:
        return
    old_meanings, new_meanings = _meanings([old for old, _ in pairs]), _meanings([new for _, new in pairs])
    # The sets of items that are already reported. Whatever only follows from those is the same cause.
    old_blamed = {name for item in gone for name in _sets(item)}
    new_blamed = {name for item in required for name in _sets(item)}
    explained = bool(old_blamed)
    for index, (old, new) in enumerate(pairs):
        is_return = index >= len(arguments)
        if old_meanings[index] == new_meanings[index] and (_is_fresh(old) or not _is_fresh(new)):
            continue
        follows = _sets(old) & old_blamed or _sets(new) & new_blamed
        retyped = not (is_subtype(new.type, old.type) if is_return else is_subtype(old.type, new.type))
        mutated = not is_return and is_written(old) != is_written(new)
        if not retyped and (mutated or not (follows and (is_return or _shape(old) == _shape(new)))):
            same = old_meanings[index] == new_meanings[index]
            title = f"return {index - len(arguments) + 1}" if is_return else None
            yield _change(old, new, title, same, new_meanings[index])
        explained = True
        old_blamed |= _sets(old)
        new_blamed |= _sets(new)
    if not explained:
        old, new = respelt[0]
        message = f"Alias sets were renamed: {typed(old)} is now {typed(new)}."
        yield Change("alias-renamed", old.name or None, message, tuple(seen_marks(new.type) for _, new in pairs))


def _change(old: Argument, new: Argument, position: str | None, same_meaning: bool, meaning: Hashable) -> Change:
    name = position or old.name
    subject = position.capitalize() if position else f"Argument `{old.name}`"
    marks = f"{typed(old)} became {typed(new)}" if old.type != new.type else "its set is now another argument's"
    if same_meaning:
        return Change("write-mark-unnamed", name, f"{subject} has a bare `!` now: {marks}.")
    if position is None and is_written(old) != is_written(new):
        message = f"{subject} is {'now' if is_written(new) else 'no longer'} written to: {marks}."
        return Change("mutation-changed", name, message, _shape(new), old, new, _writing(old.name, is_written(new)))
    effect = f"{'its result' if position else old.name} may share memory differently"
    message = f"{subject} is aliased differently: {marks}."
    return Change("aliasing-changed", name, message, meaning, None if position else old, None, effect)


def _writing(name: str, writes: bool) -> str:
    return f"{'now writes' if writes else 'no longer writes'} to {name}"


@lru_cache(maxsize=4096)
def _hidden_writes(type_: Type, seen: bool = True) -> frozenset[tuple[int, ...]]:
    """The paths to the write marks that PyTorch's parser throws away."""
    if type_.name == OPTIONAL:
        return _hidden_writes(type_.required, seen)
    inner = seen and type_.name == LIST
    steps = [0 if type_.name == "Union" else index for index in range(len(type_.args))]
    paths = {(step, *path) for step, arg in zip(steps, type_.args, strict=True) for path in _hidden_writes(arg, inner)}
    return frozenset(paths | ({()} if type_.alias and type_.alias.write and not seen else set()))


def _nested(old: Argument, new: Argument) -> Iterator[Change]:
    before, after = _hidden_writes(old.type), _hidden_writes(new.type)
    if before != after and is_subtype(old.type, new.type) and is_written(old) == is_written(new):
        writes = bool(after - before)
        message = (
            f"What is inside `{old.name}` is {'now' if writes else 'no longer'} written to: "
            f"{typed(old)} became {typed(new)}."
        )
        yield Change("nested-mutation-changed", old.name, message, after, old, new, _writing(old.name, writes))
