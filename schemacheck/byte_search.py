"""Searches a file for a word, and is quickest where it is missing. Most files lack what the readers look for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import cache

# In less text than this, calling the C library costs more than it saves.
_SHORTEST_TEXT = 1000
# Python's own search stays linear for a word of any length.
_LONGEST_WORD = 64
_NUL = 0

# Takes a text, or the address of a place in one, and a word. Gives the address at which the word first stands.
_Strstr = Callable[[bytes | int, bytes], int | None]


def holds(text: bytes, word: bytes) -> bool:
    """The same as `word in text`."""
    return _holds(text, word, _strstr_for(text))


def words_held(text: bytes, words: Iterable[bytes]) -> list[bytes]:
    """Those of the words that the text holds, in their order."""
    strstr = _strstr_for(text)
    return [word for word in words if _holds(text, word, strstr)]


def _holds(text: bytes, word: bytes, strstr: _Strstr | None) -> bool:
    if strstr is None or not _suits_c(word):
        return word in text
    return strstr(text, word) is not None


def offsets_of(text: bytes, word: bytes) -> list[int]:
    """Where each occurrence starts, also inside a longer word. They do not overlap, and `word` must not be empty."""
    strstr = _strstr_for(text)
    if strstr is None or not _suits_c(word):
        return _offsets_by_python(text, word)
    return _offsets_by_c(text, word, strstr)


def _offsets_by_python(text: bytes, word: bytes) -> list[int]:
    offsets = []
    start = text.find(word)
    while start >= 0:
        offsets.append(start)
        start = text.find(word, start + len(word))
    return offsets


def _offsets_by_c(text: bytes, word: bytes, strstr: _Strstr) -> list[int]:
    address = strstr(text, word)
    if address is None:
        return []
    # The empty word stands at the start.
    address_of_text = strstr(text, b"")
    assert address_of_text is not None
    offsets = []
    while address is not None:
        offsets.append(address - address_of_text)
        address = strstr(address + len(word), word)
    return offsets


def _strstr_for(text: bytes) -> _Strstr | None:
    # For C, a NUL ends the text. Python keeps one after the last byte.
    return None if len(text) < _SHORTEST_TEXT or _NUL in text else _glibc_strstr()


def _suits_c(word: bytes) -> bool:
    return len(word) <= _LONGEST_WORD and _NUL not in word


@cache
def _glibc_strstr() -> _Strstr | None:
    """It compares many bytes at once, and is several times as fast as Python's search. None where there is none."""
    if sys.platform != "linux":
        return None
    try:
        # Some builds of Python lack it.
        import ctypes

        strstr = ctypes.PyDLL("libc.so.6").strstr
    except (ImportError, OSError, AttributeError):
        return None
    strstr.argtypes = ctypes.c_void_p, ctypes.c_char_p
    strstr.restype = ctypes.c_void_p
    return strstr
