"""Parses schema text into a signature.

Lark is slow beside the number of schemas, and schemas share most of their arguments. So a schema of the usual layout
is cut into pieces, and Lark sees each distinct piece once, unless it is plain. Any other text goes to Lark whole.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from schemacheck import limits
from schemacheck.errors import SchemaError, SchemaLimitError
from schemacheck.schema.builder import BuildError, assemble
from schemacheck.schema.layout import in_usual_layout
from schemacheck.schema.plain_pieces import plain_argument, plain_returns, split_at_commas
from schemacheck.schema.values import Argument, Signature

_NAME = re.compile(r"(?:[A-Za-z_]\w*::)?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)?", re.ASCII)


def parse(text: str) -> Signature:
    """Parse one operator schema. Raises `SchemaError`, which says where and what was expected."""
    if len(text) > limits.SCHEMA_CHARACTERS:
        raise SchemaLimitError(f"the schema is longer than the limit of {limits.SCHEMA_CHARACTERS} characters", text)
    return _parse_cached(text)


@lru_cache(maxsize=1 << 17)
def _parse_cached(text: str) -> Signature:
    return parse_by_pieces(text) or parse_whole(text)


def parse_whole(text: str) -> Signature:
    signature: Signature = _run_lark(text, "schema")
    return signature


def parse_by_pieces(text: str) -> Signature | None:
    """If every piece parses alone, the whole means their sum. If not, the answer is None."""
    name, _, rest = text.partition("(")
    base, _, overload = name.partition(".")
    if overload == "default" or not _NAME.fullmatch(name):
        return None
    nameless = _parse_after_name(rest)
    if nameless is None:
        return None
    return Signature(
        base, overload, nameless.arguments, nameless.returns, nameless.more_arguments, nameless.more_returns
    )


@lru_cache(maxsize=1 << 16)
def _parse_after_name(text: str) -> Signature | None:
    """Many operators differ in their name alone. `text` is all that follows the first `(`."""
    inside, arrow, returns = in_usual_layout(text).rpartition(") -> ")
    if not arrow or "#" in text:
        return None
    # `Tensor(a!)` accounts for nearly every `!`, so this spares most schemas a search for bare ones.
    may_have_bare_marks = text.count("!") > text.count("Tensor(a!)")
    try:
        parameters = list(map(_parse_parameter, split_at_commas(inside)))
        return assemble("_", parameters, _parse_piece(returns, "returns"), may_have_bare_marks=may_have_bare_marks)
    except (SchemaError, BuildError):
        return None


@lru_cache(maxsize=1 << 16)
def _parse_parameter(text: str) -> Any:
    """An argument, or the marker `*` or `...`. Arguments that differ in their name alone are parsed once, as `_`."""
    declared, equals, default = text.partition("=")
    type_, _, name = declared.rpartition(" ")
    if not type_ or not (name.isidentifier() and name.isascii()):
        return _parse_piece(text, "parameter")
    nameless = _parse_piece(f"{type_} _{equals}{default}", "parameter")
    return Argument(name, nameless.type, nameless.default)


@lru_cache(maxsize=1 << 16)
def _parse_piece(text: str, start: str) -> Any:
    """`start` is the grammar's rule: `parameter` or `returns`."""
    if start == "parameter" and text == "*":
        return text
    plain = plain_argument(text) if start == "parameter" else plain_returns(text)
    if plain is None:
        return _run_lark(text, start)
    return plain


def _run_lark(text: str, start: str) -> Any:
    # Imported here because a run in which only plain schemas differ never needs Lark.
    from schemacheck.schema.lark_parser import parse_from

    return parse_from(start, text)
