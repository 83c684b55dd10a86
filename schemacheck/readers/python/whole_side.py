"""Reads the declarations, kernels and calls of one side."""

from __future__ import annotations

from functools import partial

from schemacheck.library.uses.calls import UnreadFile
from schemacheck.readers.python import garbage
from schemacheck.readers.python.call_sites.reader import read_calls
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.declarations.results import declarations_in
from schemacheck.readers.python.torch_api.declarations.search import EarlierDeclarationSearch
from schemacheck.readers.python.torch_api.kernels.results import kernels_in, unread_files
from schemacheck.readers.python.torch_api.kernels.search import DeclarationAndKernelSearch
from schemacheck.readers.reading import Reading, Request
from schemacheck.trees.sharing import SpareWork


def read_side(request: Request, project: Project) -> Reading:
    paths = list(dict.fromkeys(request.selected))
    # Kernels are looked for even if they are not wanted, so that declarations are always read in one way.
    survey = Survey(project, DeclarationAndKernelSearch, request.wrappers)
    find_calls = partial(read_calls, project, request.selected, with_references=request.wants_references)
    with garbage.collected_on_request():
        with SpareWork(request.cache, find_calls) as spare_work:
            survey.run(spare_work if request.wants_uses else None)
        reading = declarations_in(survey, paths)
        if request.wants_earlier_gaps:
            _add_earlier_reading(reading, Survey(project, EarlierDeclarationSearch, request.wrappers), paths)
        if request.wants_uses:
            calls = find_calls()
            listed = {use.location.path for use in calls if isinstance(use, UnreadFile)}
            unread = unread_files(survey, [path for path in paths if path not in listed])
            reading.uses = [*kernels_in(survey, paths), *calls, *unread]
    return reading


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
