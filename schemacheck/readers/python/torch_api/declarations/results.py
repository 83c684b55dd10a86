"""Turns what the search for declarations saw into a `Reading`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.files.text import complaint
from schemacheck.readers.python.interpreter import spelling
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.declarations import defaults, evidence
from schemacheck.readers.python.torch_api.declarations.recording import DeclarationSighting
from schemacheck.readers.reading import Found, Gap, Reading

_NO_CALLER = "it depends on this function's arguments, and no call of the function was found"


class _Subject(NamedTuple):
    """What one gap is about: an operator, or nameless ones, at one place."""

    path: str
    line: int
    name: str


def declarations_in(
    survey: Survey[DeclarationSighting], selected: Sequence[str], wrappers: Sequence[Wrapper]
) -> Reading:
    paths = list(dict.fromkeys(selected))
    schemas: list[Found] = []
    names: list[Found] = []
    # For each subject, the reason that goes with each spelling.
    causes: dict[_Subject, dict[str, str]] = defaultdict(dict)
    for sighting in survey.worth_reporting(paths):
        if sighting.is_doubtful:
            continue
        path, line, _ = sighting.calls[0]
        name = sighting.text.partition("(")[0]
        subject = _Subject(path, line, name)
        if sighting.reason:
            causes[subject].setdefault(sighting.spelling, _NO_CALLER if sighting.needs_caller else sighting.reason)
            if name:
                names.append(Found(name, path, line, sighting.tags))
            continue
        schemas.append(Found(sighting.text, path, line, sighting.tags))
        for argument, stand_in in defaults.stand_ins(sighting.text).items():
            reason = f"the default of '{argument}' in {name} is not known, so only its expression is compared"
            causes[subject][f"{name} {argument}={stand_in}"] = reason
    gaps = list(_unparsed_files(survey, paths, wrappers))
    name_only = {found.text for found in names}
    for subject, reasons in causes.items():
        # One gap stands for all the ways in which a place declares an operator, and changes when any of them does.
        first_reason = next(iter(reasons.values()))
        known_name = subject.name if subject.name in name_only else None
        gaps.append(Gap(subject.path, subject.line, first_reason, "\n".join(sorted(reasons)), name=known_name))
    return Reading(list(dict.fromkeys(schemas)), list(dict.fromkeys(names)), gaps)


def _unparsed_files(
    survey: Survey[DeclarationSighting], paths: Sequence[str], wrappers: Sequence[Wrapper]
) -> Iterator[Gap]:
    """A gap for each file that does not parse and seems to declare."""
    configured_names = [wrapper.last_name for wrapper in wrappers]
    for path in paths:
        error = survey.syntax_errors.get(path)
        if error is None:
            continue
        text = survey.search.machine.project.text(path)
        if any(map(text.takes, survey.search.wrapper_names)) or evidence.may_declare(text, configured_names):
            words = spelling.shortened(" ".join(text.data.decode(errors="replace").split()))
            yield Gap(path, error.lineno or 1, complaint(error), words, unparsed=True)
