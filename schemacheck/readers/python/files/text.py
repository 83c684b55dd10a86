"""One Python file: what searching its bytes tells, and its syntax tree when that is needed."""

from __future__ import annotations

import ast
import bisect
import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property

from schemacheck.byte_search import holds, offsets_of
from schemacheck.readers.python.files import growth, parsing
from schemacheck.readers.python.files.layout import (
    BLANKS,
    DOT,
    LONGEST_STATEMENT,
    NAME,
    START_OF_NAME,
    find_imports,
    follows_dot,
    rest_of_statement,
)
from schemacheck.readers.python.files.outline import Outline, outline_of
from schemacheck.readers.python.if_tests import IfTests

WORD = re.compile(NAME)
_STAR_IMPORT = re.compile(rb"(?=[fi])(?:\bfrom ([\w.]++) )?import[\s\\]*+\*")
_CALL_OR_KEYWORD = re.compile(rb"%s\(|=|[\"']" % BLANKS)
_ATTRIBUTE_CALL = re.compile(rb"attr%s\(" % BLANKS)
_LISTED_NAMES = rb"\b((?>[\w\x80-\xff, \t\f]++|\\\n)++)"
_LAST_DOTTED_NAME = re.compile(rb"%s(?<!\.)(%s)\.(?>%s\.)*+\Z" % (START_OF_NAME, NAME, NAME))
_SYS_PATH_CHANGE = re.compile(rb"sys%spath\b|addsitedir\b" % DOT)
_COMMENT = re.compile(rb"""[^"'#]*+#(?!.*["']{3})""")
# In code, only a keyword can follow a name.
_NEXT_WORD_OF_SENTENCE = re.compile(rb" (?!(?:as|if|else|and|or|not|in|is|for|import|async)\b)[a-zA-Z]")
_QUOTES = (b'"', b"'")
_LONGEST_NAME = 100
_SEARCHES_BEFORE_LISTING = 50


