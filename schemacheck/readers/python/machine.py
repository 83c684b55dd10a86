"""The state of the interpreter: where it is, what it may still spend, and the declarations that it has met."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import attrs

from schemacheck import errors, limits
from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.project import Project
from schemacheck.readers.python.values import (
    MISSING,
    Container,
    Function,
    Imported,
    Instance,
    Scope,
    Value,
    either,
    from_caller,
)

# A path, a line and a column.
Site: TypeAlias = tuple[str, int, int]
_Writes: TypeAlias = dict[tuple[int, str], tuple[dict[str, Value], Value]]

# What a loop or a call gets while it declares nothing. Past it, its result is unknown: a benchmark is no error.
IDLE_STEPS = 20_000


class Flow(enum.Enum):
    NEXT = enum.auto()
    CONTINUE = enum.auto()
    BREAK = enum.auto()
    LEAVE = enum.auto()


@attrs.frozen
class Declaration:
    """`calls` lead from the code that is being read to the declaring call. `text` is a schema, a name or empty.

    It is unresolved when it has a `reason`. `needs_caller` is then the function whose callers may know more.
    `doubtful` marks a call that may have nothing to do with operators, unless a caller shows that it has.
    """

    calls: tuple[Site, ...]
    text: str
    tags: frozenset[str] = frozenset()
    reason: str = ""
    spelling: str = ""
    needs_caller: ast.AST | None = None
    doubtful: bool = False


class _Idle(Exception):
    pass


@attrs.define
class Machine:
    project: Project
    wrappers: Sequence[Wrapper]
    modules: dict[str, Scope] = attrs.Factory(dict)
    resolved: dict[tuple[Imported, str, frozenset[str]], Value] = attrs.Factory(dict)
    libraries: dict[str, Instance] = attrs.Factory(dict)
    # The functions and classes that declare what their callers tell them, and the names that lead to those.
    declarers: set[ast.AST] = attrs.Factory(set)
    declarer_names: set[str] = attrs.Factory(set)
    declaring_methods: set[str] = attrs.Factory(set)
    called: set[ast.AST] = attrs.Factory(set)
    assigned: dict[ast.AST, list[str]] = attrs.Factory(dict)
    # The function whose signature was looked into, by the outermost call that led there.
    inspected: dict[tuple[Site, ...], Function] = attrs.Factory(dict)
    too_slow: set[ast.AST] = attrs.Factory(set)
    declarations: list[Declaration] = attrs.Factory(list)
    defined: list[Function] = attrs.Factory(list)
    entry: Function | None = None
    # What the decorator that is being evaluated stands over.
    decorated: Value = None
    calls: tuple[Site, ...] = ()
    # The functions that are being run, with None for each piece of work done aside.
    running: tuple[ast.AST | None, ...] = ()
    path: str = ""
    line: int = 1
    steps: int = 0
    deadline: int = limits.PYTHON_STEPS
    # How many undecided branches enclose this point.
    doubt: int = 0
    _writes: _Writes | None = None

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.deadline:
            if self.steps > limits.PYTHON_STEPS:
                raise self.past_limit(f"PYTHON_STEPS ({limits.PYTHON_STEPS})")
            raise _Idle

    def past_limit(self, limit: str) -> errors.LimitError:
        path, line = self.calls[0][:2] if self.calls else (self.path, self.line)
        return errors.LimitError(f"{path}:{line}: reading this Python passes the limit {limit}")

    def attempt(self, work: Callable[[], Value], steps: int = IDLE_STEPS) -> Value:
        """The result of `work`, or MISSING if it spends `steps` before it declares anything."""
        outer, declared = self.deadline, len(self.declarations)
        self.deadline = min(outer, self.steps + steps)
        try:
            return work()
        except _Idle:
            if self.steps > outer and len(self.declarations) == declared:
                raise
            return MISSING
        finally:
            self.deadline = outer if len(self.declarations) == declared else limits.PYTHON_STEPS

    def record(self, declaration: Declaration) -> None:
        self.declarations.append(declaration)
        self.deadline = limits.PYTHON_STEPS

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For work whose result is kept, such as importing: the current branch, call and budget do not touch it."""
        saved = self.declarations, self.defined, self.calls, self.running, self.doubt, self._writes
        spare = self.deadline - self.steps if self.deadline < limits.PYTHON_STEPS else limits.PYTHON_STEPS
        self.declarations, self.defined, self.doubt, self._writes = [], [], 0, None
        self.running = (*self.running, None)
        self.deadline = limits.PYTHON_STEPS
        try:
            yield
        finally:
            self.declarations, self.defined, self.calls, self.running, self.doubt, self._writes = saved
            self.deadline = min(self.steps + spare, limits.PYTHON_STEPS)

    def store(self, names: dict[str, Value], name: str, value: Value) -> None:
        if self._writes is not None:
            self._writes.setdefault((id(names), name), (names, names.get(name, MISSING)))
        names[name] = value

    def change(self, container: Container, *added: Value) -> None:
        self.spend(len(added))
        container.unsure |= self.doubt > container.doubt
        container.from_caller |= any(map(from_caller, added))

    def branch(self, scope: Scope, arms: Sequence[Callable[[], Flow]]) -> Flow:
        """Run every arm from the same state, and leave each name with the values that the arms gave it."""
        outcomes = [self._apart(arm) for arm in arms]
        staying = [writes for flow, writes in outcomes if flow is not Flow.LEAVE]
        every = [writes for _, writes in outcomes]
        stores = {key: names for writes in every for key, (names, _) in writes.items()}
        self.spend(len(stores) * len(arms))
        for key, names in stores.items():
            unchanged = (names, names.get(key[1], MISSING))
            value = either(writes.get(key, unchanged)[1] for writes in (staying if names is scope.names else every))
            if value is MISSING:
                # A closure that was returned from an arm still sees that arm's names.
                value = either(writes.get(key, unchanged)[1] for writes in every)
            self.store(names, key[1], value)
        return min((flow for flow, _ in outcomes), key=lambda flow: flow.value)

    def _apart(self, arm: Callable[[], Flow]) -> tuple[Flow, _Writes]:
        before: _Writes = {}
        outer, self._writes = self._writes, before
        self.doubt += 1
        try:
            flow = arm()
            return flow, {key: (names, names[key[1]]) for key, (names, _) in before.items()}
        finally:
            self._writes = outer
            self.doubt -= 1
            for (_, name), (names, value) in before.items():
                if value is MISSING:
                    del names[name]
                else:
                    names[name] = value
