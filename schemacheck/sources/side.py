"""One side of a comparison: the operators that its sources declare, and where."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import attrs

from schemacheck.errors import SchemaError, placed
from schemacheck.schema.parser import parse
from schemacheck.schema.spelling import Spelling
from schemacheck.schema.values import Signature


@attrs.frozen
class Location:
    """A place in a file, as it is now or at a git revision. The live registry has no lines."""

    path: str
    line: int | None = None
    revision: str | None = None

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return place if self.revision is None else f"{place} at {self.revision}"


@attrs.frozen
class Notice:
    """Anything worth saying that is not a finding. It never fails the gate."""

    kind: str
    message: str
    location: Location | None = None
    level: str = "note"


@attrs.frozen
class Origin:
    """A file that declarations come from, and how much it can show. `in_order` is the order of registration."""

    path: str
    revision: str | None = None
    spelling: Spelling = Spelling.DECLARED
    is_source: bool = False
    has_tags: bool = False
    in_order: bool = False


@attrs.frozen(eq=False)
class Declaration:
    """`text` is the schema as written, or None for a name-only operator."""

    name: str
    text: str | None
    origin: Origin
    line: int | None
    tags: frozenset[str] = frozenset()

    @property
    def location(self) -> Location:
        return Location(self.origin.path, self.line, self.origin.revision)

    @property
    def signature(self) -> Signature:
        try:
            return parse(self.text or self.name)
        except SchemaError as error:
            raise placed(error, str(self.location)) from None

    def parse_error(self) -> SchemaError | None:
        """Why the schema does not parse, if it has one. A line that both sides have need not."""
        try:
            _ = self.text and self.signature
        except SchemaError as error:
            return error
        return None


@attrs.frozen
class Unresolved:
    """A declaration whose schema cannot be known. `digest` changes when the declaration does.

    `failure` is the full error for text that does not parse, and `file_keys` find the file's copy on another side.
    """

    location: Location
    reason: str
    digest: str
    name: str | None = None
    failure: str | None = None
    file_keys: frozenset[str] = frozenset()


@attrs.define(eq=False)
class Side:
    """Filled by the readers, and only read after that. `upgraders` and `unresolved` are None where unknown."""

    label: str
    operators: dict[str, list[Declaration]] = attrs.Factory(dict)
    upgraders: set[str] | None = None
    unresolved: list[Unresolved] | None = None
    notices: list[Notice] = attrs.Factory(list)
    kinds: set[str] = attrs.Factory(set)
    file_keys: set[str] = attrs.Factory(set)
    stand_ins: set[str] = attrs.Factory(set)
    credits: list[str] = attrs.Factory(list)

    def add(self, declarations: Iterable[Declaration]) -> None:
        for declaration in declarations:
            self.operators.setdefault(declaration.name, []).append(declaration)

    @cached_property
    def texts(self) -> set[str]:
        """Each schema as it is written, and the name of each operator that has only that."""
        return {declaration.text or declaration.name for declaration in self.declarations()}

    def declarations(self) -> Iterator[Declaration]:
        return (declaration for group in self.operators.values() for declaration in group)

    def count(self) -> int:
        """The number of distinct schemas, and of operators that have only a name."""
        return sum(len(group) == 1 or len({d.text for d in group} - {None}) or 1 for group in self.operators.values())

    def within(self, in_scope: Callable[[str], bool]) -> Side:
        operators = {name: group for name, group in self.operators.items() if in_scope(name)}
        unresolved = self.unresolved and [u for u in self.unresolved if u.name is None or in_scope(u.name)]
        return attrs.evolve(self, operators=operators, unresolved=unresolved)


# The values of `Side.kinds`.
SOURCE, BUILT = "source", "a snapshot or the registry"
# The file key of a file that was named itself. Its copy is whichever file the other side named.
NAMED = "*"
