"""The reader as the table of readers sees it."""

from __future__ import annotations

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python import defaults
from schemacheck.readers.python.machine import Declaration, Machine
from schemacheck.readers.python.project import Project
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.reading import Found, Gap, Reading, Request, Tree

_NO_CALLER = "it depends on this function's arguments, and no call of the function was found"


class PythonReader:
    def __init__(self) -> None:
        self._memo: dict[object, object] = {}

    def read(self, request: Request) -> Reading:
        return read_python(request.tree, request.selected, request.wrappers, self._memo)


def read_python(
    tree: Tree, selected: Sequence[str], wrappers: Sequence[Wrapper], memo: dict[object, object]
) -> Reading:
    """The declarations in the `selected` files."""
    survey = _survey(tree, selected, wrappers, memo)
    paths = dict.fromkeys(selected)
    declarations = [one for path in paths for one in survey.declarations.get(path, [])]
    schemas, names = [], []
    causes: dict[tuple[str, int, str], dict[str, str]] = defaultdict(dict)
    for one in _reported(declarations, survey.machine):
        path, line, _ = one.calls[0]
        name = one.text.partition("(")[0]
        if one.reason:
            causes[path, line, name].setdefault(one.spelling, _NO_CALLER if one.needs_caller else one.reason)
            names += [Found(name, path, line, one.tags)] if name else []
            continue
        schemas.append(Found(one.text, path, line, one.tags))
        for argument, stand_in in defaults.stand_ins(one.text).items():
            reason = f"the default of '{argument}' in {name} is not known, so only its expression is compared"
            causes[path, line, name][f"{name} {argument}={stand_in}"] = reason
    gaps = [survey.unparsed[path] for path in paths if path in survey.unparsed]
    name_only = {found.text for found in names}
    for (path, line, name), reasons in causes.items():
        gaps.append(_gap(path, line, name if name in name_only else None, reasons))
    return Reading(list(dict.fromkeys(schemas)), list(dict.fromkeys(names)), gaps)


def _gap(path: str, line: int, name: str | None, reasons: dict[str, str]) -> Gap:
    """One gap for all the ways in which a place declares an operator. A change to any of them changes its spelling."""
    return Gap(path, line, next(iter(reasons.values())), "\n".join(sorted(reasons)), name=name)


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
