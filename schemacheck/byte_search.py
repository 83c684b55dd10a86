"""Tells quickly whether a file holds a word. The readers ask that of every file, and the answer is mostly no."""

from __future__ import annotations

import sys
from collections.abc import Callable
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
