"""GitHub Actions annotations, on the declaration that caused each finding."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from schemacheck.library.places import Location
from schemacheck.reports.report import Report, in_full, open_findings, verdict
from schemacheck.reports.safety import for_log, printable
from schemacheck.rules.rule import ERROR, NOTE, WARNING

_COMMANDS = {ERROR: "error", WARNING: "warning", NOTE: "notice"}
# GitHub drops what is beyond these, in silence.
_PER_LEVEL = 10
_MESSAGE_LENGTH = 4096


class _Annotation(NamedTuple):
    level: str
    title: str
    message: str
    location: Location | None


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(printable(text)).replace(":", "%3A").replace(",", "%2C")


def _command(annotation: _Annotation, report: Report) -> str:
    path, line = report.from_root(annotation.location), annotation.location and annotation.location.line
    properties = {"file": path, "line": path and line, "title": annotation.title}
    joined = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
    message = for_log(annotation.message)
    if len(message) > _MESSAGE_LENGTH:
        message = message[: _MESSAGE_LENGTH - 6] + " [cut]"
    return f"::{_COMMANDS[annotation.level]} {for_log(joined)}::{_data(message)}"


def _annotations(report: Report) -> Iterator[_Annotation]:
    for finding in open_findings(report.result):
        yield _Annotation(finding.level, f"{finding.op}: {finding.rule}", in_full(finding), finding.location)
    for notice in report.result.notices:
        yield _Annotation(notice.level, notice.kind, printable(notice.message), notice.location)


def render(report: Report) -> str:
    everything = list(_annotations(report))
    lines = []
    for level in _COMMANDS:
        kept = [annotation for annotation in everything if annotation.level == level]
        if len(kept) > _PER_LEVEL:
            kept, rest = kept[: _PER_LEVEL - 1], kept[_PER_LEVEL - 1 :]
            listing = "\n".join(printable(f"{item.title} ({item.location})") for item in rest)
            kept.append(_Annotation(level, f"{len(rest)} more, which GitHub has no room to annotate", listing, None))
        lines += [_command(annotation, report) for annotation in kept]
    closing = [verdict(report)]
    if not report.result.passed:
        closing.append(f"If the breaks are intended, accept them with: {report.accept}")
    return "".join(f"{line}\n" for line in (*lines, *(for_log(printable(line)) for line in closing)))
