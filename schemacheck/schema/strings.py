"""Reads and writes the quoted strings of defaults. To PyTorch a string is bytes, which need not be UTF-8."""

from __future__ import annotations

import re

# The byte that each letter stands for after a backslash.
_ESCAPES = dict(zip(b"\\'\"abfnrtv", b"\\'\"\a\b\f\n\r\t\v", strict=True))
# We print no `\'`, which is not needed, and no `\r`, which PyTorch cannot read.
_PRINTED_ESCAPES = {byte: f"\\{chr(letter)}" for letter, byte in _ESCAPES.items() if chr(letter) not in "'r"}
_ESCAPE = (
    rb"(?s)\\(?:(?P<octal>[0-3][0-7]{2}|[./0][)-0]{2})"
    rb"|x(?P<byte>[0-9a-fA-F]{2})|u(?P<code_point>[0-9a-fA-F]{4})|(?P<letter>.))"
)


def unquote(text: str) -> str:
    """The value of a string with its quotes. Raises ValueError, with a message for the user, for a bad escape."""
    is_triple_quoted = len(text) >= 6 and text[:3] in ('"""', "'''")
    width = 3 if is_triple_quoted else 1
    content = text[width:-width].encode("utf-8", "replace")
    if b"\\" in content:
        content = re.sub(_ESCAPE, _unescape, content)
    return content.decode("utf-8", "surrogateescape")


def _unescape(match: re.Match[bytes]) -> bytes:
    if match["octal"]:
        # PyTorch prints a byte above 127 as a negative number, so its "digits" lie below "0".
        first, second, third = (digit - ord("0") for digit in match["octal"])
        return bytes([(first * 64 + second * 8 + third) % 256])
    if match["byte"]:
        return bytes([int(match["byte"], 16)])
    if match["code_point"]:
        return chr(int(match["code_point"], 16)).encode("utf-8", "replace")
    letter = match["letter"]
    if letter == b"\n":
        return b""
    if letter[0] not in _ESCAPES:
        raise ValueError("the string has an unknown escape; write a backslash as '\\\\'")
    return bytes([_ESCAPES[letter[0]]])


def quote(value: str) -> str:
    """The string in double quotes, in printable ASCII."""
    content = "".join(map(_show_byte, value.encode("utf-8", "surrogateescape")))
    return f'"{content}"'


def _show_byte(byte: int) -> str:
    if byte in _PRINTED_ESCAPES:
        return _PRINTED_ESCAPES[byte]
    if ord(" ") <= byte <= ord("~"):
        return chr(byte)
    return f"\\{byte:03o}"
