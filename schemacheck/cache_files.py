"""The files in the cache folder. Whatever is wrong with one, the answer is to do without it."""

from __future__ import annotations

import os
import stat
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from schemacheck.files import write_disposable

MOST_FILE_BYTES = 32 * 1024 * 1024
MOST_FOLDER_BYTES = 128 * 1024 * 1024
MOST_FILES = 256
_CHECKSUM_BYTES = 4


def folder() -> Path | None:
    """None where nothing may be kept."""
    if os.environ.get("SCHEMACHECK_NO_CACHE"):
        return None
    path = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "schemacheck")
    if not path.is_absolute():
        return None
    return path


def load(name: str, key: bytes) -> memoryview | None:
    """What was stored under this very key, if the file is sound and nobody else could have written it."""
    home = folder()
    if home is None:
        return None
    path = home / _file_name(name, key)
    # A pipe or a link in its place must not make us wait, or read another file.
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(path, flags), "rb") as file:
            status = os.fstat(file.fileno())
            if not _is_ours_alone(status) or status.st_size > MOST_FILE_BYTES:
                return None
            content = file.read(status.st_size) or b""
    except OSError:
        return None
    heading = _heading(key)
    # A view, since a file may have megabytes.
    payload = memoryview(content)[len(heading) : -_CHECKSUM_BYTES]
    checksum = content[-_CHECKSUM_BYTES:]
    if not content.startswith(heading) or _checksum(heading, payload) != checksum:
        return None
    with suppress(OSError):
        # The files that were used last are the last to be removed.
        os.utime(path)
    return payload


def store(name: str, key: bytes, payload: bytes) -> None:
    store_all({name: payload}, key)


def store_all(payloads: Mapping[str, bytes], key: bytes) -> None:
    """Each file is replaced in one step, so that runs can share the folder. The last one to write wins."""
    home = folder()
    if home is None:
        return
    heading = _heading(key)
    for name, payload in payloads.items():
        # The parts are not joined, since a payload may have megabytes.
        parts = [heading, payload, _checksum(heading, payload)]
        if sum(map(len, parts)) <= MOST_FILE_BYTES:
            with suppress(OSError):
                write_disposable(home / _file_name(name, key), parts)
    with suppress(OSError):
        _remove_oldest(home)


def _file_name(name: str, key: bytes) -> str:
    return f"{name}-{zlib.crc32(key):08x}"


def _heading(key: bytes) -> bytes:
    """The whole key is stored and compared, since two keys may give one file name."""
    return b"%d:%s" % (len(key), key)


def _checksum(heading: bytes, payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload, zlib.crc32(heading)).to_bytes(_CHECKSUM_BYTES, "big")


def _is_ours_alone(status: os.stat_result) -> bool:
    if not stat.S_ISREG(status.st_mode):
        return False
    if not hasattr(os, "getuid"):
        # Windows has no such modes, and guards the user's home folder as a whole.
        return True
    return status.st_uid == os.getuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _remove_oldest(home: Path) -> None:
    """Keep the folder within its bounds."""
    with os.scandir(home) as entries:
        found = {entry.path: entry.stat() for entry in entries if entry.is_file(follow_symlinks=False)}
    newest_first = sorted(found, key=lambda path: found[path].st_mtime_ns, reverse=True)
    size = 0
    for count, path in enumerate(newest_first, start=1):
        size += found[path].st_size
        if count > MOST_FILES or size > MOST_FOLDER_BYTES:
            with suppress(FileNotFoundError):
                os.unlink(path)
