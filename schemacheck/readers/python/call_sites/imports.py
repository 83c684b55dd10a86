"""A file's imports, as a search of its bytes finds them, and the modules of the project that they mean."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from schemacheck.byte_search import holds
from schemacheck.readers.python.call_sites.words import occurrences
from schemacheck.readers.python.files.layout import BLANKS, DOT, NAME, find_imports
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import WORD

_MODULE = rb"(?>%s(?:\.|(?!import\b)%s))++" % (BLANKS, NAME)
_START_OF_STATEMENT = re.compile(
    rb"(?:\A|[\n;:])[ \t\f]*+(?:lazy\b%s|)(?:from\b(%s)%s|)import\b" % (BLANKS, _MODULE, BLANKS)
)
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


class Taking(Struct, frozen=True):
    """A name that a file takes from a module. A relative module starts with dots."""

    module: str
    name: str
    # How the file writes it: `name` after `from pkg.mod import name`, and `mod.name` after `from pkg import mod`.
    spelling: str


class Wanted(Struct, frozen=True):
    """The takings that are looked for."""

    names: frozenset[str]
    # What an import of a module with such names can end in.
    last_words: frozenset[str]
    # The last word of each module from which a dot can lead to one, and the names that it leads to.
    # None stands for too many to list.
    modules: Mapping[str, Sequence[str] | None]

    def includes(self, taking: Taking) -> bool:
        return (taking.name == STAR or taking.name in self.names) and self.may_be_in(taking.module)

    def may_be_in(self, module: str) -> bool:
        return module.rpartition(".")[2] in self.last_words or ANY_MODULE in self.last_words


class _Statement(Struct, frozen=True):
    # Empty for `import name`.
    module: str
    # What follows `import`, as the file has it.
    listed: bytes


class _Import(Struct, frozen=True):
    # Empty for `import name`.
    module: str
    name: str
    # What follows `as`, or empty.
    alias: str


class _Module(Struct, frozen=True):
    # The one word by which the file knows it.
    spelling: str
    full_name: str


class Imports:
    """The imports of one file. Few files need more than their words, so the statements are taken apart lazily."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        # What follows each `import`, by the offset at which that word ends.
        self._listed = {found.end(): found[1] for found in find_imports(data)}
        self._words = set(_words_in(b" ".join(self._listed.values())))

    @cached_property
    def _statements(self) -> list[_Statement]:
        statements = []
        # Most imports stand at the top, so this leaves little to search.
        for found in _START_OF_STATEMENT.finditer(self._data, 0, max(self._listed, default=0)):
            if found.end() in self._listed:
                module = (found[1] or b"").translate(None, _BLANK_BYTES)
                statements.append(_Statement(_text(module), self._listed[found.end()]))
        return statements

    def takings(self, wanted: Wanted) -> list[Taking]:
        takings = list(self._through_modules(wanted))
        if STAR in self._words or not wanted.names.isdisjoint(self._words):
            likely = [one for one in self._statements if one.module and wanted.may_be_in(one.module)]
            takings += [Taking(one.module, one.name, one.name) for one in _imports_in(likely)]
        takings = [taking for taking in takings if wanted.includes(taking)]
        starred = [taking.module for taking in takings if taking.name == STAR]
        if starred:
            spelt = sorted(wanted.names.intersection(map(_text, set(WORD.findall(self._data)))))
            takings += [Taking(module, name, name) for module in starred for name in spelt]
        return takings

    def _through_modules(self, wanted: Wanted) -> Iterator[Taking]:
        """What it takes with a dot from the modules that it imports."""
        words = {word for word in wanted.modules.keys() & self._words if self._may_name_one_of(wanted.modules[word])}
        if not words:
            return
        likely = [one for one in self._statements if not words.isdisjoint(_words_in(one.listed))]
        for module in {_bound_by(one) for one in _imports_in(likely) if _may_lead_to(words, one)}:
            for attributes in self._attributes_after(module.spelling):
                yield from _takings_along(module, attributes, wanted)

    def _may_name_one_of(self, names: Sequence[str] | None) -> bool:
        return names is None or any(holds(self._data, name.encode(errors="replace")) for name in names)

    def _attributes_after(self, word: str) -> set[bytes]:
        chains = (_ATTRIBUTES.match(self._data, span.end) for span in occurrences(word, self._data))
        return {chain[0] for chain in chains if chain}


def _text(code: bytes) -> str:
    return code.decode(errors="replace")


def _words_in(listed: bytes) -> list[str]:
    return _text(listed.translate(_BLANK_PUNCTUATION)).split()


def _imports_in(statements: list[_Statement]) -> Iterator[_Import]:
    for statement in statements:
        code = _DOT.sub(b".", _COMMENT_OR_BACKSLASH.sub(b" ", statement.listed))
        for name, alias in _NAME_AND_ALIAS.findall(code):
            yield _Import(statement.module, _text(name), _text(alias))


def _may_lead_to(modules: set[str], one: _Import) -> bool:
    """`import a.b.c` gives `a` and `a.b` too, but `import a.b.c as d` does not."""
    words = one.name.split(".")
    if one.alias:
        return words[-1] in modules
    return not modules.isdisjoint(words)


def _bound_by(one: _Import) -> _Module:
    if one.module:
        return _Module(one.alias or one.name, _inside(one.module, one.name))
    if one.alias:
        return _Module(one.alias, one.name)
    package = one.name.partition(".")[0]
    return _Module(package, package)


def _takings_along(start: _Module, attributes: bytes, wanted: Wanted) -> Iterator[Taking]:
    """In `pkg.a.b`, either `a` is a name in `pkg`, or `b` is one in `pkg.a`."""
    module = start.full_name
    for attribute in _ATTRIBUTE.finditer(attributes):
        name = _text(attribute[1])
        if name in wanted.names and wanted.may_be_in(module):
            yield Taking(module, name, start.spelling + _text(attributes[: attribute.end()]))
        module = _inside(module, name)


def _inside(module: str, name: str) -> str:
    if module.endswith("."):
        return module + name
    return f"{module}.{name}"


def place_of(module: str, importer: str, project: Project) -> str | None:
    """The module's path less `.py`, or its folder. None if it is not in the project."""
    return next(iter(project.places_of_import(module, importer)), None)
