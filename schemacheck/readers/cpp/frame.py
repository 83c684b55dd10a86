"""The state of one walk through a file's statements, a block or a function."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from schemacheck.readers.cpp.budget import check_depth
from schemacheck.readers.cpp.calls import Call, Declarer, Handle
from schemacheck.readers.cpp.groups import after_template, group
from schemacheck.readers.cpp.helpers import Helpers
from schemacheck.readers.cpp.record import Record
from schemacheck.readers.cpp.scope import Scope, Value
from schemacheck.readers.cpp.strings import Text
from schemacheck.readers.cpp.tokens import Token, spell, text_at
from schemacheck.readers.cpp.unit import Unit


class Job(NamedTuple):
    """Tokens to read. `inside` says that they are the body of a library block or of a function called from one."""

    unit: Unit
    tokens: list[Token]
    names: Mapping[str, Value]
    inside: bool = False
    callers: tuple[Token, ...] = ()
    owner: tuple[str, ...] = ()  # The namespaces and classes of the helper whose body this is.


class Context(NamedTuple):
    """What the walks that start in one file share. Bodies wait in `jobs`, so that nesting costs no recursion."""

    helpers: Helpers
    macros: frozenset[str]
    record: Record
    jobs: list[Job]


class Frame:
    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context = job, context
        self.tokens, self.budget, self.record = job.tokens, job.unit.budget, context.record
        self.scope = Scope(job.names)
        self.declarer = Declarer(self.record, self.lookup, self.scope.names, self.budget)
        self.statement = 0  # Where the current statement starts.
        self.assigned = ""  # The variable that it assigns to.
        self.reported = False  # Whether it is already a gap.
        self.chain: Handle | None = None  # What a `.` at `chain_end` is applied to.
        self.chain_end = -1
        self.chain_at_if: list[Handle | None] = []  # For each open conditional, the chain that its arms continue.
        self.has_library = job.inside
        self.other_arm = False  # Whether an `#else` has passed since the last library variable was made.

    def text(self, index: int) -> str:
        return text_at(self.tokens, index)

    def lookup(self, name: str, depth: int) -> Text | None:
        value = self.scope.names.get(name)
        if value is None:
            return self.job.unit.constants.lookup(name, depth)
        return value if isinstance(value, Text) else None

    def call(self, name: int) -> Call | None:
        opener = after_template(self.tokens, name + 1, self.budget)
        if self.text(opener) != "(":
            return None
        arguments = group(self.tokens, opener, self.budget)
        return Call(self.tokens, self.tokens[name], opener, arguments, spell(self.tokens[name + 1 : opener]))

    def spelling_with_brackets(self, start: int) -> str:
        """A macro's use, with the arguments and the block that follow it."""
        end = start + 1
        for opener in "({":
            if self.text(end) == opener:
                end = group(self.tokens, end, self.budget).end
        return spell(self.tokens[start:end]).strip()

    def begin_statement(self, index: int) -> int:
        self.statement, self.assigned, self.reported = index, "", False
        return index

    def statement_end(self, start: int) -> int:
        end = start
        while self.text(end) not in (";", ""):
            end += 1
        self.budget.spend(end - start, self.tokens[start])
        return end

    def report_statement(self, index: int, reason: str, about: str = "") -> None:
        if not self.reported:
            self.reported = True
            statement = self.tokens[self.statement : self.statement_end(index)]
            self.record.gap(self.tokens[index], reason, f"{about} {spell(statement)}".strip())

    def made(self, handle: Handle, variable: str, end: int) -> int:
        """Notes that the expression before `end` gives `handle`."""
        if variable:
            # Not tied to the braces: a variable in a namespace outlives them.
            self.scope.names[variable] = handle
        self.chain, self.chain_end = handle, end
        return end

    def queue(self, job: Job, at: Token) -> None:
        check_depth(len(job.callers), "blocks and calls", at)
        self.budget.spend(len(job.callers) + len(job.names), at)
        self.budget.spend_on_copy(job.tokens, at)
        self.context.jobs.append(job)
