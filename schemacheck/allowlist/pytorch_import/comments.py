"""The comments in PyTorch's script, which become the reasons of entries."""

from __future__ import annotations

import io
import tokenize


class Comments:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._by_line: dict[int, str] = {}
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                self._by_line[token.start[0]] = token.string.lstrip("# ").strip()

    def about(self, first_line: int, last_line: int) -> str:
        """The comments just above an item, and those on its own lines."""
        while self._is_only_a_comment(first_line - 1):
            first_line -= 1
        comments = (self._by_line.get(line) for line in range(first_line, last_line + 1))
        return " ".join(filter(None, comments))

    def _is_only_a_comment(self, line: int) -> bool:
        return line in self._by_line and self._lines[line - 1].lstrip().startswith("#")
