"""Which files a side is read from, and with which build macros."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
from msgspec import Struct

if TYPE_CHECKING:
    from schemacheck.library.wrappers import Wrapper

# A backslash, a blank or an unclosed `[`. Each stands for itself here, and would mean something else to git.
_PLAIN_CHARACTER = re.compile(r"(?P<range>\[!?+\]?+[^\]/]*+\])|[\\\[\s]")
# What a pattern with an empty range, such as `[z-a]`, matches.
_NOTHING = re.compile("(?!)")


@attrs.frozen
class Glob:
    """A pattern for paths below `base`, read as in `.gitignore`.

    With no `/` inside, it matches at any depth. `**` spans folders, and matching a folder matches all that is in it.
    """

    base: Path
    pattern: str

    def matches(self, absolute: str, inside_source: str) -> bool:
        """A file that is outside `base` is matched by its path inside the source that was named."""
        for prefix in self._prefixes:
            if absolute.startswith(prefix):
                return self._regex.search(absolute[len(prefix) :]) is not None
        return self._start.is_relative and self._regex.search(inside_source) is not None

    @cached_property
    def _start(self) -> _Start:
        base, pattern = self.base, self.pattern.replace(os.sep, "/")
        if base != base.parent and pattern.startswith(_as_prefix(base)):
            return _Start(base, "/" + pattern.removeprefix(_as_prefix(base)), is_relative=False)
        if not pattern.startswith("../"):
            return _Start(base, pattern, is_relative=True)
        while pattern.startswith("../"):
            base, pattern = base.parent, pattern.removeprefix("../")
        return _Start(base, "/" + pattern, is_relative=False)

    @cached_property
    def _prefixes(self) -> list[str]:
        """Files have their real paths, and the base may have been reached through a link."""
        return [_as_prefix(self._start.folder), _as_prefix(Path(os.path.realpath(self._start.folder)))]

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return _compile(self._start.pattern)


class _Start(Struct, frozen=True):
    """The folder that a pattern starts in, and the pattern less any leading `../` or absolute path."""

    folder: Path
    pattern: str
    is_relative: bool


def _as_prefix(folder: Path) -> str:
    return folder.as_posix().rstrip("/") + "/"


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> re.Pattern[str]:
    # Importing pathspec takes a tenth as long as a whole check of two snapshots, which has no use for it.
    from pathspec import GitIgnoreSpec

    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if not parts:
        return re.compile("")
    # Either start also keeps a leading `!` or `#` from being read as a negation or a comment.
    start = "/" if "/" in pattern.rstrip("/") else "**/"
    line = start + _PLAIN_CHARACTER.sub(_escaped, "/".join(parts))
    if pattern.endswith("/"):
        line += "/"
    try:
        (compiled,) = GitIgnoreSpec.from_lines([line]).patterns
    except (re.error, ValueError):
        return _NOTHING
    regex = getattr(compiled, "regex", None) or _NOTHING
    # pathspec lets `[!a]` match a `/`, which git does not.
    return re.compile(re.sub(r"(?<!\\)\[\^(?!/\])", "(?!/)[^", regex.pattern))


def _escaped(match: re.Match[str]) -> str:
    if match["range"]:
        return match[0]
    if match[0].isspace():
        return f"[{match[0]}]"
    return "\\" + match[0]


@attrs.frozen
class Selection:
    """The settings that choose files, as they are now or as they were at a revision."""

    # What a bare `git:REV` stands for.
    paths: tuple[str, ...] = ()
    exclude: tuple[Glob, ...] = ()
    define: Mapping[str, str] = attrs.Factory(dict)
    # Later entries win over earlier ones.
    path_defines: tuple[tuple[Glob, Mapping[str, str]], ...] = ()
    wrappers: tuple[Wrapper, ...] = ()
    # For a macro that has no value at a revision: giving it one for the first time renames nothing.
    fallback: Selection | None = None

    def excludes(self, absolute: str, inside_source: str) -> bool:
        return any(glob.matches(absolute, inside_source) for glob in self.exclude)

    @cached_property
    def defines_of_every_file(self) -> Mapping[str, str] | None:
        """None if some paths have macros of their own."""
        inherited = {} if self.fallback is None else self.fallback.defines_of_every_file
        if self.path_defines or inherited is None:
            return None
        return {**inherited, **self.define}

    def defines(self, absolute_paths: Sequence[str], inside_source: str) -> dict[str, str]:
        """The macros for one file, which has several paths if it was reached through a link."""
        values: dict[str, str] = {}
        if self.fallback is not None:
            values |= self.fallback.defines(absolute_paths, inside_source)
        values |= self.define
        for glob, defines in self.path_defines:
            if any(glob.matches(absolute, inside_source) for absolute in absolute_paths):
                values |= defines
        return values
