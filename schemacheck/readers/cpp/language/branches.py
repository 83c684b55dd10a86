"""Follows `if`, `else`, loops and jumps through a list of tokens, to tell when each statement runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce

from msgspec import Struct, field
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.brackets import group
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.if_tests import IfTests
from schemacheck.readers.cpp.language.logic import Meanings, both, condition_of, either
from schemacheck.readers.cpp.language.tokens import CONDITIONALS, ENDIF, IF, Token, as_written, text_at

_HEADED = ("if", "while", "switch", "for")
_LOOPS = ("for", "while", "do")
# The statements that `break` and `continue` can leave. `return` and `goto` are matters for the whole function.
_LEFT_BY = {"break": (*_LOOPS, "switch"), "continue": _LOOPS, "return": (), "goto": ()}
_WATCHED = frozenset({*_HEADED, *_LEFT_BY, "do", "try", "else", "case", "default", "{", "}", ";"})
# After one of these, a brace opens a compound statement, and not a function, a class or a list.
_BEFORE_STATEMENT = frozenset({";", "{", "}", ":"})


class _Construct(Struct, kw_only=True):
    """What a jump can leave."""

    # The runs that have jumped to its end by now.
    left: Condition = NEVER
    # Others may have too, so no later jump in it is sure to be reached.
    has_unsure_jump: bool = False


class _Branch(_Construct):
    """An `if`, an `else`, a loop, a `try` or a `switch` whose statement has not ended."""

    keyword: Token
    test: Condition
    # The index at which its statement starts.
    start: int
    # For a `switch`, what it looks at.
    subject: str = ""
    has_label: bool = False


class _Jump(Struct, frozen=True):
    target: _Construct
    condition: Condition


class _Brace(_Construct):
    is_function: bool
    # It is the whole statement of the branch around it.
    ends_branch: bool = False
    # For a function: the jump that is made once its current statement ends.
    jump: _Jump | None = None


class _Conditional(Struct):
    """An open conditional of the preprocessor."""

    open_before: list[_Branch | _Brace]
    # What was open at the end of each finished arm.
    open_after_arms: list[list[_Branch | _Brace]] = field(default_factory=list)


class Branches:
    """Is shown the tokens in order. Whole brackets may be skipped."""

    def __init__(self, tokens: Sequence[Token], tests: IfTests, budget: Budget, *, is_function_body: bool) -> None:
        self._tokens = tokens
        self._tests = tests
        self._budget = budget
        self._open: list[_Branch | _Brace] = [_Brace(is_function=True)] if is_function_body else []
        # The branches that the last statement ended, innermost first. An `else` opens them again.
        self._ended: list[_Branch] = []
        self._conditionals: list[_Conditional] = []
        # How many `default` labels have passed, by the subject of their switch.
        self._defaults: Counter[str] = Counter()
        # A Jinja tag has passed, so any later statement may be left out.
        self._is_template = False

    def condition(self, index: int) -> Condition:
        """When the token at `index` is run, given that it is compiled. It must be in the current statement."""
        total = ALWAYS
        for construct in self._open:
            if isinstance(construct, _Branch) and construct.start <= index:
                total = both(total, construct.test)
            if construct.left is not NEVER:
                total = both(total, ~construct.left)
        return total

    def may_run_later(self) -> bool:
        """Whether the current statement is in a loop or a lambda, and so may run after those that follow it."""
        functions = sum(isinstance(each, _Brace) and each.is_function for each in self._open)
        return functions > 1 or self._loop_start() is not None

    def _loop_start(self) -> int | None:
        """Where the statement of the innermost loop starts."""
        for construct in reversed(self._open):
            if isinstance(construct, _Branch) and construct.keyword.text in _LOOPS:
                return construct.start
        return None

    def see(self, index: int) -> None:
        text = self._tokens[index].text
        if text not in _WATCHED:
            if text[0] == "#" and text.startswith(CONDITIONALS):
                self._see_mark(text)
            elif text.startswith("{%"):
                self._is_template = True
        elif text in _HEADED:
            self._open_branch(index)
        elif text in ("do", "try"):
            self._open.append(_Branch(self._tokens[index], ALWAYS, self._after_attributes(index + 1)))
        elif text == "else":
            self._open_else(index)
        elif text == "{":
            self._open_brace(index)
        elif text == "}":
            self._close_brace()
        elif text == ";":
            self._see_semicolon(index)
        elif text in _LEFT_BY:
            self._see_jump(index)
        else:
            self._see_label(index)

    def _after_attributes(self, index: int) -> int:
        """Skips such as `[[likely]]`."""
        while text_at(self._tokens, index) == text_at(self._tokens, index + 1) == "[":
            index = group(self._tokens, index, self._budget).end
        return index

    def _open_branch(self, index: int) -> None:
        keyword = self._tokens[index]
        opener = index + 2 if text_at(self._tokens, index + 1) == "constexpr" else index + 1
        if text_at(self._tokens, opener) != "(":
            return
        heading = group(self._tokens, opener, self._budget)
        branch = _Branch(keyword, ALWAYS, self._after_attributes(heading.end))
        if keyword.text in ("if", "while"):
            branch.test = self._tests.condition(heading.tokens, index, self._loop_start())
        elif keyword.text == "switch":
            branch.subject = as_written(heading.tokens)
        self._open.append(branch)

    def _open_else(self, index: int) -> None:
        keyword = self._tokens[index]
        while self._ended:
            branch = self._ended.pop(0)
            if branch.keyword.text == "if":
                taken = branch.test
                if branch.keyword.condition != keyword.condition:
                    # A build that lacks this `if` gives the `else` to another.
                    taken = both(branch.keyword.condition, taken)
                self._open += reversed(self._ended)
                self._open.append(_Branch(keyword, ~taken, self._after_attributes(index + 1)))
                self._ended = []

    def _open_brace(self, index: int) -> None:
        previous = index - 1
        while text_at(self._tokens, previous).startswith(CONDITIONALS):
            previous -= 1
        innermost = self._open[-1] if self._open else None
        ends_branch = isinstance(innermost, _Branch) and previous < innermost.start <= index
        is_statement = ends_branch or previous < 0 or text_at(self._tokens, previous) in _BEFORE_STATEMENT
        self._open.append(_Brace(is_function=not is_statement or innermost is None, ends_branch=ends_branch))

    def _close_brace(self) -> None:
        while self._open:
            construct = self._open.pop()
            if isinstance(construct, _Brace):
                if construct.ends_branch:
                    self._end_branches()
                return

    def _see_semicolon(self, index: int) -> None:
        if self._open and isinstance(self._open[-1], _Branch) and index < self._open[-1].start:
            # It stands in the heading, as in `for (;;)`.
            return
        self._end_branches()
        function = self._function()
        if function and (jump := function.jump):
            jump.target.left = either(jump.target.left, jump.condition)
            function.jump = None

    def _function(self) -> _Brace | None:
        return next((each for each in reversed(self._open) if isinstance(each, _Brace) and each.is_function), None)

    def _end_branches(self) -> None:
        self._ended = []
        while self._open and isinstance(branch := self._open[-1], _Branch):
            self._ended.append(branch)
            self._open.pop()
            if branch.keyword.text == "do":
                # Its `while` is still to come.
                return

    def _see_jump(self, index: int) -> None:
        """A jump that we cannot be sure is reached, or cannot follow, skips nothing."""
        keyword = self._tokens[index]
        leaves = self._left_by(keyword.text)
        function = self._function()
        if not leaves or function is None:
            return
        *crossed, target = leaves
        is_sure = (
            keyword.text != "goto"
            and self._starts_statement(index)
            and not self._is_template
            and all(map(_runs_as_tested, crossed))
            and not any(construct.has_unsure_jump for construct in leaves)
        )
        if is_sure:
            condition = keyword.condition
            for construct in crossed:
                if isinstance(construct, _Branch):
                    condition = both(both(construct.test, ~construct.left), condition)
            function.jump = _Jump(target, condition)
        elif keyword.text != "return":
            for construct in leaves:
                construct.has_unsure_jump = True

    def _left_by(self, jump: str) -> list[_Branch | _Brace]:
        """What the jump leaves, from the inside out."""
        leaves = []
        for construct in reversed(self._open):
            leaves.append(construct)
            if _is_target(construct, jump):
                return leaves
        return []

    def _starts_statement(self, index: int) -> bool:
        before = text_at(self._tokens, index - 1)
        follows_heading = any(isinstance(each, _Branch) and each.start == index for each in self._open[-1:])
        return index == 0 or follows_heading or before in _BEFORE_STATEMENT or before.startswith(CONDITIONALS)

    def _see_label(self, index: int) -> None:
        switch = next((each for each in reversed(self._open) if isinstance(each, _Branch) and each.subject), None)
        if switch is None:
            return
        end = index + 1
        while text_at(self._tokens, end) not in (":", ";", ""):
            end += 1
        label = as_written(self._tokens[index + 1 : end]) or self._name_default(switch)
        test = condition_of(f"({switch.subject}) == {label}", Meanings())
        if self._tokens[index].condition != switch.keyword.condition:
            test = both(self._tokens[index].condition, test)
        # The runs that came in at an earlier label go on here, unless they have left.
        if switch.has_label and self.condition(index).can_hold():
            test = either(both(switch.test, ~switch.left), test)
        switch.test, switch.has_label = test, True
        switch.left, switch.has_unsure_jump = NEVER, False

    def _name_default(self, switch: _Branch) -> str:
        """Two switches on one subject may leave different values to `default`."""
        self._defaults[switch.subject] += 1
        count = self._defaults[switch.subject]
        return "default" if count == 1 else f"default_{count}"

    def _see_mark(self, mark: str) -> None:
        if mark.startswith(IF):
            self._conditionals.append(_Conditional(list(self._open)))
        elif self._conditionals:
            conditional = self._conditionals[-1]
            conditional.open_after_arms.append(self._open)
            if mark == ENDIF:
                self._open = _open_after(self._conditionals.pop())
            else:
                self._open = list(conditional.open_before)


def _is_target(construct: _Branch | _Brace, jump: str) -> bool:
    if isinstance(construct, _Branch):
        return construct.keyword.text in _LEFT_BY[jump]
    return construct.is_function and not _LEFT_BY[jump]


def _runs_as_tested(construct: _Branch | _Brace) -> bool:
    """A `for` may have no turn, a `try` may be cut short, and what looks like a function may be a `catch`."""
    if isinstance(construct, _Branch):
        return construct.keyword.text not in ("for", "try")
    return not construct.is_function


def _open_after(conditional: _Conditional) -> list[_Branch | _Brace]:
    """Where several arms leave an `if` open, the last stands for them all."""
    result = conditional.open_after_arms[-1]
    earlier_tests = ALWAYS
    for arm in conditional.open_after_arms:
        branches = [each for each in arm[len(conditional.open_before) :] if isinstance(each, _Branch)]
        for branch in branches:
            # It decides nothing in the builds that skip its arm.
            branch.test = either(~branch.keyword.condition, branch.test)
            branch.keyword = replace(branch.keyword, condition=ALWAYS)
        if branches:
            branches[0].test = both(earlier_tests, branches[0].test)
            earlier_tests = reduce(both, [branch.test for branch in branches])
            result = arm
    return result
