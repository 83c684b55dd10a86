"""Blanks out comments, literals and directives, so that the code between them can be searched without tokenising."""

from __future__ import annotations

import re
from typing import NamedTuple

DIRECTIVE = "\x01"
FILLER = "\x02"

# Every branch starts with a plain character, which lets `re` skip ahead quickly, and runs to the end of the line or
# file when it is not closed, so that no text is scanned twice.
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_RAW_OPENING = r'"(?<=R")(?:(?<!\wR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\"]{0,16})\('
_RAW_STRING = rf'{_RAW_OPENING}.*?(?:\)\1"|\Z)'
_STRING = r'"(?:[^"\\\n]++|\\[^\n])*+"?'
_CHARACTER = r"'(?:(?<=\bu8')|(?<![0-9a-fA-F]')|(?![0-9a-fA-F]))(?:[^'\\\n]|\\[^\n]){1,10}+'"
_JINJA = r"\{(?:%.*?(?:%\}|\Z)|#.*?(?:#\}|\Z))"
_DIRECTIVE = rf"""#(?:[^\n/"']++|{_COMMENT}|{_RAW_OPENING}.*?(?:\)\2"|\Z)|{_STRING}|{_CHARACTER}|[/'])*"""
_INERT = f"{_COMMENT}|{_RAW_STRING}|{_STRING}|{_CHARACTER}"
_IN_DIRECTIVE = re.compile(_INERT, re.DOTALL)
_IN_FILE = re.compile(f"{_INERT}|{_JINJA}|{_DIRECTIVE}", re.DOTALL)


class Masked(NamedTuple):
    """`code` is as long as the text. A literal keeps its first character, and a directive becomes `DIRECTIVE`."""

    code: str
    directives: list[tuple[int, str]]
    unterminated: list[tuple[int, str]]


def mask(text: str, *, in_directive: bool = False) -> Masked:
    directives: list[tuple[int, str]] = []
    unterminated: list[tuple[int, str]] = []

    def blank(match: re.Match[str]) -> str:
        piece = match[0]
        if piece[0] == "#":
            directives.append((match.start(), piece))
            return DIRECTIVE.ljust(len(piece))
        if problem := _unterminated(piece, match[1]):
            unterminated.append((match.start(), problem))
        if piece[0] == "/" or piece.startswith("{#"):
            return " " * len(piece)
        return piece[0].replace("{", "%").ljust(len(piece), FILLER)

    return Masked((_IN_DIRECTIVE if in_directive else _IN_FILE).sub(blank, text), directives, unterminated)


def _unterminated(piece: str, delimiter: str | None) -> str | None:
    if delimiter is not None:
        return None if piece.endswith(f'){delimiter}"') else "raw string"
    if piece[0] == '"':
        inside = piece[1:-1]
        escaped = (len(inside) - len(inside.rstrip("\\"))) % 2
        return None if len(piece) > 1 and piece[-1] == '"' and not escaped else "string"
    if piece.startswith("/*"):
        return None if piece.endswith("*/", 2) else "comment"
    if piece[0] == "{":
        return None if piece.endswith(piece[1] + "}", 2) else "template tag"
    return None
