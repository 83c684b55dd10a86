"""The values that expressions have. Strings, numbers and None stand for themselves; the rest are described here.

The busiest steps test a value with `type(value) is`, since `isinstance` is several times as slow for a struct. The
classes that they test for are final.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TypeAlias, final

import attrs
from msgspec import Struct, field

from schemacheck.readers.prefixes import shared_start
from schemacheck.readers.python.interpreter.guards import CERTAIN, UNSURE, Guard, any_guard, both
from schemacheck.readers.python.interpreter.source import Source

Value: TypeAlias = object
FunctionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

CONSTANTS = (str, int, float, type(None))
# No value at all, where None would be Python's own None.
MISSING: Value = object()
# More alternatives than this are given up as one unknown value, which keeps a run of `if`s from multiplying.
MOST_OPTIONS = 16
INTEGER_BITS = 256
# A longer chain of put-off steps is worked out at once, to keep the stack short.
_LONGEST_DELAY = 12
# Searching a whole list for each member that it gains would take quadratic time.
_MOST_SEARCHED = 256


@final
class Unknown(Struct, eq=False):
    """What the text does not tell, kept as the operation and the operands that made it."""

    # A bare name, `.attribute`, `call`, `[]`, an operator such as `Add`, and so on.
    operation: str
    parts: tuple[Value, ...] = ()
    # It comes from a parameter, so a caller may know it.
    from_caller: bool = False
    # How it starts, if it is a string.
    prefix: str = ""
    # The limit that it passed. That is an error only if the value turns out to be needed.
    limit: str = ""
    # How to work it out after all, which was put off because it costs, and the result once that is done.
    work_out: Callable[[], Value] | None = None
    result: Value = MISSING
    put_off_steps: int = 0
    # The code that made it, where that was not followed.
    code: tuple[Value, ...] = ()
    spelling: str = ""
    thorough_spelling: str = ""

    @property
    def is_attribute(self) -> bool:
        return self.operation.startswith(".")


# It is never changed. Making it frozen would make it slower to build.
@final
@attrs.define(unsafe_hash=True, on_setattr=attrs.setters.NO_OP)
class Imported:
    """`module.names...`, not looked up yet, or not in the tree. A `module` that starts with `/` is a place."""

    module: str
    names: tuple[str, ...] = ()
    importer: str = attrs.field(default="", eq=False)
    dotted: str = attrs.field(init=False, eq=False)

    def __attrs_post_init__(self) -> None:
        self.dotted = ".".join((self.module, *self.names))


@final
class Choice(Struct, eq=False):
    """One of several values, after a branch that could go either way."""

    options: tuple[Value, ...]
    # When each option is the value.
    guards: tuple[Guard, ...]


class Case(Struct, frozen=True):
    """A value, and when it holds."""

    guard: Guard
    value: Value


class Container(Struct, eq=False, kw_only=True):
    """Either `Items` or a `Table`. A third kind would have to be named in `any_from_caller` too."""

    # As `Machine.moment` counts. A change under a later branch, or after a later jump, may not happen.
    made_at: int = 0
    # Stands for the members that were not seen.
    rest: Unknown | None = None
    # Some of the members that were seen may be absent, or in another order.
    unsure: bool = False
    from_caller: bool = False
    # When each member or key is there, for those that were added under a branch.
    guards: dict[Value, Guard] = field(default_factory=dict)

    @property
    def exact(self) -> bool:
        return self.rest is None and not self.unsure

    def has(self, member: Value) -> bool:
        """Whether it is among the members or keys that were seen. Of a long list, only the start is searched."""
        raise NotImplementedError

    def make_unsure(self, added: Sequence[Value], guard: Guard, held_before: Collection[Value]) -> None:
        """Some members were added only under `guard`."""
        self.unsure = True
        for member in added:
            if member in self.guards or member not in held_before:
                self.guards[member] = any_guard([self.guards.get(member, guard), guard])


@final
class Items(Container, eq=False):
    """`kind` is `list`, `tuple`, `set` or `generator`."""

    kind: str
    values: list[Value]

    def has(self, member: Value) -> bool:
        return member in self.values[:_MOST_SEARCHED]


@final
class Table(Container, eq=False):
    entries: dict[Value, Value]

    def has(self, member: Value) -> bool:
        return member in self.entries


class Scope(Struct, eq=False):
    """The names of a module, a class body or one call."""

    source: Source
    parent: Scope | None = None
    names: dict[str, Value] = field(default_factory=dict)
    # The code is read for its own sake, with no caller.
    is_entry: bool = False
    body_of: Class | None = None
    function: Function | None = None
    # For a module, the statements that are run only once their name is looked up.
    waiting: Mapping[str, ast.stmt] = MappingProxyType({})
    # Where each name lives that `global` or `nonlocal` has named.
    outer_homes: dict[str, Scope] = field(default_factory=dict)
    star_imports: list[StarImport] = field(default_factory=list)
    returned: list[Case] = field(default_factory=list)
    yielded: Items | None = None
    loop_depth: int = 0

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    def is_local(self, name: str) -> bool:
        return self.parent is not None and (name in self.names or self.parent.is_local(name))


class StarImport(Struct, eq=False):
    """`from module import *`. Nothing is read for it until a name is looked up."""

    module: Imported
    guard: Guard
    # The names that were bound before it and not since, which it may replace.
    earlier_names: set[str]


class Code(Struct, eq=False):
    """Code that was not followed, and the scope in which its names are found."""

    node: ast.AST
    scope: Scope
    # How many functions that name each other lead to it.
    depth: int = 0


class Binding(enum.Enum):
    """What a function is given first when it is reached through a class or an instance."""

    INSTANCE = enum.auto()
    STATIC = enum.auto()
    CLASS = enum.auto()
    PROPERTY = enum.auto()


class Function(Struct, eq=False):
    node: FunctionNode
    # The scope that it was defined in.
    scope: Scope
    defaults: dict[str, Value]
    owner: Class | None = None
    binding: Binding = Binding.INSTANCE
    attributes: dict[str, Value] = field(default_factory=dict)
    # When it is defined at all.
    guard: Guard = CERTAIN
    # What the decorators over it gave that were not followed. Its name is still bound to this function.
    decorated_as: list[Value] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Empty for a lambda."""
        return "" if isinstance(self.node, ast.Lambda) else self.node.name

    @property
    def parameters(self) -> list[ast.arg]:
        """All but `*args` and `**kwargs`."""
        signature = self.node.args
        return [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]

    @property
    def return_annotation(self) -> ast.expr | None:
        return None if isinstance(self.node, ast.Lambda) else self.node.returns


