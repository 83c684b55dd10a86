"""A search for the calls that reach some part of a library's API, directly or through the project's wrappers."""

from __future__ import annotations

import abc
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from schemacheck.byte_search import words_held
from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.files.lookups import Lookups
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import Text
from schemacheck.readers.python.interpreter.host import Host
from schemacheck.readers.python.interpreter.interpreter import Interpreter
from schemacheck.readers.python.interpreter.machine import Site, site_of
from schemacheck.readers.python.interpreter.source import Source
from schemacheck.readers.python.interpreter.values import (
    CONSTANTS,
    Arguments,
    Choice,
    Class,
    Function,
    Imported,
    Instance,
    Partial,
    Value,
    held_by,
    name_of,
)
from schemacheck.readers.python.knowledge import NO_FACTS, Knowledge, KnowledgeUsed, Sighting

# How far `leads_to_api` looks into base classes, partials and alternatives.
_DEEPEST_LOOK = 3


class Search(Host, abc.ABC):
    """The interpreter's host for the reading of one file."""

    # As in `Machine`.
    reads_as_earlier = False

    def __init__(self, project: Project, known: Knowledge, wrappers: Sequence[Wrapper]) -> None:
        self.machine = Interpreter(Lookups(project), self, reads_as_earlier=self.reads_as_earlier)
        # Those that the configuration describes.
        self.wrappers = wrappers
        # What the file in hand has shown so far.
        self.sightings: list[Sighting] = []
        self.new_methods: set[str] = set()
        self.new_declaring_names: set[str] = set()
        # The wrappers of all the files that have been opened, and those of them that declare.
        self._wrapper_sites: set[Site] = set()
        self._declaring_sites: set[Site] = set()
        self._known = known
        self._names_asked: set[str] = set()
        self._sites_asked: set[Site] = set()
        # Whether the run in hand asked about a function, and only later found it to be a wrapper.
        self.has_asked_too_early = False

    @property
    @abc.abstractmethod
    def signs(self) -> Collection[str]:
        """The words that make a line relevant in any file."""

    @abc.abstractmethod
    def is_api(self, value: Value) -> bool:
        """Whether the value is itself one of the functions that are looked for."""

    @abc.abstractmethod
    def is_configured_wrapper(self, value: Value) -> bool:
        """Whether the configuration describes this function, so that its body is not read."""

    @abc.abstractmethod
    def skips(self, path: str) -> bool:
        """Whether a file is the source of the API itself."""

    @abc.abstractmethod
    def shows_declaring(self, evidence: Sequence[Sighting], result: Value) -> bool:
        """Whether a wrapper declares, to judge by what came of running it with no caller."""

    def shows_sign(self, text: Text) -> bool:
        """Whether a file may call the API without a wrapper."""
        likely = [sign for stem in words_held(text.data, self._signs_by_stem) for sign in self._signs_by_stem[stem]]
        return any(self.find_word(text, sign) and text.uses(sign) for sign in likely)

    @cached_property
    def _signs_by_stem(self) -> dict[bytes, list[str]]:
        """One search for `impl` also rules out `impl_abstract`."""
        by_stem: dict[bytes, list[str]] = {}
        for sign in self.signs:
            stem = min((other for other in self.signs if other in sign), key=len)
            by_stem.setdefault(stem.encode(), []).append(sign)
        return by_stem

    def find_word(self, text: Text, word: str) -> Sequence[int]:
        if self.machine.reads_as_earlier:
            return text.offsets(word)
        return text.offsets_in_code(word)

    def start_run(self) -> None:
        """A file is about to be run from its start."""
        self.sightings = []
        self.has_asked_too_early = False

    def open(self, source: Source) -> None:
        facts = self._known.files.get(source.path, NO_FACTS)
        source.mark_relevant([*self.signs, *facts.words])
        self._wrapper_sites.update(facts.wrappers)
        self._declaring_sites.update(facts.declaring)

    def own_wrappers(self) -> tuple[Site, ...]:
        return self._in_this_file(self._wrapper_sites)

    def own_declaring_wrappers(self) -> tuple[Site, ...]:
        return self._in_this_file(self._declaring_sites)

    def _in_this_file(self, sites: Iterable[Site]) -> tuple[Site, ...]:
        return tuple(sorted(site for site in sites if site.path == self.machine.path))

    def is_wrapper(self, definition: Function | Class) -> bool:
        site = site_of(definition)
        self._sites_asked.add(site)
        return site in self._wrapper_sites

    def is_declaring_wrapper(self, definition: Function | Class) -> bool:
        return self.is_wrapper(definition) and site_of(definition) in self._declaring_sites

    def is_wrapper_name(self, name: str) -> bool:
        self._names_asked.add(name)
        return name in self._known.names

    def is_wrapper_method(self, name: str) -> bool:
        return name in self._known.methods or name in self.new_methods

    def is_declaring_name(self, name: str) -> bool:
        self._names_asked.add(name)
        return name in self._known.declaring_names or name in self.new_declaring_names

    def knowledge_used(self) -> KnowledgeUsed:
        known, asked = self._known, self._names_asked
        files = {path: known.files.get(path, NO_FACTS) for path in self.machine.sources}
        return KnowledgeUsed(files, asked, asked & known.names, asked & known.declaring_names)

    def note_wrapper(self, function: Function, evidence: Sequence[Sighting], result: Value) -> set[str]:
        """Give the names by which a wrapper is called. `evidence` and `result` came of running it with no caller."""
        sites = {site_of(function)}
        names = set()
        if function.name.strip("_") and not function.name.startswith("__"):
            names.add(function.name)
        if function.owner and function.owner.node:
            sites.add(site_of(function.owner))
            self.new_methods |= names
            names.add(function.owner.name)
        self._wrapper_sites |= sites
        if self.shows_declaring(evidence, result):
            self._declaring_sites |= sites
            self.new_declaring_names |= names
            self.has_asked_too_early |= not names.isdisjoint(self._names_asked)
        self.has_asked_too_early |= not sites.isdisjoint(self._sites_asked)
        return names

    def note_exports(self, exports: Mapping[str, Value]) -> None:
        for name, value in exports.items():
            holds_declaring_class = isinstance(value, Instance) and self.is_declaring_wrapper(value.of)
            if holds_declaring_class or self.shows_declaring((), value):
                self.new_declaring_names.add(name)

    def record(self, sighting: Sighting) -> None:
        self.machine.budget.note_find()
        # A file that is run because another imports it is also read for itself.
        if not self.machine.is_isolated:
            sighting.is_on_import = self.machine.entry_function is None
            self.sightings.append(sighting)

    def must_follow(self, callee: Value, arguments: Arguments) -> bool:
        return self.is_wrapper_name(name_of(callee)) or self.any_leads_to_api(arguments.values())

    def leads_to_api(self, value: Value, depth: int = _DEEPEST_LOOK) -> bool:
        """No other file is read to tell, except for a name that ends in a sign, as an imported `lib.define` does."""
        if isinstance(value, CONSTANTS):
            return False
        if isinstance(value, Imported) and name_of(value) in self.signs and not self.reads_as_earlier:
            value = self.machine.force(value)
        if self.is_api(value):
            return True
        if isinstance(value, Function):
            return self.is_wrapper(value) or self.is_configured_wrapper(value)
        if isinstance(value, Imported):
            if not self.is_wrapper_name(name_of(value)):
                return False
            return bool(self.machine.project.places(value.module, value.importer))
        if isinstance(value, Instance):
            return self.leads_to_api(value.of, depth)
        if isinstance(value, Class) and self.is_wrapper(value):
            return True
        return depth > 0 and self.any_leads_to_api(_parts_that_may_be_called(value), depth - 1)

    def any_leads_to_api(self, values: Iterable[Value], depth: int = _DEEPEST_LOOK) -> bool:
        return any(self.leads_to_api(value, depth) for value in values)

    def holds_way_to_api(self, value: Value) -> bool:
        """Whether the value leads to the API, or is a container with a member that does."""
        members = held_by(value)
        self.machine.spend(len(members) // 16)
        return self.any_leads_to_api(members)


def _parts_that_may_be_called(value: Value) -> Iterable[Value]:
    if isinstance(value, Class):
        return value.bases
    if isinstance(value, Partial):
        return [value.callee, *value.arguments.values()]
    if isinstance(value, Choice):
        return value.options
    return ()
