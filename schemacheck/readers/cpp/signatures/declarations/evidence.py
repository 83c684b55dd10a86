"""The declarations that an expression may depend on, as text.

Where a schema cannot be inferred, this text stands in for it, so that a change to the function is still seen. It goes
by words alone: it must work where the lookup did not.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.tokens import words_in
from schemacheck.readers.cpp.signatures.declarations import outline as kinds
from schemacheck.readers.cpp.signatures.declarations.files import outlined
from schemacheck.readers.cpp.signatures.declarations.scopes import Block, scope_at
from schemacheck.readers.cpp.signatures.declarations.translation import Site, Translation

_PIECE = re.compile(r"\w+|\S")
_UP_TO_VALUE = re.compile(r'[^.;"]*?[={]')
_RESULT_IS_WRITTEN = re.compile(r"(?!.*\bauto\b)[^=]*\(", re.DOTALL)
# The bindings of one library lead to much the same declarations.
_SUMMARIES_KEPT = 4096


class _Summary(Struct, frozen=True):
    """What the search needs of one declaration."""

    without_layout: str
    words: tuple[str, ...]
    # A signature's words include its parameters' names, and a function of such a name has no part in it.
    follows_functions: bool


def declarations_behind(words: Iterable[str], translation: Translation, path: str, offset: int) -> list[str]:
    """Those of the words at one place, and then those of the types and constants that they name, in a fixed order."""
    search = _Search(translation, path, offset)
    texts: set[str] = set()
    for word in words:
        search.want(word, with_functions=True)
    while search.pending:
        site = search.pending.pop()
        for summary in map(_summarise, search.texts(site)):
            texts.add(summary.without_layout)
            for word in summary.words:
                search.want(word, with_functions=summary.follows_functions)
    return sorted(texts)


@lru_cache(maxsize=_SUMMARIES_KEPT)
def _summarise(text: str) -> _Summary:
    words = tuple(dict.fromkeys(words_in(text)))
    return _Summary(" ".join(_PIECE.findall(text)), words, follows_functions=not _RESULT_IS_WRITTEN.match(text))


def headings_anywhere(name: str, project: Project) -> list[str]:
    """For a function that no included file declares: how any file of the project declares or defines one so named."""
    headings = set()
    for file in map(outlined, project.files_mentioning(name)):
        for statement in file.outline.by_name.get(name, ()):
            headings.add(" ".join(_PIECE.findall(file.without_comments(statement.start, statement.body))))
    return sorted(headings)


class _Search:
    def __init__(self, translation: Translation, path: str, offset: int) -> None:
        self._translation = translation
        self._wanted: dict[str, bool] = {}
        # The classes that have been met, under each word that means one of their members.
        self._classes: dict[str, list[Site]] = {}
        self._seen: set[Site] = set()
        self.pending: list[Site] = []
        self._scope = None
        if inclusion := translation.inclusion_at(path):
            self._scope = scope_at(inclusion, offset)

    def want(self, word: str, *, with_functions: bool) -> None:
        if word in self._wanted and (self._wanted[word] or not with_functions):
            return
        self._wanted[word] = with_functions
        sites = self._translation.sites_named(word) or self._translation.generated_sites_named(word)
        for site in [*sites, *self._local_sites(word)]:
            self._add(site, word)
        for owner in list(self._classes.get(word, ())):
            self._add_members(owner, word)

    def texts(self, site: Site) -> list[str]:
        snippets = site.snippets()
        if snippets:
            return [snippet.text for snippet in snippets]
        return [site.inclusion.file.without_comments(site.statement.start, site.statement.body)]

    def _local_sites(self, word: str) -> Iterator[Site]:
        if self._scope is not None:
            for level in self._scope.levels:
                if isinstance(level, Block):
                    yield from _declaring(level.sites_named(word, self._scope.position), word)

    def _add(self, site: Site, word: str) -> None:
        statement = site.statement
        if site in self._seen or site.is_built_in or statement.kind == kinds.NAMESPACE:
            return
        heading = site.inclusion.file.code[statement.start : statement.body]
        if statement.kind == kinds.VALUE and not self._wanted[word] and _RESULT_IS_WRITTEN.match(heading):
            return
        self._seen.add(site)
        self.pending.append(site)
        if statement.kind == kinds.CLASS and site.has_body:
            self._add_class(site)

    def _add_class(self, owner: Site) -> None:
        words = {*owner.inclusion.file.inside(owner.statement.body).by_name, *owner.statement.names}
        for word in words:
            self._classes.setdefault(word, []).append(owner)
        for wanted in list(filter(words.__contains__, self._wanted)):
            self._add_members(owner, wanted)

    def _add_members(self, owner: Site, word: str) -> None:
        members = owner.inclusion.file.inside(owner.statement.body).by_name
        # A class's own name finds its constructors, which torch does not read. A functor's call is what is bound.
        name = "operator()" if word in owner.statement.names else word
        for statement in members.get(name, ()):
            self._add(Site(owner.inclusion, statement, in_class=True), word)


def _declaring(sites: Iterable[Site], word: str) -> Iterator[Site]:
    """In a block, most statements that hold a name only call it. These give it a value or a meaning."""
    for site in sites:
        heading = site.inclusion.file.code[site.statement.start : site.statement.body + 1]
        is_given_value = _UP_TO_VALUE.match(heading.partition(word)[2]) is not None
        if site.statement.kind != kinds.VALUE or site.in_class or is_given_value:
            yield site
