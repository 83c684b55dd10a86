"""A file as one search sees it: which of its lines are worth close reading."""

from __future__ import annotations

import ast
import bisect
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from schemacheck.readers.python.files.text import Text


class FunctionRun(Struct, frozen=True):
    """A function, as it is run from a call, or alone with unknown arguments."""

    node: ast.AST
    has_caller: bool


class Source:
    """`words` are the names through which the file may reach the host's API. A line that has one is *relevant*.

    Calls on relevant lines are followed at once. Most others are put off until their result is needed.
    """

    def __init__(self, path: str, text: Text, find: Callable[[Text, str], Sequence[int]]) -> None:
        """`find` gives the places in a text where a word counts."""
        self._find = find
        self.path = path
        self.text = text
        # For the host to keep what it has worked out about the test of an `if`, or about a `try`.
        self.facts_of_tests: dict[ast.AST, object] = {}
        # What `data_flow` has worked out for each function, from the lines that are relevant now.
        self.names_that_matter: dict[FunctionRun, set[str]] = {}
        self.words: set[str] = set()
        self._relevant_lines: list[int] = []

    def mark_relevant(self, words: Iterable[str]) -> bool:
        """Add words, and say whether that made more lines relevant."""
        new_words = set(words) - self.words
        self.words |= new_words
        lines = {self.text.line(offset) for word in new_words for offset in self._find(self.text, word)}
        count_before = len(self._relevant_lines)
        self._relevant_lines = sorted(lines.union(self._relevant_lines))
        has_new_lines = len(self._relevant_lines) > count_before
        if has_new_lines:
            self.names_that_matter.clear()
        return has_new_lines

    def is_relevant(self, node: ast.stmt | ast.expr) -> bool:
        return self.has_relevant_line(node.lineno, node.end_lineno or node.lineno)

    def has_relevant_line(self, first: int, last: int) -> bool:
        index = bisect.bisect_left(self._relevant_lines, first)
        return index < len(self._relevant_lines) and self._relevant_lines[index] <= last
