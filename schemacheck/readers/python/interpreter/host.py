"""What the interpreter asks of the code that uses it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from schemacheck.readers.python.files.text import Text
from schemacheck.readers.python.interpreter.source import Source
from schemacheck.readers.python.interpreter.values import Arguments, Function, Imported, Value


class Host(Protocol):
    """Models a library that the code calls, and says which calls matter. MISSING means "I have no answer"."""

    @property
    def package(self) -> str:
        """The library's package. Where the tree holds its source, relative imports there are given full names."""

    def open(self, source: Source) -> None:
        """A file is looked at for the first time. The host marks its relevant lines."""

    def find_word(self, text: Text, word: str) -> Sequence[int]:
        """The places where a sign, or the name of a wrapper, makes a line relevant."""

    def is_modelled(self, value: Value) -> bool:
        """Whether a name means what the host says, and is never looked up in the tree."""

    def constant(self, name: Imported) -> Value:
        """The number that a name of the library stands for."""

    def object_named(self, name: Imported) -> Value:
        """The object of the library whose attribute is about to be read."""

    def as_class(self, value: Value) -> Value:
        """The `Class` that a name of the library stands for, or else the value itself."""

    def is_method(self, value: Value) -> bool:
        """Whether an attribute of such a class takes `self`."""

    def is_distinct_type(self, name: Imported) -> bool:
        """Whether a name is a type that no other such name, generic type or union is equal to."""

    def surely_exists(self, value: Value) -> bool:
        """Whether `hasattr` finds this name of the library."""

    def function_attribute(self, function: Function, name: str) -> Value:
        """An attribute that one of the library's decorators adds to a function."""

    def leads_to_api(self, value: Value) -> bool:
        """Whether calling the value, or a method of it, may do what the host looks for."""

    def must_follow(self, callee: Value, arguments: Arguments) -> bool:
        """Whether a call into another file must be followed at once, wherever it stands."""

    def intercept(self, callee: Value, arguments: Arguments) -> Value:
        """The result of a call that is known by its callee's name alone, before any other file is read."""

    def call(self, callee: Value, arguments: Arguments) -> Value:
        """The result of a call into the library."""

    def note_unknown_call(self, callee: Value, arguments: Arguments) -> None:
        """A call was met whose callee is neither in the tree nor modelled."""

    def note_abandoned_call(self, function: Function, arguments: Arguments) -> None:
        """A call was given up as recursive, too deep or too slow."""
