"""SARIF 2.1.0, as GitHub code scanning takes it. Excused findings are left out, as GitHub ignores suppressions."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from schemacheck.reports.fingerprints import fingerprints
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.report import Report
from schemacheck.reports.selection import open_findings
from schemacheck.reports.sentences import in_full
from schemacheck.rules.catalogue import RULES
from schemacheck.rules.findings import Finding
from schemacheck.rules.rule import OFF, Rule
from schemacheck.version import __version__

_MOST_RESULTS = 25_000


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {"text": rule.fix},
        "defaultConfiguration": {"level": rule.torch if rule.default == OFF else rule.default},
    }


def _result(finding: Finding, fingerprint: str, report: Report) -> dict[str, Any]:
    path = report.path_from_root(finding.location) or (finding.location.path if finding.location else finding.op)
    line = (finding.location and finding.location.line) or 1
    uri = ("file://" if path.startswith("/") else "") + quote(path, errors="surrogateescape")
    width = len((finding.new or finding.old or finding.op).partition("\n")[0])
    region = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": width + 1}
    # In a SARIF message, `[text](target)` is a link, and `Tensor[](a!)` must not become one.
    text = in_full(finding).replace("](", "] (")
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.level,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def render(report: Report) -> str:
    findings = open_findings(report.result)[:_MOST_RESULTS]
    driver = {"name": "schemacheck", "version": __version__, "rules": [_rule(rule) for rule in RULES.values()]}
    results = [_result(*pair, report) for pair in zip(findings, fingerprints(findings), strict=True)]
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dumps({"$schema": schema, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})
