"""Types and functions once every name in them is looked up."""

from __future__ import annotations

from msgspec import Struct

from schemacheck.library.places import Location

POINTER, REFERENCE = "*", "&"
# The arguments of a function's type are its result and then its parameters.
FUNCTION = "function"
# Aliases can double a type's size on each line, so one with more parts than this is not read.
_MOST_PARTS = 1000


class UnknownError(Exception):
    """Something cannot be known for certain from the text. The message says what, as a clause."""


class CppType(Struct, frozen=True, cache_hash=True):
    """A type with its aliases followed and `const` dropped. A class has its full name, such as `std::vector`."""

    name: str
    arguments: tuple[CppType, ...] = ()
    # Why the type is not known, if it is not. Its name is then as it was written, or empty.
    doubt: str = ""
    # Tells apart classes of one name that are private to their files or functions.
    private_to: str = ""
    # How many parts it has. It is compared too, so a type that has arguments must be made by `with_arguments`.
    size: int = 1

    @property
    def referred(self) -> CppType:
        """This type less an outer reference."""
        return self.arguments[0] if self.name == REFERENCE else self

    def __str__(self) -> str:
        if self.name in (POINTER, REFERENCE):
            return f"{self.arguments[0]}{self.name}"
        if self.arguments:
            return f"{self.name}<{', '.join(map(str, self.arguments))}>"
        return self.name or "auto"


VOID = CppType("void")


def unknown_type(doubt: str, name: str = "") -> CppType:
    return CppType(name, doubt=doubt)


def with_arguments(type_: CppType, arguments: tuple[CppType, ...]) -> CppType:
    size = 1 + sum(argument.size for argument in arguments)
    if size > _MOST_PARTS:
        return unknown_type("a type has too many parts")
    return CppType(type_.name, arguments, type_.doubt, type_.private_to, size)


class Parameter(Struct, frozen=True):
    type: CppType
    # Empty if it has none.
    name: str = ""
    # As it is written, less its default.
    text: str = ""


class Function(Struct, frozen=True):
    parameters: tuple[Parameter, ...]
    result: CppType
    # The class, if this is a member function that needs an object.
    owner: CppType | None = None
    # With its namespaces and classes. Empty for a lambda.
    full_name: tuple[str, ...] = ()
    # None for a lambda, or a function that is known only by a pointer's type.
    location: Location | None = None
    # Whether this was read from the definition. Only the names there say what the parameters are used for.
    is_definition: bool = False

    @property
    def shape(self) -> tuple[CppType | None, ...]:
        """What two declarations of one function have in common."""
        return (self.owner, self.result, *(parameter.type for parameter in self.parameters))
