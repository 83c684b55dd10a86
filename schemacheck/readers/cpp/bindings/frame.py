"""The state of one walk through a file's statements, a block or a function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial

from msgspec import Struct, field
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.library.places import Location
from schemacheck.readers.cpp.bindings.bodies import Body, Entry
from schemacheck.readers.cpp.bindings.findings import Doubt, Findings
from schemacheck.readers.cpp.bindings.handles import Call, Handle
from schemacheck.readers.cpp.bindings.helpers import Helpers
from schemacheck.readers.cpp.bindings.origins import Origins
from schemacheck.readers.cpp.bindings.scope import Scope, Value
from schemacheck.readers.cpp.bindings.settings import Settings
from schemacheck.readers.cpp.bindings.unit import Unit
from schemacheck.readers.cpp.bindings.vocabulary import STRING_WRAPPERS
from schemacheck.readers.cpp.language.brackets import after_template, group
from schemacheck.readers.cpp.language.branches import Branches
from schemacheck.readers.cpp.language.budget import check_depth
from schemacheck.readers.cpp.language.flags import changeable_names
from schemacheck.readers.cpp.language.if_tests import IfTests
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.nesting import nesting_at
from schemacheck.readers.cpp.language.strings import Evaluator, Reference, Text
from schemacheck.readers.cpp.language.tokens import Token, names_in, spell, text_at
from schemacheck.readers.reading import Gap


class Job(Struct, frozen=True):
    """Tokens to read."""

    unit: Unit
    tokens: list[Token]
    names: Mapping[str, Value] = field(default_factory=dict)
    # They are the body of a library block, or of a function that is called from one.
    inside_library_block: bool = False
    # They can register kernels and nothing else, so what cannot be followed there is an unchecked use, and no gap.
    only_kernels: bool = False
    # The builds and runs that get here.
    condition: Condition = ALWAYS
    # The blocks and functions that lead here.
    callers: tuple[Token, ...] = ()
    # The namespaces and classes of the helper whose body this is.
    owner: tuple[str, ...] = ()
    # The call that leads to this helper.
    entry: Entry | None = None


class Context(Struct):
    """What the walks that start in one file share. Bodies wait in `jobs`, so that nesting costs no recursion."""

    helpers: Helpers
    settings: Settings
    # None for the reading of the first release, which did not look for them.
    origins: Origins | None
    findings: Findings = field(default_factory=Findings)
    jobs: list[Job] = field(default_factory=list)
    # As `IfTests` gathers them.
    run_time_tests: set[str] = field(default_factory=set)
    _blocks_by_line: Counter[str] = field(default_factory=Counter)

    def name_block(self, at: Token) -> str:
        """A name for `Details.block`. One macro may open many blocks on one line."""
        line = f"{at.path}:{at.line}"
        self._blocks_by_line[line] += 1
        return f"{line}#{self._blocks_by_line[line]}"


class Frame:
    def __init__(self, job: Job, context: Context) -> None:
        self.job = job
        self.context = context
        self.tokens = job.tokens
        self.budget = job.unit.budget
        self.findings = context.findings
        self.settings = context.settings
        self.scope = Scope(job.names)
        for name, value in job.names.items():
            if isinstance(value, Text):
                self.scope.names[name] = self.trusted(name, value)
        self.strings = Evaluator(self.lookup, STRING_WRAPPERS, self.budget, on_string=self.note_uses)
        tests = IfTests(self.lookup, self.budget, context.run_time_tests)
        self.branches = Branches(self.tokens, tests, self.budget, is_function_body=job.inside_library_block)
        # The index of the token that is being looked at.
        self.position = 0
        # The current statement: where it starts, the variable that it assigns to, and whether it is a gap already.
        self.statement_start = 0
        self.assigned_variable = ""
        self.is_statement_reported = False
        # What a `.` at the index `chain_end` is applied to.
        self.chain: Handle | None = None
        self.chain_end = -1
        # For each open conditional, the chain that its arms continue.
        self.chain_at_if: list[Handle | None] = []
        self.has_library = job.inside_library_block
        # Whether an `#else` has passed since the last library variable was made.
        self.is_in_other_arm = False
        # The strings whose values have been taken in a loop, and in a lambda. A later change may still reach those.
        self.used_in_loop: set[str] = set()
        self.used_in_lambda: set[str] = set()
        # By the offset at which the function opens.
        self._bodies: dict[int | None, Body] = {}

    def text(self, index: int) -> str:
        return text_at(self.tokens, index)

    def lookup(self, reference: Reference, depth: int) -> Text | None:
        value = None
        if not reference.qualifier or self.settings.as_first_release:
            value = self.scope.names.get(reference.name.text)
        if value is None:
            return self.job.unit.constants.lookup(reference, depth, self.job.owner)
        return value if isinstance(value, Text) else None

    def note_uses(self, tokens: Sequence[Token]) -> None:
        """Notes the string variables among the tokens, if this statement may run after later ones."""
        for token in tokens:
            value = self.scope.names.get(token.text)
            if isinstance(value, Text) and value.is_known_string:
                if self.branches.is_in_loop():
                    self.used_in_loop.add(token.text)
                if self.branches.is_in_lambda():
                    self.used_in_lambda.add(token.text)

    def trusted(self, name: str, value: Text) -> Text:
        """A flag keeps its value only if nothing here can change it: in a loop, even a later statement could."""
        is_flag = (value.code or value.cases) and "Tag" not in value.code
        if is_flag and name in self._changeable_names:
            return replace(value, code="", cases=())
        return value

    @cached_property
    def _changeable_names(self) -> set[str]:
        return changeable_names(self.tokens)

    def evaluate(self, tokens: list[Token]) -> Text:
        """The value of an expression, or its value in each arm of a conditional."""
        text = self.strings.in_all_builds(tokens)
        if self.settings.as_first_release:
            return replace(text, arms=())
        return text

    def condition_at(self, token: Token) -> Condition:
        """When a token of the current statement is compiled and run."""
        if self.settings.as_first_release:
            return ALWAYS
        return self.branches.condition(self.position, both(self.job.condition, token.condition))

    def call_at(self, name: int) -> Call | None:
        opener = after_template(self.tokens, name + 1, self.budget)
        if self.text(opener) != "(":
            return None
        arguments = group(self.tokens, opener, self.budget)
        return Call(self.tokens, opener, self.tokens[name], arguments, self.tokens[name + 1 : opener])

    def macro_use_at(self, start: int) -> Sequence[Token]:
        """A macro's name, with the arguments and the block that follow it."""
        end = start + 1
        for opener in "({":
            if self.text(end) == opener:
                end = group(self.tokens, end, self.budget).end
        return self.tokens[start:end]

    def begin_statement(self, index: int) -> None:
        self.statement_start = index
        self.assigned_variable = ""
        self.is_statement_reported = False

    def statement_end(self, start: int) -> int:
        end = start
        while self.text(end) not in (";", ""):
            end += 1
        self.budget.spend(end - start, self.tokens[start])
        return end

    def start_chain(self, handle: Handle, end: int, variable: str = "") -> int:
        """Notes that the expression before `end` gives `handle`. Returns `end`."""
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

    def doubt(self, at: Token, reason: str, spelling: str, names: Iterable[str] = ()) -> Doubt:
        """A gap at a token of the current statement. `names` are those that it depends on."""
        names = frozenset(names)
        gap = Gap(at.path, at.line, reason, f"{spelling.strip()} {self.origins_of(at, values=names)}".strip())
        return Doubt(gap, self.condition_at(at), names, self.job.unit.file.path)

    def origins_of(self, at: Token, *, values: Iterable[str] = (), types: Iterable[str] = ()) -> str:
        if self.context.origins is None or self.job.only_kernels:
            return ""
        return self.context.origins.of(self.body_around(at), values=values, types=types)

    def body_around(self, at: Token) -> Body:
        """Outside blocks and helpers, that is the function which holds the token. The walk reads only parts of it."""
        file = self.job.unit.file
        brace = None
        if not self.job.callers and at.origin is file.source.origin:
            brace = nesting_at(file, at.offset).body
        if brace not in self._bodies:
            self._bodies[brace] = Body(
                partial(self._tokens_of_body, brace), file.path, self.scope.handle_names, self.job.entry
            )
        return self._bodies[brace]

    def _tokens_of_body(self, brace: int | None) -> Sequence[Token]:
        if self.job.callers:
            return self.tokens
        if brace is None:
            return ()
        source = self.job.unit.file.source
        return [token for token in source.tokens(brace + 1, source.statement_end(brace)) if token.text != DIRECTIVE]

    def report(self, doubt: Doubt) -> None:
        if not self.job.only_kernels:
            self.findings.add_doubt(doubt)
        elif doubt.condition.can_hold():
            self.findings.unread_kernels.append(Location(doubt.gap.path, doubt.gap.line))

    def report_stray(self, doubt: Doubt, unless_claimed: Token | None = None) -> None:
        if self.job.only_kernels:
            self.report(doubt)
        else:
            self.findings.add_stray(doubt, unless_claimed)

    def report_statement(self, index: int, reason: str, about: str = "") -> None:
        if self.is_statement_reported:
            return
        self.is_statement_reported = True
        statement = self.tokens[self.statement_start : self.statement_end(index)]
        self.report(self.doubt(self.tokens[index], reason, f"{about} {spell(statement)}", names_in(statement)))
