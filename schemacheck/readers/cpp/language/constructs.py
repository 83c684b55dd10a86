"""The statements, braces and conditionals that are open at a point of a function. `branches` keeps them."""

from __future__ import annotations

from msgspec import Struct, field
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.logic import both, either
from schemacheck.readers.cpp.language.tokens import Token

LOOPS = ("for", "while", "do")


class _Construct(Struct, kw_only=True):
    """What a jump can leave."""

    # The runs that have jumped to its end by now.
    left: Condition = NEVER
    # The builds in which every run has left it by now, by whatever jump.
    surely_left: Condition = NEVER
    # What `left` was at the function's first `goto`.
    left_at_goto: Condition = NEVER
    # A jump may have been made that `left` does not hold, so no later one in it is sure to be reached.
    has_unsure_jump: bool = False


class Branch(_Construct):
    """An `if`, an `else`, a loop, a `try` or a `switch` whose statement has not ended."""

    keyword: Token
    test: Condition
    # The index at which its statement starts.
    start: int
    # For a `switch`, what it looks at.
    subject: str = ""
    has_label: bool = False
    # For an `else`, the `surely_left` of its `if`.
    other_arm_left: Condition = NEVER

    def is_target_of(self, jump: str) -> bool:
        if self.keyword.text == "switch":
            return jump == "break"
        return self.keyword.text in LOOPS and jump in ("break", "continue")

    def runs_as_tested(self) -> bool:
        """A `for` may have no turn, and a `try` may be cut short."""
        return self.keyword.text not in ("for", "try")

    def test_in_any_build(self) -> Condition:
        """A branch that an arm of a conditional leaves open decides nothing in the builds that skip that arm."""
        return either(~self.keyword.condition, self.test)


class Jump(Struct, frozen=True):
    target: _Construct
    # The runs that come to the jump from the start of its target, and the builds that compile it.
    condition: Condition
    compiled: Condition


class Brace(_Construct):
    is_function: bool
    # It is the whole statement of the branch around it.
    ends_branch: bool = False
    # For a function: the jump that is made once its current statement ends.
    jump: Jump | None = None

    def is_target_of(self, jump: str) -> bool:
        return self.is_function and jump == "return"

    def runs_as_tested(self) -> bool:
        """What looks like a function may be a `catch`, or a loop that a macro starts."""
        return not self.is_function


class Conditional(Struct):
    """An open conditional of the preprocessor."""

    open_before: list[Branch | Brace]
    # What was open at the end of each finished arm.
    open_after_arms: list[list[Branch | Brace]] = field(default_factory=list)

    def open_after(self) -> list[Branch | Brace]:
        """What is open at its end. The braces are the last arm's, so that they pair with a later conditional's."""
        arms = self.open_after_arms
        chosen = max((arm for arm in reversed(arms) if _braces_in(arm) == _braces_in(arms[-1])), key=len)
        kept = self._opened_by(chosen)
        for branch in kept:
            branch.test = branch.test_in_any_build()
            branch.keyword = replace(branch.keyword, condition=ALWAYS)
        for arm in arms:
            others = [] if arm is chosen else self._opened_by(arm)
            if len(others) == len(kept):
                for branch, other in zip(kept, others, strict=True):
                    branch.test = both(other.test_in_any_build(), branch.test)
            elif any(other.test != ALWAYS for other in others):
                # Those tests are lost, and a jump may stand under one.
                for construct in chosen:
                    construct.has_unsure_jump = True
        return chosen

    def _opened_by(self, arm: list[Branch | Brace]) -> list[Branch]:
        return [each for each in arm[len(self.open_before) :] if isinstance(each, Branch)]


def _braces_in(constructs: list[Branch | Brace]) -> int:
    return sum(isinstance(each, Brace) for each in constructs)
