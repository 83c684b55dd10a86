"""The ways in which one statement may be laid out. Searches of bytes share these, so that no layout hides a name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from schemacheck.byte_search import offsets_of

# Within one statement, outside brackets.
BLANKS = rb"(?>[ \t\f]++|\\\n)*+"
# Inside brackets, where lines may end and have comments. The limit keeps a search in a long comment quick.
GAP = rb"[\s\\]*+(?>#.*+\s++){0,8}+"
DOT = GAP + rb"\." + GAP
# Any byte that is not ASCII is taken for part of a letter.
NAME = rb"[\w\x80-\xff]++"
ATTRIBUTES = rb"(?>%s%s)*+" % (DOT, NAME)
START_OF_NAME = rb"(?<![\w\x80-\xff])"
# The word `import`, with a group for the names after it, up to their closing bracket if they have one. The match itself
# ends at the word, so one in a comment never swallows a statement that follows.
IMPORT = rb"import\b(?=%s(\((?>[^()#]++|#.*+)*+|(?>[\w\x80-\xff \t\f,.*]++|\\\n)*+))" % BLANKS
_DOUBLE_QUOTED = rb'''"""(?>[^"\\]++|\\[\s\S]|"(?!""))*+"""|"(?>[^"\\\n]++|\\[\s\S])*+"'''
_STRING = _DOUBLE_QUOTED + b"|" + _DOUBLE_QUOTED.replace(b'"', b"'")
STRING_OR_COMMENT = _STRING + rb"|#.*+"
# Up to the next bracket or line break that is code. A quote that is never closed takes the rest of its line.
NEXT_MARK = re.compile(rb"""(?>[^()\[\]{}\n"'#\\]++|%s|\\\n?|["'].*+)*+([()\[\]{}\n]|\Z)""" % STRING_OR_COMMENT)
OPENERS, CLOSERS = frozenset({b"(", b"[", b"{"}), frozenset({b")", b"]", b"}"})

_IMPORT = re.compile(IMPORT)
_IMPORT_AND_BRACKET = re.compile(rb"import%s\(" % BLANKS)
_CODE_OF_A_LINE = re.compile(rb"""(?>[^"'#]++|%s|["'])*+""" % _STRING)
# No more of a statement than this is searched for one place in it. A huge one would otherwise take quadratic time.
LONGEST_STATEMENT = 4000
# A word with this many blanks before it is taken to start its line.
_DEEPEST_INDENT = 80
_OPENER_OF = dict(zip(b")]}", b"([{", strict=True))


def ends_midway(text: bytes) -> bool:
    """Whether it seems to end inside a string, or with a backslash."""
    return bool(text.count(b'"""') % 2 or text.count(b"'''") % 2 or text.endswith(b"\\"))


def ends_in_comment_line(text: bytes) -> bool:
    """Whether its last line starts with `#`. One that closes a long string was inside it, and is no comment."""
    line = text.rpartition(b"\n")[2].lstrip()
    return line.startswith(b"#") and not ends_midway(line)


def find_imports(data: bytes) -> Iterator[re.Match[bytes]]:
    """Each match of `IMPORT`, less most of those in comments. A plain search for it can take quadratic time."""
    searched_up_to = 0
    for start in offsets_of(data, b"import"):
        # A list of names ends at any bracket in code. So one that an earlier list has passed is in a comment.
        opening = _IMPORT_AND_BRACKET.match(data, start)
        if opening and opening.end() <= searched_up_to:
            continue
        if ends_in_comment_line(data[max(0, start - LONGEST_STATEMENT) : start]):
            continue
        if found := _IMPORT.match(data, start):
            searched_up_to = max(searched_up_to, found.end(1))
            yield found


def byte_before(data: bytes, offset: int) -> bytes:
    """The last one on the same line that is no blank. It is empty at the start of a line."""
    return data[max(0, offset - _DEEPEST_INDENT) : offset].rstrip(b" \t\f")[-1:].strip(b"\n")


def follows_dot(data: bytes, offset: int) -> bool:
    """Whether the last code before the offset is a dot. Blanks, line breaks and comments may stand between."""
    if last := byte_before(data, offset):
        return last == b"."
    earliest = max(0, offset - LONGEST_STATEMENT)
    end = data.rfind(b"\n", earliest, offset)
    while end >= 0:
        start = data.rfind(b"\n", earliest, end)
        before_comment: bytes = _CODE_OF_A_LINE.findall(data, max(earliest, start), end)[0]
        if code := before_comment.strip(b" \t\f\n\\"):
            return code.endswith(b".")
        end = start
    return False


def rest_of_statement(data: bytes, start: int) -> bytes:
    """Whole lines, until as many brackets have been closed as opened."""
    depth = 0
    for found in NEXT_MARK.finditer(data, start, start + LONGEST_STATEMENT):
        depth += (found[1] in OPENERS) - (found[1] in CLOSERS)
        if depth <= 0 and found[1] == b"\n":
            return data[start : found.end()]
    return data[start : start + LONGEST_STATEMENT]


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
