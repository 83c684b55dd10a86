"""JUnit XML: a case for each operator that has a finding or a problem, or one passing case when none has."""

from __future__ import annotations

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from schemacheck.reports.report import Report
from schemacheck.reports.safety import for_log, printable
from schemacheck.reports.selection import Reported, distinct_findings, is_open_error
from schemacheck.reports.sentences import in_full, summary_line
from schemacheck.rules.findings import OPEN
from schemacheck.schema.names import split_name


def render(report: Report) -> str:
    root = Element("testsuites", name="schemacheck")
    suite = SubElement(root, "testsuite", name="schemacheck")
    by_operator = defaultdict(list)
    everything: list[Reported] = [*distinct_findings(report.result), *report.result.problems]
    for reported in everything:
        by_operator[reported.op].append(reported)
    for op, group in by_operator.items():
        suite.append(_case(op, group, report))
    skipped = len(suite.findall("*/skipped"))
    if report.result.passed and len(suite) == skipped:
        # CI systems treat a suite in which nothing ran as a mistake.
        case = SubElement(suite, "testcase", name="backward compatibility", classname="schemacheck", time="0")
        SubElement(case, "system-out").text = printable(summary_line(report))
    counts = {"tests": str(len(suite)), "failures": str(len(suite.findall("*/failure"))), "errors": "0", "time": "0"}
    root.attrib |= counts
    suite.attrib |= counts | {"skipped": str(skipped)}
    indent(root)
    # A CI runner could take `##` for the start of a command.
    body = tostring(root, "us-ascii").decode().replace("##", "#&#35;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _case(op: str, group: list[Reported], report: Report) -> Element:
    namespace = split_name(op)[0]
    case = Element("testcase", name=op, classname=namespace or "schemacheck", time="0")
    if path := report.path_from_root(group[0].location):
        case.set("file", printable(path))
    failure = next(filter(is_open_error, group), None)
    excused = next((reported for reported in group if reported.status != OPEN), None)
    if failure:
        detail = SubElement(case, "failure", message=printable(failure.message), type=failure.rule)
    elif excused:
        detail = SubElement(case, "skipped", message=printable(f"{excused.status}: {excused.excused_by}"))
    else:
        detail = SubElement(case, "system-out")
    # GitLab shows the element's text, not its message.
    detail.text = for_log("\n\n".join(_paragraph(reported, report) for reported in group))
    return case


def _paragraph(reported: Reported, report: Report) -> str:
    return f"{reported.level}[{reported.rule}] at {printable(str(reported.location))}\n{in_full(reported, report)}"
