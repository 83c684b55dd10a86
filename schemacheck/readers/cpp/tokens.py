"""Tokens, where they stand, and the text that they spell."""

from __future__ import annotations

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from schemacheck.readers.cpp.masking import FILLER

# Directives stay among the tokens as marks, so that every arm of a conditional is read in one pass.
IF, ELIF, ELSE, ENDIF, INCLUDE, STOP = "#if ", "#elif ", "#else", "#endif", "#include ", "#stop"
NEXT_ARM = (ELIF, ELSE)
CONDITIONALS = (IF, ELIF, ELSE, ENDIF)

# Starts the one token that stands for a macro with conflicting definitions, and separates the words inside it.
CONFLICT = "\0"

OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")

_TOKEN = re.compile(
    rf"""(\s*+)((?:(?:u8|[uUL])?R?"|['%]){FILLER}*+|\d(?:[\w.]|'\w)*+|[\w$]++|::|->|\#\#|\.\.\.|[+=!]=|\S|\Z)"""
)
_ESCAPE = r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[0-7]{1,3}|.)"
_ESCAPED = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class Origin:
    """Turns an offset in a file, counted once continued lines are joined, into a line number."""

    def __init__(self, path: str, text: str, joins: Sequence[int] = ()) -> None:
        self.path, self._text, self._joins = path, text, joins

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self._text.split("\n")))

    def line(self, offset: int) -> int:
        return 1 + bisect_right(self._line_ends, offset) + bisect_left(self._joins, offset + 1)


class Token(NamedTuple):
    """A tuple rather than an attrs value, because a run makes tens of thousands."""

    text: str
    origin: Origin
    offset: int
    spaced: bool = False
    built: bool = False  # It comes from a macro's body, and stands where the macro was used.
    final: bool = False  # It names a macro inside that macro's own expansion, and is never expanded.
    unset: tuple[str, ...] = ()  # What was pasted or quoted into it and looks like a macro with no value.

    @property
    def line(self) -> int:
        return self.origin.line(self.offset)


def tokenize(text: str, code: str, origin: Origin, start: int, end: int) -> list[Token]:
    """The tokens of `text[start:end]`, given its masked `code`."""
    tokens = []
    for blank, word in _TOKEN.findall(code, start, end):
        if word:
            offset = start + len(blank)
            start = offset + len(word)
            spelt = text[offset:start] if word[-1] == FILLER else word
            tokens.append(Token(spelt, origin, offset, blank != ""))
    return tokens


def text_at(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].text if 0 <= index < len(tokens) else ""


def is_string(text: str) -> bool:
    return len(text) > 1 and text[-1] == '"' and text[0] in '"uULR'


def looks_like_macro(text: str) -> bool:
    return len(text) > 1 and text.isupper() and text.isidentifier() and text[0] != "_"


def unset_macros(token: Token) -> tuple[str, ...]:
    return token.unset or ((token.text,) if looks_like_macro(token.text) else ())


def string_value(literal: str) -> str:
    prefix, _, inside = literal[:-1].partition('"')
    if prefix.endswith("R"):
        delimiter, _, rest = inside.partition("(")
        return rest[: -len(delimiter) - 1]
    return re.sub(_ESCAPE, _unescape, inside) if "\\" in inside else inside


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    if len(escape) > 1:
        return chr(int(escape[1:], 16)).encode(errors="replace").decode()
    return _ESCAPED.get(escape, escape)


def spell(tokens: Iterable[Token]) -> str:
    return " ".join([token.text for token in tokens]).replace(CONFLICT, " ")


def shortened(spelling: str) -> str:
    """A spelling of bounded length, for one that becomes part of others. It still changes when any part does."""
    if len(spelling) <= 200:
        return spelling
    return f"{spelling[:160]}... {len(spelling)}:{zlib.crc32(spelling.encode()):08x}"
