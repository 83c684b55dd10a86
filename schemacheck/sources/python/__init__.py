"""Operator declarations in Python, found by interpreting its syntax tree. The code is never run or imported."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from schemacheck.sources.python.machine import Declaration, Machine
from schemacheck.sources.python.project import Project
from schemacheck.sources.python.survey import Survey
from schemacheck.sources.reading import Found, Gap, Reading, Tree, Wrapper

_NO_CALLER = "it depends on this function's arguments, and no call of the function was found"


def read_python(
    tree: Tree, selected: Sequence[str], wrappers: Sequence[Wrapper], memo: dict[object, object]
) -> Reading:
    """The declarations in the `selected` files."""
    survey = _survey(tree, selected, wrappers, memo)
    paths = dict.fromkeys(selected)
    declarations = [one for path in paths for one in survey.declarations.get(path, [])]
    schemas, names, gaps = [], [], [survey.unparsed[path] for path in paths if path in survey.unparsed]
    for one in _reported(declarations, survey.machine):
        path, line, _ = one.calls[0]
        if not one.reason:
            schemas.append(Found(one.text, path, line, one.tags))
            continue
        gaps.append(Gap(path, line, _NO_CALLER if one.needs_caller else one.reason, one.spelling))
        if one.text:
            names.append(Found(one.text, path, line, one.tags))
    return Reading(list(dict.fromkeys(schemas)), list(dict.fromkeys(names)), list(dict.fromkeys(gaps)))


def _survey(tree: Tree, selected: Sequence[str], wrappers: Sequence[Wrapper], memo: dict[object, object]) -> Survey:
    project = Project(tree, selected, [wrapper.function.rpartition(".")[2] for wrapper in wrappers], memo)
    key = (Survey, *wrappers)
    earlier = memo.get(key)
    if isinstance(earlier, Survey) and project.reads_as(earlier.machine.project, earlier.machine.declarer_names):
        return earlier
    survey = Survey(Machine(project, wrappers))
    with _no_collection():
        survey.run()
    memo[key] = survey
    return survey


def _reported(declarations: list[Declaration], machine: Machine) -> Iterator[Declaration]:
    """Each declaration once, at the innermost call that knows all there is to know about it."""
    settled = {(one.calls, one.text, one.spelling) for one in declarations if one.needs_caller is None}
    for one in declarations:
        repeated = any((one.calls[start:], one.text, one.spelling) in settled for start in range(1, len(one.calls)))
        if not (repeated or one.doubtful or one.needs_caller in machine.called):
            yield one


@contextmanager
def _no_collection() -> Iterator[None]:
    """Syntax trees are many small objects that all stay alive, and walking them again and again doubles the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            if not gc.get_freeze_count():
                # This moves them to the oldest generation without a walk.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
