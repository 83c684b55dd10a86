"""Reading text as people really save it, and writing files so that nothing is lost."""

from __future__ import annotations

import codecs
import os
import re
import stat
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from schemacheck import limits
from schemacheck.errors import Error, LimitError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NARROW_START = re.compile(rb"[\x01-\x7f]{2}")
_FOR_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_GZIP = b"\x1f\x8b"
_ARCHIVES = {b"PK\3\4": "zip", b"\xfd7zXZ": "xz", b"BZh9": "bzip2", b"\x28\xb5\x2f\xfd": "zstd"}


def shown(path: str | Path) -> str:
    """A path as reports give it: with `/`, and relative to the current folder when it is inside it."""
    # With strings, since `Path` is slow for the thousands of files in a report's sources.
    absolute = os.path.abspath(path)
    here = os.path.join(os.getcwd(), "")
    if os.path.normcase(os.path.join(absolute, "")).startswith(os.path.normcase(here)):
        absolute = absolute[len(here) :] or "."
    return absolute.replace(os.sep, "/")


def unreadable(path: str | Path, error: OSError) -> Error:
    return Error(f"{shown(path)}: cannot read it: {error.strerror}")


def check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise LimitError(f"{name}: the file is larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB")


def open_bytes(path: str | Path) -> BinaryIO:
    try:
        return open(path, "rb")
    except OSError as error:
        raise unreadable(path, error) from None


def read_stream(stream: BinaryIO, name: str) -> bytes:
    """All that is left in a stream. It is read in pieces, so that an endless one stops at the limit."""
    chunks = []
    size = 0
    try:
        while chunk := stream.read(limits.MIB // 8):
            chunks.append(chunk)
            size += len(chunk)
            check_size(size, name)
    except OSError as error:
        raise unreadable(name, error) from None
    return b"".join(chunks)


def read_bytes(path: str | Path) -> bytes:
    try:
        descriptor = os.open(path, _FOR_READING)
        try:
            return _read_all(descriptor, os.fspath(path))
        finally:
            os.close(descriptor)
    except OSError as error:
        raise unreadable(path, error) from None


def _read_all(descriptor: int, name: str) -> bytes:
    """A run reads thousands of files. For an ordinary one, a file object would double the calls to the system."""
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_size > 0:
        check_size(status.st_size, name)
        data = os.read(descriptor, status.st_size + 1)
        if len(data) == status.st_size:
            return data
        os.lseek(descriptor, 0, os.SEEK_SET)
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        return read_stream(file, name)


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
    if _NARROW_START.match(data):
        return None
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in data[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    if zeros == [True, False, True, False]:
        return "utf-16-be"
    return None


def as_utf8(data: bytes) -> bytes:
    """Source code as UTF-8 with no byte order mark and `\\n` line ends. Stray bytes of other encodings remain."""
    if encoding := wide_encoding(data):
        data = data.decode(encoding, "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def decode(data: bytes, name: str) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16 or UTF-32, gzipped or not."""
    if data.startswith(_GZIP):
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
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def is_stream(path: Path) -> bool:
    """Whether a path is a pipe, a device or a file that we hold open, as `/dev/stdout` is. None may be replaced."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    if stat.S_ISREG(mode):
        return _descriptor_of(path) is not None
    return not stat.S_ISDIR(mode)


def _descriptor_of(path: Path) -> int | None:
    """The open file that a path stands for, even where a shell has pointed it at a log."""
    descriptors = [1, 2]
    if path.name.isdecimal() and path.parent.as_posix() in ("/dev/fd", "/proc/self/fd"):
        descriptors.insert(0, int(path.name))
    for descriptor in descriptors:
        with suppress(OSError, OverflowError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def write_disposable(path: Path, parts: Iterable[bytes]) -> None:
    """Replace in one step a file that is ours alone, and that a power cut may spoil. Raises OSError."""
    _replace(path, parts, mode=0o600, waits_for_disk=False)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step, keeping its mode and any symlink to it."""
    try:
        if (descriptor := _descriptor_of(path)) is not None:
            # Opened again by its name, the log behind `/dev/stdout` would lose what earlier steps wrote.
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif not path.exists():
            _replace(Path(os.path.realpath(path)), [data], mode=None)
        elif path.is_file():
            _replace(Path(os.path.realpath(path)), [data], mode=stat.S_IMODE(path.stat().st_mode))
        else:
            # A pipe or a device must not be replaced.
            path.write_bytes(data)
    except OSError as error:
        raise Error(f"{shown(path)}: cannot write it: {error.strerror}") from None


def _replace(path: Path, parts: Iterable[bytes], mode: int | None, *, waits_for_disk: bool = True) -> None:
    """With no `mode`, the file gets the one that any new file would."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".schemacheck-{os.urandom(6).hex()}.tmp")
    first_mode = 0o666 if mode is None else 0o600
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
            file.writelines(parts)
            if waits_for_disk:
                file.flush()
                os.fsync(file.fileno())
        if mode is not None:
            scratch.chmod(mode)
        scratch.replace(path)
    finally:
        with suppress(FileNotFoundError):
            scratch.unlink()
