"""The reader as the table of readers sees it."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import TextCache
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.declarations.recording import DeclarationSighting
from schemacheck.readers.python.torch_api.declarations.results import declarations_in
from schemacheck.readers.python.torch_api.declarations.search import DeclarationSearch
from schemacheck.readers.reading import Reading, Request


class PythonReader:
    def __init__(self) -> None:
        self._texts = TextCache()
        # The last survey that was made with each list of configured wrappers.
        self._surveys: dict[tuple[Wrapper, ...], Survey[DeclarationSighting]] = {}

    def read(self, request: Request) -> Reading:
        project = Project(request.tree, request.selected, self._texts)
        wrappers = tuple(request.wrappers)
        survey = self._surveys.get(wrappers)
        if survey is None or not survey.holds_for(project):
            survey = Survey(DeclarationSearch(project, wrappers))
            with _no_garbage_collection():
                survey.run()
            self._surveys[wrappers] = survey
        return declarations_in(survey, request.selected, wrappers)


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
