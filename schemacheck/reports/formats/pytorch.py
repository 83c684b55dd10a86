"""The text report, and then the closing block that PyTorch's CI and its readers look for."""

from __future__ import annotations

from schemacheck.reports.formats import text
from schemacheck.reports.report import Report
from schemacheck.reports.safety import for_log, printable
from schemacheck.reports.selection import is_open_error

# PyTorch's log classifier knows this job's failure by this line, word for word.
MARKER = "The PR is introducing backward incompatible changes to the operator library."


def render(report: Report) -> str:
    result = report.result
    if result.passed:
        return text.render(report)
    schemas = [finding.old or finding.op for finding in result.findings if is_open_error(finding)]
    schemas += [problem.schema or problem.op for problem in result.problems if is_open_error(problem)]
    listed = [f"\t{printable(schema)}" for schema in dict.fromkeys(schemas)]
    return text.render(report) + for_log("\n".join(["", MARKER, "", "Broken ops: [", *listed, "]", ""]))
