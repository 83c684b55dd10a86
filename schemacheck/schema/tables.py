"""Makes the Lark parser. Working out its LALR tables takes a quarter of a usual run, so they are cached."""

from __future__ import annotations

import marshal
import os
import stat
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from schemacheck.errors import Error
from schemacheck.files import write_atomically
from schemacheck.schema.builder import Builder

_CHECKSUM_BYTES = 4
_MOST_BYTES = 4 * 1024 * 1024
_STARTS = ["schema", "parameter", "returns"]


def _read_grammar() -> str:
    """The wheel carries the grammar beside this file; a checkout has it in `grammar/`."""
    here = Path(__file__).parent
    packaged = here / "schema.lark"
    if packaged.exists():
        return packaged.read_text("utf-8")
    return (here.parent.parent / "grammar" / "schema.lark").read_text("utf-8")


@cache
def parser() -> lark.Lark:
    grammar = _read_grammar()
    # The whole key is stored and compared, so tables of another grammar, Lark or Python are never taken for ours.
    key = f"{lark.__version__}\n{sys.version}\n{_STARTS}\n{grammar}\0".encode()
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(folder, "schemacheck", f"tables-{zlib.crc32(key):08x}")
    if not path.is_absolute():
        return _compile(grammar)
    # Whatever is wrong with a cache, the answer is to do without it.
    with suppress(Exception):
        return _load(path, key)
    compiled = _compile(grammar)
    with suppress(Error, OSError, ValueError, AttributeError):
        _store(compiled, path, key)
    return compiled


def _compile(grammar: str) -> lark.Lark:
    return lark.Lark(grammar, parser="lalr", lexer="basic", start=_STARTS, transformer=Builder())


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(_CHECKSUM_BYTES, "big")


def _load(path: Path, key: bytes) -> lark.Lark:
    """The file holds the key, the tables and their checksum. Raises if it cannot be trusted."""
    # A pipe or a link in its place must not make us wait, or read another file.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise ValueError("someone else could have written the cache")
        content = file.read(_MOST_BYTES)
    payload, checksum = content[len(key) : -_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
    if not content.startswith(key) or _checksum(payload) != checksum:
        raise ValueError("the cache is damaged or foreign")
    # Plain data through marshal, where Lark's own cache is a pickle, which can run code.
    data, memo = marshal.loads(payload)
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


def _store(compiled: lark.Lark, path: Path, key: bytes) -> None:
    payload = marshal.dumps(_as_plain_data(compiled.memo_serialize([TerminalDef, Rule])))  # type: ignore[arg-type]
    write_atomically(path, key + payload + _checksum(payload), private=True)
