"""Makes the Lark parser. Working out its LALR tables takes a quarter of a usual run, so they are cached."""

from __future__ import annotations

import marshal
import os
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

_STARTS = ["schema", "parameter", "returns"]


def _grammar() -> str:
    """The wheel carries the grammar beside this file; a checkout has it in `grammar/`."""
    here = Path(__file__).parent
    packaged = here / "schema.lark"
    return (packaged if packaged.exists() else here.parent.parent / "grammar" / "schema.lark").read_text("utf-8")


@cache
def parser() -> lark.Lark:
    grammar = _grammar()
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
    return zlib.crc32(payload).to_bytes(4, "big")


def _load(path: Path, key: bytes) -> lark.Lark:
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_uid != os.getuid() or status.st_mode & 0o022:
            raise ValueError("someone else could have written the cache")
        content = file.read(1 << 22)
    payload = content[len(key) : -4]
    if not content.startswith(key) or _checksum(payload) != content[-4:]:
        raise ValueError("the cache is damaged or foreign")
    # Plain data through marshal, where Lark's own cache is a pickle, which can run code.
    data, memo = marshal.loads(payload)
    loaded: lark.Lark = lark.Lark._load_from_dict(data, memo, transformer=Builder())  # type: ignore[no-untyped-call]
    return loaded


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items() if key != "transformer"}
    if isinstance(value, list | tuple):
        return type(value)(map(_plain, value))
    return str(value) if isinstance(value, str) else value


def _store(compiled: lark.Lark, path: Path, key: bytes) -> None:
    payload = marshal.dumps(_plain(compiled.memo_serialize([TerminalDef, Rule])))  # type: ignore[arg-type]
    write_atomically(path, key + payload + _checksum(payload), private=True)
