"""The state of the interpreter: where it is, what it has read, and the branches that enclose it."""

from __future__ import annotations

import abc
import ast
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from schemacheck.errors import LimitError
from schemacheck.readers.python import printing
from schemacheck.readers.python.files.lookups import Lookups
from schemacheck.readers.python.interpreter.budget import Budget
from schemacheck.readers.python.interpreter.guards import CERTAIN, Guard, any_guard, both
from schemacheck.readers.python.interpreter.host import Host
from schemacheck.readers.python.interpreter.jumps import Flow, Jump, Jumps, Write
from schemacheck.readers.python.interpreter.source import Source
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Case,
    Choice,
    Class,
    Container,
    Function,
    Imported,
    Instance,
    Items,
    Scope,
    Table,
    Unknown,
    Value,
    any_from_caller,
    cases,
    is_constant,
    one_of,
)


class Site(Struct, frozen=True, order=True):
    """Where a call or a definition stands."""

    path: str
    line: int
    column: int


def site_of(definition: Function | Class) -> Site:
    """Where a function or a class is defined. This names it in plain data."""
    if isinstance(definition, Function):
        return Site(definition.scope.source.path, definition.node.lineno, definition.node.col_offset)
    if definition.node is None:
        return Site("", 0, 0)
    return Site(definition.path, definition.node.lineno, definition.node.col_offset)


class ImportKey(Struct, frozen=True):
    """All that decides what an import gives."""

    name: Imported
    folder: str
    sys_path_words: frozenset[str]


class Arm(Struct, frozen=True):
    """One way through a branch."""

    guard: Guard
    run: Callable[[], Flow]


# The key is the identity of the names, and the name.
_Writes: TypeAlias = dict[tuple[int, str], Write]
_Printer: TypeAlias = Callable[[ast.AST], str]


class _Outcome(Struct, frozen=True):
    """How one arm of a branch ended, and what it assigned."""

    arm: Arm
    flow: Flow
    writes: _Writes
    # When the code after the branch is reached through this arm. None if it never is.
    onward: Guard | None
    # Whether a `return`, `break` or `continue` in the arm can skip the code after the branch.
    can_skip: bool


