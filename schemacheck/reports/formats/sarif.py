"""SARIF 2.1.0, as GitHub code scanning takes it. What is excused is left out, as GitHub ignores suppressions."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.library.places import Location
from schemacheck.reports.fingerprints import fingerprints
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.report import Report
from schemacheck.reports.selection import Reported, everything_open, first_line
from schemacheck.reports.sentences import in_full
from schemacheck.rules.catalogue import RULES
from schemacheck.rules.rule import OFF, Rule
from schemacheck.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MOST_RESULTS = 25_000
# GitHub works `primaryLocationLineHash` out for itself, so our fingerprint has a key of its own.
_FINGERPRINT_KEY = "schemacheck/v1"


def render(report: Report) -> str:
    everything = everything_open(report.result)[:_MOST_RESULTS]
    rule_indexes = {rule_id: index for index, rule_id in enumerate(RULES)}
    lines_of = cache(_read_lines)
    results = []
    for reported, fingerprint in zip(everything, fingerprints(everything), strict=True):
        place = {"artifactLocation": {"uri": _uri(reported, report)}, "region": _region(reported.location, lines_of)}
        results.append(
            {
                "ruleId": reported.rule,
                "ruleIndex": rule_indexes[reported.rule],
                "level": reported.level,
                "message": _message(in_full(reported, report)),
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {_FINGERPRINT_KEY: fingerprint},
            }
        )
    driver = {"name": "schemacheck", "version": __version__, "rules": [_rule(rule) for rule in RULES.values()]}
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(rule.why),
        "help": _message(rule.fix),
        "defaultConfiguration": {"level": rule.torch if rule.default == OFF else rule.default},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF a single brace starts a placeholder, and `[text](target)` is a link, as `Tensor[](a!)` would be."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _uri(reported: Reported, report: Report) -> str:
    if reported.location is None:
        return quote(reported.op)
    path = report.path_from_root(reported.location) or reported.location.path
    if PurePosixPath(path).is_absolute():
        return "file://" + quote(path, errors="surrogateescape")
    if PureWindowsPath(path).is_absolute():
        return PureWindowsPath(path).as_uri()
    return quote(path, errors="surrogateescape")


def _region(location: Location | None, lines_of: Callable[[str], list[str]]) -> dict[str, int]:
    """The whole line, as the file has it now. Where its length is not known, only its start."""
    number = first_line(location)
    length = 0
    if location is not None and location.line is not None and number <= len(lines_of(location.path)):
        length = len(lines_of(location.path)[number - 1])
    return {"startLine": number, "startColumn": 1, "endLine": number, "endColumn": length + 1}


def _read_lines(path: str) -> list[str]:
    # A pipe has been read already, and a file that only a revision has is not there.
    if not os.path.isfile(path):
        return []
    try:
        return files.read_text(path).split("\n")
    except Error:
        return []
