"""Blanks out comments, literals and directives, so that the code between them can be searched without tokenising."""

from __future__ import annotations

import re

from msgspec import Struct

# What stands in masked code for a whole directive, and for the inside of a literal.
DIRECTIVE = "\x01"
FILLER = "\x02"

# Every branch starts with a plain character, which lets `re` skip ahead quickly, and runs to the end of the line or
# file when it is not closed, so that no text is scanned twice.
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_RAW_OPENING = r'"(?<=R")(?:(?<!\wR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\"]{0,16})\('
_RAW_STRING = rf'{_RAW_OPENING}.*?(?:\)\1"|\Z)'
_STRING = r'"(?>[^"\\\n]++|\\[^\n])*+"?'
# The lookarounds tell a character from a digit separator, as in 1'000.
_CHARACTER = r"'(?:(?<=\bu8')|(?<![0-9a-fA-F]')|(?![0-9a-fA-F]))(?>[^'\\\n]|\\[^\n]){1,10}+'"
_JINJA = r"\{(?:%.*?(?:%\}|\Z)|#.*?(?:#\}|\Z))"
_DIRECTIVE = rf"""#(?:[^\n/"']++|{_COMMENT}|{_RAW_OPENING}.*?(?:\)\2"|\Z)|{_STRING}|{_CHARACTER}|[/'])*"""
_INERT = f"{_COMMENT}|{_RAW_STRING}|{_STRING}|{_CHARACTER}"
_IN_DIRECTIVE = re.compile(_INERT, re.DOTALL)
# One match for a whole paragraph of `//` lines is quicker than one for each.
_PARAGRAPH = r"//[^\n]*+(?>\s++//[^\n]*+)*+"
_IN_FILE = re.compile(f"{_PARAGRAPH}|{_INERT}|{_JINJA}|{_DIRECTIVE}", re.DOTALL)


class Excerpt(Struct, frozen=True):
    offset: int
    text: str


class Flaw(Struct, frozen=True, order=True):
    """Why a file does not parse, and where."""

    offset: int
    description: str


class Masked(Struct, frozen=True):
    # As long as the text. A literal keeps its first character, and a directive becomes `DIRECTIVE`.
    code: str
    directives: list[Excerpt]
    # Jinja's `{% ... %}`.
    template_tags: list[Excerpt]
    flaws: list[Flaw]


def mask(text: str, *, in_directive: bool = False) -> Masked:
    directives: list[Excerpt] = []
    template_tags: list[Excerpt] = []
    flaws: list[Flaw] = []

    def blank(match: re.Match[str]) -> str:
        piece = match[0]
        if piece.startswith("//"):
            return " " * len(piece)
        if piece[0] == "#":
            directives.append(Excerpt(match.start(), piece))
            return DIRECTIVE.ljust(len(piece))
        if kind := _unterminated_kind(piece, raw_delimiter=match[1]):
            flaws.append(Flaw(match.start(), f"unterminated {kind}"))
        if piece.startswith(("/", "{#")):
            return " " * len(piece)
        if piece[0] == "{":
            template_tags.append(Excerpt(match.start(), piece))
            # The brace must go, or it would be counted as one of C++.
            return "%".ljust(len(piece), FILLER)
        return piece[0].ljust(len(piece), FILLER)

    pattern = _IN_DIRECTIVE if in_directive else _IN_FILE
    return Masked(pattern.sub(blank, text), directives, template_tags, flaws)


def _unterminated_kind(piece: str, raw_delimiter: str | None) -> str | None:
    """What kind of thing the piece is, if it was never closed."""
    if raw_delimiter is not None:
        kind, is_closed = "raw string", piece.endswith(f'){raw_delimiter}"')
    elif piece[0] == '"':
        kind, is_closed = "string", _is_closed_string(piece)
    elif piece.startswith("/*"):
        kind, is_closed = "comment", piece.endswith("*/", 2)
    elif piece[0] == "{":
        kind, is_closed = "template tag", piece.endswith(piece[1] + "}", 2)
    else:
        return None
    return None if is_closed else kind


def _is_closed_string(piece: str) -> bool:
    inside = piece[1:-1]
    final_backslashes = len(inside) - len(inside.rstrip("\\"))
    return len(piece) > 1 and piece[-1] == '"' and final_backslashes % 2 == 0
