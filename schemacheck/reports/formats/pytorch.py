"""The text report, and then the closing block that PyTorch's CI and its readers look for."""

from __future__ import annotations

from schemacheck.reports.formats import text
from schemacheck.reports.report import Report
from schemacheck.reports.safety import for_log, printable
from schemacheck.rules.findings import fails_gate

# PyTorch's log classifier knows this job's failure by this line, word for word.
MARKER = "The PR is introducing backward incompatible changes to the operator library."


def render(report: Report) -> str:
    if report.result.passed:
        return text.render(report)
    schemas = dict.fromkeys(finding.old or finding.op for finding in report.result.findings if fails_gate(finding))
    block = ["", MARKER, "", "Broken ops: [", *(f"\t{printable(schema)}" for schema in schemas), "]", ""]
    return text.render(report) + for_log("\n".join(block))
