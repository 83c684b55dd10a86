"""Follows `if`, `else`, loops and jumps through a list of tokens, to tell when each statement runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from msgspec import Struct, field
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.brackets import group
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.if_tests import IfTests
from schemacheck.readers.cpp.language.logic import both, either
from schemacheck.readers.cpp.language.tokens import CONDITIONALS, ENDIF, IF, Token, as_written, text_at

_HEADED = ("if", "while", "switch", "for")
_LOOPS = ("for", "while", "do")
_JUMPS = ("break", "continue", "return", "goto")
_WATCHED = frozenset({*_HEADED, *_JUMPS, "do", "try", "else", "case", "default", "{", "}", ";"})
# After one of these, a brace opens a compound statement, and not a function, a class or a list.
_BEFORE_STATEMENT = frozenset({";", "{", "}", ":"})


class _Construct(Struct, kw_only=True):
    """What a jump can leave."""

    # The runs that have jumped to its end by now.
    left: Condition = NEVER
    # The builds in which every run has.
    surely_left: Condition = NEVER
    # A jump may have been made that `left` does not hold, so no later one in it is sure to be reached.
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
        # A Jinja tag has passed, so any later statement may be left out.
        self._is_template = False

    def condition(self, index: int, compiled: Condition) -> Condition:
        """When the token at `index` is run, given when it is compiled and called. It must be in this statement.

        Run-time tests that contradict each other prove no code dead, since what they test may have changed.
        """
        conditions = self._conditions(index)
        if not conditions:
            return compiled
        total = both(compiled, reduce(both, conditions))
        if total.can_hold():
            return total
        builds = self._tests.builds_where_possible(compiled)
        for construct in self._open:
            if isinstance(construct, _Branch) and construct.start <= index:
                builds = both(builds, self._tests.builds_where_possible(construct.test))
            builds = both(builds, ~construct.surely_left)
        return self._tests.reconciled([compiled, *conditions], builds)

    def _conditions(self, index: int) -> list[Condition]:
        """What a run must meet to get to `index`, from the outside in."""
        conditions = []
        for construct in self._open:
            if isinstance(construct, _Branch) and construct.start <= index:
                conditions.append(construct.test)
            if construct.left is not NEVER:
                conditions.append(~construct.left)
        return conditions

    def is_in_loop(self) -> bool:
        return any(isinstance(each, _Branch) and each.keyword.text in _LOOPS for each in self._open)

    def is_in_lambda(self) -> bool:
        return sum(isinstance(each, _Brace) and each.is_function for each in self._open) > 1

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
        elif text in _JUMPS:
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
            branch.test = self._tests.condition(heading.tokens)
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
            jump.target.surely_left = either(jump.target.surely_left, self._tests.builds_where_certain(jump.condition))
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
        label = as_written(self._tokens[index + 1 : end]) or "default"
        test = self._tests.condition_as_written(f"({switch.subject}) == {label}")
        if self._tokens[index].condition != switch.keyword.condition:
            test = both(self._tokens[index].condition, test)
        # The runs that came in at an earlier label go on here, unless they have left.
        if switch.has_label and reduce(both, self._conditions(index), ALWAYS).can_hold():
            test = either(both(switch.test, ~switch.left), test)
        switch.test, switch.has_label = test, True
        switch.left = switch.surely_left = NEVER
        switch.has_unsure_jump = False

    def _see_mark(self, mark: str) -> None:
        if mark.startswith(IF):
            self._conditionals.append(_Conditional(list(self._open)))
        elif self._conditionals:
            conditional = self._conditionals[-1]
            conditional.open_after_arms.append(self._open)
            if mark == ENDIF:
                self._join_arms(self._conditionals.pop())
            else:
                self._open = list(conditional.open_before)

    def _join_arms(self, conditional: _Conditional) -> None:
        """Goes on with the braces of the last arm, so that those which a later conditional closes will pair up."""
        arms = conditional.open_after_arms
        self._open = max((arm for arm in reversed(arms) if _braces_in(arm) == _braces_in(arms[-1])), key=len)
        kept = _opened_by_arm(self._open, conditional)
        for branch in kept:
            branch.test = _test_in_any_build(branch)
            branch.keyword = replace(branch.keyword, condition=ALWAYS)
        for arm in arms:
            others = [] if arm is self._open else _opened_by_arm(arm, conditional)
            if len(others) == len(kept):
                for branch, other in zip(kept, others, strict=True):
                    branch.test = both(_test_in_any_build(other), branch.test)
            elif any(other.test != ALWAYS for other in others):
                for construct in self._open:
                    construct.has_unsure_jump = True


def _is_target(construct: _Branch | _Brace, jump: str) -> bool:
    if isinstance(construct, _Brace):
        return construct.is_function and jump in ("return", "goto")
    if construct.keyword.text == "switch":
        return jump == "break"
    return construct.keyword.text in _LOOPS and jump in ("break", "continue")


def _runs_as_tested(construct: _Branch | _Brace) -> bool:
    """A `for` may have no turn, a `try` may be cut short, and what looks like a function may be a `catch`."""
    if isinstance(construct, _Branch):
        return construct.keyword.text not in ("for", "try")
    return not construct.is_function


def _braces_in(constructs: list[_Branch | _Brace]) -> int:
    return sum(isinstance(each, _Brace) for each in constructs)


def _opened_by_arm(constructs: list[_Branch | _Brace], conditional: _Conditional) -> list[_Branch]:
    return [each for each in constructs[len(conditional.open_before) :] if isinstance(each, _Branch)]


def _test_in_any_build(branch: _Branch) -> Condition:
    """A branch that an arm leaves open decides nothing in the builds that skip that arm."""
    return either(~branch.keyword.condition, branch.test)
