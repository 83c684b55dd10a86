"""Follows `if`, `else`, loops and jumps through a list of tokens, to tell when each statement runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.brackets import group
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.constructs import LOOPS, Brace, Branch, Conditional, Jump
from schemacheck.readers.cpp.language.if_tests import IfTests
from schemacheck.readers.cpp.language.logic import both, either
from schemacheck.readers.cpp.language.tokens import CONDITIONALS, ENDIF, IF, Token, as_written, text_at

_HEADED = ("if", "while", "switch", "for")
_JUMPS = ("break", "continue", "return")
_WATCHED = frozenset({*_HEADED, *_JUMPS, "do", "try", "else", "case", "default", "goto", ":", "{", "}", ";"})
# After one of these, a brace opens a compound statement, and not a function, a class or a list.
_BEFORE_STATEMENT = frozenset({";", "{", "}", ":"})


class Branches:
    """Is shown the tokens in order. Whole brackets may be skipped."""

    def __init__(self, tokens: Sequence[Token], tests: IfTests, budget: Budget, *, is_function_body: bool) -> None:
        self._tokens = tokens
        self._tests = tests
        self._budget = budget
        self._open: list[Branch | Brace] = [Brace(is_function=True)] if is_function_body else []
        # The branches that the last statement ended, innermost first. An `else` opens them again.
        self._ended: list[Branch] = []
        self._conditionals: list[Conditional] = []
        # A Jinja tag has passed, so any later statement may be left out.
        self._is_template = False
        self._has_goto = False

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
            if isinstance(construct, Branch) and construct.start <= index:
                builds = both(builds, self._tests.builds_where_possible(construct.test))
            builds = both(builds, ~construct.surely_left)
        return self._tests.reconciled([compiled, *conditions], builds)

    def _conditions(self, index: int) -> list[Condition]:
        """What a run must meet to get to `index`, from the outside in."""
        conditions = []
        for construct in self._open:
            if isinstance(construct, Branch) and construct.start <= index:
                conditions.append(construct.test)
            if construct.left is not NEVER:
                conditions.append(~construct.left)
        return conditions

    def is_in_loop(self) -> bool:
        return any(isinstance(each, Branch) and each.keyword.text in LOOPS for each in self._open)

    def is_in_lambda(self) -> bool:
        return sum(isinstance(each, Brace) and each.is_function for each in self._open) > 1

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
            self._open.append(Branch(self._tokens[index], ALWAYS, self._after_attributes(index + 1)))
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
        elif text == "goto":
            self._see_goto()
        elif text == ":":
            self._see_colon(index)
        else:
            self._see_case(index)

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
        branch = Branch(keyword, ALWAYS, self._after_attributes(heading.end))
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
                start = self._after_attributes(index + 1)
                self._open.append(Branch(keyword, ~taken, start, other_arm_left=branch.surely_left))
                self._ended = []

    def _open_brace(self, index: int) -> None:
        previous = index - 1
        while text_at(self._tokens, previous).startswith(CONDITIONALS):
            previous -= 1
        innermost = self._open[-1] if self._open else None
        ends_branch = isinstance(innermost, Branch) and previous < innermost.start <= index
        is_statement = ends_branch or previous < 0 or text_at(self._tokens, previous) in _BEFORE_STATEMENT
        self._open.append(Brace(is_function=not is_statement or innermost is None, ends_branch=ends_branch))

    def _close_brace(self) -> None:
        while self._open:
            construct = self._open.pop()
            if isinstance(construct, Brace):
                if not construct.is_function:
                    self._note_dead_end(construct.surely_left)
                if construct.ends_branch:
                    self._end_branches()
                return

    def _see_semicolon(self, index: int) -> None:
        if self._open and isinstance(self._open[-1], Branch) and index < self._open[-1].start:
            # It stands in the heading, as in `for (;;)`.
            return
        function = self._function()
        if function and (jump := function.jump):
            jump.target.left = either(jump.target.left, jump.condition)
            jump.target.surely_left = either(jump.target.surely_left, self._tests.builds_where_certain(jump.condition))
            self._note_dead_end(jump.compiled)
            function.jump = None
        self._end_branches()

    def _note_dead_end(self, builds: Condition) -> None:
        """In these builds no run gets past the statement that has just ended."""
        if self._open and builds is not NEVER:
            self._open[-1].surely_left = either(self._open[-1].surely_left, builds)

    def _function(self) -> Brace | None:
        return next((each for each in reversed(self._open) if isinstance(each, Brace) and each.is_function), None)

    def _end_branches(self) -> None:
        self._ended = []
        while self._open and isinstance(branch := self._open[-1], Branch):
            self._ended.append(branch)
            self._open.pop()
            self._note_dead_end(both(branch.surely_left, branch.other_arm_left))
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
            self._starts_statement(index)
            and not self._is_template
            and all(construct.runs_as_tested() for construct in crossed)
            and not any(construct.has_unsure_jump for construct in leaves)
        )
        if is_sure:
            condition = keyword.condition
            for construct in crossed:
                if isinstance(construct, Branch):
                    condition = both(both(construct.test, ~construct.left), condition)
            function.jump = Jump(target, condition, keyword.condition)
        elif keyword.text != "return":
            for construct in leaves:
                construct.has_unsure_jump = True

    def _left_by(self, jump: str) -> list[Branch | Brace]:
        """What the jump leaves, from the inside out."""
        leaves = []
        for construct in reversed(self._open):
            leaves.append(construct)
            if construct.is_target_of(jump):
                return leaves
        return []

    def _starts_statement(self, index: int) -> bool:
        before = text_at(self._tokens, index - 1)
        follows_heading = any(isinstance(each, Branch) and each.start == index for each in self._open[-1:])
        return index == 0 or follows_heading or before in _BEFORE_STATEMENT or before.startswith(CONDITIONALS)

    def _see_goto(self) -> None:
        if not self._has_goto:
            self._has_goto = True
            for construct in self._open:
                construct.left_at_goto = construct.left

    def _see_colon(self, index: int) -> None:
        """A label can be reached by all the runs that came to the first `goto`."""
        if not self._has_goto or not self._is_label(index - 1):
            return
        for construct in self._open:
            if isinstance(construct, Branch) and construct.left != construct.left_at_goto:
                # The runs that left it since then are forgotten here.
                construct.has_unsure_jump = True
            construct.left = construct.left_at_goto
            construct.surely_left = self._tests.builds_where_certain(construct.left)

    def _is_label(self, index: int) -> bool:
        """For a token that a colon follows."""
        word = text_at(self._tokens, index)
        return word.isidentifier() and word != "default" and self._starts_statement(index)

    def _see_case(self, index: int) -> None:
        switch = next((each for each in reversed(self._open) if isinstance(each, Branch) and each.subject), None)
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
        switch.test = test
        switch.has_label = True
        for construct in reversed(self._open):
            construct.left = construct.surely_left = NEVER
            construct.has_unsure_jump = False
            if construct is switch:
                break

    def _see_mark(self, mark: str) -> None:
        if mark.startswith(IF):
            self._conditionals.append(Conditional(list(self._open)))
        elif self._conditionals:
            conditional = self._conditionals[-1]
            conditional.open_after_arms.append(self._open)
            if mark == ENDIF:
                self._open = self._conditionals.pop().open_after()
            else:
                self._open = list(conditional.open_before)
