"""Adds what a reader found in source code to a side: parses each schema, and gives everything the user's paths."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache

from schemacheck.errors import SchemaError, SchemaLimitError, placed
from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location, Origin
from schemacheck.library.side import Side
from schemacheck.library.uses.use import Use
from schemacheck.readers.ignores import ignored_rules, lines_with_ignores
from schemacheck.readers.reading import Found, Gap, Reading
from schemacheck.readers.table import EARLIER_SUFFIXES
from schemacheck.readers.views import SourceTree
from schemacheck.schema.parser import parse
from schemacheck.schema.readable import one_line
from schemacheck.schema.values import operator_name
from schemacheck.trees.cache import Cache

_OPERATOR_NAME = re.compile(r"\w+::\w+(?:\.\w+)?(?=\s*\()", re.ASCII)
_NEWER_PYTHON = (
    f"If the syntax is new, run schemacheck on a Python that has it: 3.{sys.version_info.minor + 1} or later"
)


@lru_cache(maxsize=1 << 17)
def _name_of(schema: str) -> str:
    """Raises `SchemaError`. The sides share nearly all their schemas."""
    return operator_name(parse(schema))


class Assembly:
    """Fills `side` with the readings of one tree."""

    def __init__(self, side: Side, tree: SourceTree) -> None:
        self._side = side
        self._tree = tree
        self._origins: dict[str, Origin] = {}
        if side.unresolved is None:
            side.unresolved = []
        self._unresolved = side.unresolved
        # A kernel's function may stand in a file that is not chosen, and be silenced there.
        self._paths_with_uses: set[str] = set()

    def add(self, reading: Reading) -> None:
        for found in reading.names:
            self._declare(found.text, None, found)
        for gap in reading.gaps:
            self._unresolved.append(self._as_unresolved(gap))
        for found in reading.schemas:
            self._add_schema(found)
        for found in reading.stand_ins:
            self._add_stand_in(found)
        self.add_uses(reading.uses)
        self._side.misread_earlier.update(one_line(text.strip()) for text in reading.misread_earlier)
        self._add_earlier_gaps(reading.gaps if reading.earlier_gaps is None else reading.earlier_gaps)

    def add_uses(self, uses: Iterable[Use]) -> None:
        self._side.uses += [use.relocated(self._relocated) for use in uses]

    def add_ignores(self, cache: Cache | None) -> None:
        """The `schemacheck: ignore[...]` comments of every file that holds a use or a declaration."""
        for path in sorted(self._paths_with_uses.union(self._origins)):
            for line, text in lines_with_ignores(self._tree, path, cache).items():
                self._side.ignores[self._place(path, line)] = ignored_rules(text)
                self._side.ignored_lines[self._place(path, line)] = text

    def _add_earlier_gaps(self, gaps: Sequence[Gap]) -> None:
        if self._side.earlier_unresolved is not None:
            gaps = [gap for gap in gaps if gap.path.lower().endswith(EARLIER_SUFFIXES)]
            self._side.earlier_unresolved += [self._as_unresolved(gap) for gap in gaps]

    def _relocated(self, location: Location) -> Location:
        self._paths_with_uses.add(location.path)
        file = self._tree.locate(location.path)
        if file.path == location.path and file.revision == location.revision:
            return location
        return Location(file.path, location.line, file.revision)

    def _place(self, path: str, line: int | None) -> Location:
        file = self._tree.locate(path)
        return Location(file.path, line, file.revision)

    def _location(self, item: Found | Gap) -> Location:
        return self._place(item.path, item.line)

    def _declare(self, name: str, text: str | None, found: Found) -> None:
        if found.path not in self._origins:
            file = self._tree.locate(found.path)
            self._origins[found.path] = Origin(file.path, file.revision, is_source=True, has_tags=True, in_order=True)
        declaration = Declaration(name, text, self._origins[found.path], found.line, found.tags, found.details)
        self._side.operators.setdefault(name, []).append(declaration)

    def _as_unresolved(self, gap: Gap, failure: str | None = None) -> Unresolved:
        # Imported late, since `native_functions.yaml` has no gaps.
        import hashlib

        location = self._location(gap)
        is_python_file = gap.unparsed and gap.path.lower().endswith(".py")
        if gap.unparsed:
            failure = f"{location}: {gap.reason}"
        if is_python_file:
            failure = f"{location}: {gap.reason.rstrip('.')}. {_NEWER_PYTHON}"
        digest = hashlib.sha256(gap.spelling.encode("utf-8", "backslashreplace")).hexdigest()[:16]
        return Unresolved(
            location, gap.reason, digest, gap.name, failure, self._tree.file_keys(gap.path), is_python_file
        )

    def _add_schema(self, found: Found) -> None:
        text = found.text.strip()
        try:
            name = _name_of(text)
        except SchemaLimitError as error:
            raise placed(error, str(self._location(found))) from None
        except SchemaError as error:
            self._add_unparsed_schema(text, found, error)
            return
        self._declare(name, text, found)

    def _add_unparsed_schema(self, text: str, found: Found, error: SchemaError) -> None:
        """Such a schema is unresolved, and name-only if it starts with a name. The guards say whether it may pass."""
        failure = str(placed(error, str(self._location(found))))
        name = None
        if start := _OPERATOR_NAME.match(text):
            name = start[0]
            self._declare(name, None, found)
        gap = Gap(found.path, found.line, f"the schema does not parse: {error.problem}", text, name=name)
        unresolved = self._as_unresolved(gap, failure)
        self._unresolved.append(unresolved)
        if self._side.earlier_unresolved is not None and found.path.lower().endswith(EARLIER_SUFFIXES):
            self._side.earlier_unresolved.append(unresolved)

    def _add_stand_in(self, found: Found) -> None:
        if found.text in self._side.stand_ins:
            return
        self._side.stand_ins.add(found.text)
        message = (
            f"The namespace macro {found.text} has no value, so its name stands in. "
            f"Set it with --define {found.text}=NAME, or with `define` in the configuration."
        )
        self._side.notices.append(Notice("namespace-unset", message, self._location(found)))
