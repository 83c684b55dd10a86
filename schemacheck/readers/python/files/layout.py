"""The ways in which one statement may be laid out. Searches of bytes share these, so that no layout hides a name."""

from __future__ import annotations

import re

# Within one statement, outside brackets.
BLANKS = rb"(?>[ \t\f]++|\\\n)*+"
# Inside brackets, where lines may end and have comments. The limit keeps a search in a long comment quick.
GAP = rb"[\s\\]*+(?>#.*+\s++){0,8}+"
DOT = GAP + rb"\." + GAP
# Any byte that is not ASCII is taken for part of a letter.
NAME = rb"[\w\x80-\xff]++"
# The rest of a line, with the lines that backslashes join to it.
REST_OF_LINE = rb"(?>.*\\\n)*+.*+"
# The names of an import in brackets, up to the closing one.
NAMES_IN_BRACKETS = rb"\((?>[^)#]++|#.*+)*+"
_STRING = rb'''"""(?>[^"\\]++|\\[\s\S]|"(?!""))*+"""|"(?>[^"\\\n]++|\\[\s\S])*+"'''
STRING_OR_COMMENT = rb"%s|%s|#.*+" % (_STRING, _STRING.replace(b'"', b"'"))

_LINE = re.compile(REST_OF_LINE + rb"\n?")
_LONGEST_STATEMENT = 1000
_OPENER_OF = dict(zip(b")]}", b"([{", strict=True))


def rest_of_statement(data: bytes, start: int) -> bytes:
    """Whole lines, until as many brackets have been closed as opened."""
    text = b""
    for line in _LINE.findall(data, start, start + _LONGEST_STATEMENT):
        text += line
        if sum(map(text.count, b"([{")) <= sum(map(text.count, b")]}")):
            break
    return text


def opening_bracket(data: bytes, closing: int) -> int:
    """The offset of the bracket that the one at `closing` closes. If none is near, it is `closing` itself."""
    left, right = _OPENER_OF[data[closing]], data[closing]
    earliest = max(0, closing - _LONGEST_STATEMENT)
    start = data.rfind(left, earliest, closing)
    while start >= 0 and data.count(left, start, closing) <= data.count(right, start, closing):
        start = data.rfind(left, earliest, start)
    return closing if start < 0 else start
