"""Reading text as people really save it, and writing files so that nothing is lost."""

from __future__ import annotations

import codecs
import os
import stat
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from schemacheck import limits
from schemacheck.errors import Error, LimitError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ARCHIVES = {b"PK\3\4": "zip", b"\xfd7zXZ": "xz", b"BZh9": "bzip2", b"\x28\xb5\x2f\xfd": "zstd"}


def shown(path: str | Path) -> str:
    """A path as reports give it: with `/`, and relative to the current folder when it is inside it."""
    absolute = Path(os.path.abspath(path))
    here = Path.cwd()
    return (absolute.relative_to(here) if absolute.is_relative_to(here) else absolute).as_posix()


def check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise LimitError(f"{name}: the file is larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB")


def read_stream(stream: BinaryIO, name: str) -> bytes:
    chunks = []
    size = 0
    while chunk := stream.read(limits.MIB // 8):
        chunks.append(chunk)
        size += len(chunk)
        check_size(size, name)
    return b"".join(chunks)


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return read_stream(file, os.fspath(path))
    except OSError as error:
        raise Error(f"{shown(path)}: cannot read it: {error.strerror}") from None


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path), shown(path))


def _gunzip(data: bytes, name: str) -> bytes:
    parts = []
    room = limits.UNPACKED_BYTES + 1
    position = 0
    inflater = zlib.decompressobj(wbits=31)
    try:
        # In slices, so that a file of many small members takes linear time.
        while position < len(data):
            if inflater.eof:
                inflater = zlib.decompressobj(wbits=31)
            chunk = data[position : position + 16384]
            parts.append(inflater.decompress(chunk, room))
            room -= len(parts[-1])
            if room <= 0:
                limit = limits.UNPACKED_BYTES // limits.MIB
                raise LimitError(f"{name}: unpacked, the file is larger than the limit of {limit} MiB")
            position += len(chunk) - len(inflater.unused_data)
    except zlib.error as error:
        raise Error(f"{name}: the gzip file is damaged ({error})") from None
    if not inflater.eof:
        raise Error(f"{name}: the gzip file is cut short")
    return b"".join(parts)


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, known by a byte order mark or by the zero bytes between ASCII letters."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    pattern = [byte == 0 for byte in data[:4]]
    return "utf-16-le" if pattern == [False, True] * 2 else "utf-16-be" if pattern == [True, False] * 2 else None


def decode(data: bytes, name: str) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16 or UTF-32, gzipped or not."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, name)
    for magic, kind in _ARCHIVES.items():
        if data.startswith(magic):
            raise Error(f"{name}: this is a {kind} archive. Unpack it first; only gzip is read directly")
    encoding = wide_encoding(data) or "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Error(f"{name}:{line}: the file is not valid {encoding.upper()} text. Save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    """Replace a file in one step, keeping its mode and any symlink to it. A `private` file is ours alone."""
    try:
        if not private and path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device, which must not be replaced
        else:
            _replace(path if private else Path(os.path.realpath(path)), data, private)
    except OSError as error:
        raise Error(f"{shown(path)}: cannot write it: {error.strerror}") from None


def _replace(path: Path, data: bytes, private: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".schemacheck-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not private and path.exists():
            scratch.chmod(stat.S_IMODE(path.stat().st_mode))
        scratch.replace(path)
    finally:
        with suppress(FileNotFoundError):
            scratch.unlink()
