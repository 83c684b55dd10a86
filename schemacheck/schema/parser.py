"""Parses schema text into a signature, with Lark and `grammar/schema.lark`."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from schemacheck import limits
from schemacheck.errors import SchemaError, SchemaLimitError
from schemacheck.schema.builder import PastLimit, Refusal, assemble
from schemacheck.schema.values import Argument, Signature

_HEAD = re.compile(r"(?:[A-Za-z_]\w*::)?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)?", re.ASCII)
_TERMINALS = {
    "IDENT": "a name",
    "GENERIC": "a name",
    "NUMBER": "a number",
    "STRING": "a string",
    "FRESH": "a name",
    "$END": "the end of the schema",
    "<END-OF-FILE>": "the end of the schema",
}


def parse(text: str) -> Signature:
    """Parse one operator schema. Raises `SchemaError`, which says where and what was expected."""
    if len(text) > limits.SCHEMA_CHARACTERS:
        raise SchemaLimitError(f"the schema is longer than the limit of {limits.SCHEMA_CHARACTERS} characters", text)
    return _parse_cached(text)


@lru_cache(maxsize=1 << 17)
def _parse_cached(text: str) -> Signature:
    return parse_by_pieces(text) or parse_whole(text)


def parse_whole(text: str) -> Signature:
    signature: Signature = _run(text, "schema")
    return signature


def parse_by_pieces(text: str) -> Signature | None:
    """Cut a schema of the usual layout at its commas, and have Lark parse each distinct piece once.

    If every piece parses alone, the whole means their sum. If not, the answer is None.
    """
    head, _, rest = text.partition("(")
    inside, arrow, results = rest.rpartition(") -> ")
    if not arrow or "#" in text or not _HEAD.fullmatch(head):
        return None
    try:
        parameters = list(map(_parameter, _cut(inside)))
        return assemble(head, parameters, _piece(results, "returns"), fresh=text.count("!") > text.count("Tensor(a!)"))
    except (SchemaError, Refusal):
        return None


def _cut(inside: str) -> list[str]:
    pieces = inside.split(", ") if inside else []
    whole: list[str] = []
    start = depth = 0
    for end, piece in enumerate(pieces, 1):
        depth += _opened(piece)
        if depth == 0 or end == len(pieces):
            whole.append(piece if end - start == 1 else ", ".join(pieces[start:end]))
            start = end
    return whole


@lru_cache(maxsize=1 << 16)
def _opened(piece: str) -> int:
    return piece.count("(") + piece.count("[") - piece.count(")") - piece.count("]")


@lru_cache(maxsize=1 << 16)
def _parameter(text: str) -> Any:
    """Arguments that differ in their name alone are parsed once, under one name."""
    declared, equals, default = text.partition("=")
    type_, _, name = declared.rpartition(" ")
    if not type_ or not (name.isidentifier() and name.isascii()):
        return _piece(text, "parameter")
    model = _piece(f"{type_} _{equals}{default}", "parameter")
    return Argument(name, model.type, model.default)


@lru_cache(maxsize=1 << 16)
def _piece(text: str, start: str) -> Any:
    return _run(text, start)


def _run(text: str, start: str) -> Any:
    # Lark is imported here because a run in which no line differs never needs it.
    from lark import UnexpectedCharacters, UnexpectedToken

    from schemacheck.schema.tables import parser

    try:
        return parser().parse(text, start=start)
    except PastLimit as refusal:
        raise SchemaLimitError(str(refusal), text, refusal.offset) from None
    except Refusal as refusal:
        raise SchemaError(str(refusal), text, refusal.offset) from None
    except UnexpectedCharacters as error:
        raise SchemaError(_stray(error.char), text, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        found = "the schema ends here" if ended else f"found {error.token[:30]!r}"
        names = error.accepts or error.expected or {"$END"}
        expected = sorted({_TERMINALS.get(name) or repr(parser().get_terminal(name).pattern.value) for name in names})
        choices = " or ".join(filter(None, [", ".join(expected[:-1]), expected[-1]]))
        offset = len(text) if ended else error.token.start_pos or 0
        raise SchemaError(f"expected {choices}, but {found}", text, offset) from None


def _stray(character: str) -> str:
    if character in "\"'":
        return "expected a closing quote for this string"
    if character.isascii():
        return f"expected a schema, in which {character!r} has no place"
    import unicodedata

    name = unicodedata.name(character, "unnamed").lower()
    return f"expected a schema, in which U+{ord(character):04X} ({name}) has no place"
