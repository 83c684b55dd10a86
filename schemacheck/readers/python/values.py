"""The values that expressions have. Strings, numbers and None stand for themselves; the rest are described here."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import attrs

from schemacheck.readers.python.source import Source

Value: TypeAlias = object

CONSTANTS = (str, int, float, type(None))
MISSING: Value = object()
# More alternatives than this are given up as one unknown value, which keeps a run of `if`s from multiplying.
MOST_OPTIONS = 16


@attrs.define(eq=False)
class Unknown:
    """What the text does not tell, kept as the operation and the operands that made it.

    `from_caller`: it comes from a parameter, so a caller may know it. `prefix`: how it starts, if it is a string.
    `later`: how to work it out after all, put off because that costs; `depth` counts the put-off steps in it.
    `limit`: the limit that it passed, which is an error only if a declaration needs the value.
    `spelt`: its spelling, once that has been worked out.
    """

    operation: str
    parts: tuple[Value, ...] = ()
    from_caller: bool = False
    prefix: str = ""
    later: Callable[[], Value] | None = None
    result: Value = MISSING
    depth: int = 0
    spelt: str = ""
    limit: str = ""


@attrs.frozen
class Imported:
    """`module.names...`, not looked up yet, or not in the tree. A `module` that starts with `/` is a path."""

    module: str
    names: tuple[str, ...] = ()
    importer: str = attrs.field(default="", eq=False)

    @property
    def dotted(self) -> str:
        return ".".join((self.module, *self.names))


@attrs.define(eq=False)
class Choice:
    """One of several values, after a branch that could go either way."""

    options: tuple[Value, ...]


@attrs.define(eq=False)
class Container:
    """`rest` stands for members that we did not see. `unsure` says that some that we saw may be absent."""

    doubt: int = attrs.field(kw_only=True, default=0)
    rest: Unknown | None = attrs.field(kw_only=True, default=None)
    unsure: bool = attrs.field(kw_only=True, default=False)
    from_caller: bool = attrs.field(kw_only=True, default=False)

    @property
    def exact(self) -> bool:
        return self.rest is None and not self.unsure


@attrs.define(eq=False)
class Items(Container):
    kind: str
    values: list[Value]


@attrs.define(eq=False)
class Table(Container):
    entries: dict[Value, Value]


@attrs.define(eq=False)
class Scope:
    """The names of a module, a class body or one call. `entry` marks code that is read for itself, with no caller."""

    source: Source
    parent: Scope | None = None
    entry: bool = False
    names: dict[str, Value] = attrs.Factory(dict)
    outer: dict[str, Scope] = attrs.Factory(dict)
    stars: list[Imported] = attrs.Factory(list)
    returned: list[Value] = attrs.Factory(list)
    yielded: Items | None = None
    loops: int = 0
    body_of: Class | None = None
    function: Function | None = None

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    def is_local(self, name: str) -> bool:
        return self.parent is not None and (name in self.names or self.parent.is_local(name))


@attrs.define(eq=False)
class Function:
    """`binding` is `staticmethod`, `classmethod`, `property` or empty."""

    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: dict[str, Value]
    owner: Class | None = None
    binding: str = ""
    attributes: dict[str, Value] = attrs.Factory(dict)


@attrs.define(eq=False)
class Class:
    name: str
    node: ast.ClassDef | None = None
    bases: tuple[Value, ...] = ()
    attributes: dict[str, Value] = attrs.Factory(dict)


@attrs.define(eq=False)
class Instance:
    """`sample` marks the stand-in for `self` with which methods are read when nothing calls them.

    `overridable` counts the strings that were read from its class, which a subclass may replace.
    """

    of: Class
    sample: bool = False
    overridable: int = 0
    attributes: dict[str, Value] = attrs.Factory(dict)


@attrs.define(eq=False)
class Super:
    owner: Class
    receiver: Value


@attrs.define(eq=False)
class Arguments:
    """`rest` is a `*` or `**` argument whose members are not known."""

    positional: list[Value] = attrs.Factory(list)
    keywords: dict[str, Value] = attrs.Factory(dict)
    rest: Value | None = None

    def get(self, index: int | None, keyword: str, default: Value = MISSING) -> Value:
        if index is not None and index < len(self.positional):
            return self.positional[index]
        return self.keywords.get(keyword, default)

    def all(self) -> list[Value]:
        return [*self.positional, *self.keywords.values(), *([] if self.rest is None else [self.rest])]

    def spelt(self) -> list[Value]:
        return [*self.all(), *self.keywords]


@attrs.define(eq=False)
class Partial:
    """A callable with some arguments given: a bound method, `functools.partial`, or `custom_op(...)` as a decorator."""

    callee: Value
    arguments: Arguments


def from_caller(value: Value) -> bool:
    if isinstance(value, Choice):
        return any(map(from_caller, value.options))
    return isinstance(value, Unknown | Container) and value.from_caller


def unknown(operation: str, *parts: Value, prefix: str = "") -> Unknown:
    return Unknown(operation, parts, any(map(from_caller, parts)), prefix)


def items(kind: str, values: Iterable[Value], doubt: int = 0) -> Items:
    members = list(values)
    return Items(kind, members, doubt=doubt, from_caller=any(map(from_caller, members)))


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def blurred(values: Sequence[Value]) -> Unknown:
    """One unknown value for several alternatives. It keeps the start that they share, which may name an operator."""
    starts = [one if isinstance(one, str) else one.prefix if isinstance(one, Unknown) else "" for one in values]
    first, last = min(starts), max(starts)
    size = next((index for index, letter in enumerate(first) if letter != last[index]), len(first))
    return unknown("either", *values, prefix=first[:size])


def either(values: Iterable[Value]) -> Value:
    # The type is in the key because 1 == 1.0 == True.
    distinct = {(type(one), one): one for value in values for one in options(value) if one is not MISSING}
    found = tuple(distinct.values())
    if len(found) > MOST_OPTIONS:
        return blurred(found)
    return Choice(found) if len(found) > 1 else found[0] if found else MISSING
