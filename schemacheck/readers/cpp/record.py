"""Collects what is found, each declaration once, in the order of the source."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from schemacheck.readers.cpp.strings import Text
from schemacheck.readers.cpp.tokens import Token
from schemacheck.readers.reading import Found, Gap, Reading

_Entry = TypeVar("_Entry", Found, Gap)


class Record:
    def __init__(self) -> None:
        self._reading = Reading()
        self._strays: list[tuple[object, Gap]] = []
        self._claimed: set[object] = set()

    def operator(self, text: str, at: Token, tags: frozenset[str], spelling: str) -> None:
        if "(" in text:
            self._reading.schemas.append(Found(text, at.origin.path, at.line, tags))
        else:
            self.name(text, at, spelling, tags)

    def name(self, name: str, at: Token, spelling: str, tags: frozenset[str] = frozenset()) -> None:
        self._reading.names.append(Found(name, at.origin.path, at.line, tags))
        reason = f"the schema of {name} is inferred from a C++ signature"
        self._reading.gaps.append(Gap(at.origin.path, at.line, reason, f"{name} {spelling}", name=name))

    def gap(self, at: Token, reason: str, spelling: str, *, unparsed: bool = False) -> None:
        self._reading.gaps.append(Gap(at.origin.path, at.line, reason, spelling, unparsed))

    def stand_ins(self, text: Text, namespace: str) -> None:
        """Notes the macros with no value that are part of `namespace`, which came from `text`."""
        if at := text.at:
            self._reading.stand_ins += [
                Found(name, at.origin.path, at.line) for name in text.unset if name in namespace
            ]

    def stray(self, at: Token, reason: str, spelling: str, *, claimable: bool = True) -> None:
        """A gap, unless the token or its whole file turns out to be read as part of something else."""
        self._strays.append((_identity(at) if claimable else None, Gap(at.origin.path, at.line, reason, spelling)))

    def claim(self, token: Token) -> None:
        self._claimed.add(_identity(token))

    def absorb(self, other: Record) -> None:
        self._reading.schemas += other._reading.schemas
        self._reading.names += other._reading.names
        self._reading.gaps += other._reading.gaps
        self._reading.stand_ins += other._reading.stand_ins
        self._strays += other._strays
        self._claimed |= other._claimed

    def reading(self, fragments: set[str]) -> Reading:
        """`fragments` were read where they are included, so what they lack on their own is no gap."""
        found = self._reading
        strays = [gap for key, gap in self._strays if gap.path not in fragments and key not in self._claimed]
        return Reading(_tidy(found.schemas), _tidy(found.names), _tidy(found.gaps + strays), _tidy(found.stand_ins))


def _identity(token: Token) -> object:
    return token.origin.path, token.offset, token.text


def _tidy(entries: Iterable[_Entry]) -> list[_Entry]:
    return sorted(dict.fromkeys(entries), key=lambda entry: (entry.path, entry.line))
