"""Python's own parser, for source that may be in another encoding, too deep, or newer than this Python."""

from __future__ import annotations

import ast
import re
import sys
import warnings

from schemacheck.readers.python.files.tables import without_huge_tables

_CODING = re.compile(rb"(?:[ \t\f]*(?:#.*)?\n)?[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
# Bytes that are not UTF-8 become these code points, and are then read as Latin-1 so that no two come out the same.
_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
# The parser has never been seen to need more memory than this for each character.
_BYTES_PER_CHARACTER = 1000
_SPARE_BYTES = 16 * 1024 * 1024
# The release that brought each piece of syntax, known by the line that an older parser stops at.
_NEWER_SYNTAX = {
    (3, 12): re.compile(r"""\s*(?:type \w+ *[=\[]|(?:async )?(?:def|class) \w+\[)|.*\bf(["'])(?:(?!\1).)*\{[^}]*\1"""),
    (3, 14): re.compile(r"""\s*except\*? [\w.]+(?:, [\w.]+)+:|.*[ (=]t["']"""),
    (3, 15): re.compile(r"\s*lazy\s+(?:import|from)\b"),
}


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        coding = _CODING.match(data)
    try:
        if coding:
            return data.decode(coding[1].decode())
    except (LookupError, ValueError):
        pass
    return data.decode(errors="surrogateescape").translate(_STRAY_BYTES)


def parse(data: bytes) -> ast.Module:
    """Raises SyntaxError for all that is wrong with the text, and MemoryError only if memory has run out."""
    code = decode(without_huge_tables(data))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(code)
        except ValueError as error:
            raise SyntaxError(str(error)) from None
        except RecursionError:
            pass
        except MemoryError:
            # The parser raises this for deep nesting too. If there is room for a whole parse, nesting was the cause.
            # Asking for zeroed memory does not touch it, and fails with the same error if there is none.
            bytes(_BYTES_PER_CHARACTER * len(code) + _SPARE_BYTES)
    raise SyntaxError("too deeply nested")


def complaint(error: SyntaxError) -> str:
    """What to tell the user about a file that does not parse."""
    version = ".".join(map(str, sys.version_info[:3]))
    message = f"Python {version} cannot parse this file: {error.msg}"
    for release, syntax in _NEWER_SYNTAX.items():
        if release > sys.version_info[:2] and syntax.match(error.text or ""):
            return f"{message} (this line looks like Python {release[0]}.{release[1]})"
    return message
