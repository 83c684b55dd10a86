"""Which files a side is read from, and with which build macros."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from schemacheck.library.wrappers import Wrapper

CPP_SUFFIXES = (
    *(".cpp", ".cc", ".cxx", ".c++", ".cu", ".hip", ".mm", ".sycl"),
    *(".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".def"),
)
PYTHON_SUFFIXES = (".py",)
YAML_SUFFIXES = (".yaml", ".yml")
SOURCE_SUFFIXES = CPP_SUFFIXES + PYTHON_SUFFIXES + YAML_SUFFIXES


@attrs.frozen
class Glob:
    """A pattern for paths below `base`, read as in `.gitignore`.

    With no `/` inside, it matches at any depth. `**` spans folders, and matching a folder matches all that is in it.
    """

    base: Path
    pattern: str

    def matches(self, absolute: str, inside_source: str) -> bool:
        """A file that is outside `base` is matched by its path inside the source that was named."""
        prefix = self.base.as_posix().rstrip("/") + "/"
        if self.pattern.startswith(prefix) and prefix != "/":
            return _walk(self.pattern[len(prefix) - 1 :], absolute.removeprefix(prefix)) is None
        if self.pattern.startswith("../"):
            return Glob(self.base.parent, f"./{self.pattern[3:]}".replace("./../", "../", 1)).matches(absolute, "")
        return _walk(self.pattern, absolute[len(prefix) :] if absolute.startswith(prefix) else inside_source) is None


@lru_cache(maxsize=1024)
def _segments(pattern: str) -> tuple[str, ...]:
    parts = tuple(part for part in pattern.split("/") if part not in ("", "."))
    return parts if "/" in pattern.rstrip("/") else ("**", *parts)


@lru_cache(maxsize=1 << 16)
def _walk(pattern: str, path: str) -> frozenset[int] | None:
    """How far into the pattern `path` can have come, or None once it has matched."""
    segments = _segments(pattern)
    reached = {0}
    if path:
        parent, _, name = path.rpartition("/")
        before = _walk(pattern, parent)
        if before is None:
            return None
        reached = {i if segments[i] == "**" else i + 1 for i in before if fnmatchcase(name, segments[i])}
    for index, segment in enumerate(segments):
        if index in reached and segment == "**":
            reached.add(index + 1)
    return None if len(segments) in reached else frozenset(reached)


@attrs.frozen
class Selection:
    """`paths` are what a bare `git:REV` stands for. Later entries of `path_defines` win over earlier ones."""

    paths: tuple[str, ...] = ()
    exclude: tuple[Glob, ...] = ()
    define: Mapping[str, str] = attrs.Factory(dict)
    path_defines: tuple[tuple[Glob, Mapping[str, str]], ...] = ()
    wrappers: tuple[Wrapper, ...] = ()
    # For a macro that has no value at a revision: giving it one for the first time renames nothing.
    fallback: Selection | None = None

    def excludes(self, absolute: str, inside_source: str) -> bool:
        return any(glob.matches(absolute, inside_source) for glob in self.exclude)

    def defines(self, absolute: str, inside_source: str) -> dict[str, str]:
        values = self.fallback.defines(absolute, inside_source) if self.fallback else {}
        values |= self.define
        for glob, more in self.path_defines:
            if glob.matches(absolute, inside_source):
                values |= more
        return values
