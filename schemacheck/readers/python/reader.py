"""The reader as the table of readers sees it."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.call_sites.reader import read_calls
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import TextCache
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.declarations.results import declarations_in
from schemacheck.readers.python.torch_api.declarations.search import DeclarationSearch
from schemacheck.readers.python.torch_api.kernels.results import kernels_in, unread_files
from schemacheck.readers.python.torch_api.kernels.search import DeclarationAndKernelSearch
from schemacheck.readers.reading import Reading, Request


class PythonReader:
    def __init__(self) -> None:
        self._texts = TextCache()
        # The last survey of each kind, with each list of configured wrappers.
        self._surveys: dict[tuple[type, tuple[Wrapper, ...]], Survey] = {}

    def read(self, request: Request) -> Reading:
        project = Project(request.tree, request.selected, self._texts)
        paths = list(dict.fromkeys(request.selected))
        with _no_garbage_collection():
            calls: list[Use] = []
            if request.wants_uses:
                calls = read_calls(request, project)
                # The survey can then use the memory of that reader's syntax trees.
                gc.collect(0)
            # Kernels are looked for even if they are not wanted, so that declarations are always read in one way.
            survey = self._survey(DeclarationAndKernelSearch(project, request.wrappers))
            reading = declarations_in(survey, paths, request.wrappers)
            if request.wants_uses:
                listed = {use.location.path for use in calls if isinstance(use, UnreadFile)}
                unread = unread_files(survey, [path for path in paths if path not in listed])
                reading.uses = [*kernels_in(survey, paths), *calls, *unread]
            if request.wants_earlier_gaps:
                survey = self._survey(DeclarationSearch(project, request.wrappers, reads_as_earlier=True))
                earlier = declarations_in(survey, paths, request.wrappers)
                reading.earlier_gaps = earlier.gaps
                reading.misread_earlier = _texts(earlier) - _texts(reading)
        return reading

    def _survey(self, search: DeclarationSearch) -> Survey:
        kind = type(search), tuple(search.wrappers)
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
