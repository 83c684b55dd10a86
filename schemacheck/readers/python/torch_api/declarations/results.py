"""Turns what the search for declarations saw into a `Reading`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, any_of
from schemacheck.library.declarations import Details
from schemacheck.readers.python.interpreter import spelling
from schemacheck.readers.python.knowledge import NO_CALLER
from schemacheck.readers.python.survey import Survey
from schemacheck.readers.python.torch_api.circumstances import simplified
from schemacheck.readers.python.torch_api.declarations import defaults, evidence
from schemacheck.readers.python.torch_api.declarations.recording import DeclarationSighting
from schemacheck.readers.reading import Found, Gap, Reading


class _Subject(Struct, frozen=True):
    """What one gap is about: an operator, or nameless ones, at one place."""

    path: str
    line: int
    name: str


def declarations_in(survey: Survey, paths: Sequence[str]) -> Reading:
    sightings = [one for one in survey.worth_reporting(DeclarationSighting, paths) if not one.is_doubtful]
    return Reading(
        schemas=_declared([sighting for sighting in sightings if not sighting.reason]),
        names=_declared([sighting for sighting in sightings if sighting.reason and sighting.text]),
        gaps=[*_unparsed_files(survey, paths), *_gaps(sightings)],
    )


def _declared(sightings: Sequence[DeclarationSighting]) -> list[Found]:
    """A place that is reached in several ways declares once, whenever any of them is taken."""
    groups: dict[Found, list[DeclarationSighting]] = defaultdict(list)
    for sighting in sightings:
        site = sighting.calls[0]
        groups[Found(sighting.text, site.path, site.line, sighting.tags.names)].append(sighting)
    return [replace(found, details=_details(group)) for found, group in groups.items()]


def _details(sightings: Sequence[DeclarationSighting]) -> Details:
    return Details(
        condition=simplified(any_of(sighting.condition for sighting in sightings)),
        block=sightings[0].block,
        tags_known=all(sighting.tags.are_known for sighting in sightings),
        refusal=sightings[0].refusal,
    )


def _gaps(sightings: Sequence[DeclarationSighting]) -> Iterator[Gap]:
    # For each subject, the reason that goes with each spelling.
    causes: dict[_Subject, dict[str, str]] = defaultdict(dict)
    for sighting in sightings:
        site = sighting.calls[0]
        name = sighting.text.partition("(")[0]
        subject = _Subject(site.path, site.line, name)
        if sighting.reason:
            # An operator with no name has no declaration that could carry its condition.
            condition = "" if name or sighting.condition == ALWAYS else f" if {sighting.condition}"
            reason = NO_CALLER if sighting.needs_caller else sighting.reason
            causes[subject].setdefault(sighting.spelling + condition, reason)
            continue
        for argument, stand_in in defaults.stand_ins(sighting.text).items():
            reason = f"the default of '{argument}' in {name} is not known, so only its expression is compared"
            causes[subject][f"{name} {argument}={stand_in}{sighting.spelling}"] = reason
    name_only = {sighting.text for sighting in sightings if sighting.reason and sighting.text}
    for subject, reasons in causes.items():
        # One gap stands for all the ways in which a place declares an operator, and changes when any of them does.
        first_reason = next(iter(reasons.values()))
        known_name = subject.name if subject.name in name_only else None
        yield Gap(subject.path, subject.line, first_reason, "\n".join(sorted(reasons)), name=known_name)


def _unparsed_files(survey: Survey, paths: Sequence[str]) -> Iterator[Gap]:
    """A gap for each file that does not parse and seems to declare."""
    configured_names = [wrapper.last_name for wrapper in survey.wrappers]
    for path in paths:
        failure = survey.failures.get(path)
        if failure is None:
            continue
        text = survey.project.text(path)
        if survey.taken[path] & survey.known.declaring_names or evidence.may_declare(text, configured_names):
            words = text.words
            if survey.kind.reads_as_earlier:
                words = " ".join(text.data.decode(errors="replace").split())
            yield Gap(path, failure.line, failure.complaint, spelling.shortened(words), unparsed=True)
