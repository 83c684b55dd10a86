"""Tokens, where they stand, and the text that they spell."""

from __future__ import annotations

import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.cpp.language.masking import FILLER

# Directives stay among the tokens as marks, so that every arm of a conditional is read in one pass.
IF, ELIF, ELSE, ENDIF, INCLUDE = "#if ", "#elif ", "#else", "#endif", "#include "
NEXT_ARM = (ELIF, ELSE)
CONDITIONALS = (IF, ELIF, ELSE, ENDIF)
# Stands in an arm of a conditional where the bracket that is being read closes.
STOP = "#stop"

# Starts the one token that stands for a macro with conflicting definitions, and separates the words inside it.
CONFLICT = "\0"

# Sets the name of a Jinja variable apart from those of C++.
TEMPLATE_NAME = "{{"

OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")
# What each bracket adds to the depth of nesting.
DEPTH_CHANGE = dict.fromkeys(OPENERS, 1) | dict.fromkeys(CLOSERS, -1)

WORD = re.compile(r"[\w$]+")
_ONLY_WORDS = bytes(byte if WORD.match(chr(byte)) else ord(" ") for byte in range(256))
_TOKEN = re.compile(
    rf"""(\s*+)((?:(?:u8|[uUL])?R?"|['%]){FILLER}*+|\d(?>[\w.]|'\w)*+|[\w$]++|::|->|\#\#|\.\.\.|[+=!]=|\S|\Z)"""
)
_ESCAPE = r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[0-7]{1,3}|.)"
_ESCAPED = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_LONGEST_SPELLING = 200
# Line breaks are counted in blocks of this many characters. Few places are asked about, so listing them all is slower.
_BLOCK_LENGTH = 2048
# Python's "surrogateescape" reads the byte B as the character 0xDC00 + B, which cannot be printed or hashed.
_STRAY_BYTE_TO_PRIVATE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(128, 256)}
_PRIVATE_TO_STRAY_BYTE = {private: stray for stray, private in _STRAY_BYTE_TO_PRIVATE.items()}
_STRAY_BYTE_TO_OCTAL = {0xDC00 + byte: f"\\{byte:o}" for byte in range(128, 256)}


class LineMap:
    """Turns an offset in a file, counted once continued lines are joined, into a line number."""

    def __init__(self, path: str, text: str, joins: Sequence[int] = ()) -> None:
        self.path = path
        self._text = text
        self._joins = joins

    @cached_property
    def _breaks_before_block(self) -> list[int]:
        starts = range(0, len(self._text), _BLOCK_LENGTH)
        in_each_block = [self._text.count("\n", start, start + _BLOCK_LENGTH) for start in starts]
        return list(accumulate(in_each_block, initial=0))

    def line(self, offset: int) -> int:
        block = min(offset, len(self._text)) // _BLOCK_LENGTH
        breaks = self._breaks_before_block[block] + self._text.count("\n", block * _BLOCK_LENGTH, offset)
        return 1 + breaks + bisect_left(self._joins, offset + 1)


class Token(Struct, frozen=True):
    text: str
    origin: LineMap
    offset: int
    # White space comes before it.
    spaced: bool = False
    # It comes from a macro's body, and stands where the macro was used.
    from_macro: bool = False
    # It names a macro inside that macro's own expansion, and so is never expanded.
    is_final: bool = False
    # What was pasted or quoted into it and looks like a macro with no value.
    unset_macros: tuple[str, ...] = ()
    # The macros given by the build whose values went into it.
    build_macros: tuple[str, ...] = ()
    # The builds in which the preprocessor keeps it. For the mark of a conditional, that arm's own test.
    condition: Condition = ALWAYS

    @property
    def path(self) -> str:
        return self.origin.path

    @property
    def line(self) -> int:
        return self.origin.line(self.offset)


def tokenize(text: str, code: str, origin: LineMap, start: int, end: int) -> list[Token]:
    """The tokens of `text[start:end]`, given its masked `code`."""
    tokens = []
    position = start
    for blank, word in _TOKEN.findall(code, start, end):
        if not word:
            continue
        offset = position + len(blank)
        position = offset + len(word)
        if word[-1] == FILLER:
            word = text[offset:position]
        tokens.append(Token(word, origin, offset, blank != ""))
    return tokens


