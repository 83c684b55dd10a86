"""Follows `if`, `else`, loops and `return` through a list of tokens, to tell when each statement runs."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, NEVER, Condition
from schemacheck.readers.cpp.language.brackets import group
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.logic import Meanings, Replacement, Words, both, condition_of, either, words_of
from schemacheck.readers.cpp.language.strings import Lookup, Reference
from schemacheck.readers.cpp.language.tokens import CONDITIONALS, ENDIF, IF, Token, as_written, spell, text_at
from schemacheck.readers.cpp.language.variants import variants

_HEADED = ("if", "while", "switch", "for")
_WATCHED = frozenset({*_HEADED, "try", "else", "case", "default", "return", "{", "}", ";"})
# After one of these, a brace opens a compound statement, and not a function, a class or a list.
_BEFORE_STATEMENT = frozenset({";", "{", "}", ":", "do"})


class _Branch(Struct):
    """An `if`, an `else`, a loop, a `try` or a `switch` whose statement has not ended."""

    keyword: Token
    test: Condition
    # The index at which its statement starts.
    start: int
    # For a `switch`, what it looks at.
    subject: str = ""


class _Brace(Struct):
    is_function: bool
    # It is the whole statement of the branch around it.
    ends_branch: bool = False
    # For a function: the runs that have left it by now, and those that will once the current statement ends.
    returned: Condition = NEVER
    returning: Condition = NEVER


class Branches:
    """Is shown the tokens in order. Whole brackets may be skipped."""

    def __init__(self, tokens: Sequence[Token], lookup: Lookup, budget: Budget, *, is_function_body: bool) -> None:
        self._tokens = tokens
        self._lookup = lookup
        self._budget = budget
        self._open: list[_Branch | _Brace] = [_Brace(is_function=True)] if is_function_body else []
        # The branches that the last statement ended, innermost first. An `else` opens them again.
        self._ended: list[_Branch] = []
        # For each open conditional of the preprocessor, what was open at its start.
        self._at_conditionals: list[list[_Branch | _Brace]] = []
        # A Jinja tag has passed, so any later statement may be left out.
        self._is_template = False

    def condition(self, index: int) -> Condition:
        """When the token at `index` is run, given that it is compiled. It must be in the current statement."""
        total = ALWAYS
        for construct in self._open:
            if isinstance(construct, _Branch):
                if construct.start <= index:
                    total = both(total, construct.test)
            elif construct.returned is not NEVER:
                total = both(total, ~construct.returned)
        return total

    def see(self, index: int) -> None:
        text = self._tokens[index].text
        if text not in _WATCHED:
            if text[0] == "#" and text.startswith(CONDITIONALS):
                self._see_mark(text)
            elif text.startswith("{%"):
                self._is_template = True
        elif text in _HEADED:
            self._open_branch(index)
        elif text == "try":
            self._open.append(_Branch(self._tokens[index], ALWAYS, index + 1))
        elif text == "else":
            self._open_else(index)
        elif text == "{":
            self._open_brace(index)
        elif text == "}":
            self._close_brace()
        elif text == ";":
            self._see_semicolon(index)
        elif text == "return":
            self._see_return(index)
        else:
            self._see_label(index)

    def _open_branch(self, index: int) -> None:
        keyword = self._tokens[index]
        opener = index + 2 if text_at(self._tokens, index + 1) == "constexpr" else index + 1
        if text_at(self._tokens, opener) != "(":
            return
        heading = group(self._tokens, opener, self._budget)
        test = self._test(heading.tokens) if keyword.text in ("if", "while") else ALWAYS
        subject = as_written(heading.tokens) if keyword.text == "switch" else ""
        self._open.append(_Branch(keyword, test, heading.end, subject))

    def _test(self, tokens: list[Token]) -> Condition:
        """A test in which a macro has a value in each arm of a conditional is worked out for each."""
        builds = variants(tokens, self._budget)
        if builds is None:
            return condition_of(spell(tokens), Meanings())
        total = NEVER
        for build in builds:
            test = condition_of(as_written(build.tokens), _Variables(build.tokens, self._lookup))
            total = either(total, both(build.condition, test))
        return total

    def _open_else(self, index: int) -> None:
        while self._ended:
            branch = self._ended.pop(0)
            if branch.keyword.text == "if":
                self._open += reversed(self._ended)
                self._open.append(_Branch(self._tokens[index], ~branch.test, index + 1))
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
        if function := self._function():
            if function.returning is not NEVER:
                function.returned = either(function.returned, function.returning)
            function.returning = NEVER

    def _end_branches(self) -> None:
        self._ended = []
        while self._open and isinstance(branch := self._open[-1], _Branch):
            self._ended.append(branch)
            self._open.pop()

    def _function(self) -> _Brace | None:
        return next((each for each in reversed(self._open) if isinstance(each, _Brace) and each.is_function), None)

    def _see_return(self, index: int) -> None:
        """A `return` that we cannot be sure is reached is ignored."""
        before = text_at(self._tokens, index - 1)
        follows_heading = any(isinstance(each, _Branch) and each.start == index for each in self._open[-1:])
        if index > 0 and not (follows_heading or before in _BEFORE_STATEMENT or before.startswith(CONDITIONALS)):
            return
        condition = self._tokens[index].condition
        for construct in reversed(self._open):
            if isinstance(construct, _Brace):
                if construct.is_function:
                    construct.returning = NEVER if self._is_template else condition
                    return
            elif construct.keyword.text in ("for", "try"):
                return
            else:
                condition = both(construct.test, condition)

    def _see_label(self, index: int) -> None:
        switch = next((each for each in reversed(self._open) if isinstance(each, _Branch) and each.subject), None)
        if switch is None:
            return
        end = index + 1
        while text_at(self._tokens, end) not in (":", ";", ""):
            end += 1
        label = as_written(self._tokens[index + 1 : end]) or "default"
        test = condition_of(f"({switch.subject}) == {label}", Meanings())
        # A label that directly follows another shares its statements.
        switch.test = either(switch.test, test) if text_at(self._tokens, index - 1) == ":" else test

    def _see_mark(self, mark: str) -> None:
        if mark.startswith(IF):
            self._at_conditionals.append(list(self._open))
        elif self._at_conditionals and mark != ENDIF:
            self._open = list(self._at_conditionals[-1])
        elif self._at_conditionals:
            # A branch that an arm leaves open decides nothing in the builds that skip that arm.
            for construct in self._open[len(self._at_conditionals.pop()) :]:
                if isinstance(construct, _Branch):
                    construct.test = either(~construct.keyword.condition, construct.test)


class _Variables(Meanings):
    """Puts in the values of the variables and constants that a test names."""

    def __init__(self, tokens: Sequence[Token], lookup: Lookup) -> None:
        self._tokens = {token.text: token for token in tokens}
        self._lookup = lookup

    def replacements(self, words: Words, index: int) -> list[Replacement]:
        start = index
        while start >= 2 and words[start - 1] == "::" and words[start - 2].isidentifier():
            start -= 2
        is_member = start > 0 and words[start - 1] in (".", "->", "::")
        if words[index] not in self._tokens or is_member or words[index + 1 : index + 2] in (("(",), ("::",)):
            return []
        text = self._lookup(Reference(self._tokens[words[index]], words[start:index:2]), 0)
        if text is None:
            return []
        codes = [(case.code, case.condition) for case in text.cases] or [(text.code, ALWAYS)]
        if not all(code for code, _ in codes):
            return []
        return [
            Replacement((*words[:start], "(", *words_of(code.strip("{}")), ")", *words[index + 1 :]), condition)
            for code, condition in codes
        ]
