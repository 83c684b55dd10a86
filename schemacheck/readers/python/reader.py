"""The reader as the table of readers sees it. A side that has been read before is taken from the cache."""

from __future__ import annotations

from typing import NamedTuple, cast

import attrs

from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import TextCache
from schemacheck.readers.reading import Reading, Request
from schemacheck.trees import plain_data


class _KeptReading(NamedTuple):
    # The files that were asked about, joined by NUL, and `Project.digest_of` them.
    paths: str
    digest: bytes
    # It is decoded only once the test has passed.
    encoded: bytes

    def holds_for(self, project: Project) -> bool:
        return project.digest_of(self.paths.split("\0")) == self.digest


class PythonReader:
    def __init__(self) -> None:
        self._texts = TextCache()

    def read(self, request: Request) -> Reading:
        project = Project(request.tree, request.selected, self._texts, request.cache)
        shelf = request.cache.shelf("python-sides")
        wants = request.wants_uses, request.wants_references, request.wants_earlier_gaps
        settings = tuple(map(attrs.astuple, request.wrappers)), wants
        key = settings, sorted(project.paths), list(request.selected)
        kept = shelf.find(key, lambda kept: kept.holds_for(project))
        if kept is not None:
            return cast(Reading, plain_data.decode(kept.encoded))
        # Imported late, since a change that touches no Python needs none of the interpreter.
        from schemacheck.readers.python.whole_side import read_side

        reading = read_side(request, project)
        paths = sorted(project.content_ids)
        if paths:
            shelf.keep(key, _KeptReading("\0".join(paths), project.digest_of(paths), plain_data.encode(reading)))
        return reading