def words_in(text: str) -> list[str]:
    """Each match of `WORD`. For ASCII, blanking all else is several times quicker than matching."""
    if text.isascii():
        return text.encode().translate(_ONLY_WORDS).decode().split()
    return WORD.findall(text)


def text_at(tokens: Sequence[Token], index: int) -> str:
    """The token's text, or "" beyond either end."""
    return tokens[index].text if 0 <= index < len(tokens) else ""


def texts_of(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple([token.text for token in tokens])


def has_marks(tokens: Iterable[Token]) -> bool:
    return "#" in [token.text[0] for token in tokens]


def has_whole_conditionals(tokens: Sequence[Token]) -> bool:
    depth = 0
    for token in tokens:
        if token.text.startswith(IF):
            depth += 1
        elif token.text.startswith(CONDITIONALS) and depth == 0:
            return False
        elif token.text == ENDIF:
            depth -= 1
    return depth == 0


def names_in(tokens: Sequence[Token]) -> frozenset[str]:
    """The identifiers but the standard library's. Those inside Jinja's tags start with `TEMPLATE_NAME`."""
    names = set()
    for index, token in enumerate(tokens):
        if token.text.isidentifier():
            before = (text_at(tokens, index - 2), text_at(tokens, index - 1))
            if before == ("{", "{"):
                names.add(TEMPLATE_NAME + token.text)
            if before != ("std", "::"):
                names.add(token.text)
        elif token.text.startswith(CONFLICT):
            names.update(conflict_words(token))
        elif "{{" in token.text or "{%" in token.text:
            for tag in re.findall(r"\{[{%][^}]*", token.text):
                names.update(TEMPLATE_NAME + word for word in words_in(tag))
    return frozenset(names)


def is_string(text: str) -> bool:
    return len(text) > 1 and text[-1] == '"' and text[0] in '"uULR'


def looks_like_macro(text: str) -> bool:
    return len(text) > 1 and text.isupper() and text.isidentifier() and text[0] != "_"


def unset_macros_in(token: Token) -> tuple[str, ...]:
    if not token.unset_macros and looks_like_macro(token.text):
        return (token.text,)
    return token.unset_macros


def conflict_words(token: Token) -> list[str]:
    """For a token that starts with `CONFLICT`: the macro's name, and then the words of all its definitions."""
    return token.text.lstrip(CONFLICT).split(CONFLICT)


def decode(content: bytes) -> str:
    """Each byte that is not UTF-8 becomes a private character of its own, so that no two read alike."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode(errors="surrogateescape").translate(_STRAY_BYTE_TO_PRIVATE)


def string_value(literal: str) -> str:
    """Bytes that are not UTF-8 come out as octal escapes, which a schema can hold."""
    prefix, _, value = literal[:-1].partition('"')
    if prefix.endswith("R"):
        delimiter, _, rest = value.partition("(")
        value = rest[: -len(delimiter) - 1]
    elif "\\" in value:
        value = re.sub(_ESCAPE, _unescape, value)
    if value.isascii():
        return value
    # Escapes may spell the bytes of one character, as in "\xc3\xa9".
    content = value.translate(_PRIVATE_TO_STRAY_BYTE).encode(errors="surrogateescape")
    return content.decode(errors="surrogateescape").translate(_STRAY_BYTE_TO_OCTAL)


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape[0] in "01234567":
        return decode(bytes([int(escape, 8) % 256]))
    if len(escape) == 1:
        return _ESCAPED.get(escape, escape)
    if escape[0] == "x":
        return decode(bytes([int(escape[1:], 16)]))
    return chr(int(escape[1:], 16)).encode(errors="replace").decode()


def spell(tokens: Iterable[Token]) -> str:
    """The tokens with no trace of layout."""
    return " ".join([token.text for token in tokens]).replace(CONFLICT, " ")


def as_written(tokens: Iterable[Token]) -> str:
    """The tokens with a space only where the source has one."""
    return "".join([f" {token.text}" if token.spaced else token.text for token in tokens]).lstrip()


def shortened(spelling: str) -> str:
    """A spelling of bounded length, for one that becomes part of others. It still changes when any part does."""
    if len(spelling) <= _LONGEST_SPELLING:
        return spelling
    return f"{spelling[:160]}... {len(spelling)}:{zlib.crc32(spelling.encode()):08x}"
