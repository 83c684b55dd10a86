"""The reader as the table of readers sees it."""

from __future__ import annotations

import gc
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.readers.python.call_sites.reader import CallReader
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import TextCache
from schemacheck.readers.python.search import SightingT
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.declarations.results import declarations_in
from schemacheck.readers.python.torch_api.declarations.search import DeclarationSearch
from schemacheck.readers.python.torch_api.kernels.results import kernels_in, unread_files
from schemacheck.readers.python.torch_api.kernels.search import KernelSearch
from schemacheck.readers.python.torch_api.model import TorchSearch
from schemacheck.readers.reading import Reading, Request


class PythonReader:
    """Declarations, kernels and calls each have a search of their own, so that none depends on another being made."""

    def __init__(self) -> None:
        self._texts = TextCache()
        self._calls = CallReader()
        # The last survey of each kind.
        self._surveys: dict[Hashable, Survey[Any]] = {}

    def read(self, request: Request) -> Reading:
        project = Project(request.tree, request.selected, self._texts)
        paths = list(dict.fromkeys(request.selected))
        with _no_garbage_collection():
            survey = self._survey(DeclarationSearch(project, request.wrappers))
            reading = declarations_in(survey, paths, request.wrappers)
            if request.wants_earlier_gaps:
                survey = self._survey(DeclarationSearch(project, request.wrappers, reads_as_earlier=True))
                earlier = declarations_in(survey, paths, request.wrappers)
                reading.earlier_gaps = earlier.gaps
                reading.misread_earlier = _texts(earlier) - _texts(reading)
            if request.wants_uses:
                reading.uses = self._uses(project, paths, request)
        return reading

    def _uses(self, project: Project, paths: list[str], request: Request) -> list[Use]:
        survey = self._survey(KernelSearch(project, request.wrappers))
        calls = self._calls.read(project, paths)
        listed = {use.location.path for use in calls if isinstance(use, UnreadFile)}
        unread = unread_files(survey, [path for path in paths if path not in listed])
        return [*kernels_in(survey, paths), *calls, *unread]

    def _survey(self, search: TorchSearch[SightingT]) -> Survey[SightingT]:
        kind = type(search), tuple(search.wrappers), search.machine.reads_as_earlier
        survey = self._surveys.get(kind)
        if survey is None or not survey.holds_for(search.machine.project):
            survey = Survey(search)
            survey.run()
            self._surveys[kind] = survey
        return survey


def _texts(reading: Reading) -> frozenset[str]:
    return frozenset(found.text for found in (*reading.schemas, *reading.names))


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Syntax trees are many small objects that all stay alive, and walking them again and again doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():
                # This moves them to the oldest generation without a walk.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
