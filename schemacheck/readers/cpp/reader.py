"""The reader as the table of readers sees it."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.readers.cpp.following import expect_call
from schemacheck.readers.cpp.frame import Context, Frame, Job
from schemacheck.readers.cpp.groups import UnclosedError
from schemacheck.readers.cpp.helpers import Helpers
from schemacheck.readers.cpp.project import File, Project, registering_macros
from schemacheck.readers.cpp.record import Record
from schemacheck.readers.cpp.tokens import Token, shortened
from schemacheck.readers.cpp.unit import Unit, seems_to_declare
from schemacheck.readers.cpp.walk import walk
from schemacheck.readers.reading import Reading, Request, Tree


class CppReader:
    def __init__(self) -> None:
        self._memo: dict[object, object] = {}

    def read(self, request: Request) -> Reading:
        return read_cpp(request.tree, request.selected, self._memo)


def read_cpp(tree: Tree, selected: Sequence[str], memo: dict[object, object]) -> Reading:
    """The declarations in `selected`. `memo` carries work on unchanged files from one call to the next."""
    project = Project(tree, memo)
    files = project.reachable(selected)
    macros, users = registering_macros(files, {item for path in selected for item in tree.defines(path).items()})
    candidates = [file for file in files if file.may_declare or file.path in users]
    chosen = set(selected)
    record = Record()
    units = []
    for file in candidates:
        # A header that is not selected can still hold a helper.
        unit = _read_unit(project, file, macros, record if file.path in chosen else Record())
        units += [unit] if unit else []
    helpers = Helpers(project, files, units, macros)
    for unit in units:
        if unit.file.path in chosen:
            _walk_unit(unit, Context(helpers, macros, Record(), []), record)
    return record.reading({path for unit in helpers.units.values() for path in unit.fragments})


def _read_unit(project: Project, file: File, macros: frozenset[str], record: Record) -> Unit | None:
    source = file.source
    if source.problem:
        offset, problem = source.problem
        _unparsed(file, Token("", source.origin, offset), problem, macros, record)
        return None
    try:
        return Unit(project, file, macros)
    except UnclosedError as error:
        _unparsed(file, error.at, str(error), macros, record)
        return None


def _walk_unit(unit: Unit, context: Context, record: Record) -> None:
    for helper in unit.helpers:
        expect_call(context.record, helper)
    context.jobs.append(Job(unit, unit.tokens, {}))
    try:
        for job in context.jobs:
            walk(Frame(job, context))
    except UnclosedError as error:
        _unparsed(unit.file, error.at, str(error), context.macros, record)
    else:
        record.absorb(context.record)


def _unparsed(file: File, at: Token, problem: str, macros: frozenset[str], record: Record) -> None:
    source = file.source
    if seems_to_declare(source, macros):
        at = at if at.origin is source.origin else Token("", source.origin, 0)
        record.gap(at, f"the file does not parse: {problem}", shortened(source.spelling()), unparsed=True)