class Class(Struct, eq=False):
    name: str
    node: ast.ClassDef | None = None
    bases: tuple[Value, ...] = ()
    attributes: dict[str, Value] = field(default_factory=dict)
    # The file that defines it.
    path: str = ""


@final
class Instance(Struct, eq=False):
    of: Class
    attributes: dict[str, Value] = field(default_factory=dict)
    # It stands in for `self` while methods are read that nothing calls.
    is_sample: bool = False
    # How often a string was read from its class. A subclass may replace those.
    class_strings_read: int = 0


class Super(Struct, eq=False):
    owner: Class
    receiver: Value


class Arguments(Struct, eq=False):
    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    # A `*` or `**` argument whose members are not known.
    rest: Value | None = None

    def get(self, index: int | None, keyword: str = "", default: Value = MISSING) -> Value:
        if index is not None and index < len(self.positional):
            return self.positional[index]
        return self.keywords.get(keyword, default)

    def get_or_unknown(self, index: int | None, keyword: str, default: Value = None) -> Value:
        """Like `get`, but an argument that may hide in `rest` is unknown."""
        if self.rest is not None:
            default = unknown(keyword, self.rest)
        return self.get(index, keyword, default)

    def values(self) -> list[Value]:
        values = [*self.positional, *self.keywords.values()]
        if self.rest is not None:
            values.append(self.rest)
        return values

    def values_and_keywords(self) -> list[Value]:
        """All that tells this call from another."""
        return [*self.values(), *self.keywords]


class Partial(Struct, eq=False):
    """A callable with some arguments given: a bound method, `functools.partial`, or a decorator with its options."""

    callee: Value
    arguments: Arguments


