"""Small pieces of English that messages share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def format_count(number: int, noun: str, plural: str = "") -> str:
    """As in "1 entry" and "1,200 entries"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def format_names(names: Iterable[str], most: int = 6) -> str:
    """Names in backticks, as in "`a`, `b` and `c`"."""
    quoted = [f"`{name}`" for name in names]
    if len(quoted) > most or len(quoted) < 2:
        return format_first_few(quoted, most)
    return f"{', '.join(quoted[:-1])} and {quoted[-1]}"


def format_first_few(items: Sequence[str], most: int) -> str:
    """As in "a, b and 12 more"."""
    shown = ", ".join(items[:most])
    if len(items) <= most:
        return shown
    return f"{shown} and {len(items) - most:,} more"
