"""Parses only the part of a file that matters. Parsing is most of the cost, and most functions call no operator."""

from __future__ import annotations

import ast
import bisect
import re
from collections.abc import Sequence

from schemacheck.readers.python.files.parsing import parse

# A `def`, and then each line that is indented further, is blank or a comment, or closes the parameters.
_FUNCTION = re.compile(rb"\n([ \t]*+)def (\w++).*+(?:\n(?:\1[ \t)].*+|[ \t]*+(?:#.*+)?$))*+", re.MULTILINE)


def parse_around(data: bytes, offsets: Sequence[int]) -> ast.Module:
    """The file's tree, in which the functions that hold none of the sorted `offsets` are empty.

    Lines keep their numbers. Raises SyntaxError if the whole file does not parse either.
    """
    try:
        return parse(_without_other_functions(data, offsets))
    except SyntaxError:
        # Indentation misleads where a string or a bracket goes on at the left margin.
        return parse(data)


def _without_other_functions(data: bytes, offsets: Sequence[int]) -> bytes:
    def emptied(function: re.Match[bytes]) -> bytes:
        text = function[0]
        holds_offset = bisect.bisect(offsets, function.start()) < bisect.bisect(offsets, function.end())
        ends_midway = text.count(b'"""') % 2 or text.count(b"'''") % 2 or text.endswith(b"\\")
        if holds_offset or ends_midway:
            return text
        return b"\n%sdef %s(): pass" % (function[1], function[2]) + b"\n" * (text.count(b"\n") - 1)

    return _FUNCTION.sub(emptied, data)
