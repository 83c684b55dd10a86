"""What is inspected for problems: a library, the code that uses it, and the libraries that it depends on."""

from __future__ import annotations

from functools import cached_property

import attrs

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.schema.names import family


@attrs.define(eq=False)
class Subject:
    # Its declarations and its uses are judged.
    library: Side
    # What `--used-by` names. Its uses are judged. Its declarations serve only those uses, and are not judged.
    used_by: Side | None = None
    # What `--with` names. Only their declarations are looked at.
    dependencies: tuple[Side, ...] = ()
    # The baselines and the base. A missing operator that one of them has is certainly gone.
    earlier: tuple[Side, ...] = ()

    @cached_property
    def declared(self) -> Overloads:
        """What every use can reach."""
        return Overloads((self.library, *self.dependencies))

    @cached_property
    def declared_earlier(self) -> Overloads:
        return Overloads(self.earlier)


class Overloads:
    """The declarations of some sides, found by an operator's name."""

    def __init__(self, sides: tuple[Side, ...]) -> None:
        self.sides = sides
        self._by_family: dict[str, list[Declaration]] = {}
        for side in sides:
            for name, declarations in side.operators.items():
                self._by_family.setdefault(family(name), []).extend(declarations)

    def of_family(self, op: str) -> list[Declaration]:
        """Those of every overload of `op`."""
        return self._by_family.get(family(op), [])

    def of_overload(self, op: str) -> list[Declaration]:
        """Those of exactly this overload. A name with no overload means the default one."""
        return [declaration for declaration in self.of_family(op) if declaration.name == op]
