"""String constants that a file or one of its headers declares."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from schemacheck.readers.cpp.budget import Budget
from schemacheck.readers.cpp.groups import UnclosedError
from schemacheck.readers.cpp.preprocessor import Preprocessor
from schemacheck.readers.cpp.project import File, Project
from schemacheck.readers.cpp.source import Source
from schemacheck.readers.cpp.strings import Text, evaluate
from schemacheck.readers.cpp.tokens import Token, shortened

_DECLARATION = (
    r"const(?:expr)?\b(?:[\s*&]++|(?:std|c10)::|(?:static|inline|const|char|string|string_view|auto)\b){1,20}+"
    r"(\w++)\s*+(?:\[\w*+\]\s*+)?(?:=|(?=[({]\s*+\w{0,3}\"))"
)
_VARIABLE = r"\b(?<!extern const )(?:char|string|string_view|auto)(?:[\s*&]++|const\b){1,9}+(?<!\w)(\w++)"


class Constants:
    """C++ scopes are not followed, so a name with two values has none, nor has one that a variable also bears.

    `files` are the file that is being read, and then its headers.
    """

    def __init__(self, project: Project, files: Sequence[File], defines: Mapping[str, str], budget: Budget) -> None:
        self._project, self._files, self._defines, self._budget = project, files, defines, budget
        self._values: dict[str, Text | None] = {}
        self._expanded: dict[File, dict[str, list[list[Token]]]] = {}

    @cached_property
    def _homes(self) -> dict[str, dict[File, None]]:
        homes: dict[str, dict[File, None]] = {}
        for file in self._files:
            for name, _, _ in _declared(file):
                homes.setdefault(name, {})[file] = None
        for name in _variables(self._files[0]):
            homes.pop(name, None)
        return homes

    def lookup(self, name: str, depth: int) -> Text | None:
        if name not in self._values:
            # A constant that refers to itself finds no value.
            self._values[name] = None
            found = []
            for file in self._homes.get(name, ()):
                for tokens in self._initializers(file)[name]:
                    found.append(evaluate(tokens, self.lookup, self._budget, depth + 1))
            self._values[name] = _agreed(name, found)
        return self._values[name]

    def _initializers(self, file: File) -> dict[str, list[list[Token]]]:
        if file not in self._expanded:
            preprocessor = Preprocessor(self._project, file, self._defines, self._budget)
            expanded = self._expanded[file] = {}
            for name, start, end in _declared(file):
                try:
                    tokens = preprocessor.expand(start, end)
                except UnclosedError:
                    tokens = []
                expanded.setdefault(name, []).append(tokens)
        return self._expanded[file]


def _agreed(name: str, found: list[Text]) -> Text | None:
    spellings = sorted({text.spelling for text in found})
    if len(spellings) > 1:
        return Text(None, shortened(" ".join(spellings)), doubt=f"depends on {name}, which has several values")
    return found[0] if found else None


def _declared(file: File) -> list[tuple[str, int, int]]:
    return file.keep(_declared, lambda: _search(file.source))


def _variables(file: File) -> set[str]:
    """The names of the file's string parameters, and of its strings that are not constant."""
    counts = Counter(file.keep(_VARIABLE, lambda: re.findall(_VARIABLE, file.source.code)))
    return set(counts - Counter(name for name, _, _ in _declared(file)))


def _search(source: Source) -> list[tuple[str, int, int]]:
    """Each constant's name, and where its initializer starts and ends."""
    found, end = [], 0
    pattern = re.compile(_DECLARATION)
    while (match := pattern.search(source.code, end)) and (end := source.code.find(";", match.end())) >= 0:
        found.append((match[1], match.end(), end))
    return found
