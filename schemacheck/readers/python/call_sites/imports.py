"""A file's imports, as a search of its bytes finds them, and the modules of the project that they mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from schemacheck.readers.python.call_sites.words import occurrences
from schemacheck.readers.python.files.layout import BLANKS, DOT, NAME, NAMES_IN_BRACKETS
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import WORD

_LISTED = rb"import\b%s(%s|(?>[^\n;#\\]++|\\\n)*+)" % (BLANKS, NAMES_IN_BRACKETS)
_AFTER_IMPORT = re.compile(_LISTED)
_MODULE = rb"(?>%s(?:\.|(?!import\b)%s))++" % (BLANKS, NAME)
_STATEMENT = re.compile(rb"[\n;:][ \t\f]*+(?:from\b(%s)%s|)%s" % (_MODULE, BLANKS, _LISTED))
_BLANK_BYTES = b" \t\f\\\n"
_DOT = re.compile(DOT)
_COMMENT_OR_BACKSLASH = re.compile(rb"#.*|\\")
_NAME_AND_ALIAS = re.compile(rb"(%s(?>\.%s)*+|\*)(?:\s+as\s+(%s))?" % (NAME, NAME, NAME))
_ATTRIBUTE = re.compile(rb"%s(%s)" % (DOT, NAME))
_BLANK_PUNCTUATION = bytes.maketrans(b".,()\\#", b"      ")
# A dotted name is taken apart this far.
_DEEPEST_MODULE = 12
_ATTRIBUTES = re.compile(rb"(?>%s%s){1,%d}+" % (DOT, NAME, _DEEPEST_MODULE))
# A name is followed through at most this many imports. That also ends a circle of them.
MOST_IMPORTS = 64
STAR = "*"
# The last word of the module in `from . import name`.
UNNAMED = ""
# Stands for the last word of a module whose name is not known.
ANY_MODULE = "?"


class Taking(NamedTuple):
    """A name that a file takes from a module. A relative module starts with dots."""

    module: str
    name: str
    # How the file writes it: `name` after `from pkg.mod import name`, and `mod.name` after `from pkg import mod`.
    spelling: str


class Wanted(NamedTuple):
    """The takings that are looked for."""

    names: frozenset[str]
    # What an import of a module with such names can end in.
    last_words: frozenset[str]
    # The modules from which a dot can lead to one.
    modules: frozenset[str]

    def includes(self, taking: Taking) -> bool:
        return (taking.name == STAR or taking.name in self.names) and self.may_be_in(taking.module)

    def may_be_in(self, module: str) -> bool:
        return module.rpartition(".")[2] in self.last_words or ANY_MODULE in self.last_words


class _Statement(NamedTuple):
    # Empty for `import name`.
    module: str
    # What follows `import`, as the file has it.
    listed: bytes


class _Import(NamedTuple):
    # Empty for `import name`.
    module: str
    name: str
    # What follows `as`, or empty.
    alias: str


class Imports:
    """The imports of one file. Few files need more than their words, so the statements are taken apart lazily."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._head = b"\n" + _up_to_last_import(data)
        listed = b" ".join(_AFTER_IMPORT.findall(self._head))
        # Those that follow an `import`.
        self._words = set(_text(listed.translate(_BLANK_PUNCTUATION)).split())

    @cached_property
    def _statements(self) -> list[_Statement]:
        found = _STATEMENT.findall(self._head)
        return [_Statement(_text(module.translate(None, _BLANK_BYTES)), listed) for module, listed in found]

    def mentions(self, word: str) -> bool:
        return word in self._words or any(word in one.module.split(".") for one in self._statements)

    def takings(self, wanted: Wanted) -> list[Taking]:
        takings = [one for word in wanted.modules & self._words for one in self._through_module(word, wanted)]
        if STAR in self._words or not wanted.names.isdisjoint(self._words):
            likely = [one for one in self._statements if one.module and wanted.may_be_in(one.module)]
            takings += [Taking(one.module, one.name, one.name) for one in _imports_in(likely)]
        takings = [taking for taking in takings if wanted.includes(taking)]
        starred = [taking.module for taking in takings if taking.name == STAR]
        if starred:
            spelt = sorted(wanted.names.intersection(map(_text, set(WORD.findall(self._data)))))
            takings += [Taking(module, name, name) for module in starred for name in spelt]
        return takings

    def _through_module(self, word: str, wanted: Wanted) -> Iterator[Taking]:
        """What it takes with a dot from a module that it imports, and whose name has this word."""
        encoded = word.encode(errors="replace")
        imports = _imports_in([one for one in self._statements if encoded in one.listed])
        for spelling, module in {_as_module(one, word) for one in imports if word in one.name.split(".")}:
            # `pkg.mod.f` may have blanks at its dots, so the search starts from its first word.
            for attributes in self._attributes_after(spelling.partition(".")[0]):
                yield from _takings_along(spelling, module, attributes, wanted)

    def _attributes_after(self, word: str) -> set[bytes]:
        chains = (_ATTRIBUTES.match(self._data, span.end) for span in occurrences(word, self._data))
        return {chain[0] for chain in chains if chain}


def _text(code: bytes) -> str:
    return code.decode(errors="replace")


def _imports_in(statements: list[_Statement]) -> Iterator[_Import]:
    for module, listed in statements:
        code = _DOT.sub(b".", _COMMENT_OR_BACKSLASH.sub(b" ", listed))
        for name, alias in _NAME_AND_ALIAS.findall(code):
            yield _Import(module, _text(name), _text(alias))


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


def _takings_along(spelling: str, module: str, attributes: bytes, wanted: Wanted) -> Iterator[Taking]:
    """`attributes` follow the first word of the module's spelling.

    In `pkg.a.b`, either `a` is a name in `pkg`, or `b` is one in `pkg.a`.
    """
    first, *rest_of_module = spelling.split(".")
    each_attribute = _ATTRIBUTE.finditer(attributes)
    if [_text(one[1]) for one in islice(each_attribute, len(rest_of_module))] != rest_of_module:
        return
    for attribute in each_attribute:
        name = _text(attribute[1])
        if name in wanted.names and wanted.may_be_in(module):
            yield Taking(module, name, first + _text(attributes[: attribute.end()]))
        module = _inside(module, name)


def _inside(module: str, name: str) -> str:
    if module.endswith("."):
        return module + name
    return f"{module}.{name}"


def _up_to_last_import(data: bytes) -> bytes:
    """Most imports stand at the top, so this leaves little to search."""
    last = data.rfind(b"import")
    if last < 0:
        return b""
    # The statement is surely over at the first blank line after its closing bracket.
    end = data.find(b"\n\n", max(last, data.find(b")", last)))
    return data if end < 0 else data[:end]


def place_of(module: str, importer: str, project: Project) -> str | None:
    """The module's path less `.py`, or its folder. None if it is not in the project."""
    return next(iter(project.places_of_import(module, importer)), None)