class Text:
    """Facts that follow from a file's bytes alone, so that both sides of a comparison can share them.

    Searching bytes is far cheaper than parsing, so most files are ruled out here and never parsed.
    """

    def __init__(self, data: bytes) -> None:
        self.data = data
        # Whether the reading of another file has run it.
        self.is_imported = False
        self._offsets: dict[str, tuple[int, ...]] = {}
        self._contained: dict[tuple[bytes, ...], bool] = {}

    def offsets(self, word: str) -> tuple[int, ...]:
        """Where the word stands, not counting longer words that contain it."""
        if word not in self._offsets:
            self._offsets[word] = tuple(self._search(word.encode()))
        return self._offsets[word]

    def has_word(self, word: str) -> bool:
        """A file that many others ask about, each for a word of its own, is not searched for each."""
        if len(self._offsets) < _SEARCHES_BEFORE_LISTING:
            return bool(self.offsets(word))
        return word.encode() in self._all_words

    def may_hold(self, name: str) -> bool:
        """Whether another file may be able to import the name from this one."""
        return self.has_word(name) or self.has_star_import

    @cached_property
    def _all_words(self) -> frozenset[bytes]:
        return frozenset(WORD.findall(self.data))

    def _search(self, word: bytes) -> Iterator[int]:
        data = self.data
        for start in offsets_of(data, word):
            end = start + len(word)
            continues_left = start > 0 and WORD.match(data, start - 1, start)
            if not continues_left and not WORD.match(data, end, end + 1):
                yield start

    def offsets_in_code(self, word: str) -> list[int]:
        """The same, less the places where the word is surely in a comment, a sentence, a path or a plain string."""
        starts = self.offsets(word)
        if not starts:
            return []
        return [start for start in starts if not self._is_prose(start, start + len(word.encode()))]

    def line_up_to(self, offset: int) -> bytes:
        """Of a very long line, only the end."""
        return self.data[max(0, offset - 2 * _LONGEST_NAME) : offset].rpartition(b"\n")[2]

    def _is_prose(self, start: int, end: int) -> bool:
        before = self.line_up_to(start)
        if before.endswith(_QUOTES) and self.data.startswith(_QUOTES, end):
            # A string that is only this word is code if it names an attribute, or a key of `**options`.
            return not self._may_name_attribute(start) and not self.data.startswith((b":", b"]"), end + 1)
        if before.endswith(b"/") and self.data.startswith((b"/", b".py"), end):
            return True
        return bool(_COMMENT.match(before) or _NEXT_WORD_OF_SENTENCE.match(self.data, end))

    def _may_name_attribute(self, offset: int) -> bool:
        """Whether a `getattr(` or the like stands earlier in the statement, which may have several lines."""
        calls = _ATTRIBUTE_CALL.finditer(self.data, max(0, offset - LONGEST_STATEMENT), offset)
        return any(offset < call.start() + len(rest_of_statement(self.data, call.start())) for call in calls)

    def takes(self, name: str) -> bool:
        """Whether the file may get `name` from another of the project: by importing it, or from a module."""
        starts = self.offsets(name)
        if not starts:
            return False
        if name.encode() in self.import_words or self.has_star_import:
            return True
        return any(self._follows_project_module(start) for start in starts)

    def needs_star_for(self, name: str) -> bool:
        """Whether it never imports the name, nor takes it from anything. Only `import *` could then bring it."""
        if name.encode() in self.import_words:
            return False
        for start in self.offsets_in_code(name):
            if self.data.endswith(_QUOTES, 0, start) or follows_dot(self.data, start):
                return False
        return True

    def _follows_project_module(self, offset: int) -> bool:
        if not follows_dot(self.data, offset):
            return False
        dotted_name = _LAST_DOTTED_NAME.search(self.data, max(0, offset - 2 * _LONGEST_NAME), offset)
        if dotted_name is None or follows_dot(self.data, dotted_name.start()):
            # It follows a call or a subscript, which may give a module, or there is a blank at some dot.
            return True
        root = dotted_name[1]
        is_from_outside = root == b"torch" or root.decode(errors="replace") in sys.stdlib_module_names
        return root in self.import_words and not is_from_outside

    def uses(self, name: str) -> bool:
        """Whether `name` is taken, called or given as a keyword. A word of prose is none of these."""
        size = len(name.encode())
        for start in self.offsets(name):
            if follows_dot(self.data, start) or _CALL_OR_KEYWORD.match(self.data, start + size):
                return True
        return self.takes(name)

    @cached_property
    def import_words(self) -> frozenset[bytes]:
        """Every word of every import statement, and `*` if there is a star import."""
        words: set[bytes] = set()
        for match in find_imports(self.data):
            before = self.data[max(0, match.start() - 3 * _LONGEST_NAME) : match.start()]
            start_of_statement = before.replace(b"\\\n", b" ").rpartition(b"\n")[2]
            words.update(WORD.findall(start_of_statement + b"import " + match[1]))
            if match[1].startswith(b"*"):
                words.add(b"*")
        return frozenset(words)

    @property
    def has_star_import(self) -> bool:
        return b"*" in self.import_words

    @property
    def starred_modules(self) -> list[str]:
        """The module of each `import *`, with its leading dots. It is empty where the layout is unusual."""
        if not self.has_star_import:
            return []
        return [module.decode() for module in _STAR_IMPORT.findall(self.data)]

    @cached_property
    def sys_path_words(self) -> frozenset[str]:
        """The words with which the file extends `sys.path`. The name of the folder is usually among them."""
        likely = [*offsets_of(self.data, b"sys"), *offsets_of(self.data, b"addsitedir")]
        starts = [start for start in likely if _SYS_PATH_CHANGE.match(self.data, start)]
        changes = b" ".join(rest_of_statement(self.data, start) for start in starts)
        return frozenset(word.decode(errors="replace") for word in WORD.findall(changes))

    @cached_property
    def syntax(self) -> ast.Module | SyntaxError:
        try:
            return parsing.parse(self.data)
        except SyntaxError as error:
            return error

    @property
    def words(self) -> str:
        """The text less its layout, for a file that does not parse."""
        return " ".join(parsing.decode(self.data).split())

    @cached_property
    def outline(self) -> Outline:
        syntax = self.syntax
        if isinstance(syntax, SyntaxError):
            return Outline(ast.Module([], []), {})
        if self.declared_global:
            return Outline(syntax, {})
        return outline_of(syntax)

    @cached_property
    def if_tests(self) -> IfTests:
        syntax = self.syntax
        return IfTests(syntax if isinstance(syntax, ast.Module) else ast.Module([], []), sees_functions=True)

    def forget_syntax(self) -> None:
        """Free the tree. It is parsed again if it is needed again. That of an imported file will be, so it stays."""
        if not self.is_imported:
            for name in ("syntax", "outline", "if_tests"):
                vars(self).pop(name, None)

    def syntax_if_parsed(self) -> ast.Module | None:
        """The tree, if some reader has needed it already."""
        syntax = vars(self).get("syntax")
        return syntax if isinstance(syntax, ast.Module) else None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.data))]

    def line(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def callee_at(self, line: int, column: int) -> str:
        """What is written from a place up to the next bracket or line end."""
        start = self._line_starts[min(line, len(self._line_starts)) - 1] + column
        return re.split(rb"[(\n]", self.data[start : start + _LONGEST_NAME])[0].decode(errors="replace")

    def contains_any(self, pieces: tuple[bytes, ...]) -> bool:
        if pieces not in self._contained:
            self._contained[pieces] = any(holds(self.data, piece) for piece in pieces)
        return self._contained[pieces]

    @cached_property
    def declared_global(self) -> frozenset[str]:
        """Module-level names that a function may assign."""
        return self._names_after(b"global", self._is_comment)

    @cached_property
    def declared_global_as_earlier(self) -> frozenset[str]:
        return self._names_after(b"global", _no_comments)

    @cached_property
    def declared_nonlocal(self) -> frozenset[str]:
        """Variables of a function that another may assign."""
        return self._names_after(b"nonlocal", self._is_comment)

    def _names_after(self, keyword: bytes, is_comment: Callable[[int], bool]) -> frozenset[str]:
        statements = re.finditer(keyword + _LISTED_NAMES, self.data)
        listed = b" ".join(found[1] for found in statements if not is_comment(found.start()))
        return frozenset(word.decode(errors="replace") for word in WORD.findall(listed))

    @cached_property
    def grown_in_functions(self) -> frozenset[str]:
        """Names of containers that a function adds to."""
        return self._grown_in_functions(self._is_comment)

    @cached_property
    def grown_in_functions_as_earlier(self) -> frozenset[str]:
        return self._grown_in_functions(_no_comments)

    def _grown_in_functions(self, is_comment: Callable[[int], bool]) -> frozenset[str]:
        if not isinstance(self.syntax, ast.Module):
            return frozenset()
        return growth.grown_in_functions(self.data, self.syntax, self.line, is_comment)

    def _is_comment(self, offset: int) -> bool:
        return _COMMENT.match(self.line_up_to(offset)) is not None


def _no_comments(offset: int) -> bool:
    """The earlier release took a comment for code, which shows in the digests of its snapshots."""
    return False


class TextCache:
    """One `Text` for each content, so that a file that two sides share is searched and parsed once."""

    def __init__(self) -> None:
        self._texts: dict[bytes, Text] = {}

    def text_of(self, data: bytes) -> Text:
        if data not in self._texts:
            self._texts[data] = Text(data)
        return self._texts[data]
