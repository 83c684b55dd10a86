"""Python's scopes, and which assignments of a name can reach a place that reads it."""

from __future__ import annotations

import ast
import bisect
import enum
import sys
from collections.abc import Callable
from operator import attrgetter

from msgspec import Struct

from schemacheck.readers.python.call_sites.idle_statements import IdleRun
from schemacheck.readers.python.call_sites.summary import Reference

# A line and a column.
Position = tuple[int, int]
# Of the assignments that can reach a name, only this many are followed, which keeps the work linear.
MOST_BINDINGS = 64
# Once this many names have been looked for in a scope's idle statements, all of those are read, for the same reason.
_MOST_SEARCHES = 100


class ScopeKind(enum.Enum):
    MODULE = enum.auto()
    CLASS = enum.auto()
    FUNCTION = enum.auto()
    COMPREHENSION = enum.auto()


class Unread:
    """Idle statements, and what reads them once they are needed."""

    def __init__(self) -> None:
        self._readers: dict[IdleRun, Callable[[], None]] = {}
        self._asked: set[str] = set()

    def add(self, run: IdleRun, read: Callable[[], None]) -> None:
        self._readers[run] = read

    def read_what_may_bind(self, name: str) -> None:
        if not self._readers or name in self._asked:
            return
        self._asked.add(name)
        wanted = list(self._readers)
        if len(self._asked) <= _MOST_SEARCHES:
            wanted = [run for run in wanted if run.may_bind(name)]
        for run in wanted:
            read = self._readers.pop(run)
            read()


class Scope:
    def __init__(self, kind: ScopeKind, parent: Scope | None = None, name: str = "") -> None:
        self.kind = kind
        self.parent = parent
        self.name = name
        self.module: Scope = parent.module if parent else self
        # Each name's, in the order of their positions.
        self.bindings: dict[str, list[Binding]] = {}
        # Those of them that a function makes through `global` or `nonlocal`, which may happen at any time.
        self.bound_elsewhere: dict[str, list[Binding]] = {}
        # The names that `global` or `nonlocal` hands to another scope.
        self.handed_to: dict[str, Scope] = {}
        # For a class, what its methods assign to attributes of `self`.
        self.attributes: dict[str, list[Binding]] = {}
        # For a function, whether some of its code expects an exception.
        self.expects_exception = False
        # The code that may add to `bindings` and to `attributes`, and is not parsed until a name is asked for.
        self.unread = Unread()
        self.unread_of_methods = Unread()

    def bind(self, name: str, binding: Binding) -> None:
        owner = self.handed_to.get(name, self)
        bisect.insort(owner.bindings.setdefault(name, []), binding, key=_position)
        if owner is not self:
            owner.bound_elsewhere.setdefault(name, []).append(binding)

    def bindings_of(self, name: str) -> list[Binding]:
        self.unread.read_what_may_bind(name)
        return self.bindings.get(name, [])

    def attribute_bindings(self, name: str) -> list[Binding]:
        self.unread_of_methods.read_what_may_bind(name)
        return sorted(self.attributes.get(name, []), key=_position)

    def outward(self) -> list[Scope]:
        """This scope and those around it, innermost first."""
        scopes = [self]
        while scopes[-1].parent is not None:
            scopes.append(scopes[-1].parent)
        return scopes

    def nearest(self, kind: ScopeKind) -> Scope | None:
        return next((scope for scope in self.outward() if scope.kind is kind), None)

    def is_local(self, name: str) -> bool:
        """Whether the name hides the module's."""
        return any(name in scope.bindings or scope.bindings_of(name) for scope in self.outward()[:-1])


class Test(Struct, frozen=True, eq=False):
    """Code runs only if this expression is true, or only if it is false."""

    node: ast.expr
    outcome: bool
    scope: Scope
    # The test that this one stands under.
    outer: Test | None = None
    # False where the code is not inside the `if`: it follows an early exit, or is in a test that may be skipped.
    encloses: bool = True


class Context(Struct, frozen=True):
    """All that stands around a piece of code."""

    scope: Scope
    # The statement lists that hold it, by `id`, outermost first. One that is left out of here may not have run.
    blocks: tuple[int, ...] = ()
    loops: tuple[ast.stmt, ...] = ()
    # The innermost, which leads to the others.
    test: Test | None = None
    # A `try` lets operators be missing.
    is_tried: bool = False
    expects_exception: bool = False


class Binding(Struct, frozen=True):
    """One way in which a name gets a value. `value` is None where that could be anything."""

    value: ast.expr | ast.stmt | Reference | None
    context: Context
    position: Position


_position = attrgetter("position")


def start_of(node: ast.expr | ast.stmt) -> Position:
    return node.lineno, node.col_offset


def end_of(node: ast.expr | ast.stmt) -> Position:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def bindings_reaching(name: ast.Name, context: Context) -> list[Binding]:
    """The bindings that may have given the name its value. There are none for a builtin or a name from `import *`."""
    runs_at_once = True
    for scope in context.scope.outward():
        if scope.handed_to.get(name.id) is scope.module:
            return scope.module.bindings.get(name.id, [])
        bindings = scope.bindings_of(name.id)
        if scope.kind is ScopeKind.CLASS:
            # Only the class body itself sees these names, and only once it has assigned them.
            if scope is context.scope and bindings and bindings[0].position <= start_of(name):
                return _not_overwritten(name, scope, context)
        elif bindings and runs_at_once:
            return _not_overwritten(name, scope, context)
        elif bindings:
            return bindings
        if scope.kind is ScopeKind.FUNCTION:
            runs_at_once = False
    return []


def _not_overwritten(name: ast.Name, scope: Scope, context: Context) -> list[Binding]:
    """The last binding that surely ran before the name is read, and each that may have run since."""
    bindings, position = scope.bindings[name.id], start_of(name)
    before = bisect.bisect(bindings, position, key=_position)
    candidates = range(before - 1, max(-1, before - 1 - MOST_BINDINGS), -1)
    first = next((index for index in candidates if _surely_ran(bindings[index], scope, context)), None)
    if first is None:
        return bindings
    # A loop brings its later assignments round again, unless each round starts with the one that surely ran.
    loops = [loop for loop in context.loops if loop not in bindings[first].context.loops]
    end = max([position, *(_end_of_last_line(loop) for loop in loops)])
    since = bindings[first : bisect.bisect(bindings, end, key=_position)]
    return since + scope.bound_elsewhere.get(name.id, [])


def _end_of_last_line(loop: ast.stmt) -> Position:
    """The loop may end in a `pass`, which is shorter than the idle statements that it stands for."""
    return loop.end_lineno or loop.lineno, sys.maxsize


def _surely_ran(binding: Binding, scope: Scope, context: Context) -> bool:
    blocks = binding.context.blocks
    return binding.context.scope is scope and blocks == context.blocks[: len(blocks)]
