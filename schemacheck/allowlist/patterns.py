"""Operator patterns. They follow `torch.ops`, `*` is the only wildcard, and a pattern matches a whole name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from schemacheck.errors import Error
from schemacheck.schema.names import family, split_name


def check_pattern(pattern: str) -> str:
    if not re.fullmatch(r"[\w*]+(?:\.[\w*]+)?(?:::[\w*]+(?:\.[\w*]+)?)?", pattern, re.ASCII):
        raise Error(
            f"'{pattern}' is not an operator pattern. Write ns::name, ns::name.overload or ns::*; "
            "'*' is the only wildcard, and there are no regular expressions"
        )
    return pattern


def scope(only: Sequence[str], ignore: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether `--only` and `--ignore` leave an operator in scope."""
    wanted = Patterns(map(check_pattern, only))
    unwanted = Patterns(map(check_pattern, ignore))

    def is_in_scope(name: str) -> bool:
        if only and not wanted.matching(name):
            return False
        if not ignore:
            return True
        return not unwanted.matching(name)

    return is_in_scope


class Patterns:
    """Many patterns, indexed by their longer literal end, so that a name meets only those that it may match."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(patterns)
        # Each of these gives the positions of the patterns that are, start with or end with a text.
        self._by_text: defaultdict[str, list[int]] = defaultdict(list)
        self._by_start: defaultdict[str, list[int]] = defaultdict(list)
        self._by_end: defaultdict[str, list[int]] = defaultdict(list)
        for position, pattern in enumerate(self._patterns):
            start, end = pattern.partition("*")[0], pattern.rpartition("*")[2]
            if "*" not in pattern:
                self._by_text[pattern].append(position)
            elif len(start) >= len(end):
                self._by_start[start].append(position)
            else:
                self._by_end[end].append(position)
        self._start_lengths = {len(start) for start in self._by_start}
        self._end_lengths = {len(end) for end in self._by_end}

    def matching(self, name: str) -> list[int]:
        """The positions of the patterns that match an operator."""
        if not self._patterns:
            return []
        found = set(self._fitting(name))
        if family(name) != name:
            # A pattern with no overload matches them all.
            found.update(self._fitting(family(name)))
        else:
            # Only a pattern with an overload may match `.default`. Otherwise `m::*t` would match every operator.
            found.update(at for at in self._fitting(f"{name}.default") if "." in self._patterns[at].rpartition("::")[2])
        namespace, dot, _ = split_name(name)[0].partition(".")
        if dot:
            # A pattern for a whole namespace matches the methods of its classes too.
            found.update(at for at in self._fitting(f"{namespace}::*") if self._patterns[at].endswith("::*"))
        return sorted(found)

    def _fitting(self, text: str) -> Iterator[int]:
        yield from self._by_text.get(text, ())
        candidates: list[int] = []
        for length in self._start_lengths:
            candidates += self._by_start.get(text[:length], ())
        for length in self._end_lengths:
            candidates += self._by_end.get(text[-length:], ())
        yield from (position for position in candidates if _fits(self._patterns[position], text))


def _fits(pattern: str, text: str) -> bool:
    """Match a pattern that has a wildcard. Taking each literal part as early as it occurs needs no backtracking."""
    first, *middle, last = pattern.split("*")
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for part in middle:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True
