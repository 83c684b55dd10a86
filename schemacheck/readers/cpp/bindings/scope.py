"""The names in force inside a block or a function."""

from __future__ import annotations

from collections.abc import Mapping

from schemacheck.readers.cpp.bindings.handles import Handle
from schemacheck.readers.cpp.bindings.helpers import Callee
from schemacheck.readers.cpp.language.strings import Text, merged
from schemacheck.readers.cpp.language.tokens import shortened

Value = Handle | Text | Callee


class Scope:
    def __init__(self, names: Mapping[str, Value]) -> None:
        self.names = dict(names)
        # For each open brace, what the names that it declares stood for outside it.
        self._shadowed: list[dict[str, Value | None]] = [{}]

    def enter(self) -> None:
        self._shadowed.append({})

    def leave(self) -> None:
        for name, outer in self._shadowed.pop().items():
            if outer is None:
                self.names.pop(name, None)
            else:
                self.names[name] = outer
        # Only some statements of a file are read, so a brace may close that was never seen to open.
        if not self._shadowed:
            self.enter()

    def handle_names(self) -> set[str]:
        return {name for name, value in self.names.items() if isinstance(value, Handle)}

    def declare(self, name: str, value: Value) -> None:
        earlier = self.names.get(name)
        if name in self._shadowed[-1] and isinstance(earlier, Text) and isinstance(value, Text):
            # A second declaration between the same braces is in another arm of a conditional.
            self.names[name] = merged([earlier, value], shortened(f"{earlier.spelling} {value.spelling}"))
            return
        self._shadowed[-1].setdefault(name, earlier)
        self.names[name] = value

    def change(self, name: str, statement: Text) -> None:
        """The variable has no known value from here on."""
        earlier = self.names[name]
        if isinstance(earlier, Text):
            spelling = shortened(f"{earlier.spelling} {statement.spelling}")
            self.names[name] = Text(None, spelling, names=earlier.names | statement.names)
