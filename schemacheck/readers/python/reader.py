"""The reader as the table of readers sees it. A side that has been read before is taken from the cache."""

from __future__ import annotations

from itertools import groupby

from msgspec import Struct
from msgspec.structs import astuple, replace

from schemacheck.library.uses.use import Use
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import TextCache
from schemacheck.readers.reading import Reading, Request
from schemacheck.trees import plain_data


class _KeptSide(Struct, frozen=True):
    # The files that were asked about, joined by NUL, and `Project.digest_of` them.
    paths: str
    digest: bytes
    # These are decoded only once the test has passed. Each list of uses is of one file.
    declarations: bytes
    uses: list[bytes] | None

    def answers(self, request: Request, project: Project) -> bool:
        if request.wants_uses and self.uses is None:
            return False
        return project.digest_of(self.paths.split("\0")) == self.digest


class PythonReader:
    def __init__(self) -> None:
        self._texts = TextCache()
        self._has_read_uses = False
        # Two sides often have the same declarations, and have most of their uses in common.
        self._declarations: plain_data.Memo[Reading] = plain_data.Memo()
        self._uses: plain_data.Memo[list[Use]] = plain_data.Memo()

    def read(self, request: Request) -> Reading:
        self._has_read_uses |= request.wants_uses
        project = Project(request, self._texts)
        shelf = request.cache.shelf("python-sides")
        settings = tuple(map(astuple, request.wrappers)), request.wants_references, request.wants_earlier_gaps
        key = settings, sorted(project.paths), list(request.selected)
        kept: _KeptSide | None = shelf.find(key, lambda kept: kept.answers(request, project))
        if kept is None:
            kept = self._read_anew(request, project)
            if kept.paths:
                shelf.keep(key, kept)
        reading = self._declarations.decode(kept.declarations)
        if not request.wants_uses or kept.uses is None:
            return reading
        return replace(reading, uses=[use for part in kept.uses for use in self._uses.decode(part)])

    def _read_anew(self, request: Request, project: Project) -> _KeptSide:
        # Imported late, since a change that touches no Python needs none of the interpreter.
        from schemacheck.readers.python.whole_side import read_side

        # Once one side has been read with its uses, those of another cost less now than in a second reading.
        reading = read_side(replace(request, wants_uses=self._has_read_uses), project)
        uses = None
        if self._has_read_uses:
            by_file = groupby(reading.uses, lambda use: use.location.path)
            uses = [self._uses.encode(list(of_file)) for _, of_file in by_file]
        paths = sorted(project.content_ids)
        declarations = self._declarations.encode(replace(reading, uses=[]))
        return _KeptSide("\0".join(paths), project.digest_of(paths), declarations, uses)
