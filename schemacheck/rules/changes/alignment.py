"""Lines the arguments of two schemas up: which are the same, and which were added, removed or replaced."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct

from schemacheck.rules.change import ArgumentPair
from schemacheck.schema.marks import is_out
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import Argument

Arguments = tuple[Argument, ...]


class Places(NamedTuple):
    """An index into the old arguments, and one into the new."""

    old: int
    new: int


class Alignment(Struct, frozen=True):
    old: Arguments
    new: Arguments
    # One argument on both sides, perhaps renamed. In the old order.
    kept: list[Places]
    # An argument of another name and type has taken the old one's place.
    replaced: list[Places]
    removed: list[int]
    added: list[int]

    def kept_pairs(self) -> list[ArgumentPair]:
        return [(self.old[places.old], self.new[places.new]) for places in self.kept]

    def gone(self) -> list[Argument]:
        """The old arguments that were removed or replaced."""
        indexes = self.removed + [places.old for places in self.replaced]
        return [self.old[index] for index in sorted(indexes)]

    def fresh(self) -> list[Argument]:
        """The new arguments that were added, or that replace another."""
        indexes = self.added + [places.new for places in self.replaced]
        return [self.new[index] for index in sorted(indexes)]


def first_out(arguments: Arguments) -> int:
    """Where PyTorch splits an argument list into its head and its tail: at the first out argument."""
    for index, argument in enumerate(arguments):
        if is_out(argument):
            return index
    return len(arguments)


def align(old: Arguments, new: Arguments) -> Alignment:
    kept = _pair_by_position(old, new)
    if kept is None:
        kept = _pair_by_name(old, new)
    replaced = []
    for places in _pair_by_neighbour(old, new, kept):
        if is_subtype(old[places.old].type, new[places.new].type):
            kept.append(places)
        else:
            replaced.append(places)
    paired = kept + replaced
    removed = set(range(len(old))) - {places.old for places in paired}
    added = set(range(len(new))) - {places.new for places in paired}
    return Alignment(old, new, sorted(kept), replaced, sorted(removed), sorted(added))


def _pair_by_position(old: Arguments, new: Arguments) -> list[Places] | None:
    """PyTorch's own pairing, if the names agree with it. It decides which of two equal names is the old one."""
    old_head, new_head = first_out(old), first_out(new)
    old_tail, new_tail = len(old) - old_head, len(new) - new_head
    if new_head < old_head or new_tail < old_tail:
        return None
    pairs = [Places(index, index) for index in range(old_head)]
    pairs += [Places(old_head + offset, new_head + offset) for offset in range(old_tail)]
    if all(old[places.old].name == new[places.new].name for places in pairs):
        return pairs
    return None


def _pair_by_name(old: Arguments, new: Arguments) -> list[Places]:
    """Where a name is repeated, the first goes with the first."""
    unpaired = defaultdict(list)
    for index in reversed(range(len(new))):
        unpaired[new[index].name].append(index)
    pairs = []
    for index, argument in enumerate(old):
        if unpaired[argument.name]:
            pairs.append(Places(index, unpaired[argument.name].pop()))
    return pairs


def _pair_by_neighbour(old: Arguments, new: Arguments, paired: list[Places]) -> list[Places]:
    """Unpaired arguments that follow the same neighbour on both sides: one has taken the other's place."""
    partner = {places.old: places.new for places in paired}
    taken = set(partner.values())
    pairs = []
    next_new = 0
    for index, argument in enumerate(old):
        if index in partner:
            next_new = partner[index] + 1
        elif next_new < len(new) and next_new not in taken and is_out(argument) == is_out(new[next_new]):
            pairs.append(Places(index, next_new))
            taken.add(next_new)
            next_new += 1
    return pairs
