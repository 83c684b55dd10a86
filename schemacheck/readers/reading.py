"""What every reader is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, BinaryIO, Protocol

from msgspec import Struct, field

from schemacheck.library.declarations import NO_DETAILS, Details
from schemacheck.library.places import Location
from schemacheck.library.side import Side
from schemacheck.library.uses.use import Use
from schemacheck.trees.cache import Cache

if TYPE_CHECKING:
    from schemacheck.library.wrappers import Wrapper


class Tree(Protocol):
    """Files to read: a work tree, a plain folder, a git revision or one file. Paths use `/` and start at its root."""

    def paths(self) -> Collection[str]:
        """Every file of the project, of any kind and checked or not: what an include or an import can reach."""

    def read(self, path: str) -> bytes:
        """A file as UTF-8 with no byte order mark and `\\n` line ends. Stray bytes of other encodings remain."""

    def content_id(self, path: str) -> str:
        """Files with one id have the same contents, in any tree. It is usually known without reading the file."""

    def defines(self, path: str) -> Mapping[str, str]:
        """The build macros that hold when this file is compiled."""

    def open(self, path: str) -> BinaryIO:
        """A file's bytes as they are stored, in a stream that can seek. For what is not source code."""

    def locate(self, path: str) -> Location:
        """Where the user knows this file to be, for a reader's own error messages."""


class RegistryOptions(Struct, frozen=True):
    """For `torch:`: the interpreter that has torch, and what it loads before it lists the operators."""

    python: str | None = None
    modules: Sequence[str] = ()
    libraries: Sequence[str] = ()


class Request(Struct, frozen=True):
    """Asks a reader for what the `selected` files of a tree hold. A source that is no file is selected by its spec."""

    tree: Tree
    selected: Sequence[str]
    wrappers: Sequence[Wrapper] = ()
    # False where only declarations will be looked at, so that a reader may skip the search for uses.
    wants_uses: bool = True
    # True only where some side is a snapshot that needs `Reading.earlier_gaps`.
    wants_earlier_gaps: bool = False
    # True where the places that only name an operator count as uses too.
    wants_references: bool = False
    registry: RegistryOptions = field(default_factory=RegistryOptions)
    # Where a reader keeps its work, for the other sides and for later runs.
    cache: Cache = field(default_factory=Cache)
    # True where nobody will look at the result, so that a reader may return an empty one once its work is kept.
    only_fills_cache: bool = False
    # A reader calls it with the path of each file that it starts to parse, so that a long run can show progress.
    on_parse: Callable[[str], None] = lambda path: None


class Found(Struct, frozen=True):
    """A declaration. `text` is the schema with its namespace, or the operator's name if that is all we know."""

    text: str
    path: str
    line: int
    tags: frozenset[str] = frozenset()
    details: Details = NO_DETAILS


class Gap(Struct, frozen=True):
    """A declaration whose schema cannot be known from the text."""

    path: str
    line: int
    reason: str
    # Its source, less layout and comments. This tells whether the declaration changed between two sides.
    spelling: str
    # It stands for a whole file that holds declarations and does not parse.
    unparsed: bool = False
    # The operator, if at least its name is known.
    name: str | None = None


class Reading(Struct):
    """What a reader found. Paths are those of the tree. A name-only declaration is in both `names` and `gaps`."""

    schemas: list[Found] = field(default_factory=list)
    names: list[Found] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    # The namespace macros that have no value.
    stand_ins: list[Found] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    # The gaps as snapshots with no `reading` record spell them, whose digests must still match. It has those that
    # are resolved or dropped by now, and lacks those that are new. None means the same as `gaps`.
    earlier_gaps: list[Gap] | None = None
    # The schemas and names that such a snapshot holds for this very source, and that are not really declared.
    misread_earlier: frozenset[str] = frozenset()
    # What a snapshot or a registry holds. It comes as a whole side, since its lines are parsed only when needed.
    recorded: Side | None = None


class Reader(Protocol):
    """One is made for each run and asked about each side in turn, so it can keep its work on unchanged files.

    It may give two sides the very same `Reading`, so nobody may change one.
    """

    def read(self, request: Request) -> Reading: ...
