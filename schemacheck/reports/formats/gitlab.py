"""GitLab's Code Quality report."""

from __future__ import annotations

from schemacheck.reports.fingerprints import fingerprints
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.report import Report
from schemacheck.reports.safety import printable
from schemacheck.reports.selection import first_line, open_findings
from schemacheck.rules.rule import ERROR, NOTE, WARNING

_SEVERITIES = {ERROR: "critical", WARNING: "minor", NOTE: "info"}


def render(report: Report) -> str:
    findings = open_findings(report.result)
    entries = []
    for finding, fingerprint in zip(findings, fingerprints(findings), strict=True):
        # GitLab does not show an entry that has no path.
        path = report.path_from_root(finding.location) or "torch"
        entries.append(
            {
                "description": printable(f"{finding.op}: {finding.message} {finding.fix}"),
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[finding.level],
                "location": {"path": path, "lines": {"begin": first_line(finding.location)}},
            }
        )
    return dumps(entries)
