"""What the readers of C++, Python and YAML are given, and what they give back."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Protocol

import attrs


class Tree(Protocol):
    """One side's files: a work tree, a plain folder or a git revision. Paths use `/` and start at its root."""

    def paths(self) -> Collection[str]:
        """Every source file of the project, checked or not: what an include or an import can reach."""

    def read(self, path: str) -> bytes:
        """A file as UTF-8 with no byte order mark and `\\n` line ends. Stray bytes of other encodings remain."""

    def defines(self, path: str) -> Mapping[str, str]:
        """The build macros that hold when this file is compiled."""


@attrs.frozen
class Wrapper:
    """A function that declares an operator as `custom_op` does, and the names of its parameters."""

    function: str
    namespace: str | None = None
    name: str = "op_name"
    func: str = "op_func"
    mutates: str = "mutates_args"


@attrs.frozen
class Found:
    """A declaration. `text` is the schema with its namespace, or the operator's name if that is all we know."""

    text: str
    path: str
    line: int
    tags: frozenset[str] = frozenset()


@attrs.frozen
class Gap:
    """A declaration whose schema cannot be known from the text.

    `spelling` is its source less layout and comments: it tells whether the declaration changed between two sides.
    `unparsed` marks a whole file that holds declarations and does not parse. `name` is its name-only operator.
    """

    path: str
    line: int
    reason: str
    spelling: str
    unparsed: bool = False
    name: str | None = None


@attrs.define
class Reading:
    """A name-only declaration is in both `names` and `gaps`. `stand_ins` are namespace macros that have no value."""

    schemas: list[Found] = attrs.Factory(list)
    names: list[Found] = attrs.Factory(list)
    gaps: list[Gap] = attrs.Factory(list)
    stand_ins: list[Found] = attrs.Factory(list)
