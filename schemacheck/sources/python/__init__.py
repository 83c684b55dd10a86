"""Operator declarations in Python, found by interpreting its syntax tree. The code is never run or imported."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from schemacheck.sources.python.machine import Declaration, Machine
from schemacheck.sources.python.project import Project
from schemacheck.sources.python.survey import Survey
from schemacheck.sources.reading import Found, Gap, Reading, Tree, Wrapper


def read_python(
    tree: Tree, selected: Sequence[str], wrappers: Sequence[Wrapper], memo: dict[object, object]
) -> Reading:
    """The declarations in the `selected` files. `memo` holds only what follows from a file's bytes."""
    signs = [wrapper.function.rpartition(".")[2] for wrapper in wrappers]
    machine = Machine(Project(tree, selected, signs, memo), wrappers)
    survey = Survey(machine)
    survey.run()
    paths = dict.fromkeys(selected)
    reading = Reading(gaps=[survey.unparsed[path] for path in paths if path in survey.unparsed])
    declarations = [
        declaration
        for path in paths
        for declaration in sorted(survey.declarations.get(path, []), key=lambda one: one.calls[:1])
        if declaration.calls and declaration.calls[0][0] == path
    ]
    for declaration in _reported(declarations, machine):
        path, line, _ = declaration.calls[0]
        if declaration.text:
            found = reading.names if declaration.reason else reading.schemas
            found.append(Found(declaration.text, path, line, declaration.tags))
        if declaration.reason:
            reading.gaps.append(Gap(path, line, declaration.reason, declaration.spelling))
    return Reading(*(list(dict.fromkeys(part)) for part in (reading.schemas, reading.names, reading.gaps)))  # type: ignore[arg-type]


def _reported(declarations: list[Declaration], machine: Machine) -> Iterator[Declaration]:
    """Each declaration once, at the innermost call that knows all there is to know about it."""
    settled = {(one.calls, one.text, one.spelling) for one in declarations if one.needs_caller is None}
    for one in declarations:
        repeated = any((one.calls[start:], one.text, one.spelling) in settled for start in range(1, len(one.calls)))
        if not (repeated or one.doubtful or one.needs_caller in machine.called):
            yield one
