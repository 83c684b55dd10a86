"""Takes huge tables of data out of a file before it is parsed. A syntax tree needs 300 times the room of its text."""

from __future__ import annotations

import hashlib
import re
from functools import cache

from schemacheck.readers.python.files.layout import STRING_OR_COMMENT

_LARGEST_TABLE = 256 * 1024
_DEEPEST_TABLE = 8
# A bracket that calls nothing, or only a builtin that makes data.
_OPENING = rb"(?:(?<![\w)\]])|(?<=\bdict)|(?<=\bfloat)|(?<=\btuple))[(\[{]"
_BEFORE_A_VALUE = re.compile(rb"(?:[=(,:\[]|\breturn|\bin)\s*\Z")


def without_huge_tables(data: bytes) -> bytes:
    """Each becomes a name that is made of its digest. So its value is unknown, and a change to it still shows.

    Lines keep their numbers. A table that calls a function stays, and so does one that may hold schemas.
    """
    if len(data) <= _LARGEST_TABLE:
        return data

    def replaced(match: re.Match[bytes]) -> bytes:
        text, start = match[0], match.start()
        if len(text) <= _LARGEST_TABLE or text[:1] not in b"([{" or (b") -> " in text and b"Tensor" in text):
            return text
        if not _BEFORE_A_VALUE.search(data, max(0, start - 100), start):
            return text
        return b"(table_%s%s)" % (hashlib.sha256(text).hexdigest()[:16].encode(), b"\n" * text.count(b"\n"))

    return _table_or_string().sub(replaced, data)


@cache
def _table_or_string() -> re.Pattern[bytes]:
    table = rb"(?!)"
    for _ in range(_DEEPEST_TABLE):
        table = rb"""%s(?>[^()\[\]{}"'#]++|%s|%s)*+[)\]}]""" % (_OPENING, STRING_OR_COMMENT, table)
    return re.compile(rb"""(?=["'#(\[{])(?:%s|%s)""" % (STRING_OR_COMMENT, table))
