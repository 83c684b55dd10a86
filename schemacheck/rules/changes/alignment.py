"""Lines the arguments of two schemas up, and reports those that were added, removed, renamed or moved."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

import attrs

from schemacheck.rules.findings import Change, declared
from schemacheck.schema.subtyping import is_out, is_subtype, is_written
from schemacheck.schema.values import Argument
from schemacheck.wording import format_names

Arguments = tuple[Argument, ...]


@attrs.frozen
class Alignment:
    """Indexes into `old` and `new`. `pairs` are one argument on both sides, in the old order."""

    old: Arguments
    new: Arguments
    pairs: tuple[tuple[int, int], ...]
    replaced: tuple[tuple[int, int], ...]
    removed: tuple[int, ...]
    added: tuple[int, ...]

    def matched(self) -> list[tuple[Argument, Argument]]:
        return [(self.old[i], self.new[j]) for i, j in self.pairs]


def first_out(arguments: Arguments) -> int:
    """Where PyTorch splits an argument list into its head and its tail."""
    return next((index for index, argument in enumerate(arguments) if is_out(argument)), len(arguments))


def align(old: Arguments, new: Arguments) -> Alignment:
    pairs = _by_position(old, new)
    if pairs is None:
        pairs = _by_name(old, new)
    slots = _same_slots(old, new, pairs)
    renamed = [(i, j) for i, j in slots if is_subtype(old[i].type, new[j].type)]
    removed = set(range(len(old))) - {i for i, _ in pairs + slots}
    added = set(range(len(new))) - {j for _, j in pairs + slots}
    replaced = tuple(sorted(set(slots) - set(renamed)))
    return Alignment(old, new, tuple(sorted(pairs + renamed)), replaced, tuple(sorted(removed)), tuple(sorted(added)))


def _by_position(old: Arguments, new: Arguments) -> list[tuple[int, int]] | None:
    """PyTorch's own pairing, if the names agree with it. It decides which of two equal names is the old one."""
    old_head, new_head = first_out(old), first_out(new)
    if new_head < old_head or len(new) - new_head < len(old) - old_head:
        return None
    pairs = [(i, i if i < old_head else i - old_head + new_head) for i in range(len(old))]
    return pairs if all(old[i].name == new[j].name for i, j in pairs) else None


def _by_name(old: Arguments, new: Arguments) -> list[tuple[int, int]]:
    places = defaultdict(list)
    for index in reversed(range(len(new))):
        places[new[index].name].append(index)
    return [(index, places[argument.name].pop()) for index, argument in enumerate(old) if places[argument.name]]


def _same_slots(old: Arguments, new: Arguments, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Unpaired arguments that follow the same neighbour on both sides: one has taken the other's place."""
    partner = dict(pairs)
    taken = set(partner.values())
    slots = []
    place = 0
    for index in range(len(old)):
        if index in partner:
            place = partner[index] + 1
        elif place < len(new) and place not in taken and is_out(old[index]) == is_out(new[place]):
            slots.append((index, place))
            taken.add(place)
            place += 1
    return slots


def layout_changes(lined: Alignment) -> Iterator[Change]:
    for index in lined.removed:
        old = lined.old[index]
        yield Change("argument-removed", old.name, f"Argument `{old.name}` was removed.", old=old)
    for i, j in lined.replaced:
        old, new = lined.old[i], lined.new[j]
        message = f"Argument {declared(old)} was removed, and {declared(new)} has its place."
        yield Change("argument-removed", old.name, message, new, old, new)
    for old, new in lined.matched():
        if old.name != new.name:
            message = f"Argument `{old.name}` was renamed to `{new.name}`."
            yield Change("argument-renamed", old.name, message, new.name, old, new)
    yield from _additions(lined)
    yield from _reordering(lined)
    yield from _star_moves(lined)


def _additions(lined: Alignment) -> Iterator[Change]:
    origin = {j: i for i, j in lined.pairs + lined.replaced}
    old_head, new_head = first_out(lined.old), first_out(lined.new)
    old_names, new_names = Counter(a.name for a in lined.old), Counter(a.name for a in lined.new)
    # For each place in the new list, the first old argument that stands after it.
    following: dict[int, int | None] = {len(lined.new): None}
    for j in reversed(range(len(lined.new))):
        following[j] = j if j in origin else following[j + 1]
    for j in lined.added:
        new, after = lined.new[j], following[j]
        # Out arguments are found from the end, so what is added just before them moves nothing.
        pushed = (
            None if after is None or (after == new_head and origin[after] >= old_head) else lined.old[origin[after]]
        )
        values = (new, pushed and pushed.name)
        if pushed is not None and (new.default is not None or not pushed.keyword_only):
            rule = "keyword-inserted" if pushed.keyword_only else "argument-inserted"
            yield Change(rule, new.name, f"Argument `{new.name}` was inserted before `{pushed.name}`.", values, pushed)
        elif new.default is None:
            rule = "required-out-added" if j >= new_head and pushed is None else "required-argument-added"
            yield Change(rule, new.name, f"New argument {declared(new)} has no default.", values, new=new)
        elif 0 < old_names[new.name] < new_names[new.name]:
            twin = next(argument for argument in lined.old if argument.name == new.name)
            yield Change("duplicate-argument", new.name, f"Two arguments are now named `{new.name}`.", old=twin)


def _reordering(lined: Alignment) -> Iterator[Change]:
    before = sorted(lined.pairs + lined.replaced)
    after = sorted(before, key=lambda pair: pair[1])
    for was, now in zip(before, after, strict=True):
        if was != now:
            overtaken, mover = lined.old[was[0]], lined.old[now[0]]
            rule = "keywords-reordered" if overtaken.keyword_only else "arguments-reordered"
            message = f"Argument `{mover.name}` now comes before `{overtaken.name}`."
            yield Change(rule, mover.name, message, tuple(i for i, _ in after), overtaken)
            return


def _star_moves(lined: Alignment) -> Iterator[Change]:
    starred = [(old, new) for old, new in lined.matched() if new.keyword_only and not old.keyword_only]
    if starred:
        names = tuple(old.name for old, _ in starred)
        message = f"{format_names(names)} can no longer be passed by position."
        yield Change("argument-made-keyword-only", names[0], message, names, *starred[0])
    freed = [old.name for old, new in lined.matched() if is_out(old) and is_written(new) and not new.keyword_only]
    if freed:
        yield Change("out-made-positional", freed[0], f"{format_names(freed)} moved before the `*`.", tuple(freed))
