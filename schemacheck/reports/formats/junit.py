"""JUnit XML: a case for each operator that has a finding, or one passing case when none has."""

from __future__ import annotations

from collections import defaultdict
from xml.etree import ElementTree

from schemacheck.reports.report import Report, in_full, shown_once, verdict
from schemacheck.reports.safety import for_log, printable
from schemacheck.rules.findings import OPEN, Finding, fails_gate
from schemacheck.schema.names import split_name


def _case(suite: ElementTree.Element, op: str, findings: list[Finding], report: Report) -> None:
    classname = split_name(op)[0] or "schemacheck"
    case = ElementTree.SubElement(suite, "testcase", name=op, classname=classname, time="0")
    if path := report.from_root(findings[0].location):
        case.set("file", printable(path))
    text = "\n\n".join(f"{f.level}[{f.rule}] at {printable(str(f.location))}\n{in_full(f)}" for f in findings)
    failure = next(filter(fails_gate, findings), None)
    excused = next((finding for finding in findings if finding.status != OPEN), None)
    if failure:
        child = ElementTree.SubElement(case, "failure", message=printable(failure.message), type=failure.rule)
    elif excused:
        child = ElementTree.SubElement(case, "skipped", message=printable(f"{excused.status}: {excused.excused_by}"))
    else:
        child = ElementTree.SubElement(case, "system-out")
    # GitLab shows the element's text, not its message.
    child.text = for_log(text)


def render(report: Report) -> str:
    root = ElementTree.Element("testsuites", name="schemacheck")
    suite = ElementTree.SubElement(root, "testsuite", name="schemacheck")
    operators = defaultdict(list)
    for finding in shown_once(report.result.findings):
        operators[finding.op].append(finding)
    for op, findings in operators.items():
        _case(suite, op, findings, report)
    if report.result.passed and len(suite) == len(suite.findall("*/skipped")):
        case = ElementTree.SubElement(
            suite, "testcase", name="backward compatibility", classname="schemacheck", time="0"
        )
        ElementTree.SubElement(case, "system-out").text = printable(verdict(report))
    counts = {"tests": len(suite), "failures": len(suite.findall("*/failure")), "errors": 0, "time": 0}
    for element in (root, suite):
        element.attrib |= {key: str(count) for key, count in counts.items()}
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    ElementTree.indent(root)
    body = ElementTree.tostring(root, "us-ascii").decode().replace("##", "#&#35;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
