"""Searches a file for a word, and is quickest where it is missing. Most files lack what the readers look for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import cache

# In less text than this, calling the C library costs more than it saves.
_SHORTEST_TEXT = 1000
# Python's own search stays linear for a word of any length.
_LONGEST_WORD = 64
_NUL = 0


def holds(text: bytes, word: bytes) -> bool:
    """The same as `word in text`."""
    # For C, a NUL ends the text.
    if len(text) < _SHORTEST_TEXT or len(word) > _LONGEST_WORD or _NUL in text or _NUL in word:
        return word in text
    strstr = _glibc_strstr()
    if strstr is None:
        return word in text
    return strstr(text, word) is not None


def offsets_of(text: bytes, word: bytes) -> Iterator[int]:
    """Where each occurrence starts, also inside a longer word. They do not overlap, and `word` must not be empty."""
    if not holds(text, word):
        return
    start = text.find(word)
    while start >= 0:
        yield start
        start = text.find(word, start + len(word))


@cache
def _glibc_strstr() -> Callable[[bytes, bytes], int | None] | None:
    """It compares many bytes at once, and is several times as fast as Python's search. None where there is none."""
    if sys.platform != "linux":
        return None
    try:
        # Some builds of Python lack it.
        import ctypes

        strstr = ctypes.PyDLL("libc.so.6").strstr
    except (ImportError, OSError, AttributeError):
        return None
    strstr.argtypes = ctypes.c_char_p, ctypes.c_char_p
    strstr.restype = ctypes.c_void_p
    return strstr
