"""The place that a name is looked up from: its namespace, and the classes, templates and blocks around it."""

from __future__ import annotations

import re
from collections.abc import Hashable

from msgspec import Struct

from schemacheck.readers.cpp.signatures.declarations.outline import Braces, Outline, opens_class
from schemacheck.readers.cpp.signatures.declarations.translation import Inclusion, Position, Site, types_before
from schemacheck.readers.cpp.signatures.declarations.types import CppType

# A name after a type, and before what ends a parameter, a loop's variable or a capture.
_PARAMETER_NAME = re.compile(r"(?:\w\s|[>&*.\[])\s*+(\w++)\s*+(?=[,)=>\]]|:(?!:))")


class TemplateArguments(Struct, frozen=True):
    """What the parameters of a template stand for."""

    types: tuple[tuple[str, CppType], ...]


class Block(Struct, frozen=True):
    """A pair of braces that a binding stands in."""

    inclusion: Inclusion
    braces: Braces

    @property
    def outline(self) -> Outline:
        return self.inclusion.file.inside(self.braces.opener)

    @property
    def heading(self) -> str:
        return self.inclusion.file.code[self.braces.heading : self.braces.opener + 1]

    @property
    def is_class(self) -> bool:
        return opens_class(self.heading)

    def has_parameter(self, word: str) -> bool:
        """Whether the heading may declare this name, as a parameter of a function or a template does."""
        heading = self.heading
        return word in heading and word in _PARAMETER_NAME.findall(heading)

    def sites_named(self, word: str, position: Position) -> list[Site]:
        statements = self.outline.by_name.get(word)
        if not statements:
            return []
        if self.is_class:
            return [Site(self.inclusion, statement, in_class=True) for statement in statements]
        sites = [Site(self.inclusion, statement) for statement in statements]
        return [site for site in sites if (*self.inclusion.position, site.statement.end) <= position]


# A class stands for the scope of its members.
Level = TemplateArguments | Block | CppType


class Scope(Struct, frozen=True):
    namespace: tuple[str, ...]
    # The innermost comes first.
    levels: tuple[Level, ...]
    # Only what is declared before this is visible, but for the members of classes.
    position: Position
    # Stands in for the position in `key_for_types`.
    stretch: Hashable

    @property
    def key_for_types(self) -> Hashable:
        """Equal for two scopes if every type's name means the same in both, so that results can be kept by it."""
        return self.namespace, self.levels, self.stretch

    def within(self, level: Level) -> Scope:
        return Scope(self.namespace, (level, *self.levels), self.position, self.stretch)


def scope_of_site(site: Site) -> Scope:
    """The scope of a statement that stands directly in a namespace."""
    stretch = (site.inclusion, types_before(site.inclusion, site.statement.start))
    return Scope(site.namespace, (), site.position, stretch)


def scope_at(inclusion: Inclusion, offset: int) -> Scope:
    """The scope at any place in a file."""
    blocks: list[Level] = []
    if statement := inclusion.outline.statement_at(offset):
        blocks = [Block(inclusion, braces) for braces in reversed(inclusion.file.braces_around(statement, offset))]
    namespace = inclusion.namespace + inclusion.outline.namespace_at(offset)
    # One more than the offset, so that what a macro declares beside the binding is visible.
    position = (*inclusion.position, offset + 1)
    return Scope(namespace, tuple(blocks), position, position)
