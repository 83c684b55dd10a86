"""Reads the declarations, kernels and calls of one side."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.use import Use
from schemacheck.readers.python.call_sites.reader import CallReader
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.declarations.results import declarations_in
from schemacheck.readers.python.torch_api.declarations.search import EarlierDeclarationSearch
from schemacheck.readers.python.torch_api.kernels.results import kernels_in, unread_files
from schemacheck.readers.python.torch_api.kernels.search import DeclarationAndKernelSearch
from schemacheck.readers.reading import Reading, Request

# With fewer files than this, starting a second process costs more than it saves.
_FILES_WORTH_A_PROCESS = 100


class SideReader:
    def __init__(self) -> None:
        self._calls = CallReader()
        self._has_read_calls = False

    def read(self, project: Project, request: Request) -> Reading:
        paths = list(dict.fromkeys(request.selected))
        # Kernels are looked for even if they are not wanted, so that declarations are always read in one way.
        survey = Survey(project, DeclarationAndKernelSearch, request.wrappers)
        with _no_garbage_collection():
            with self._calls_meanwhile(project, request):
                survey.run()
            reading = declarations_in(survey, paths)
            if request.wants_earlier_gaps:
                _add_earlier_reading(reading, Survey(project, EarlierDeclarationSearch, request.wrappers), paths)
            if request.wants_uses:
                reading.uses = self._uses(survey, paths)
        return reading

    def _calls_meanwhile(self, project: Project, request: Request) -> AbstractContextManager[None]:
        is_cold = project.cache.shelf("python-findings").is_cold and not self._has_read_calls
        if not is_cold or not request.wants_uses or len(request.selected) < _FILES_WORTH_A_PROCESS:
            return nullcontext()
        return project.cache.filled_meanwhile(lambda: self._calls.read(project, request.selected))

    def _uses(self, survey: Survey, paths: list[str]) -> list[Use]:
        calls = self._calls.read(survey.project, paths)
        self._has_read_calls = True
        listed = {use.location.path for use in calls if isinstance(use, UnreadFile)}
        unread = unread_files(survey, [path for path in paths if path not in listed])
        return [*kernels_in(survey, paths), *calls, *unread]


def _add_earlier_reading(reading: Reading, survey: Survey, paths: list[str]) -> None:
    survey.run()
    earlier = declarations_in(survey, paths)
    reading.earlier_gaps = earlier.gaps
    now, then = _texts(reading), _texts(earlier)
    # An operator that has gained a schema was misread too: one of its forms was taken for the only one.
    gained = {text.partition("(")[0] for text in now - then}
    reading.misread_earlier = frozenset(text for text in then if text not in now or text.partition("(")[0] in gained)


def _texts(reading: Reading) -> set[str]:
    return {found.text for found in (*reading.schemas, *reading.names)}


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