class Machine(abc.ABC):
    """The abstract methods lead back into the walk over the syntax tree. `Interpreter` supplies them.

    So operations and hosts can evaluate and call, and yet import nothing of that walk.
    """

    def __init__(self, project: Lookups, host: Host, *, reads_as_earlier: bool = False) -> None:
        self.project = project
        self.host = host
        # Repeat the mistakes of the release whose snapshots have no `reading` record, so that its digests come out.
        self.reads_as_earlier = reads_as_earlier
        # That release spelt code as the Python that ran it did.
        self.as_code: _Printer = ast.unparse if reads_as_earlier else printing.as_code  # noqa: TID251
        self.as_tree: _Printer = ast.dump if reads_as_earlier else printing.as_tree  # noqa: TID251
        self.budget = Budget(self.limit_error)
        self.spend = self.budget.spend

        # What has been worked out, and is kept.
        self.sources: dict[str, Source] = {}
        self.modules: dict[str, Scope] = {}
        self.imports: dict[ImportKey, Value] = {}
        self.assigned_in_loop: dict[ast.AST, list[str]] = {}
        # What code has assigned to the names of other modules, by their dotted names.
        self.patched: dict[str, Value] = {}
        self.called: set[Site] = set()
        self.too_slow: set[ast.AST] = set()
        # The function whose signature was looked into, by the outermost call that led there.
        self.inspected: dict[tuple[Site, ...], Function] = {}
        # The unknown value that each of the host's stand-ins was last made for.
        self.stood_for: dict[str, Value] = {}
        # The functions whose bodies the spelling in hand has already, each with its depth.
        self.code_in_spelling: set[tuple[Value, int]] = set()

        # The file that is being read, and the functions with relevant lines that it has defined so far.
        self.path = ""
        self.line = 1
        self.relevant_functions: list[Function] = []
        # The function that is being read with no caller, or None at a file's top level.
        self.entry_function: Function | None = None
        # The calls that lead from there to here.
        self.calls: tuple[Site, ...] = ()
        # The functions that are being run, with None for each piece of isolated work.
        self.running: tuple[ast.AST | None, ...] = ()
        # What the decorator that is being evaluated stands over.
        self.decorated: Value = None
        # The moment at which the innermost undecided branch began, or 0, and the values that it has overwritten.
        self._branched_at = 0
        self._overwritten: _Writes | None = None
        self._moments = itertools.count(1)
        self.jumps = Jumps()
        # When this point is reached from the start of its function, and when that function is reached.
        self.guard = CERTAIN
        self.callers_guard = CERTAIN
        # Whether the last statement that left its block was a `raise`.
        self.has_raised = False
        # The values of the operands of the test that is being decided.
        self.operands: dict[ast.expr, Value] = {}

    @abc.abstractmethod
    def evaluate(self, scope: Scope, node: ast.expr) -> Value: ...

    @abc.abstractmethod
    def force(self, value: Value) -> Value:
        """All that can be known of a value. This reads other files, and follows calls that were put off."""

    @abc.abstractmethod
    def attribute(self, value: Value, name: str) -> Value: ...

    @abc.abstractmethod
    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    def source(self, path: str) -> Source:
        if path not in self.sources:
            self.sources[path] = Source(path, self.project.text(path), self.host.find_word)
            self.host.open(self.sources[path])
        return self.sources[path]

    def declared_global(self, source: Source) -> frozenset[str]:
        return source.text.declared_global_as_earlier if self.reads_as_earlier else source.text.declared_global

    def grown_in_functions(self, source: Source) -> frozenset[str]:
        return source.text.grown_in_functions_as_earlier if self.reads_as_earlier else source.text.grown_in_functions

    def limit_error(self, limit: str) -> LimitError:
        site = self.calls[0] if self.calls else Site(self.path, self.line, 0)
        return LimitError(f"{site.path}:{site.line}: reading this Python passes the limit {limit}")

    @property
    def is_isolated(self) -> bool:
        return None in self.running

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """For work whose result is kept, such as importing: the current branch, call and budget do not touch it."""
        saved = self.relevant_functions, self.calls, self.running, self._branched_at, self._overwritten, self.jumps
        guards = self.guard, self.callers_guard
        self.guard = self.callers_guard = CERTAIN
        self.relevant_functions = []
        self.running = (*self.running, None)
        self._branched_at = 0
        self._overwritten = None
        self.jumps = Jumps()
        pause = self.budget.pause()
        try:
            yield
        finally:
            self.budget.resume(pause)
            self.relevant_functions, self.calls, self.running, self._branched_at, self._overwritten, self.jumps = saved
            self.guard, self.callers_guard = guards

    @property
    def whole_guard(self) -> Guard:
        """When this point is reached from the start of the code that is being read."""
        return both(self.callers_guard, self.guard)

    @property
    def moment(self) -> int:
        """Each undecided branch and each jump gets a higher number. This is the latest that still matters, or 0."""
        pending = self.jumps.pending
        return max(self._branched_at, pending[-1].moment) if pending else self._branched_at

    def under(self, guard: Guard) -> AbstractContextManager[None]:
        return _Under(self, guard)

    def each_option(self, value: Value) -> Iterator[Value]:
        """The options of a value, once it is forced. While the caller handles one, that option's guard holds."""
        for case in cases(self.force(value)):
            with self.under(case.guard):
                yield case.value

    def new_items(self, kind: str = "list") -> Items:
        return Items(kind, [], made_at=self.moment)

    def new_table(self) -> Table:
        return Table({}, made_at=self.moment)

    def store(self, names: dict[str, Value], name: str, value: Value) -> None:
        """Assign a name in such a way that the enclosing branch can undo it."""
        if self._overwritten is not None and (id(names), name) not in self._overwritten:
            self._overwritten[id(names), name] = Write(names, name, names.get(name, MISSING))
        if self.jumps.pending:
            self.jumps.note_write(names, name)
        names[name] = value

    def to_be_changed(self, value: Value) -> Value:
        """A value whose making was put off is made now, or the change would be lost."""
        if isinstance(value, Unknown) and not self.reads_as_earlier:
            return self.force(value)
        return value

    def set_attribute(self, target: Value, name: str, value: Value) -> None:
        if isinstance(target, Imported) and not self.reads_as_earlier:
            self._patch(Imported(target.module, (*target.names, name), target.importer), value)
        if isinstance(target, (Class, Instance)) and self.moment and name not in target.attributes:
            self.keep_what_shows_through(target.attributes, name, lambda: self.attribute(target, name))
        if isinstance(target, (Function, Class, Instance)):
            self.store(target.attributes, name, value)

    def _patch(self, name: Imported, value: Value) -> None:
        """`module.K = 2`, for a module of the project. It is noted by name, so that the module need not be read."""
        if not self.host.is_modelled(name) and self.project.places(name.module, name.importer):
            self.patched.setdefault(name.dotted, name)
            self.store(self.patched, name.dotted, value)

    def keep_what_shows_through(self, names: dict[str, Value], name: str, inherited: Callable[[], Value]) -> None:
        """If a branch that sets a new name is not taken, a class or a star import may still give it a value."""
        if not self.reads_as_earlier:
            value = inherited()
            if is_constant(value) or isinstance(value, (Choice, Container, Imported)):
                names[name] = value

    def note_change(self, container: Container, *added: Value) -> None:
        """To be called before the change. It is not undone after a branch, but makes the container unsure."""
        self.spend(len(added))
        if container.guards:
            # A member that was there only under a test is now there in this case too.
            for member in container.guards.keys() & added:
                container.guards[member] = any_guard([container.guards[member], self.whole_guard])
        if self.moment > container.made_at:
            held = set(filter(container.has, added))
            self.if_change_is_in_doubt(container, partial(container.make_unsure, added, self.whole_guard, held))
        container.from_caller |= any_from_caller(added)

    def is_under_later_branch(self, container: Container) -> bool:
        return self._branched_at > container.made_at

    def if_change_is_in_doubt(self, container: Container, record_doubt: Callable[[], None]) -> None:
        """Under a branch, `record_doubt` is called at once. After a jump, it is called where that lands."""
        if self.is_under_later_branch(container):
            record_doubt()
        else:
            self.jumps.note_change(container, record_doubt)

    def jump(self, flow: Flow) -> Flow:
        """Run a `continue`, a `break` or a `return`."""
        self.has_raised = False
        if not self.reads_as_earlier:
            self.jumps.add(flow, self.guard, next(self._moments))
        return flow

    def land(self, jumps: Sequence[Jump], flow: Flow, out_of_reach: Value = None) -> Flow:
        """Join the ways of some jumps to that of the code which has just ended with `flow`.

        `out_of_reach` is a container that nothing can see once one of the jumps is taken.
        """
        if not jumps:
            return flow
        for write in self.jumps.land(jumps, self.guard if flow is Flow.NEXT else None, out_of_reach):
            if write.value is not MISSING and write.value is not write.names.get(write.name, MISSING):
                self.store(write.names, write.name, write.value)
        return Flow.NEXT

    def branch(self, scope: Scope, arms: Sequence[Arm]) -> Flow:
        """Run every arm from the same state, and leave each name with the values that the arms gave it."""
        outcomes = [self._run_and_undo(arm) for arm in arms]
        if self.reads_as_earlier:
            staying = [outcome for outcome in outcomes if outcome.flow is not Flow.LEAVE]
        else:
            # What an arm assigned before it jumped comes back where the jump lands.
            staying = [outcome for outcome in outcomes if outcome.flow is Flow.NEXT]
        written = {key: write for outcome in outcomes for key, write in outcome.writes.items()}
        self.spend(len(written) * len(arms))
        for write in written.values():
            names, name = write.names, write.name
            value = MISSING
            if names is scope.names:
                value = _merged(staying, names, name)
            if value is MISSING:
                # An object, or a closure that was returned from an arm, outlives an arm that leaves.
                value = _merged(outcomes, names, name)
            self.store(names, name, value)
        if any(outcome.can_skip for outcome in outcomes):
            self.guard = any_guard(outcome.onward for outcome in outcomes if outcome.onward is not None)
        return min(outcome.flow for outcome in outcomes)

    def _run_and_undo(self, arm: Arm) -> _Outcome:
        outer = self._overwritten
        overwritten: _Writes = {}
        self._overwritten = overwritten
        outer_start = self._branched_at
        if self.reads_as_earlier:
            # The earlier release counted only the depth, so it could not tell a branch from the one before it.
            self._branched_at += 1
        else:
            self._branched_at = next(self._moments)
        outer_guard = self.guard
        guard_at_start = self.guard = both(outer_guard, arm.guard)
        try:
            flow = arm.run()
            writes = {key: Write(old.names, old.name, old.names[old.name]) for key, old in overwritten.items()}
            # An arm that raises checks its input, and switches nothing off.
            if flow is Flow.NEXT or self.has_raised:
                return _Outcome(arm, flow, writes, self.guard, can_skip=self.guard is not guard_at_start)
            return _Outcome(arm, flow, writes, onward=None, can_skip=True)
        finally:
            self.guard = outer_guard
            self._overwritten = outer
            self._branched_at = outer_start
            for old in overwritten.values():
                if self.jumps.pending:
                    self.jumps.note_write(old.names, old.name)
                if old.value is MISSING:
                    del old.names[old.name]
                else:
                    old.names[old.name] = old.value


class _Under:
    """Adds a guard for the length of a `with` block. As a generator, it would take three times as long."""

    def __init__(self, machine: Machine, guard: Guard) -> None:
        self._machine = machine
        self._guard = guard
        self._outer = machine.guard

    def __enter__(self) -> None:
        self._machine.guard = both(self._outer, self._guard)

    def __exit__(self, *details: object) -> None:
        self._machine.guard = self._outer


def _merged(outcomes: Sequence[_Outcome], names: dict[str, Value], name: str) -> Value:
    unchanged = Write(names, name, names.get(name, MISSING))
    return one_of([Case(one.arm.guard, one.writes.get((id(names), name), unchanged).value) for one in outcomes])
