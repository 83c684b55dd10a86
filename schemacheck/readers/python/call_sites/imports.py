"""A file's imports, as a search of its bytes finds them, and the modules of the project that they mean."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from typing import NamedTuple

from schemacheck.readers.python.files.project import Project

_STATEMENT = re.compile(rb"\n[ \t]*+(?:from +([\w.]++) +)?import\b[ \t]*+(\((?:[^)#]++|#.*+)*+|(?:.*\\\n)*+.*+)")
_NAME = re.compile(r"#.*|\bas\s+\w+|([\w.]+|\*)")
_BLANK_PUNCTUATION = bytes.maketrans(b".,()\\;", b"      ")
STAR = "*"
# The last word of the module in `from . import name`.
UNNAMED = ""


class Import(NamedTuple):
    # A relative module starts with dots.
    module: str
    # Empty for `import module`.
    names: tuple[str, ...] = ()

    def may_mean(self, words: set[str]) -> bool:
        """Whether it may import a module whose name ends in one of these words."""
        return self.module.rpartition(".")[2] in words or not words.isdisjoint(self.names)


class Imports:
    """The imports of one file. Few files need more than `words`, so the statements are taken apart lazily."""

    def __init__(self, data: bytes) -> None:
        self._found: list[tuple[bytes, bytes]] = _STATEMENT.findall(b"\n" + _up_to_last_import(data))
        text = b" ".join([part for statement in self._found for part in statement])
        self.words = set(text.translate(_BLANK_PUNCTUATION).split())
        if b". " in text:
            self.words.add(UNNAMED.encode())

    @cached_property
    def statements(self) -> list[Import]:
        statements = []
        for module, listed in self._found:
            names = tuple(filter(None, _NAME.findall(listed.decode(errors="replace"))))
            if module:
                statements.append(Import(module.decode(), names))
            else:
                statements += map(Import, names)
        return statements


def _up_to_last_import(data: bytes) -> bytes:
    """Most imports stand at the top, so this leaves little to search."""
    last = data.rfind(b"import ")
    if last < 0:
        return b""
    # The statement is surely over at the first blank line after its closing bracket.
    end = data.find(b"\n\n", max(last, data.find(b")", last)))
    return data if end < 0 else data[:end]


def place_of(module: str, importer: str, project: Project) -> str | None:
    """The module's path less `.py`, or its folder. None if it is not in the project."""
    name = module.lstrip(".")
    if name != module:
        folder = importer
        for _ in range(len(module) - len(name)):
            folder = posixpath.dirname(folder)
        # `Project` takes a path from the tree's root with a slash before it.
        module = "/" + posixpath.join(folder, *name.split(".")).rstrip("/")
    return next(iter(project.places(module, importer)), None)
