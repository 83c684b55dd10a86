"""GitHub Actions annotations, each on the line that it is about."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from schemacheck.library.places import Location
from schemacheck.reports.report import Report
from schemacheck.reports.safety import for_log, printable
from schemacheck.reports.selection import everything_open
from schemacheck.reports.sentences import ACCEPT_HINT, hints, in_full, summary_line
from schemacheck.rules.rule import ERROR, NOTE, WARNING

_COMMANDS = {ERROR: "error", WARNING: "warning", NOTE: "notice"}
# GitHub drops what is beyond these, in silence.
_MOST_OF_A_LEVEL = 10
_LONGEST_MESSAGE = 4096
_CUT = " [cut]"


@attrs.frozen
class _Annotation:
    level: str
    title: str
    message: str
    location: Location | None


def render(report: Report) -> str:
    annotations = list(_annotations(report))
    lines = []
    for level in _COMMANDS:
        of_level = [annotation for annotation in annotations if annotation.level == level]
        lines += [_command(annotation, report) for annotation in _within_limit(of_level)]
    lines.append(for_log(printable(summary_line(report))))
    lines += hints(report)
    if report.accept_command:
        lines.append(for_log(printable(f"{ACCEPT_HINT} {report.accept_command}")))
    return "".join(f"{line}\n" for line in lines)


def _annotations(report: Report) -> Iterator[_Annotation]:
    for reported in everything_open(report.result):
        yield _Annotation(
            reported.level, f"{reported.op}: {reported.rule}", in_full(reported, report), reported.location
        )
    for notice in report.result.notices:
        yield _Annotation(notice.level, notice.kind, printable(notice.message), notice.location)


def _within_limit(annotations: list[_Annotation]) -> list[_Annotation]:
    """Where there are too many of one level, the last one lists the rest."""
    if len(annotations) <= _MOST_OF_A_LEVEL:
        return annotations
    kept, rest = annotations[: _MOST_OF_A_LEVEL - 1], annotations[_MOST_OF_A_LEVEL - 1 :]
    title = f"{len(rest)} more, which GitHub has no room to annotate"
    listing = "\n".join(printable(f"{annotation.title} ({annotation.location})") for annotation in rest)
    return [*kept, _Annotation(rest[0].level, title, listing, location=None)]


def _command(annotation: _Annotation, report: Report) -> str:
    properties = []
    if path := report.path_from_root(annotation.location):
        properties.append(f"file={_escape_property(path)}")
        if annotation.location and annotation.location.line:
            properties.append(f"line={annotation.location.line}")
    properties.append(f"title={_escape_property(annotation.title)}")
    message = for_log(annotation.message)
    if len(message) > _LONGEST_MESSAGE:
        message = message[: _LONGEST_MESSAGE - len(_CUT)] + _CUT
    return f"::{_COMMANDS[annotation.level]} {for_log(','.join(properties))}::{_escape_message(message)}"


def _escape_message(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return _escape_message(printable(text)).replace(":", "%3A").replace(",", "%2C")
