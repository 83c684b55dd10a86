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
# No more of a statement than this is searched for one place in it. A huge one would otherwise take quadratic time.
LONGEST_STATEMENT = 4000
# A word with this many blanks before it is taken to start its line.
_DEEPEST_INDENT = 80
_OPENER_OF = dict(zip(b")]}", b"([{", strict=True))


def ends_midway(text: bytes) -> bool:
    """Whether it seems to end inside a string, or with a backslash."""
    return bool(text.count(b'"""') % 2 or text.count(b"'''") % 2 or text.endswith(b"\\"))


def starts_a_statement(data: bytes, offset: int) -> bool:
    """Whether the keyword at the offset seems to. In a sentence, such a word mostly follows another."""
    before = data[max(0, offset - _DEEPEST_INDENT) : offset].rstrip(b" \t\f")
    return before[-1:] in (b"", b"\n", b":", b";")


def rest_of_statement(data: bytes, start: int) -> bytes:
    """Whole lines, until as many brackets have been closed as opened."""
    text = b""
    for line in _LINE.findall(data, start, start + LONGEST_STATEMENT):
        text += line
        if sum(map(text.count, b"([{")) <= sum(map(text.count, b")]}")):
            break
    return text


def opening_bracket(data: bytes, closing: int) -> int:
    """The offset of the bracket that the one at `closing` closes. If none is near, it is `closing` itself."""
    left, right = _OPENER_OF[data[closing]], data[closing]
    earliest = max(0, closing - LONGEST_STATEMENT)
    end, unopened = closing, 1
    while (start := data.rfind(left, earliest, end)) >= 0:
        unopened += data.count(right, start, end) - 1
        if unopened == 0:
            return start
        end = start
    return closing
