"""Makes the Lark parser. Working out its LALR tables takes a quarter of a usual run, so they are cached."""

from __future__ import annotations

import marshal
import sys
from contextlib import suppress
from functools import cache

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from schemacheck import cache_files
from schemacheck.schema.builder import Builder
from schemacheck.schema.grammar import read_grammar

_CACHE_NAME = "tables"
_STARTS = ["schema", "parameter", "returns"]


@cache
def parser() -> lark.Lark:
    grammar = read_grammar()
    key = f"{lark.__version__}\n{sys.version}\n{_STARTS}\n{grammar}".encode()
    # The tables go through Lark's private functions. If a later Lark changes those, we do without the cache.
    if stored := cache_files.load(_CACHE_NAME, key):
        with suppress(Exception):
            return _load(stored)
    compiled = lark.Lark(grammar, parser="lalr", lexer="basic", start=_STARTS, transformer=Builder())
    with suppress(ValueError, AttributeError):
        tables = compiled.memo_serialize([TerminalDef, Rule])
        cache_files.store(_CACHE_NAME, key, marshal.dumps(_as_plain_data(tables)))  # type: ignore[arg-type]
    return compiled


def _load(stored: memoryview) -> lark.Lark:
    # Plain data through marshal, where Lark's own cache is a pickle, which can run code.
    data, memo = marshal.loads(stored)
    loaded: lark.Lark = lark.Lark._load_from_dict(data, memo, transformer=Builder())  # type: ignore[no-untyped-call]
    return loaded


def _as_plain_data(value: object) -> object:
    """What marshal can store: Lark's tables without our builder, and with plain strings for its tokens."""
    if isinstance(value, dict):
        return {_as_plain_data(key): _as_plain_data(item) for key, item in value.items() if key != "transformer"}
    if isinstance(value, list | tuple):
        return type(value)(map(_as_plain_data, value))
    if isinstance(value, str):
        return str(value)
    return value
