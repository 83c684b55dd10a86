"""All that one file says about calls to operators, as plain data. It depends on that file's bytes and leads alone."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from schemacheck.library.conditions import Condition
from schemacheck.schema.binding import Call

# An attribute whose name is computed.
COMPUTED = "?"
# Stands among attributes for a step through `torch.compile`.
COMPILED = "compiled()"
# The functions of torch whose result can be called like their argument, and the attributes that stand for each.
HANDING_ON = {"compile": (COMPILED,), "allow_in_graph": (), "disallow_in_graph": ()}
# The module of a name that the file does not bind. It may come from an `import *`.
THIS_FILE = ""
# Code that looks for more operators than this is taken to look for all, which keeps the work linear.
_MOST_FOUND_NAMES = 32


class Reference(Struct, frozen=True):
    """What an import gives, and the attributes that are taken from it. A relative module starts with dots."""

    module: str
    attributes: tuple[str, ...] = ()

    def extended(self, *attributes: str) -> Reference:
        return Reference(self.module, self.attributes + attributes)


class Guard(Struct, frozen=True):
    # Any operator may be missing here.
    excuses_any: bool = False
    # The names that a `hasattr` has found.
    found_names: frozenset[str] = frozenset()
    tests_version: bool = False

    def joined(self, other: Guard) -> Guard:
        if other == NO_GUARD:
            return self
        tests_version = self.tests_version or other.tests_version
        found_names = self.found_names | other.found_names
        if self.excuses_any or other.excuses_any or len(found_names) > _MOST_FOUND_NAMES:
            return Guard(excuses_any=True, tests_version=tests_version)
        return Guard(found_names=found_names, tests_version=tests_version)


NO_GUARD = Guard()


class Candidate(Struct, frozen=True):
    """One value that a name may have, and what guards the way to it. `reference` is None if it could be anything."""

    reference: Reference | None
    guard: Guard


class PossibleCall(Struct, frozen=True):
    """A call through a lead. Only linking can tell whether it reaches an operator."""

    line: int
    text: str
    callees: tuple[Candidate, ...]
    # None where the operator is only named.
    arguments: Call | None
    condition: Condition
    expects_exception: bool
    # It is in a helper of a test that expects an exception, so it may be the call that is meant to raise.
    may_expect_exception: bool


class Summary(Struct, frozen=True):
    calls: tuple[PossibleCall, ...]
    # What other files get by importing each lead that is bound here.
    names: Mapping[str, tuple[Candidate, ...]]
    star_imports: tuple[str, ...] = ()
    # Why the file could not be read, and where.
    failure: str | None = None
    failure_line: int | None = None
