"""A model's zip archive, read within limits. Nothing is extracted, and only the entries asked for are read."""

from __future__ import annotations

import io
import struct
import zipfile
import zlib
from typing import BinaryIO

from schemacheck import limits
from schemacheck.errors import Error, LimitError

# What zipfile raises for damaged input. It has no single error of its own for that.
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_CHUNK_BYTES = limits.MIB


class DamagedError(Error):
    """An archive, or an entry of it, that is not what torch writes. The message is a clause, with no file name."""


class Allowance:
    """How much is left of one limit, which several entries or statements share."""

    def __init__(self, limit: int, what: str) -> None:
        self._left = self._limit = limit
        self._what = what

    def spend(self, amount: int = 1) -> None:
        self._left -= amount
        if self._left < 0:
            raise LimitError(f"the model passes the limit of {self._limit:,} {self._what}")


def require_shallow(depth: int) -> None:
    if depth > limits.MODEL_NESTING:
        raise too_deep()


def too_deep() -> LimitError:
    return LimitError(f"the model passes the limit of {limits.MODEL_NESTING} levels of nesting")


class _IndexGuard(io.RawIOBase):
    """Stands between zipfile and the file. zipfile reads an archive's whole index at once, whatever size it claims."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def read(self, size: int = -1) -> bytes:
        Allowance(limits.MODEL_INDEX_BYTES, "bytes in its list of entries").spend(size)
        return self._file.read(size)


class Archive:
    """Entries are named without the one folder that torch puts them all in, since that can have any name."""

    def __init__(self, file: BinaryIO) -> None:
        try:
            self._zip = zipfile.ZipFile(_IndexGuard(file))
        except _ZIP_ERRORS:
            raise DamagedError("its list of entries cannot be read, so it may have been cut short") from None
        Allowance(limits.MODEL_ENTRIES, "entries").spend(len(self._zip.infolist()))
        entries = [entry for entry in self._zip.infolist() if not entry.filename.endswith("/")]
        top = _top_folder([entry.filename for entry in entries])
        self._entries = {entry.filename.removeprefix(top): entry for entry in entries}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def names(self, folder: str = "", suffix: str = "") -> list[str]:
        return sorted(name for name in self._entries if name.startswith(folder) and name.endswith(suffix))

    def digest(self) -> str:
        """Changes with any entry's content. It is made of the checksums in the index, so no entry is read."""
        checksums = sorted(entry.CRC for entry in self._entries.values())
        return f"{zlib.crc32(repr(checksums).encode()):08x}"

    def read(self, name: str, allowance: Allowance) -> bytes:
        entry = self._entries[name]
        # zipfile cannot bound what the other methods unpack to, and torch reads none of them.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DamagedError(f"{name} is compressed in a way that torch does not read")
        # zipfile never unpacks more than the size in the index, even if that is a lie.
        allowance.spend(entry.file_size)
        content = io.BytesIO()
        try:
            with self._zip.open(entry) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    content.write(chunk)
        except _ZIP_ERRORS as error:
            raise DamagedError(f"{name} cannot be unpacked ({str(error) or 'it is cut short'})") from None
        return content.getvalue()

    def read_word(self, name: str) -> str:
        """An entry that holds only a version or a format's name."""
        return self.read(name, Allowance(limits.NUMBER_CHARACTERS, f"bytes in {name}")).decode("latin-1").strip()


def _top_folder(names: list[str]) -> str:
    """As torch does, take the first entry's folder. An archive with an entry outside every folder has none."""
    if not names or not all("/" in name for name in names):
        return ""
    return names[0].partition("/")[0] + "/"
