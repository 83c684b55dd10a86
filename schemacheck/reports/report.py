"""What every format is given, and the wording that they share."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import import_module

import attrs

from schemacheck.gate.check import Result
from schemacheck.library.places import Location
from schemacheck.reports.safety import printable
from schemacheck.rules.findings import ALLOWED, INHERITED, OPEN, UPGRADED, Finding
from schemacheck.rules.rule import ERROR, FORWARD, LEVELS, WARNING
from schemacheck.wording import format_count


@attrs.frozen
class Report:
    """`accept` is the command that accepts the breaks. `here` and `root` are the current folder and its repository."""

    result: Result
    baselines: tuple[str, ...]
    base: str | None
    accept: str
    verbose: bool = False
    colour: bool = False
    here: str = "/"
    root: str = "/"

    def from_root(self, location: Location | None) -> str | None:
        """A path as CI systems want it: from the top of the repository. The registry and stdin have none."""
        if location is None or location.path in ("torch:", "stdin"):
            return None
        absolute = posixpath.join(self.here, location.path)
        inside = absolute.startswith(self.root.rstrip("/") + "/")
        return posixpath.relpath(absolute, self.root) if inside else location.path


def render(format_: str, report: Report) -> str:
    """Each format is the module of its name, imported only when it is asked for."""
    text: str = import_module(f"schemacheck.reports.formats.{format_}").render(report)
    return text


def shown_once(findings: Iterable[Finding]) -> list[Finding]:
    """The worst first. A break against several baselines is one, and a broken operator needs no forward warning."""
    findings = list(findings)
    broken = {finding.op for finding in findings if finding.level == ERROR and finding.direction != FORWARD}
    distinct: dict[object, Finding] = {}
    seen: Counter[object] = Counter()
    for finding in findings:
        if finding.direction != FORWARD or finding.level == ERROR or finding.op not in broken:
            # The text of a removal varies with the baseline, through the guess at a successor.
            text = finding.message if finding.new else None
            key = finding.op, finding.rule, finding.argument, finding.status, text
            seen[finding.baseline, key] += 1
            distinct.setdefault((key, seen[finding.baseline, key]), finding)
    return sorted(distinct.values(), key=lambda finding: LEVELS.index(finding.level))


def open_findings(result: Result) -> list[Finding]:
    return [finding for finding in shown_once(result.findings) if finding.status == OPEN]


def by_operator(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those that are about the same two schemas, together."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.op, finding.old, finding.new), []).append(finding)
    return list(groups.values())


def excused(result: Result, status: str) -> list[str]:
    """The operators whose breaks have this status."""
    return list(dict.fromkeys(f.op for f in result.findings if f.status == status and f.level == ERROR))


def verdict(report: Report) -> str:
    result, against = report.result, ", ".join(report.baselines)
    operators = format_count(result.summary.operators, "operator")
    warnings = ([f.level for f in open_findings(result)] + [n.level for n in result.notices]).count(WARNING)
    counts = {status: len(excused(result, status)) for status in (INHERITED, ALLOWED, UPGRADED)}
    counts["unresolved"] = len(result.unresolved)
    extras = [format_count(warnings, "warning")] * bool(warnings) + [f"{n:,} {word}" for word, n in counts.items() if n]
    tail = f" ({', '.join(extras)})." if extras else "."
    if result.passed:
        return f"Passed: {operators} checked against {against}{tail}"
    return f"Failed: {result.summary.broken:,} broken, {operators} checked against {against}{tail}"


def in_full(finding: Finding) -> str:
    """A finding as lines of plain text, for formats that show each on its own."""
    parts = {"Old": finding.old, "New": finding.new, "Call": finding.example, "Fix": finding.fix}
    lines = [f"{finding.op}: {finding.message}", *(f"{key}: {text}" for key, text in parts.items() if text)]
    return "\n".join(map(printable, [*lines, f"Baseline: {finding.baseline}"]))


def fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """They do not change when lines move or wording does, and no two are equal."""
    import hashlib

    seen: Counter[object] = Counter()
    for finding in findings:
        key = finding.op, finding.rule, finding.argument
        seen[key] += 1
        yield hashlib.sha256(repr((*key, seen[key])).encode()).hexdigest()[:32]
