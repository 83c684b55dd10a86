"""A translation unit: one compiled file and the headers that it includes, in the compiler's order."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.library.places import Location
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.tokens import words_in
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFile
from schemacheck.readers.cpp.signatures.declarations.headers import MACRO_CALLS, USING_NAMESPACE, Headers
from schemacheck.readers.cpp.signatures.declarations.outline import Outline, Statement
from schemacheck.readers.cpp.signatures.declarations.snippets import ExpandedFile, Snippet

# A place in a unit: the offset of each `#include` that leads to the file, and then the offset in it. Earlier is less.
Position = tuple[int, ...]
_BEFORE_ALL: Position = (-1,)


class Inclusion(Struct, frozen=True, eq=False):
    """One file at its place in a unit."""

    expanded: ExpandedFile
    position: Position
    condition: Condition = ALWAYS
    # The namespace that the `#include` stands in.
    namespace: tuple[str, ...] = ()
    # For the text that a macro's call expands to, where that call is.
    expanded_at: Location | None = None

    @property
    def file(self) -> OutlinedFile:
        return self.expanded.file

    @property
    def outline(self) -> Outline:
        return self.expanded.outline


class Site(Struct, frozen=True):
    """One statement at its place in a unit."""

    inclusion: Inclusion
    statement: Statement
    in_class: bool = False

    @property
    def position(self) -> Position:
        return (*self.inclusion.position, self.statement.start)

    @property
    def namespace(self) -> tuple[str, ...]:
        return self.inclusion.namespace + self.statement.namespace

    @property
    def condition(self) -> Condition:
        return both(self.inclusion.condition, self.inclusion.expanded.condition_at(self.statement.start))

    @property
    def is_built_in(self) -> bool:
        return self.inclusion.position == _BEFORE_ALL

    @property
    def has_body(self) -> bool:
        return self.statement.body < self.statement.end

    def location_of(self, name: str) -> Location:
        """The line that holds the name, since a long result type often has a line of its own."""
        if self.inclusion.expanded_at is not None:
            return self.inclusion.expanded_at
        file, statement = self.inclusion.file, self.statement
        offset = max(statement.start, file.code.find(f"{name}(", statement.start, statement.body))
        return Location(file.path, file.source.origin.line(offset))

    def snippets(self) -> list[Snippet]:
        return self.inclusion.expanded.snippets(self.statement)


class Translation:
    def __init__(self, compiled: File, headers: Headers) -> None:
        self._compiled, self._headers = compiled, headers
        headers.add(compiled)
        self._built_in = Inclusion(headers.built_in, _BEFORE_ALL)
        self._inclusions: dict[File, Inclusion] = {}
        self._sites: dict[str, list[Site]] = {}
        self._generated_sites: dict[str, list[Site]] = {}
        self._expansions: dict[Site, list[Inclusion]] = {}

    def inclusion_at(self, path: str) -> Inclusion | None:
        """None if the unit does not include that file."""
        file = self._headers.by_path.get(path)
        graph = self._headers.graph
        if file is None or not graph.holds(graph.closure(self._compiled), file):
            return None
        return self._inclusion(file)

    def _inclusion(self, file: File) -> Inclusion:
        if file not in self._inclusions:
            self._inclusions[file] = self._first_inclusion(file)
        return self._inclusions[file]

    def _first_inclusion(self, header: File) -> Inclusion:
        position: Position = ()
        namespace: tuple[str, ...] = ()
        condition = ALWAYS
        is_only_way = True
        for step in self._headers.way_to(header, self._compiled):
            includer = self._headers.expanded(step.includer)
            position += (step.offset,)
            namespace += includer.outline.namespace_at(step.offset)
            # Where there are several ways, taking the header as always there can only make a name ambiguous.
            is_only_way = is_only_way and step.is_only_way
            if is_only_way:
                condition = both(condition, includer.condition_at(step.offset))
        return Inclusion(self._headers.expanded(header), position, condition, namespace)

    def _declaring(self, name: str) -> list[Inclusion]:
        inclusions = map(self._inclusion, self._headers.declaring(name, self._compiled))
        return [self._built_in, *sorted(inclusions, key=lambda inclusion: inclusion.position)]

    def sites_named(self, word: str) -> list[Site]:
        """The statements outside classes and functions that may declare this name, in any namespace."""
        if word not in self._sites:
            self._sites[word] = _sites_named(word, self._declaring(word))
        return self._sites[word]

    def generated_sites_named(self, word: str) -> list[Site]:
        """The same among the statements that macros expand to. Only calls that hold a piece of the name are tried."""
        if word not in self._generated_sites:
            pieces = {word[start:end] for end in range(len(word) + 1) for start in range(end)}
            calls = {call for piece in pieces for call in self._macro_calls.get(piece, ())}
            expansions = [each for call in sorted(calls, key=_by_position) for each in self._expansion(call)]
            self._generated_sites[word] = _sites_named(word, expansions)
        return self._generated_sites[word]

    @cached_property
    def _macro_calls(self) -> dict[str, list[Site]]:
        """The calls of the tree's own macros that stand for declarations, by each word of their arguments."""
        calls: dict[str, list[Site]] = {}
        for inclusion in self._declaring(MACRO_CALLS):
            for statement in inclusion.outline.macro_calls:
                macro, *arguments = words_in(inclusion.file.code[statement.start : statement.body])
                if macro in self._headers.macro_names:
                    for argument in arguments:
                        calls.setdefault(argument, []).append(Site(inclusion, statement))
        return calls

    def _expansion(self, call: Site) -> list[Inclusion]:
        if call not in self._expansions:
            self._expansions[call] = []
            at = call.location_of("")
            for snippet in call.snippets():
                text = self._headers.without_macros(File(at.path, snippet.text.encode(errors="replace")))
                condition = both(call.condition, snippet.condition)
                self._expansions[call].append(Inclusion(text, call.position, condition, call.namespace, at))
        return self._expansions[call]

    def macro_from_includer(self, site: Site) -> str | None:
        """A header is read with its own macros. This finds one that its includer may have set for the statement."""
        inclusion, statement = site.inclusion, site.statement
        if not inclusion.position or site.is_built_in or inclusion.expanded_at is not None:
            return None
        headers, header = self._headers, self._headers.by_path[inclusion.file.path]
        conditions = [inclusion.expanded.condition_at(statement.start), *(each.condition for each in site.snippets())]
        tested = {word for each in conditions if each is not ALWAYS for word in words_in(str(each))}
        words: set[str] = tested.union(words_in(inclusion.file.code[statement.start : statement.body]))
        for macro in sorted(words & headers.macro_names):
            # One that the header neither tests nor defines stays as it is written, and is then not known.
            matters = macro in tested or headers.is_defined_within(macro, header)
            if matters and headers.is_defined_around(macro, header, self._compiled):
                return macro
        return None

    def using_namespaces(self) -> list[Site]:
        inclusions = self._declaring(USING_NAMESPACE)
        sites = [Site(each, statement) for each in inclusions for statement in each.outline.using_namespaces]
        return sorted(sites, key=_by_position)


def _by_position(site: Site) -> Position:
    return site.position


def _sites_named(word: str, inclusions: Iterable[Inclusion]) -> list[Site]:
    return [Site(each, statement) for each in inclusions for statement in each.outline.by_name.get(word, ())]


def types_before(inclusion: Inclusion, offset: int) -> tuple[int, int]:
    """Is the same for two places in a file if nothing between them can change what a type's name means."""
    return bisect_left(inclusion.outline.type_offsets, offset), bisect_left(inclusion.file.include_offsets, offset)
