"""Operator patterns. They follow `torch.ops`, `*` is the only wildcard, and a pattern matches a whole name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from schemacheck.errors import Error
from schemacheck.schema.names import family


def check_pattern(pattern: str) -> str:
    if not re.fullmatch(r"[\w*]+(?:\.[\w*]+)?(?:::[\w*]+(?:\.[\w*]+)?)?", pattern, re.ASCII):
        raise Error(
            f"'{pattern}' is not an operator pattern. Write ns::name, ns::name.overload or ns::*; "
            "'*' is the only wildcard, and there are no regular expressions"
        )
    return pattern


def _fits(parts: Sequence[str], text: str) -> bool:
    """Leftmost matching of the literal parts, which needs no backtracking."""
    first, *middle, last = parts
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for part in middle:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True


def _forms(name: str) -> Iterator[tuple[str, Callable[[str], bool] | None]]:
    """The texts that a name answers to, each with a test of the patterns that may use it."""
    yield name, None
    if family(name) != name:
        yield family(name), None
    else:
        yield f"{name}.default", lambda pattern: "." in pattern.rpartition("::")[2]
    namespace, dot, _ = name.rpartition("::")[0].partition(".")
    if dot:
        yield f"{namespace}::*", lambda pattern: pattern.endswith("::*")


class Patterns:
    """Many patterns, indexed by their longer literal end, so that a name meets only those that it may match."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._exact: defaultdict[str, list[int]] = defaultdict(list)
        self._by_end: dict[tuple[bool, int], defaultdict[str, list[int]]] = {}
        self._patterns = list(patterns)
        for index, pattern in enumerate(self._patterns):
            if "*" not in pattern:
                self._exact[pattern].append(index)
                continue
            first, last = pattern.partition("*")[0], pattern.rpartition("*")[2]
            end = max(first, last, key=len)
            self._by_end.setdefault((end is first, len(end)), defaultdict(list))[end].append(index)

    def matching(self, name: str) -> list[int]:
        """The positions of the patterns that match."""
        found: set[int] = set()
        for text, usable in _forms(name) if self._patterns else ():
            found.update(self._exact.get(text, ()))
            for (at_start, length), index in self._by_end.items():
                for position in index.get(text[:length] if at_start else text[-length:], ()):
                    pattern = self._patterns[position]
                    if (usable is None or usable(pattern)) and _fits(pattern.split("*"), text):
                        found.add(position)
        return sorted(found)


def scope(only: Sequence[str], ignore: Sequence[str]) -> Callable[[str], bool]:
    wanted, unwanted = Patterns(map(check_pattern, only)), Patterns(map(check_pattern, ignore))
    return lambda name: (not only or bool(wanted.matching(name))) and not unwanted.matching(name)
