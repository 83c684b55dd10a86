"""GitLab's Code Quality report."""

from __future__ import annotations

from schemacheck.reports.formats.json import dumps
from schemacheck.reports.report import Report, fingerprints, open_findings
from schemacheck.reports.safety import printable
from schemacheck.rules.rule import ERROR, NOTE, WARNING

_SEVERITIES = {ERROR: "critical", WARNING: "minor", NOTE: "info"}


def render(report: Report) -> str:
    findings = open_findings(report.result)
    return dumps(
        [
            {
                "description": printable(f"{finding.op}: {finding.message} {finding.fix}"),
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[finding.level],
                # GitLab does not show an item that has no path.
                "location": {
                    "path": report.from_root(finding.location) or "torch",
                    "lines": {"begin": (finding.location and finding.location.line) or 1},
                },
            }
            for finding, fingerprint in zip(findings, fingerprints(findings), strict=True)
        ]
    )
