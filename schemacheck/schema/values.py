"""A whole schema as a frozen value. Code outside this package imports its parts from here too."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import attrs

from schemacheck.schema.parts import (
    CLASS_PREFIX,
    ENUMS,
    LIST,
    OPTIONAL,
    TUPLE,
    WILDCARD,
    Alias,
    Argument,
    Default,
    Type,
    marked,
)
from schemacheck.schema.printer import can_print_bare_marks, join_parameters, join_returns, show_argument

__all__ = [
    "CLASS_PREFIX",
    "ENUMS",
    "LIST",
    "OPTIONAL",
    "TUPLE",
    "WILDCARD",
    "Alias",
    "Argument",
    "Default",
    "Signature",
    "Type",
    "all_types",
    "full_name",
    "map_arguments",
    "map_types",
    "marked",
    "operator_name",
    "registers_alike",
    "show_returns",
]


@attrs.frozen(cache_hash=True)
class Signature:
    """A parsed schema. `str(signature)` parses back to an equal one."""

    # With its namespace, and without its overload.
    name: str
    overload: str
    arguments: tuple[Argument, ...]
    returns: tuple[Argument, ...]
    # Whether each list ends in `...`.
    more_arguments: bool = False
    more_returns: bool = False

    def __str__(self) -> str:
        marked_types = [part for item in self.arguments + self.returns for part in _marked_parts(item.type)]
        show = partial(show_argument, bare=can_print_bare_marks(marked_types))
        parameters = join_parameters(self.arguments, show, ends_in_dots=self.more_arguments)
        return f"{full_name(self)}({parameters}) -> {show_returns(self, show)}"


@lru_cache(maxsize=4096)
def _marked_parts(type_: Type) -> tuple[Type, ...]:
    return tuple(part for part in type_.walk() if part.alias is not None)


def registers_alike(one: Signature, other: Signature) -> bool:
    """Whether two schemas are equal, also for torch's parser, which reads `31` and `0x1F` as different numbers."""
    if one != other:
        return False
    for mine, theirs in zip(one.arguments, other.arguments, strict=True):
        if mine.default and theirs.default and mine.default.misread_as != theirs.default.misread_as:
            return False
    return True


def show_returns(signature: Signature, show: Callable[[Argument], str] = show_argument) -> str:
    """What follows the arrow."""
    return join_returns(signature.returns, show, ends_in_dots=signature.more_returns)


def full_name(signature: Signature) -> str:
    """The name as the schema spells it, with its overload."""
    if signature.overload:
        return f"{signature.name}.{signature.overload}"
    return signature.name


def operator_name(signature: Signature) -> str:
    """The name that reports and patterns use. A method is `ns.Class::method`, after its first argument."""
    if "::" not in signature.name and signature.arguments:
        first = signature.arguments[0].type.name
        if first.startswith(CLASS_PREFIX):
            return f"{first.removeprefix(CLASS_PREFIX)}::{full_name(signature)}"
    return full_name(signature)


def all_types(signature: Signature) -> Iterator[Type]:
    """Every type and part of a type, in the arguments and then in the returns."""
    for item in signature.arguments + signature.returns:
        yield from item.type.walk()


def map_arguments(signature: Signature, change: Callable[[Argument], Argument]) -> Signature:
    """Change the arguments and then the returns, in order."""
    arguments = tuple(map(change, signature.arguments))
    returns = tuple(map(change, signature.returns))
    return attrs.evolve(signature, arguments=arguments, returns=returns)


def map_types(signature: Signature, change: Callable[[Type], Type]) -> Signature:
    """Change every type and part of a type, in the order of `all_types`."""

    def change_argument(argument: Argument) -> Argument:
        return Argument(argument.name, argument.type.map(change), argument.default, argument.keyword_only)

    return map_arguments(signature, change_argument)
