"""The two forms of a problem: `Fault`, as the rules find it, and `Problem`, as users see it."""

from __future__ import annotations

from collections.abc import Hashable

import attrs
from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.library.places import Location
from schemacheck.library.uses.use import Use
from schemacheck.rules.findings import OPEN
from schemacheck.rules.rule import ERROR, Rule


@attrs.frozen
class Problem:
    """Something that is wrong on one side alone. The fields are the keys of the JSON report."""

    op: str
    rule: str
    level: str
    message: str
    fix: str
    # The use, or the declaration if that is what is wrong.
    location: Location
    status: str = OPEN
    excused_by: str | None = None
    schema: str | None = None
    declared_at: Location | None = None


class Fault(Struct, frozen=True, kw_only=True, eq=False):
    """A problem with all that the gate needs to know about it."""

    rule: Rule
    op: str
    message: str
    fix: str
    location: Location
    # What tells it from another fault of the same rule and operator. It holds no line and no path. A frozenset
    # stands for several causes, of which a change may mend some and leave the rest.
    cause: Hashable = None
    # The declaration that the use does not fit, or that is itself wrong.
    declaration: Declaration | None = None
    # None for a fault in a declaration.
    use: Use | None = None
    # What stands at `location`, on one line: a call, a kernel's signature, or the second of two schemas.
    use_text: str | None = None
    # A fault that is not certain is at most a warning, whatever its rule's level.
    certain: bool = True
    # A check leaves this alone. The inspection sets it from the run's levels.
    level: str = ERROR

    @property
    def identity(self) -> Hashable:
        """Stays the same when the problem moves to another line or file, and changes when it changes in kind."""
        return self.rule.id, self.op, self.cause

    def as_problem(self, status: str = OPEN, excused_by: str | None = None) -> Problem:
        problem = Problem(self.op, self.rule.id, self.level, self.message, self.fix, self.location, status, excused_by)
        if self.declaration is None:
            return problem
        return attrs.evolve(problem, schema=self.declaration.text, declared_at=self.declaration.location)


class Judgement(Struct, frozen=True):
    """What holding one use to its schema showed. With no faults and no `unchecked`, the use fits."""

    faults: tuple[Fault, ...] = ()
    # Why the use could not be held to a schema, as a clause: "its schema is not known".
    unchecked: str | None = None


FITS = Judgement()
