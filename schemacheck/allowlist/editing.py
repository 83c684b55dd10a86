"""Edits allowlist files. Comments, order, encoding and line ends are kept, and each write is atomic."""

from __future__ import annotations

import codecs
import datetime
import hashlib
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tomlkit

from schemacheck import files
from schemacheck.allowlist.entry import KEYS, Entry
from schemacheck.allowlist.layout import header_lines, without_entries
from schemacheck.allowlist.reading import allowlist_files, is_single_file, parse_entries
from schemacheck.errors import Error


@contextmanager
def locked(allowlist: Path) -> Iterator[None]:
    """Make two edits at once take turns. The lock is on a folder, since a file is replaced when it is written."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    folder = Path(os.path.realpath(allowlist)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise Error(f"{files.shown(allowlist)}: cannot edit it: {error.strerror}") from None
    try:
        with suppress(OSError):  # some network file systems cannot lock a folder
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def add_entries(allowlist: Path, entries: Sequence[Entry], today: datetime.date, title: str | None = None) -> Path:
    """Return the file that was written. In a folder that is a new one, so that two branches never conflict."""
    # A missing file is created even with nothing to add, since `check` refuses to run without it.
    if not entries and (allowlist.exists() or not is_single_file(allowlist)):
        return allowlist
    addition = "\n".join(_format_entry(entry) for entry in entries)
    path = allowlist
    if not is_single_file(allowlist):
        path = allowlist / _new_file_name(today, title or entries[0].op.removesuffix(".default"), addition)
    text = files.read_text(path) if path.exists() else ""
    existing = parse_entries(text, files.shown(path))
    if _has_inline_list(text):
        document = tomlkit.parse(text)
        for entry in entries:
            document["allow"].append(_as_table(entry))
        text = tomlkit.dumps(document)
    elif text.strip():
        text = f"{text.rstrip()}\n\n{addition}"
    else:
        text = addition
    _save(path, text, expected=[*existing, *entries])
    return path


def remove_entries(allowlist: Path, positions: Collection[int]) -> None:
    """`positions` count through all the files, as they are read. A file of a folder goes with its last line."""
    first_position = 0
    for path in allowlist_files(allowlist):
        text = files.read_text(path)
        entries = parse_entries(text, files.shown(path))
        in_this_file = {index for index in range(len(entries)) if first_position + index in positions}
        first_position += len(entries)
        if not in_this_file:
            continue
        if _has_inline_list(text):
            text = _without_inline_entries(text, in_this_file)
        else:
            text = without_entries(text, in_this_file)
        if text.strip() or is_single_file(allowlist):
            _save(path, text, expected=[entry for index, entry in enumerate(entries) if index not in in_this_file])
        else:
            path.unlink()


def _new_file_name(today: datetime.date, title: str, content: str) -> str:
    slug = re.sub(r"[\W_]+", "-", title).strip("-")[:60]
    digest = hashlib.sha256(content.encode()).hexdigest()[:8]
    return f"{today}-{slug}-{digest}.toml"


def _as_table(entry: Entry) -> dict[str, Any]:
    table = {key: getattr(entry, key) for key in KEYS}
    table["rules"] = list(entry.rules)
    return {key: value for key, value in table.items() if value}


def _format_entry(entry: Entry) -> str:
    # tomlkit writes an escape character as `\e`, as TOML 1.1 does, which tomllib cannot read.
    def respell(escape: re.Match[str]) -> str:
        return r"\u001b" if escape[0] == r"\e" else escape[0]

    return "[[allow]]\n" + re.sub(r"\\.", respell, tomlkit.dumps(_as_table(entry)))


def _has_inline_list(text: str) -> bool:
    """Whether the entries are written `allow = [{...}]`, and not each under a header."""
    return "allow" in text and not header_lines(text) and "allow" in tomlkit.parse(text)


def _without_inline_entries(text: str, positions: Collection[int]) -> str:
    document = tomlkit.parse(text)
    for position in sorted(positions, reverse=True):
        del document["allow"][position]
    return tomlkit.dumps(document)


def _save(path: Path, text: str, expected: Sequence[Entry]) -> None:
    """Write the text as the file was written before, once it is known to read back as the `expected` entries."""
    if parse_entries(text, files.shown(path)) != list(expected):
        raise Error(f"{files.shown(path)}: the file has a layout that cannot be edited safely, so it was left alone")
    old_bytes = files.read_bytes(path) if path.exists() else b""
    encoding = _encoding_of(old_bytes)
    if "\r\n" in old_bytes.decode(encoding, "replace"):
        text = text.replace("\n", "\r\n")
    files.write_atomically(path, text.encode(encoding))


def _encoding_of(data: bytes) -> str:
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    return files.wide_encoding(data) or "utf-8"
