"""The wording that formats share."""

from __future__ import annotations

from schemacheck.reports.report import Report
from schemacheck.reports.safety import printable
from schemacheck.reports.selection import excused_operators, open_findings
from schemacheck.rules.findings import ALLOWED, INHERITED, UPGRADED, Finding
from schemacheck.rules.rule import WARNING
from schemacheck.wording import format_count

ACCEPT_HINT = "If the breaks are intended, accept them with:"


def summary_line(report: Report) -> str:
    """The whole result in one line, which starts with "Passed" or "Failed"."""
    result = report.result
    line = f"{format_count(result.summary.operators, 'operator')} checked against {', '.join(report.outcome.baselines)}"
    if counts := _other_counts(report):
        line += f" ({', '.join(counts)})"
    if result.passed:
        return f"Passed: {line}."
    return f"Failed: {result.summary.broken:,} broken, {line}."


def _other_counts(report: Report) -> list[str]:
    result = report.result
    counts = []
    levels = [finding.level for finding in open_findings(result)] + [notice.level for notice in result.notices]
    if WARNING in levels:
        counts.append(format_count(levels.count(WARNING), "warning"))
    for status in (INHERITED, ALLOWED, UPGRADED):
        if operators := excused_operators(result, status):
            counts.append(f"{len(operators):,} {status}")
    if result.unresolved:
        counts.append(f"{len(result.unresolved):,} unresolved")
    return counts


def in_full(finding: Finding) -> str:
    """A finding as lines of plain text, for the formats that show each on its own."""
    fields = {
        "Old": finding.old,
        "New": finding.new,
        "Call": finding.example,
        "Fix": finding.fix,
        "Baseline": finding.baseline,
    }
    lines = [f"{finding.op}: {finding.message}"]
    lines += [f"{label}: {text}" for label, text in fields.items() if text]
    return "\n".join(map(printable, lines))
