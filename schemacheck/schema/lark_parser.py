"""Runs Lark on `grammar/schema.lark`, and turns its errors into ours."""

from __future__ import annotations

from typing import Any

from lark import UnexpectedCharacters, UnexpectedToken

from schemacheck.errors import SchemaError, SchemaLimitError
from schemacheck.schema.builder import BuildError, PastLimit
from schemacheck.schema.tables import parser

_END = "$END"
# What messages call the terminals that have no fixed text.
_TERMINALS = {
    "IDENT": "a name",
    "GENERIC": "a name",
    "NUMBER": "a number",
    "STRING": "a string",
    "FRESH": "a name",
    _END: "the end of the schema",
    "<END-OF-FILE>": "the end of the schema",
}


def parse_from(start: str, text: str) -> Any:
    """What the builder makes of a text that matches the grammar's rule `start`. Raises `SchemaError`."""
    try:
        return parser().parse(text, start=start)
    except PastLimit as error:
        raise SchemaLimitError(str(error), text, error.offset) from None
    except BuildError as error:
        raise SchemaError(str(error), text, error.offset) from None
    except UnexpectedCharacters as error:
        raise SchemaError(_describe_stray(error.char), text, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _unexpected_token(error, text) from None


def _unexpected_token(error: UnexpectedToken, text: str) -> SchemaError:
    terminals = error.accepts or error.expected or {_END}
    *others, last = sorted(set(map(_describe_terminal, terminals)))
    expected = f"{', '.join(others)} or {last}" if others else last
    if error.token.type == _END:
        return SchemaError(f"expected {expected}, but the schema ends here", text, len(text))
    return SchemaError(f"expected {expected}, but found {error.token[:30]!r}", text, error.token.start_pos or 0)


def _describe_terminal(name: str) -> str:
    return _TERMINALS.get(name) or repr(parser().get_terminal(name).pattern.value)


def _describe_stray(character: str) -> str:
    if character in "\"'":
        return "expected a closing quote for this string"
    if character.isascii():
        return f"expected a schema, in which {character!r} has no place"
    # It may be invisible, or look like another.
    import unicodedata

    name = unicodedata.name(character, "unnamed").lower()
    return f"expected a schema, in which U+{ord(character):04X} ({name}) has no place"
