"""The names in force inside a block or a function."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from schemacheck.readers.cpp.calls import Handle
from schemacheck.readers.cpp.functions import Function
from schemacheck.readers.cpp.strings import Text
from schemacheck.readers.cpp.tokens import shortened
from schemacheck.readers.cpp.unit import Unit


class Callee(NamedTuple):
    function: Function
    unit: Unit
    is_lambda: bool = False
    owner: tuple[str, ...] = ()  # Its namespaces and classes, outermost first.
    may_be_member: bool = False
    is_private: bool = False  # Only its own file and those that include it can call it.


Value = Handle | Text | Callee


class Scope:
    def __init__(self, names: Mapping[str, Value]) -> None:
        self.names = dict(names)
        self._shadowed: list[dict[str, Value | None]] = [{}]

    def enter(self) -> None:
        self._shadowed.append({})

    def leave(self) -> None:
        # Only some statements of a file are read, so a brace may close that was never seen to open.
        for name, outer in self._shadowed.pop().items():
            if outer is None:
                self.names.pop(name, None)
            else:
                self.names[name] = outer
        self._shadowed = self._shadowed or [{}]

    def declare(self, name: str, value: Value) -> None:
        """A second declaration between the same braces is in another arm of a conditional, so either may hold."""
        earlier = self.names.get(name)
        if name in self._shadowed[-1] and isinstance(earlier, Text) and isinstance(value, Text):
            if earlier.spelling != value.spelling:
                self.change(name, value.spelling)
            return
        self._shadowed[-1].setdefault(name, earlier)
        self.names[name] = value

    def change(self, name: str, how: str) -> None:
        if isinstance(earlier := self.names[name], Text):
            self.names[name] = Text(None, shortened(f"{earlier.spelling} {how}"))
