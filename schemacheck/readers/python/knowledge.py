"""What the survey knows about a project's wrappers, and what the reading of one file adds to that.

A *wrapper* is a function or a class that passes what its callers tell it to the API. All of this is plain data.
"""

from __future__ import annotations

from collections.abc import Hashable

from msgspec import Struct, field

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.python.files.lookups import Answers
from schemacheck.readers.python.interpreter.machine import Site

# Callers further out than this are ordinary code that passes on run-time data, so the search for them stops.
LAYERS_OF_WRAPPERS = 4
NO_CALLER = "it depends on this function's arguments, and no call of the function was found"


class Sighting(Struct, kw_only=True):
    """One time that the interpreter reached the API."""

    # The calls that lead from the code that is being read to the call of the API.
    calls: tuple[Site, ...]
    # The function that was being read with no caller, if its callers may know what it did not.
    needs_caller: Site | None = None
    # When it is reached.
    condition: Condition = ALWAYS
    # It was reached from a file's top level, and not from a function that was read with no caller.
    is_on_import: bool = False

    @property
    def subject(self) -> Hashable:
        """What was seen, less how it was reached."""
        raise NotImplementedError


class FileFacts(Struct, frozen=True):
    """What reading a file for itself has shown. Readings that follow a call into it start from this."""

    # The names that make its lines relevant, in order.
    words: tuple[str, ...] = ()
    wrappers: tuple[Site, ...] = ()
    # Those of the wrappers that declare. The others only register kernels.
    declaring: tuple[Site, ...] = ()


NO_FACTS = FileFacts()


class Knowledge(Struct):
    """It stays the same during a round of the survey, so the order of the files in a round does not matter."""

    files: dict[str, FileFacts] = field(default_factory=dict)
    # The module-level names that lead to wrappers, and the names of the wrappers that are methods.
    names: set[str] = field(default_factory=set)
    methods: set[str] = field(default_factory=set)
    # Those of either kind that declare.
    declaring_names: set[str] = field(default_factory=set)


class KnowledgeUsed(Struct, frozen=True):
    """The part of `Knowledge` that one reading asked for."""

    files: dict[str, FileFacts]
    names_asked: set[str]
    # Those of the names asked that are in `Knowledge.names`, and in `Knowledge.declaring_names`.
    names: set[str]
    declaring_names: set[str]

    def holds_for(self, known: Knowledge) -> bool:
        return (
            self.names_asked & known.names == self.names
            and self.names_asked & known.declaring_names == self.declaring_names
            and all(known.files.get(path, NO_FACTS) == facts for path, facts in self.files.items())
        )


class Failure(Struct, frozen=True):
    """Why a file does not parse."""

    line: int
    complaint: str


class Findings(Struct, frozen=True):
    """The reading of one file for itself."""

    answers: Answers
    knowledge_used: KnowledgeUsed
    facts: FileFacts
    sightings: list[Sighting]
    # The names through which other files can reach the API, and those of the wrappers that are methods.
    exported: set[str]
    methods: set[str]
    declaring_names: set[str]
    # The functions that it called, in any file.
    called: set[Site]
    failure: Failure | None
