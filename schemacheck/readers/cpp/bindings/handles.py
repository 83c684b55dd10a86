"""The things that operators are registered on, and the calls that are made on them."""

from __future__ import annotations

import enum
from collections.abc import Sequence

from msgspec import Struct

from schemacheck.readers.cpp.language.brackets import Group
from schemacheck.readers.cpp.language.strings import Text
from schemacheck.readers.cpp.language.tokens import Token, spell
from schemacheck.readers.cpp.signatures.bindings import BoundClass

NO_TEXT = Text("", "")


class HandleKind(enum.Enum):
    LIBRARY = enum.auto()
    # The library of a `TORCH_LIBRARY_IMPL` block, on which nothing can be declared.
    KERNELS = enum.auto()
    CLASS = enum.auto()
    # A `RegisterOperators`.
    REGISTRY = enum.auto()


class Handle(Struct, frozen=True):
    kind: HandleKind
    # The namespace, or `ns.Class` for a class.
    prefix: Text = NO_TEXT
    # For `Details.block`.
    block: str = ""
    # The dispatch key of a block of kernels.
    key: str = ""
    # For a class: what it binds, once for each name that it has in some build.
    bound: tuple[BoundClass, ...] = ()


class Call(Struct, frozen=True):
    # All the tokens that it stands among, and the index there of its opening bracket.
    tokens: Sequence[Token]
    opener: int
    name: Token
    arguments: Group
    # Its template arguments, with their angle brackets.
    template: Sequence[Token] = ()

    def spelling(self) -> str:
        return f"{self.name.text} {spell(self.template)}( {spell(self.arguments.tokens)} )"
