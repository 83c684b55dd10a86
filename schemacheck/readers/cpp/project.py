"""One side's files: which of them can declare operators, and what their includes lead to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import TypeVar, cast

from schemacheck.readers.cpp.budget import Budget, check_depth
from schemacheck.readers.cpp.macros import BLOCK_PATTERN, Exports, OwnMacros, exports
from schemacheck.readers.cpp.masking import mask
from schemacheck.readers.cpp.source import Source
from schemacheck.readers.cpp.tokens import Token
from schemacheck.readers.reading import Tree

_T = TypeVar("_T")

_INCLUDE = re.compile(rb'#[ \t]*+(?:include|import)[ \t]*+(["<][^\n"<>]*+[">])')
# A file can declare operators only if it holds one of these. Plain bytes are found much faster than a pattern.
_HINTS = {
    b".def": rb"\.def(?:_\w++)?\b",
    b"TORCH_LIBRARY": BLOCK_PATTERN.encode(),
    b"Library": rb"Library\s*+[&*:]",
    b"class_": rb"class_\s*+<",
    b"RegisterOperators": rb"RegisterOperators",
    b"OperatorGeneratorArgs": rb"OperatorGeneratorArgs",
}
_REGISTERS = re.compile(
    rf"{BLOCK_PATTERN}|RegisterOperators|OperatorGeneratorArgs|torch::(?:jit::|selective_)?class_\b|\bLibrary(?:::|\s*&)"
)
WORD = re.compile(r"[\w$]+")
# Searching for each name is far quicker than splitting every file into words, until there are about this many names.
MOST_SEARCHES = 40


class File:
    """Everything that follows from a file's path and bytes alone, so that both sides can share it."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self._content = path, content
        self.may_include = [name.decode(errors="replace") for name in _INCLUDE.findall(content)]
        self.may_declare = any(hint in content and re.search(pattern, content) for hint, pattern in _HINTS.items())
        self._kept: dict[object, object] = {}

    def keep(self, key: object, compute: Callable[[], _T]) -> _T:
        """The result of `compute`, which must depend on nothing but this file and `key`."""
        if key not in self._kept:
            self._kept[key] = compute()
        return cast(_T, self._kept[key])

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self._content)

    @cached_property
    def includes(self) -> list[str]:
        return [directive.subject for directive in self.source.directives if directive.kind == "include"]

    @cached_property
    def is_guarded(self) -> bool:
        """Whether including it again has no effect."""
        match self.source.directives:
            case [first, second, *_, last] if (first.subject, second.kind) == (f"!defined({second.subject})", "define"):
                if last.kind == "endif" and not self.source.code[last.offset + 1 :].strip():
                    return True
        return b"#pragma once" in self._content

    @cached_property
    def exports(self) -> Exports:
        own, budget = OwnMacros(), Budget()
        budget.earn(len(self.source.directives))
        for directive in self.source.directives:
            if work := own.apply(directive):
                budget.spend(work, Token("", self.source.origin, directive.offset))
        return exports(own)

    @cached_property
    def definitions(self) -> list[tuple[Token, str]]:
        """The name and the text of each macro."""
        source = self.source
        return [(Token(d.subject, source.origin, d.offset), d.rest) for d in source.directives if d.kind == "define"]

    @cached_property
    def binds_python(self) -> bool:
        return re.search(rb"(?i:pybind)|nanobind|NB_MODULE|(?:py|nb|python)::", self._content) is not None

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(WORD.findall(self._content.decode(errors="replace")))

    def mentions(self, names: frozenset[str], *, by_words: bool) -> bool:
        if by_words:
            return not self._words.isdisjoint(names)
        return self.keep(names, lambda: any(name.encode() in self._content for name in names))


class Project:
    def __init__(self, tree: Tree, memo: dict[object, object]) -> None:
        self.tree, self._memo = tree, memo
        self._files: dict[str, File] = {}
        self._resolved: dict[tuple[str, str], Sequence[str]] = {}
        self._paths = set(tree.paths())

    def file(self, path: str) -> File:
        if path not in self._files:
            content = self.tree.read(path)
            key = (File, path, content)
            if key not in self._memo:
                self._memo[key] = File(path, content)
            self._files[path] = cast(File, self._memo[key])
        return self._files[path]

    @cached_property
    def _by_suffix(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in sorted(self._paths):
            suffix = path
            while suffix:
                index.setdefault(suffix, []).append(path)
                suffix = suffix.partition("/")[2]
        return index

    def resolve(self, spelt: str, includer: str) -> Sequence[str]:
        """The files that an include may mean. The build's search path is unknown, so any folder could be on it."""
        if spelt[1:-1].rpartition("/")[2] not in self._by_suffix:
            return ()
        key = (spelt, includer.rpartition("/")[0])
        if key not in self._resolved:
            name = posixpath.normpath(spelt[1:-1])
            beside = posixpath.normpath(posixpath.join(key[1], name))
            if spelt.startswith('"') and beside in self._paths:
                self._resolved[key] = [beside]
            else:
                self._resolved[key] = self._by_suffix.get(name.rpartition("../")[2], ())
        return self._resolved[key]

    def reachable(self, paths: Sequence[str]) -> list[File]:
        """These files and all that they may include."""
        seen = dict.fromkeys(paths)
        fresh = list(seen)
        while fresh:
            found = (p for path in fresh for name in self.file(path).may_include for p in self.resolve(name, path))
            fresh = [path for path in dict.fromkeys(found) if path not in seen]
            seen.update(dict.fromkeys(fresh))
        return [self.file(path) for path in seen]

    def headers(self, spelt: str, includer: str, seen: set[str]) -> Iterable[File]:
        """What an include brings in that is not in `seen`, each header after those that it includes."""
        stack: list[str | File] = list(reversed(self.resolve(spelt, includer)))
        while stack:
            item = stack.pop()
            if isinstance(item, File):
                yield item
            elif item not in seen:
                seen.add(item)
                header = self.file(item)
                stack.append(header)
                stack += reversed([path for name in header.includes for path in self.resolve(name, item)])


def _registers(text: str) -> bool:
    return bool(_REGISTERS.search(text) and _REGISTERS.search(mask(text, in_directive=True).code))


def registering_macros(files: Collection[File], defines: Iterable[tuple[str, str]]) -> tuple[frozenset[str], set[str]]:
    """The macros that expand to a registration, directly or through others, and the paths that mention them."""
    names: set[str] = set()
    users: set[str] = set()
    found = [name for file in files if file.may_declare for name, text in file.definitions if _registers(text)]
    fresh = frozenset(name.text for name in found)
    fresh |= {head.partition("(")[0] for head, value in defines if _registers(value)}
    depth = 0
    while fresh := fresh - names - {""}:
        names |= fresh
        depth += 1
        if found:
            check_depth(depth, "macros", found[0])
        mentioning = [file for file in files if file.mentions(fresh, by_words=len(names) > MOST_SEARCHES)]
        users.update(file.path for file in mentioning)
        found = [n for file in mentioning for n, text in file.definitions if not fresh.isdisjoint(WORD.findall(text))]
        fresh = frozenset(name.text for name in found)
    return frozenset(names), users
