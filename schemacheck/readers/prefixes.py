"""How far some strings, or two paths, start alike. Python 3.15 deprecates its own function for this."""

from __future__ import annotations

from collections.abc import Sequence


def shared_start(texts: Sequence[str]) -> str:
    # What the first and the last in alphabetical order share, all those between them have too.
    first, last = min(texts, default=""), max(texts, default="")
    for index, character in enumerate(first):
        if character != last[index]:
            return first[:index]
    return first


def shared_folders(path: str, other: str) -> int:
    """How many folders two paths have in common."""
    return shared_start([path, other]).count("/")
