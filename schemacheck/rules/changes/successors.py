"""Guesses what took a removed operator's place."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.schema.names import family, split_name
from schemacheck.schema.subtyping import erase

_NEIGHBOURS = 4
_MOST_TRIED_IN_FULL = 40
# The share of their words that two names must have in common to count as alike.
_ALIKE = 0.5


def successor_hints(removed: Sequence[Declaration], old: Side, new: Side) -> dict[str, str]:
    """For each removed name that has a likely successor, a sentence that names it."""
    namesakes = _namesakes(removed, new)
    added_by_shape = defaultdict(list)
    for name in sorted(new.operators.keys() - old.operators.keys()):
        added_by_shape[_shape(new.operators[name][0])].append(name)
    removed_of_shape = Counter(map(_shape, removed))
    hints = {}
    for declaration in removed:
        name, shape = declaration.name, _shape(declaration)
        if moved := _moved_to(_nearest(namesakes[without_namespace(name)], name), shape, old, new):
            hints[name] = f"It may have moved to `{moved}`."
        elif shape and (renamed := _renamed_to(name, added_by_shape[shape], removed_of_shape[shape])):
            hints[name] = f"It may have been renamed: `{renamed}` is new, with the same signature."
    return hints


def _moved_to(namesakes: list[str], shape: Hashable, old: Side, new: Side) -> str | None:
    """A new operator of the same name in another namespace, or else an old one that has the same schema too."""
    for name in namesakes:
        if name not in old.operators:
            return name
    for name in namesakes:
        if _shape(new.operators[name][0]) == shape:
            return name
    return None


def _renamed_to(name: str, added: list[str], removed_count: int) -> str | None:
    """`added` are the new operators that have the removed one's shape, and `removed_count` counts the removed ones."""
    if not added:
        return None
    best = max(_nearest(added, name), key=lambda candidate: _likeness(name, candidate))
    is_only_pair = len(added) == removed_count == 1 and split_name(best).namespace == split_name(name).namespace
    if is_only_pair or _likeness(name, best) >= _ALIKE:
        return best
    return None


def _namesakes(removed: Sequence[Declaration], new: Side) -> defaultdict[str, list[str]]:
    """The new side's operators that differ from a removed one in their namespace alone, by what they share."""
    endings = {declaration.name.rpartition("::")[2] for declaration in removed}
    namesakes = defaultdict(list)
    for name in sorted(name for name in new.operators if name.rpartition("::")[2] in endings):
        namesakes[without_namespace(name)].append(name)
    return namesakes


def _shape(declaration: Declaration) -> Hashable:
    """A schema less its name and its defaults, or None if it is not known."""
    if declaration.text is None or declaration.parse_error():
        return None
    signature = declaration.signature
    arguments = tuple((argument.name, erase(argument.type)) for argument in signature.arguments)
    return arguments, tuple(erase(result.type) for result in signature.returns)


def without_namespace(name: str) -> str:
    """A method keeps its class."""
    namespace, _, rest = name.rpartition("::")
    class_name = namespace.partition(".")[2]
    return f"{class_name}::{rest}"


def _likeness(one: str, other: str) -> float:
    if family(one) == family(other):
        return 1.0
    words, other_words = _words(one), _words(other)
    return len(words & other_words) / max(len(words | other_words), 1)


def _words(name: str) -> set[str]:
    return set(split_name(name).base.lower().split("_")) - {""}


def _nearest(sorted_names: list[str], name: str) -> list[str]:
    """Of many names, only the neighbours in the alphabet, so that renaming every operator takes linear time."""
    if len(sorted_names) <= _MOST_TRIED_IN_FULL:
        return sorted_names
    place = bisect(sorted_names, name)
    return sorted_names[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