def is_constant(value: Value) -> bool:
    """Whether it is a string, None, or a number small enough to compute with."""
    if isinstance(value, int):
        return value.bit_length() <= INTEGER_BITS
    return isinstance(value, CONSTANTS)


def from_caller(value: Value) -> bool:
    return any_from_caller([value])


def any_from_caller(values: Iterable[Value]) -> bool:
    for value in values:
        if type(value) is Unknown or type(value) is Items or type(value) is Table:
            if value.from_caller:
                return True
        elif type(value) is Choice and any_from_caller(value.options):
            return True
    return False


def unknown(operation: str, *parts: Value, prefix: str = "") -> Unknown:
    return Unknown(operation, parts, from_caller=any_from_caller(parts), prefix=prefix)


def put_off(operation: str, parts: Sequence[Value], work_out: Callable[[], Value]) -> Unknown:
    """A value that is worked out only when `Machine.force` asks for it."""
    value = unknown(operation, *parts)
    value.work_out = work_out
    value.put_off_steps = 1 + max([0, *[part.put_off_steps for part in parts if type(part) is Unknown]])
    return value


def is_put_off(value: Value) -> bool:
    """Whether `Machine.force` may know more about it."""
    return type(value) is Imported or (type(value) is Unknown and value.work_out is not None)


def is_pending(value: Value) -> bool:
    """Whether it has not been worked out yet, and what is made from it can be put off too."""
    if type(value) is not Unknown or value.work_out is None:
        return False
    return value.result is MISSING and value.put_off_steps < _LONGEST_DELAY


def items(kind: str, values: Iterable[Value], made_at: int = 0) -> Items:
    members = list(values)
    return Items(kind, members, made_at=made_at, from_caller=any_from_caller(members))


def held_by(value: Value) -> Sequence[Value]:
    """The members of a list, the values of a dict, or else the value itself."""
    if isinstance(value, Items):
        return value.values
    if isinstance(value, Table):
        return list(value.entries.values())
    return [value]


def name_of(value: Value) -> str:
    """The last name by which a value is known, whatever alias the code at hand uses."""
    if isinstance(value, Imported):
        return value.dotted.rpartition(".")[2]
    if isinstance(value, (Function, Class)):
        return value.name
    if isinstance(value, Unknown):
        return value.operation.removeprefix(".")
    return ""


def known_start(value: Value) -> str:
    """A string, or as much of its start as is known."""
    if isinstance(value, str):
        return value
    return value.prefix if isinstance(value, Unknown) else ""


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def blurred(values: Sequence[Value]) -> Unknown:
    """One unknown value for several alternatives. It keeps the start that they share, which may be a name."""
    return unknown("either", *values, prefix=shared_start([known_start(value) for value in values]))


def cases(value: Value) -> list[Case]:
    if isinstance(value, Choice):
        return list(map(Case, value.guards, value.options))
    return [Case(CERTAIN, value)]


def either(values: Iterable[Value]) -> Value:
    """One value that stands for any of these, with nothing to say when. MISSING if there is none."""
    return one_of([Case(UNSURE, value) for value in values])


def one_of(given: Sequence[Case]) -> Value:
    """One value that stands for each of these in its case, or MISSING if there is none."""
    if len(given) == 1:
        return given[0].value
    # The type is in the key because 1 == 1.0 == True.
    guards_of: dict[tuple[type, Value], list[Guard]] = {}
    for case in given:
        guard, value = case.guard, case.value
        if isinstance(value, Choice):
            for inner_guard, option in zip(value.guards, value.options, strict=True):
                guards_of.setdefault((type(option), option), []).append(both(guard, inner_guard))
        elif value is not MISSING:
            guards_of.setdefault((type(value), value), []).append(guard)
    found = tuple(option for _, option in guards_of)
    if not found:
        return MISSING
    if len(found) == 1:
        return found[0]
    if len(found) > MOST_OPTIONS:
        return blurred(found)
    return Choice(found, tuple(map(any_guard, guards_of.values())))


def mapped(value: Value, change: Callable[[Value], Value]) -> Value:
    """`change` applied to each option. One for which it gives MISSING is dropped."""
    if not isinstance(value, Choice):
        return change(value)
    return one_of([Case(case.guard, change(case.value)) for case in cases(value)])
