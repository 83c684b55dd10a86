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
from schemacheck.allowlist.entries import KEYS, Entry, allowlist_files, header_lines, is_file, parse_entries
from schemacheck.errors import Error


@contextmanager
def locked(allowlist: Path) -> Iterator[None]:
    """Two edits at once take turns. The lock is on a folder, since a file is replaced when it is written."""
    real = Path(os.path.realpath(allowlist))
    if sys.platform == "win32":
        yield
        return
    import fcntl

    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        handle = os.open(real.parent, os.O_RDONLY)
    except OSError as error:
        raise Error(f"{files.shown(allowlist)}: cannot edit it: {error.strerror}") from None
    try:
        with suppress(OSError):  # some network file systems cannot lock a folder
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _fields(entry: Entry) -> dict[str, Any]:
    return {key: list(value) if key == "rules" else value for key in KEYS if (value := getattr(entry, key))}


def _rendered(entry: Entry) -> str:
    # tomlkit writes an escape character as TOML 1.1 does, which tomllib cannot read.
    body = re.sub(r"\\(.)", lambda m: "\\u001b" if m[1] == "e" else m[0], tomlkit.dumps(_fields(entry)))
    return f"[[allow]]\n{body}"


def _save(path: Path, text: str, expected: Sequence[Entry]) -> None:
    if parse_entries(text, files.shown(path)) != list(expected):
        raise Error(f"{files.shown(path)}: the file has a layout that cannot be edited safely, so it was left alone")
    old = files.read_bytes(path) if path.exists() else b""
    encoding = files.wide_encoding(old) or ("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8")
    if "\r\n" in old.decode(encoding, "replace"):
        text = text.replace("\n", "\r\n")
    files.write_atomically(path, text.encode(encoding))


def add_entries(allowlist: Path, entries: Sequence[Entry], today: datetime.date, title: str | None = None) -> Path:
    """In a folder they go in a new file, named by its content, so that two branches never conflict."""
    if not entries and (allowlist.exists() or not is_file(allowlist)):
        return allowlist
    addition = "\n".join(map(_rendered, entries))
    path = allowlist
    if not is_file(allowlist):
        slug = re.sub(r"[\W_]+", "-", title or entries[0].op.removesuffix(".default")).strip("-")[:60]
        path = allowlist / f"{today}-{slug}-{hashlib.sha256(addition.encode()).hexdigest()[:8]}.toml"
    text = files.read_text(path) if path.exists() else ""
    existing = parse_entries(text, files.shown(path))
    document = tomlkit.parse(text) if "allow" in text and not header_lines(text) else {}
    if "allow" in document:
        for entry in entries:
            document["allow"].append(_fields(entry))
        text = tomlkit.dumps(document)
    else:
        text = f"{text.rstrip()}\n\n{addition}" if text.strip() else addition
    _save(path, text, [*existing, *entries])
    return path


def remove_entries(allowlist: Path, doomed: Collection[int]) -> None:
    """`doomed` are positions among all the entries, as they are read."""
    start = 0
    for path in allowlist_files(allowlist, must_exist=False):
        text = files.read_text(path)
        entries = parse_entries(text, files.shown(path))
        here = {index for index in range(len(entries)) if start + index in doomed}
        start += len(entries)
        if not here:
            continue
        text = _without(text, here)
        if text.strip() or is_file(allowlist):
            _save(path, text, [entry for index, entry in enumerate(entries) if index not in here])
        else:
            path.unlink()


def _without(text: str, doomed: Collection[int]) -> str:
    """An entry goes from its header to its last key. Comments on lines of their own around it stay."""
    starts = [line - 1 for line in header_lines(text)]
    if not starts:
        document = tomlkit.parse(text)
        for index in sorted(doomed, reverse=True):
            del document["allow"][index]
        return tomlkit.dumps(document)
    lines = text.split("\n")
    dropped: set[int] = set()
    for index in doomed:
        limit = starts[index + 1] if index + 1 < len(starts) else len(lines)
        end = limit
        while _is_outside(lines[end - 1], lines[starts[index] : end - 1]):
            end -= 1
        while end < limit and not lines[end].strip() and not (starts[index] and lines[starts[index] - 1].strip()):
            end += 1
        dropped.update(range(starts[index], end))
    kept = "\n".join(line for number, line in enumerate(lines) if number not in dropped).strip("\n")
    return kept + "\n" * bool(kept)


def _is_outside(line: str, before: list[str]) -> bool:
    """A blank line or a comment, and not the end of a string of several lines."""
    closes = any(quotes in line and "\n".join(before).count(quotes) % 2 for quotes in ('"""', "'''"))
    return not line.strip() or (line.lstrip().startswith("#") and not closes)
