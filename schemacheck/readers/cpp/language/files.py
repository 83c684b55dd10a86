"""What follows from a file's path and bytes alone, so that both sides of a comparison can share it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import TypeVar
from weakref import WeakKeyDictionary

from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.directive_follower import DirectiveFollower
from schemacheck.readers.cpp.language.directives import Directive
from schemacheck.readers.cpp.language.macros import OwnMacros
from schemacheck.readers.cpp.language.source import Source
from schemacheck.readers.reading import Tree

_Result = TypeVar("_Result")

_ASCII_WORD = re.compile(rb"[\w$]+")


class File:
    """Files are compared by identity. Most are never even read, so all is worked out on demand."""

    def __init__(self, path: str, content: bytes | Callable[[], bytes], content_id: str = "") -> None:
        self.path = path
        self.content_id = content_id
        self._content = content

    @cached_property
    def content(self) -> bytes:
        return self._content if isinstance(self._content, bytes) else self._content()

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self.content)

    @cached_property
    def includes(self) -> list[Directive]:
        return [directive for directive in self.source.directives if directive.kind == "include"]

    @cached_property
    def macro_definitions(self) -> list[Directive]:
        return [directive for directive in self.source.directives if directive.kind == "define"]

    @cached_property
    def is_guarded(self) -> bool:
        """Whether including it again has no effect."""
        match self.source.directives:
            case [first, second, *_, last] if second.kind == "define" and last.kind == "endif":
                ends_the_file = not self.source.code[last.offset + 1 :].strip()
                if ends_the_file and first.subject == f"!defined({second.subject})":
                    return True
        return b"#pragma once" in self.content

    @cached_property
    def exports(self) -> OwnMacros:
        """The macros that including this file can leave defined."""
        budget = Budget()
        budget.earn(len(self.source.directives))
        follower = DirectiveFollower(budget)
        for directive in self.source.directives:
            follower.follow(directive, self.source)
        return follower.own

    def words(self) -> set[bytes]:
        return set(_ASCII_WORD.findall(self.content))


class FileCache:
    """Gives the same `File` for the same path and bytes, and so carries work from one side to the next."""

    def __init__(self) -> None:
        self._files: dict[tuple[str, str], File] = {}

    def file(self, path: str, tree: Tree) -> File:
        key = (path, tree.content_id(path))
        if key not in self._files:
            self._files[key] = File(path, partial(tree.read, path), content_id=key[1])
        return self._files[key]


def once_per_file(compute: Callable[[File], _Result]) -> Callable[[File], _Result]:
    """Keeps a function's result for as long as the file is kept. It must depend on nothing but the file."""
    results: WeakKeyDictionary[File, _Result] = WeakKeyDictionary()

    def lookup(file: File) -> _Result:
        if file not in results:
            results[file] = compute(file)
        return results[file]

    return lookup
