"""The comments in PyTorch's script, which become the reasons of entries."""

from __future__ import annotations

import io
import re
import tokenize

# An item that was commented out, or a directive for a tool.
_NOT_PROSE = re.compile(r"""\(r?["']|noqa\b|fmt:|type:""")


class Comments:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._by_line: dict[int, str] = {}
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                self._by_line[token.start[0]] = token.string.lstrip("# ").strip()

    def about(self, first_line: int, last_line: int) -> str:
        """The comments just above an item, and those on its own lines."""
        return f"{self.heading(first_line)} {self._between(first_line, last_line)}".strip()

    def heading(self, line: int) -> str:
        """The comments just above a line, which may head a group of items."""
        first = line
        while self._is_only_a_comment(first - 1):
            first -= 1
        return self._between(first, line - 1)

    def _between(self, first_line: int, last_line: int) -> str:
        comments = (self._by_line.get(line, "") for line in range(first_line, last_line + 1))
        return " ".join(comment for comment in comments if comment and not _NOT_PROSE.match(comment))

    def _is_only_a_comment(self, line: int) -> bool:
        return line in self._by_line and self._lines[line - 1].lstrip().startswith("#")
