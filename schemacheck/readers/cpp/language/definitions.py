"""The text that stands behind a name. Where a value cannot be worked out, this still tells when it may have changed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.language.directives import Directive
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.functions import heading_of
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.nesting import nesting_at
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.source import Source
from schemacheck.readers.cpp.language.text_index import word_search
from schemacheck.readers.cpp.language.tokens import (
    TEMPLATE_NAME,
    Token,
    is_string,
    names_in,
    shortened,
    spell,
    texts_of,
    words_in,
)

# The names that one name leads to are followed for so many rounds, while a round brings no more than so many.
_MOST_ROUNDS = 6
_MOST_NAMES = 60
# No more files than this are searched for a word. One such as `size` may be missed beyond the direct includes.
_MOST_FILES = 100
# What follows the name of a variable or a function where it is declared.
_DECLARED_NAME = r"\b([^\W\d]\w*+)(?=\s*+(?>\[[^\]\n]*+\]\s*+)*+(?:=(?!=)|[({;]))"
_ONLY_DECLARED = r"[^=({;]*+(?:\([^{]*)?;"
_TYPE_KEYWORD = r"\b(?:struct|class|namespace|enum|union)\s*$"
_ALIAS_KEYWORD = r"\b(?:typedef|using(?!\s++namespace\b))\b"
_ENUM = r"enum\b[^;{}()]{0,200}+\{[^{}]*+\}"
_TEMPLATE_SETTING = r"\{%[-+\s]*+(?:set|for|macro)\s++([\w\s,]+?)\s*+(?:=|\(|\bin\b|[-+]?%\})"
_KEYWORDS = frozenset(
    {"if", "for", "while", "switch", "return", "sizeof", "decltype", "const", "constexpr", "noexcept", "override"}
    | {"operator", "void", "int", "bool", "char", "auto", "static", "inline", "default", "delete", "enum", "class"}
    | {"std", "final", "static_assert", "__attribute__", "namespace", "using", "typedef", "struct", "union"}
)


class _Definition(Struct, frozen=True):
    # Its text, with no trace of layout or comments.
    spelling: str
    names: frozenset[str] = frozenset()
    # It is a prototype, a `typedef`, or a variable that is only declared.
    has_no_value: bool = False
    # It gives a type or some text another name.
    is_alias: bool = False
    # For a function whose result is written out: the part before its body.
    signature: _Definition | None = None


class _Name(Struct, frozen=True):
    word: str
    # The file that is being compiled gives a name its meaning, also in a header.
    compiled: File


class _Wanted(Struct, frozen=True):
    name: _Name
    only_aliases: bool


class _Meaning(Struct, frozen=True):
    definition: _Definition
    compiled: File


class _Found(Struct, frozen=True):
    definitions: Sequence[_Meaning]
    # Of a function that is defined outside the tree, they are all that there is.
    prototypes: Sequence[_Meaning] = ()


class Definitions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._graph = project.includes
        self._meanings: dict[_Name, _Found] = {}
        self._aliases: dict[_Name, list[_Meaning]] = {}

    def behind(self, names: Iterable[str], compiled_path: str) -> list[str]:
        """The spellings of all that defines these names, and the names in those, in an order that ignores places.

        A name with quotes or angle brackets stands for the files that such an include may mean.
        """
        spellings = set()
        seen: set[_Name] = set()
        pending = {_Name(name, self._project.file(compiled_path)) for name in names}
        for _ in range(_MOST_ROUNDS):
            seen |= pending
            further = set()
            for name in pending:
                for meaning in self._found(name).definitions:
                    spellings.add(meaning.definition.spelling)
                    further |= {_Name(word, meaning.compiled) for word in meaning.definition.names}
            pending = further - seen
            if len(pending) > _MOST_NAMES:
                break
        return sorted(spellings)

    def signatures_behind(self, names: Iterable[str], compiled_path: str) -> list[str]:
        """The same where only types matter. A function counts by its signature, and by the aliases in that."""
        spellings = set()
        compiled = self._project.file(compiled_path)
        pending = {_Wanted(_Name(name, compiled), only_aliases=False) for name in names}
        seen: set[_Wanted] = set()
        for _ in range(_MOST_ROUNDS):
            seen |= pending
            further = set()
            for wanted in pending:
                for meaning in self._types_of(wanted):
                    definition = meaning.definition.signature or meaning.definition
                    spellings.add(definition.spelling)
                    # In a signature, a parameter may have the name of some function.
                    only_aliases = wanted.only_aliases or meaning.definition.signature is not None
                    further |= {_Wanted(_Name(word, meaning.compiled), only_aliases) for word in definition.names}
            pending = further - seen
            if sum(not wanted.only_aliases for wanted in pending) > _MOST_NAMES:
                pending = {wanted for wanted in pending if wanted.only_aliases}
        return sorted(spellings)

    def macro_spellings(self, name: str) -> list[str]:
        """Every definition of a macro in the project, for one whose header we have not seen included."""
        files = self._project.files_mentioning(name)
        return sorted({each.spelling for file in files for each in _macro_definitions(file, name)})

    def _found(self, name: _Name) -> _Found:
        if name not in self._meanings:
            self._meanings[name] = self._find(name)
        return self._meanings[name]

    def _types_of(self, wanted: _Wanted) -> Sequence[_Meaning]:
        name = wanted.name
        if not wanted.only_aliases:
            return self._found(name).definitions or self._found(name).prototypes
        if name not in self._aliases:
            self._aliases[name] = [meaning for meaning in self._in_sight(name) if meaning.definition.is_alias]
        return self._aliases[name]

    def _in_sight(self, name: _Name) -> list[_Meaning]:
        if name.word in _KEYWORDS or not name.word.isidentifier():
            return []
        files = self._visible(name)
        return [_Meaning(each, name.compiled) for file in files for each in _definitions_in(file, name.word)]

    def _find(self, name: _Name) -> _Found:
        word, compiled = name.word, name.compiled
        if word.startswith(TEMPLATE_NAME):
            return _Found([_Meaning(each, compiled) for each in _template_settings(compiled).get(word, ())])
        if word.startswith(('"', "<")):
            sources = [self._project.file(path).source for path in self._project.resolve(word, compiled.path)]
            return _Found([_Meaning(_Definition(shortened(source.spelling())), compiled) for source in sources])
        in_sight = self._in_sight(name)
        meanings = list(in_sight)
        if any(meaning.definition.has_no_value for meaning in in_sight):
            # The linker looks in the other files.
            mentioning = self._project.files_mentioning(word)
            if len(mentioning) <= _MOST_FILES:
                meanings += [_Meaning(each, file) for file in mentioning for each in _definitions_in(file, word)]
        with_values = [meaning for meaning in meanings if not meaning.definition.has_no_value]
        aliases = [meaning for meaning in in_sight if meaning.definition.is_alias]
        return _Found(with_values or aliases, [meaning for meaning in in_sight if meaning.definition.signature])

    def _visible(self, name: _Name) -> list[File]:
        """Those among the compiled file and its headers that hold the word."""
        word, compiled = name.word, name.compiled
        headers = self._graph.closure(compiled)
        if headers.bit_count() <= _MOST_FILES:
            return list(filter(word_search(word).is_in, self._graph.members(headers)))
        # One search of the whole side serves all the files that share many headers.
        mentioning = self._project.files_mentioning(word)
        if len(mentioning) > _MOST_FILES:
            return [compiled, *(inclusion.header for inclusion in self._graph.inclusions(compiled))]
        return [file for file in mentioning if self._graph.holds(headers, file)]


def _definitions_in(file: File, name: str) -> list[_Definition]:
    return [*_statements_defining(file, name), *_macro_definitions(file, name), *_enumerators(file).get(name, ())]


def _statements_defining(file: File, name: str) -> Iterator[_Definition]:
    """Variables and functions in namespaces and classes."""
    source = file.source
    end = 0
    for offset in _declared_names(file).get(name, ()):
        if offset < end or nesting_at(file, offset).body is not None:
            continue
        start = source.statement_start(offset, max(end, offset - 400))
        # Directives before the statement are not part of it.
        start += source.code[start:offset].rfind(DIRECTIVE) + 1
        heading = source.code[start:offset]
        if heading.count("(") > heading.count(")") or re.search(_TYPE_KEYWORD, heading):
            continue
        end = source.statement_end(offset)
        tokens = source.tokens(start, end)
        declared = _Definition(
            shortened(spell(tokens) + _directives_between(source, offset, end)),
            is_alias=re.search(_ALIAS_KEYWORD, heading) is not None,
            signature=_signature(source, tokens, name),
        )
        if re.fullmatch(_ONLY_DECLARED, source.code[offset:end]):
            yield replace(declared, has_no_value=True, names=names_in(tokens) if declared.is_alias else frozenset())
        if any(token.text in ("=", "{") or is_string(token.text) for token in tokens):
            yield replace(declared, names=names_in(tokens))


def _signature(source: Source, tokens: Sequence[Token], name: str) -> _Definition | None:
    """None unless the statement declares a function of that name, with a result that is written out."""
    heading = heading_of(tokens)
    is_function = (name, "(") in pairwise(texts_of(heading))
    if not is_function or "auto" in texts_of(heading):
        return None
    directives = _directives_between(source, heading[0].offset, heading[-1].offset)
    return _Definition(shortened(spell(heading) + directives), names_in(heading))


def _directives_between(source: Source, start: int, end: int) -> str:
    marks = re.compile(DIRECTIVE).finditer(source.code, start, end)
    directives = [source.directive_at[mark.start()] for mark in marks if mark.start() in source.directive_at]
    return "".join(f" #{directive.kind} {directive.subject}" for directive in directives)


@once_per_file
def _declared_names(file: File) -> dict[str, list[int]]:
    offsets: dict[str, list[int]] = {}
    for match in re.finditer(_DECLARED_NAME, file.source.code):
        offsets.setdefault(match[1], []).append(match.start())
    return offsets


def _macro_definitions(file: File, name: str) -> Iterator[_Definition]:
    for directive in _macros_by_name(file).get(name, ()):
        shape = file.source.macro_at(directive).shape
        spelling = shortened(f"{name} {shape.parameters} {spell(shape.body)}")
        yield _Definition(spelling, names_in(shape.body).difference(shape.parameters or ()), is_alias=True)


@once_per_file
def _macros_by_name(file: File) -> dict[str, list[Directive]]:
    macros: dict[str, list[Directive]] = {}
    for directive in file.macro_definitions:
        macros.setdefault(directive.subject, []).append(directive)
    return macros


@once_per_file
def _enumerators(file: File) -> dict[str, list[_Definition]]:
    """An enumerator's value may depend on its place, so the whole enumeration defines it."""
    found: dict[str, list[_Definition]] = {}
    for match in re.finditer(_ENUM, file.source.code):
        words = re.findall(r"\w+|\S", match[0])
        definition = _Definition(shortened(" ".join(words)))
        for word in set(words[words.index("{") :]):
            found.setdefault(word, []).append(definition)
    return found


@once_per_file
def _template_settings(file: File) -> dict[str, list[_Definition]]:
    """The variables that the file's Jinja tags set."""
    found: dict[str, list[_Definition]] = {}
    for tag in file.source.template_tags:
        if setting := re.match(_TEMPLATE_SETTING, tag.text):
            names = frozenset(TEMPLATE_NAME + word for word in words_in(tag.text))
            definition = _Definition(shortened("".join(tag.text.split())), names)
            for word in words_in(setting[1]):
                found.setdefault(TEMPLATE_NAME + word, []).append(definition)
    return found
