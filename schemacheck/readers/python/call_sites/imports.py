"""A file's imports, as a search of its bytes finds them, and the modules of the project that they mean."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from schemacheck.readers.python.call_sites.words import occurrences
from schemacheck.readers.python.files.project import Project

_STATEMENT = re.compile(rb"\n[ \t]*+(?:from +([\w.]++) +)?import\b[ \t]*+(\((?:[^)#]++|#.*+)*+|(?:.*\\\n)*+.*+)")
_NAME = re.compile(r"#.*|(\w[\w.]*|\*)(?:\s+as\s+(\w+))?")
_ATTRIBUTES = re.compile(rb"(?:\.\w++)++")
_BLANK_PUNCTUATION = bytes.maketrans(b".,()\\;", b"      ")
_DEEPEST_MODULE = 12
# A name is followed through at most this many imports. That also ends a circle of them.
MOST_IMPORTS = 64
STAR = "*"
# The last word of the module in `from . import name`.
UNNAMED = ""


class Taking(NamedTuple):
    """A name that a file takes from a module. A relative module starts with dots."""

    module: str
    name: str
    # How the file writes it: `name` after `from pkg.mod import name`, and `mod.name` after `from pkg import mod`.
    spelling: str

    @property
    def last_word(self) -> str:
        return self.module.rpartition(".")[2]


class _Import(NamedTuple):
    # Empty for `import name`.
    module: str
    name: str
    # What follows `as`, or empty.
    alias: str


class Imports:
    """The imports of one file. Few files need more than `words`, so the statements are taken apart lazily."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._found: list[tuple[bytes, bytes]] = _STATEMENT.findall(b"\n" + _up_to_last_import(data))
        listed = b" ".join([names for _, names in self._found])
        # Those that follow an `import`.
        self.words = set(listed.translate(_BLANK_PUNCTUATION).decode(errors="replace").split())
        self._through_modules: dict[str, list[Taking]] = {}

    def mentions(self, word: str) -> bool:
        return word in self.words or any(word in module.decode().split(".") for module, _ in self._found)

    @cached_property
    def by_name(self) -> list[Taking]:
        """What its `from` statements import."""
        return [Taking(one.module, one.name, one.name) for one in _imports_in(self._found) if one.module]

    def through_module(self, word: str) -> list[Taking]:
        """What it takes with a dot from a module that it imports, and whose name has this word."""
        if word not in self._through_modules:
            encoded = word.encode(errors="replace")
            imports = _imports_in([(module, names) for module, names in self._found if encoded in names])
            takings = self._through_modules[word] = []
            for spelling, module in {_as_module(one, word) for one in imports if word in one.name.split(".")}:
                for attributes in self._attributes_after(spelling):
                    takings += _takings_along(spelling, module, attributes)
        return self._through_modules[word]

    def _attributes_after(self, spelling: str) -> set[bytes]:
        chains = (_ATTRIBUTES.match(self._data, span.end) for span in occurrences(spelling, self._data))
        return {chain[0] for chain in chains if chain}


def _imports_in(statements: list[tuple[bytes, bytes]]) -> Iterator[_Import]:
    for module, listed in statements:
        for name, alias in _NAME.findall(listed.decode(errors="replace")):
            if name:
                yield _Import(module.decode(), name, alias)


def _as_module(one: _Import, word: str) -> tuple[str, str]:
    """How the file writes the module that it imports, and that module's full name."""
    if one.module:
        return one.alias or one.name, _inside(one.module, one.name)
    if one.alias:
        return one.alias, one.name
    # `import a.b.c` gives `a` and `a.b` too.
    parts = one.name.split(".")
    module = ".".join(parts[: parts.index(word) + 1])
    return module, module


def _takings_along(spelling: str, module: str, attributes: bytes) -> Iterator[Taking]:
    """In `pkg.a.b`, either `a` is a name in `pkg`, or `b` is one in `pkg.a`."""
    for name in attributes.decode().split(".")[1:][:_DEEPEST_MODULE]:
        spelling += f".{name}"
        yield Taking(module, name, spelling)
        module = _inside(module, name)


def _inside(module: str, name: str) -> str:
    if module.endswith("."):
        return module + name
    return f"{module}.{name}"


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
