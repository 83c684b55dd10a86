"""Finds all of one side's bindings: picks the files, and walks each whose findings are not in the cache.

What a walk finds depends on the file, on what it includes, and on what the walk asked about the rest of the side:
which files define a helper, and which mention a word. An entry lists those questions, with a digest of the answers.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import astuple, replace

from schemacheck.readers.cpp.bindings.findings import Doubt, Findings
from schemacheck.readers.cpp.bindings.following import may_declare, never_called
from schemacheck.readers.cpp.bindings.frame import Context, Frame, Job
from schemacheck.readers.cpp.bindings.helpers import Helpers
from schemacheck.readers.cpp.bindings.origins import Origins
from schemacheck.readers.cpp.bindings.search import RegistrationSearch, seems_to_declare
from schemacheck.readers.cpp.bindings.settings import Settings
from schemacheck.readers.cpp.bindings.unit import Unit, Units
from schemacheck.readers.cpp.bindings.walk import walk
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.definitions import Definitions
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.tokens import shortened
from schemacheck.readers.reading import Gap
from schemacheck.trees.sharing import map_shared


class _Offers(Struct, frozen=True):
    """What one file means for the others."""

    helper_names: tuple[str, ...] = ()
    # The files that it reads where it includes them.
    fragments: tuple[str, ...] = ()


class _Questions(Struct, frozen=True):
    helper_names: tuple[str, ...]
    words: tuple[str, ...]


class _Entry(Struct, frozen=True):
    questions: _Questions
    answers: bytes
    findings: Findings


def find_bindings(project: Project, selected: Sequence[str], *, wants_kernels: bool) -> Findings:
    """A project that weighs no conditions is read as the first release read it."""
    search = RegistrationSearch(project, selected)
    as_first_release = not project.weighs_conditions
    declarations = search.declarations(as_first_release=as_first_release)
    kernels = search.kernel_blocks() if wants_kernels else replace(declarations, macros=frozenset())
    settings = Settings(declarations.macros, kernels.macros, wants_kernels, as_first_release)
    finder = _Finder(Units(project, settings, declarations.files))
    chosen = set(selected)
    registering = declarations.files | kernels.files
    files = [file for file in project.files if file.path in chosen and file in registering]
    for findings in map_shared(project.cache, finder.findings_of, files):
        finder.findings.absorb(findings)
    finder.findings.settle_strays()
    return finder.findings


class _Finder:
    def __init__(self, units: Units) -> None:
        self.findings = Findings()
        self._units = units
        self._project = project = units.project
        self._settings = settings = units.settings
        self._shelf = project.cache.shelf("cpp-bindings")
        self._keys: dict[File, bytes] = {}
        self._mention_keys: dict[str, bytes] = {}
        self._settings_digest = _digest(
            sorted(each) if isinstance(each, frozenset) else each for each in astuple(settings)
        )

        # A header that is not selected can still hold a helper.
        helper_files: dict[str, list[File]] = {}
        for file in sorted(units.declaring_files, key=lambda file: file.path):
            offers = self._shelf.remember(("offers", self._key(file)), partial(self._offers, file))
            self.findings.fragments.update(offers.fragments)
            for name in offers.helper_names:
                helper_files.setdefault(name, []).append(file)
        self._helpers = Helpers(units, helper_files)
        self._helper_names_digest = _digest(sorted(helper_files))

    def _key(self, file: File) -> bytes:
        """Covers all that the file's `Unit` is made from."""
        if file not in self._keys:
            defines = sorted(self._project.tree.defines(file.path).items())
            self._keys[file] = _digest([self._project.fingerprint(file.path), defines, self._settings_digest])
        return self._keys[file]

    def _offers(self, file: File) -> _Offers:
        try:
            unit = self._units.of(file)
        except UnclosedError:
            return _Offers()
        return _Offers(tuple(dict.fromkeys(helper.name.text for helper in unit.helpers)), tuple(unit.fragments))

    def findings_of(self, file: File) -> Findings:
        key = ("findings", self._key(file), self._helper_names_digest)
        entry: _Entry | None = self._shelf.find(key, lambda entry: entry.answers == self._answers(entry.questions))
        if entry is None:
            self._project.on_parse(file.path)
            self._project.words_asked.clear()
            self._helpers.names_asked.clear()
            findings = self._read(file)
            questions = _Questions(tuple(self._helpers.names_asked), tuple(self._project.words_asked))
            entry = _Entry(questions, self._answers(questions), findings)
            self._shelf.keep(key, entry)
        return entry.findings

    def _answers(self, questions: _Questions) -> bytes:
        definitions = [self._key_of_all(self._helpers.files_defining(name)) for name in questions.helper_names]
        for word in questions.words:
            if word not in self._mention_keys:
                self._mention_keys[word] = self._key_of_all(self._project.files_mentioning(word))
        return _digest([definitions, [self._mention_keys[word] for word in questions.words]])

    def _key_of_all(self, files: Iterable[File]) -> bytes:
        return _digest(map(self._key, files))

    def _read(self, file: File) -> Findings:
        definitions = Definitions(self._project)
        origins = None if self._settings.as_first_release else Origins(definitions)
        try:
            findings = _walk_unit(self._units.of(file), Context(self._helpers, self._settings, origins))
        except UnclosedError as error:
            return self._unparsed(file, error)
        if not self._settings.as_first_release:
            findings.watch_doubts(definitions)
        return findings

    def _unparsed(self, file: File, error: UnclosedError) -> Findings:
        findings = Findings()
        source = file.source
        if file in self._units.declaring_files and seems_to_declare(source, self._settings.declaring_macros):
            line = error.at.line if error.at.origin is source.origin else 1
            spelling = shortened(source.spelling())
            findings.add_doubt(
                Doubt(Gap(file.path, line, f"the file does not parse: {error}", spelling, unparsed=True))
            )
        return findings


def _walk_unit(unit: Unit, context: Context) -> Findings:
    for helper in unit.helpers:
        if may_declare(helper):
            context.findings.add_stray(never_called(helper, unit, context.origins), unless_claimed=helper.name)
    context.jobs.append(Job(unit, unit.tokens))
    context.jobs += [Job(unit, statement, only_kernels=True) for statement in unit.kernel_statements]
    # The list grows as blocks and calls are met.
    for job in context.jobs:
        try:
            walk(Frame(job, context))
        except UnclosedError:
            if not job.only_kernels:
                raise
    return context.findings


def _digest(values: Iterable[object]) -> bytes:
    return hashlib.blake2b(repr(list(values)).encode(), digest_size=20).digest()
