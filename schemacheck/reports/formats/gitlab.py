"""GitLab's Code Quality report."""

from __future__ import annotations

from schemacheck.reports.fingerprints import fingerprints
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.report import Report
from schemacheck.reports.safety import printable
from schemacheck.reports.selection import everything_open, first_line
from schemacheck.rules.rule import ERROR, NOTE, WARNING

_SEVERITIES = {ERROR: "critical", WARNING: "minor", NOTE: "info"}


def render(report: Report) -> str:
    everything = everything_open(report.result)
    entries = []
    for reported, fingerprint in zip(everything, fingerprints(everything), strict=True):
        # GitLab does not show an entry that has no path.
        path = report.path_from_root(reported.location) or "torch"
        entries.append(
            {
                "description": printable(f"{reported.op}: {reported.message} {reported.fix}"),
                "check_name": reported.rule,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[reported.level],
                "location": {"path": path, "lines": {"begin": first_line(reported.location)}},
            }
        )
    return dumps(entries)
