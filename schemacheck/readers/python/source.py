"""One Python file: what searching its bytes tells, and its syntax tree when that is needed."""

from __future__ import annotations

import ast
import bisect
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property

# A file that declares an operator without a project's wrapper has one of these words.
SIGNS = ("define", "custom_op", "triton_op", "mutates_args", "direct_register_custom_op")

WORD = re.compile(rb"[\w\x80-\xff]+")
_IMPORTED = re.compile(rb"import\b[ \t]*(?:\((?:[^()#]|#.*)*+|(?:.*\\\n)*+.*)")
_USE = re.compile(rb"[ \t]*\(|=|[\"']")
_GLOBAL = re.compile(rb"global[ \t]+([\w, \t]+)")
_GROWTH = re.compile(rb"\.(?:append|extend|insert|add|update|setdefault)\(|\[[^\[\]\n]*\][ \t]*=(?!=)")
_LAST_WORD = re.compile(rb"\b\w++\Z")
_LAST_CHAIN = re.compile(rb"(?<![\w.])(\w++)\.(?:\w++\.)*+\Z")
_ADDED_ROOT = re.compile(rb"(?:sys\.path\b|addsitedir\b)(?:.*[(,]\n)*+.*")
_LONGEST_NAME = 100


class Text:
    """Facts that follow from a file's bytes alone, so that both sides of a comparison can share them."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._found: dict[str, tuple[int, ...]] = {}

    def offsets(self, word: str) -> tuple[int, ...]:
        if word not in self._found:
            self._found[word] = tuple(self._search(word)) if word.encode() in self.data else ()
        return self._found[word]

    def _search(self, word: str) -> Iterator[int]:
        data, needle = self.data, word.encode()
        start = data.find(needle)
        while start >= 0:
            end = start + len(needle)
            if not WORD.match(data, end, end + 1) and not (start and WORD.match(data, start - 1, start)):
                yield start
            start = data.find(needle, end)

    def takes(self, name: str) -> bool:
        """Whether the file may get `name` from another of the project: by importing it, or from a module."""
        starts = self.offsets(name)
        if not starts:
            return False
        return name.encode() in self.import_words or b"*" in self.import_words or any(map(self._follows_module, starts))

    def _follows_module(self, offset: int) -> bool:
        if self.data[offset - 1 : offset] != b".":
            return False
        chain = _LAST_CHAIN.search(self.data, max(0, offset - 2 * _LONGEST_NAME), offset)
        root = chain[1] if chain else b""
        return not root or (
            root in self.import_words and root.decode() not in sys.stdlib_module_names and root != b"torch"
        )

    def uses(self, name: str) -> bool:
        """Whether `name` is taken, called or given as a keyword. A word of prose is none of these."""
        starts = self.offsets(name)
        if not starts:
            return False
        size = len(name.encode())
        return any(self.data[at - 1 : at] == b"." or _USE.match(self.data, at + size) for at in starts) or self.takes(
            name
        )

    @cached_property
    def import_words(self) -> frozenset[bytes]:
        words: set[bytes] = set()
        for match in _IMPORTED.finditer(self.data):
            before = self.data[max(0, match.start() - 3 * _LONGEST_NAME) : match.start()].rpartition(b"\n")[2]
            if not before.lstrip().startswith(b"#"):
                words.update(WORD.findall(before + match[0]))
                if match[0][len("import") :].lstrip().startswith(b"*"):
                    words.add(b"*")
        return frozenset(words)

    @cached_property
    def added_roots(self) -> frozenset[str]:
        """The words with which the file extends `sys.path`. The name of the folder is usually among them."""
        found = _ADDED_ROOT.findall(self.data) if b"sys.path" in self.data or b"addsitedir" in self.data else []
        return frozenset(word.decode(errors="replace") for line in found for word in WORD.findall(line))

    @cached_property
    def syntax(self) -> ast.Module | SyntaxError:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                return ast.parse(self.data.decode(errors="replace"))
            except SyntaxError as error:
                return error
            except (ValueError, RecursionError, MemoryError) as error:
                return SyntaxError(str(error) or "too deeply nested")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.data))]

    def line(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def callee(self, line: int, column: int) -> str:
        """What is written from a place up to the next bracket or line end."""
        start = self._line_starts[min(line, len(self._line_starts)) - 1] + column
        return re.split(rb"[(\n]", self.data[start : start + _LONGEST_NAME])[0].decode(errors="replace")

    @cached_property
    def rebound(self) -> frozenset[str]:
        """Module-level names that a function may assign."""
        return frozenset(word.decode() for names in _GLOBAL.findall(self.data) for word in WORD.findall(names))

    @cached_property
    def grown(self) -> frozenset[str]:
        """Names of containers that a function adds to, and that callers anywhere may therefore fill."""
        body = self.syntax.body if isinstance(self.syntax, ast.Module) else []
        starts = [statement.lineno for statement in body]
        names = set()
        for match in _GROWTH.finditer(self.data):
            index = bisect.bisect_right(starts, self.line(match.start())) - 1
            if index >= 0 and isinstance(body[index], ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                name = _LAST_WORD.search(self.data, max(0, match.start() - _LONGEST_NAME), match.start())
                names.add(name[0].decode() if name else "")
        return frozenset(names)


class Source:
    """A file on one side. Its `words` are the names through which it may declare; a line that has one is hot."""

    def __init__(self, path: str, text: Text) -> None:
        self.path, self.text = path, text
        self.words: set[str] = set()
        self._hot_lines: list[int] = []

    def heat(self, words: Iterable[str]) -> bool:
        """Add words, and say whether that made more lines hot."""
        fresh = set(words) - self.words
        self.words |= fresh
        lines = {self.text.line(offset) for word in fresh for offset in self.text.offsets(word)}
        before = len(self._hot_lines)
        self._hot_lines = sorted(lines.union(self._hot_lines))
        return len(self._hot_lines) > before

    def is_hot(self, node: ast.stmt | ast.expr) -> bool:
        return self.has_hot_line(node.lineno, node.end_lineno or node.lineno)

    def has_hot_line(self, first: int, last: int) -> bool:
        index = bisect.bisect_left(self._hot_lines, first)
        return index < len(self._hot_lines) and self._hot_lines[index] <= last


def complaint(error: SyntaxError) -> str:
    version = ".".join(map(str, sys.version_info[:3]))
    return f"Python {version} cannot parse this file: {error.msg}"
