"""Where things stand: a line of a file, and the file that declarations come from."""

from __future__ import annotations

import attrs
from msgspec import Struct

from schemacheck.schema.spelling import Spelling


@attrs.frozen
class Location:
    """A place in a file, as it is now or at a git revision. The live registry and saved models have no lines."""

    path: str
    line: int | None = None
    revision: str | None = None

    def __str__(self) -> str:
        place = self.path
        if self.line is not None:
            place += f":{self.line}"
        if self.revision is not None:
            place += f" at {self.revision}"
        return place


class Origin(Struct, frozen=True):
    """A file that declarations come from, and how much it can show about them."""

    path: str
    revision: str | None = None
    spelling: Spelling = Spelling.DECLARED
    # True for C++, Python and YAML; false for snapshots and the registry.
    is_source: bool = False
    has_tags: bool = False
    # Whether the file's order is the order of registration.
    in_order: bool = False
