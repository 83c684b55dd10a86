"""One side of a comparison: a library as it was read from its sources."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import attrs

from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.library.uses.use import Use

# The values of `Side.kinds`.
SOURCE, BUILT = "source", "a snapshot or the registry"
# The file key of a file that was named itself. Its copy is whichever file the other side named.
NAMED = "*"


@attrs.define(eq=False)
class Side:
    """Filled while it is loaded, and only read after that."""

    label: str
    operators: dict[str, list[Declaration]] = attrs.Factory(dict)
    # These two are None where no source records them.
    upgraders: set[str] | None = None
    unresolved: list[Unresolved] | None = None
    # The unresolved declarations as snapshots with no `reading` record spell them. None where that is not known.
    earlier_unresolved: list[Unresolved] | None = None
    # The schemas and names that such snapshots hold for this very source, and that are known to be wrong.
    misread_earlier: set[str] = attrs.Factory(set)
    # True for a snapshot with no `reading` record: its digests are to be held against `earlier_unresolved`.
    has_earlier_digests: bool = False
    uses: list[Use] = attrs.Factory(list)
    # The rules that a `schemacheck: ignore[...]` comment silences on each line.
    ignores: dict[Location, frozenset[str]] = attrs.Factory(dict)
    # The text of each of those lines, by which a comment is known again when it has moved.
    ignored_lines: dict[Location, bytes] = attrs.Factory(dict)
    notices: list[Notice] = attrs.Factory(list)
    kinds: set[str] = attrs.Factory(set)
    # For each file that was read, the names by which another side's copy of it is found.
    file_keys: set[str] = attrs.Factory(set)
    # The namespace macros that have no value, so that their names stand in.
    stand_ins: set[str] = attrs.Factory(set)
    credits: list[str] = attrs.Factory(list)

    def add(self, declarations: Iterable[Declaration]) -> None:
        for declaration in declarations:
            self.operators.setdefault(declaration.name, []).append(declaration)

    def absorb(self, recorded: Side) -> None:
        """Add all that a snapshot or a registry holds."""
        for name, declarations in recorded.operators.items():
            self.operators.setdefault(name, []).extend(declarations)
        self.kinds |= recorded.kinds
        self.credits += recorded.credits
        self.notices += recorded.notices
        self.has_earlier_digests |= recorded.has_earlier_digests
        if recorded.upgraders is not None:
            self.upgraders = (self.upgraders or set()) | recorded.upgraders
        if recorded.unresolved is not None:
            self.unresolved = (self.unresolved or []) + recorded.unresolved
            if self.earlier_unresolved is not None:
                self.earlier_unresolved += recorded.unresolved

    def drop_declarations(self, texts: set[str]) -> list[str]:
        """Take out those with one of these schemas, or with only such a name. Returns their operators."""
        affected = sorted({one.name for one in self.declarations() if (one.text or one.name) in texts})
        for name in affected:
            self.add([one for one in self.operators.pop(name) if (one.text or one.name) not in texts])
        return affected

    @cached_property
    def texts(self) -> set[str]:
        """Each schema as it is written, and the name of each operator that has only that."""
        return {declaration.text or declaration.name for declaration in self.declarations()}

    def declarations(self) -> Iterator[Declaration]:
        for group in self.operators.values():
            yield from group

    def count(self) -> int:
        """The number of distinct schemas, and of operators that have only a name."""
        total = len(self.operators)
        for group in self.operators.values():
            if len(group) > 1:
                schemas = {declaration.text for declaration in group if declaration.text}
                total += max(len(schemas), 1) - 1
        return total

    def within(self, in_scope: Callable[[str], bool]) -> Side:
        """The same side, less the operators that are out of scope."""
        operators = {name: group for name, group in self.operators.items() if in_scope(name)}
        return attrs.evolve(
            self,
            operators=operators,
            unresolved=_unresolved_within(self.unresolved, in_scope),
            earlier_unresolved=_unresolved_within(self.earlier_unresolved, in_scope),
        )


def _unresolved_within(gaps: list[Unresolved] | None, in_scope: Callable[[str], bool]) -> list[Unresolved] | None:
    """One with no name could be any operator, so it stays."""
    if gaps is None:
        return None
    return [gap for gap in gaps if gap.name is None or in_scope(gap.name)]
