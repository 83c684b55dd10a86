"""The value of a string expression: literals, names of strings, `+`, and the calls that only wrap a string."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from schemacheck.readers.cpp.budget import Budget, check_depth
from schemacheck.readers.cpp.tokens import (
    CLOSERS,
    CONFLICT,
    OPENERS,
    Token,
    is_string,
    shortened,
    spell,
    string_value,
    text_at,
)

_CONVERSIONS = frozenset({"string", "string_view", "move", "parseSchema"})
_VIEWS = frozenset({"c_str", "data"})


class Text(NamedTuple):
    """`value` is None if it cannot be known. `spelling` changes whenever the string may have."""

    value: str | None
    spelling: str
    at: Token | None = None
    unset: tuple[str, ...] = ()
    doubt: str = "is computed"


# Gives the string that a name stands for, or None if it names none. The number is how deeply we are nested.
Lookup = Callable[[str, int], Text | None]


class _UnknownError(Exception):
    pass


def evaluate(tokens: Sequence[Token], lookup: Lookup, budget: Budget, depth: int = 0) -> Text:
    parser = _Parser(tokens, lookup)
    try:
        parser.sum(depth)
    except _UnknownError:
        return unknown(tokens, lookup, depth)
    if parser.index < len(tokens):
        return unknown(tokens, lookup, depth)
    budget.spend_on_text(sum(map(len, parser.pieces)), tokens[0])
    value = "".join(parser.pieces)
    if "{{" in value or "{%" in value:
        return unknown(tokens, lookup, depth)._replace(doubt="is a template")
    at = next((token for token in tokens if is_string(token.text)), parser.first_named)
    return Text(value, shortened(repr(value)), at, tuple(parser.unset))


def unknown(tokens: Sequence[Token], lookup: Lookup, depth: int = 0) -> Text:
    names = dict.fromkeys(token.text for token in tokens if token.text.isidentifier())
    inputs = [text.spelling for name in names if (text := lookup(name, depth))]
    at = next((token for token in tokens if is_string(token.text)), None)
    return Text(None, shortened(" ".join([spell(tokens), *inputs])), at, doubt=_doubt(tokens))


def _doubt(tokens: Sequence[Token]) -> str:
    for token in tokens:
        if token.text.startswith(CONFLICT):
            name = token.text.lstrip(CONFLICT).partition(CONFLICT)[0]
            return f"depends on {name}, which has conflicting definitions"
    spelling = spell(tokens)
    return "is a template" if any(tag in spelling for tag in ("{{", "{ {", "{%")) else "is computed"


class _Parser:
    def __init__(self, tokens: Sequence[Token], lookup: Lookup) -> None:
        self._tokens, self._lookup = tokens, lookup
        self.index = 0
        self.pieces: list[str] = []
        self.unset: dict[str, None] = {}
        self.first_named: Token | None = None

    def _peek(self, ahead: int = 0) -> str:
        return text_at(self._tokens, self.index + ahead)

    def _take(self, *texts: str) -> bool:
        if self._peek() not in texts:
            return False
        self.index += 1
        return True

    def _expect(self, *texts: str) -> None:
        if not self._take(*texts):
            raise _UnknownError

    def sum(self, depth: int) -> None:
        while True:
            self._term(depth + 1)
            while self._take("."):
                self._expect(*_VIEWS)
                self._expect("(")
                self._expect(")")
            if not self._take("+"):
                return

    def _term(self, depth: int) -> None:
        if not self._peek():
            raise _UnknownError
        check_depth(depth, "string expressions", self._tokens[self.index])
        if is_string(self._peek()):
            self._literals()
        elif self._take("(", "{"):
            self.sum(depth)
            self._expect(")", "}")
        else:
            self._named(depth)

    def _literals(self) -> None:
        while is_string(self._peek()):
            token = self._tokens[self.index]
            self.pieces.append(string_value(token.text))
            self.unset.update(dict.fromkeys(token.unset))
            self.index += 1
            self._take("s", "sv")

    def _named(self, depth: int) -> None:
        self._take("::")
        while self._peek(1) == "::":
            self.index += 2
        name = self._peek()
        self.index += 1
        if self._take("(", "{"):
            self._call(name, depth)
            return
        text = self._lookup(name, depth) if name.isidentifier() else None
        if text is None or text.value is None:
            raise _UnknownError
        self.pieces.append(text.value)
        self.unset.update(dict.fromkeys(text.unset))
        self.first_named = self.first_named or text.at

    def _call(self, name: str, depth: int) -> None:
        if name not in _CONVERSIONS and name not in ("schema", "str"):
            raise _UnknownError
        self.sum(depth)
        while name == "str" and self._take(","):
            self.sum(depth)
        if name == "schema":
            self._skip_arguments()
        self._expect(")", "}")

    def _skip_arguments(self) -> None:
        if self._peek() == ",":
            nesting = 0
            while self._peek() and (nesting or self._peek() not in CLOSERS):
                nesting += (self._peek() in OPENERS) - (self._peek() in CLOSERS)
                self.index += 1
