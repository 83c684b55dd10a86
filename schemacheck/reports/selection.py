"""Which findings and problems a report shows, in which order, and which belong together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from schemacheck.gate.result import Result
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.rules.findings import OPEN, Finding
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.rule import ERROR, FORWARD, LEVELS, WARNING

# Both have an operator, a rule, a level, a message, a fix, a location and a status.
Reported = Finding | Problem


def is_open_error(reported: Reported) -> bool:
    return reported.level == ERROR and reported.status == OPEN


def distinct_findings(result: Result) -> list[Finding]:
    """The findings that are worth showing, the worst first. A break against several baselines is shown once."""
    distinct: dict[Hashable, Finding] = {}
    times_seen: Counter[Hashable] = Counter()
    for finding in _without_needless_warnings(result.findings):
        # The message of a removal varies with the baseline, through the guess at a successor.
        message = finding.message if finding.new else None
        cause = finding.op, finding.rule, finding.argument, finding.status, message
        # Two findings alike against one baseline are two causes, and both stay.
        times_seen[finding.baseline, cause] += 1
        distinct.setdefault((cause, times_seen[finding.baseline, cause]), finding)
    return sorted(distinct.values(), key=lambda finding: LEVELS.index(finding.level))


def _without_needless_warnings(findings: Sequence[Finding]) -> list[Finding]:
    """An operator that is broken backward needs no forward warning as well."""
    broken = {finding.op for finding in findings if finding.level == ERROR and finding.direction != FORWARD}

    def is_needless(finding: Finding) -> bool:
        return finding.direction == FORWARD and finding.level != ERROR and finding.op in broken

    return [finding for finding in findings if not is_needless(finding)]


def open_findings(result: Result) -> list[Finding]:
    return [finding for finding in distinct_findings(result) if finding.status == OPEN]


def open_problems(result: Result) -> list[Problem]:
    """The worst first."""
    problems = [problem for problem in result.problems if problem.status == OPEN]
    return sorted(problems, key=lambda problem: LEVELS.index(problem.level))


def everything_open(result: Result) -> list[Reported]:
    """Findings and problems together, the worst first."""
    everything: list[Reported] = [*open_findings(result), *open_problems(result)]
    return sorted(everything, key=lambda reported: LEVELS.index(reported.level))


def group_by_schemas(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings that are about the same old and new schema, together."""
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.op, finding.old, finding.new), []).append(finding)
    return list(groups.values())


def excused_operators(result: Result, status: str) -> list[str]:
    """The operators whose breaks have this status."""
    names = [finding.op for finding in result.findings if finding.status == status and finding.level == ERROR]
    return list(dict.fromkeys(names))


def sorted_notices(result: Result) -> list[Notice]:
    """The warnings, and then the notes."""
    return sorted(result.notices, key=lambda notice: notice.level != WARNING)


def first_line(location: Location | None) -> int:
    """The line to point at, for the formats that must name one."""
    if location is None or location.line is None:
        return 1
    return location.line
