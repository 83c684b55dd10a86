"""The wording that formats share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from schemacheck.gate.result import UseCounts
from schemacheck.library.places import Location
from schemacheck.reports import selection
from schemacheck.reports.report import Report
from schemacheck.reports.safety import printable
from schemacheck.reports.selection import Reported
from schemacheck.rules.findings import ALLOWED, INHERITED, UPGRADED, Finding
from schemacheck.rules.rule import ERROR, FORWARD, WARNING
from schemacheck.wording import format_count, format_first_few

ACCEPT_HINT = "If the breaks are intended, accept them with:"
_MOST_PLACES = 5


def summary_line(report: Report) -> str:
    """The whole result in one line, which starts with "Passed" or "Failed"."""
    result, baselines = report.result, report.outcome.baselines
    operators = format_count(result.summary.operators, "operator")
    counts = list(_other_counts(report))
    if not baselines and not result.summary.operators:
        # A model or a back end declares no operator of its own.
        line = f"{_format_uses(result.summary.uses)} checked"
    elif not baselines:
        line = f"{operators} and {_format_uses(result.summary.uses)} checked"
    else:
        line = f"{operators} checked against {', '.join(baselines)}"
        if result.summary.uses.found:
            counts.insert(0, f"{_format_uses(result.summary.uses)} checked")
    if counts:
        line += f" ({', '.join(counts)})"
    if result.passed:
        return f"Passed: {line}."
    return f"Failed: {result.summary.broken:,} broken, {line}."


def _format_uses(uses: UseCounts) -> str:
    if uses.checked == uses.found:
        return format_count(uses.found, "use")
    return f"{uses.checked:,} of {format_count(uses.found, 'use')}"


def _other_counts(report: Report) -> Iterator[str]:
    result = report.result
    levels = [one.level for one in selection.everything_open(result)] + [notice.level for notice in result.notices]
    if WARNING in levels:
        yield format_count(levels.count(WARNING), "warning")
    for status in (INHERITED, ALLOWED, UPGRADED):
        if operators := selection.excused_operators(result, status):
            yield f"{len(operators):,} {status}"
    statuses = [problem.status for problem in result.problems]
    if ALLOWED in statuses:
        yield format_count(statuses.count(ALLOWED), "allowed problem")
    if INHERITED in statuses:
        # A snapshot holds no uses, so it cannot show that a problem was there before.
        noun = "possibly old problem" if report.outcome.problems_dated_by_snapshots else "old problem"
        yield f"{format_count(statuses.count(INHERITED), noun)} that `lint` shows"
    if result.unresolved:
        yield f"{len(result.unresolved):,} unresolved"
    if report.is_brief and report.outcome.unset_macros:
        yield f"no --define for {format_first_few(report.outcome.unset_macros, 3)}"


def hints(report: Report) -> Iterator[str]:
    """What to try after a failure, where it can help."""
    if report.outcome.may_be_behind_baseline:
        yield "If this branch is only behind the baseline, --base tells its own breaks from inherited ones."
    if report.accept_command and any(problem.level == ERROR for problem in selection.open_problems(report.result)):
        yield "Accepting a break does not excuse the calls, kernels and models that it leaves behind."


def uses_of(finding: Finding, report: Report) -> str | None:
    """How many uses a broken operator has, and how many no longer fit. None where no uses were looked for."""
    uses = report.outcome.uses_by_operator.get(finding.op)
    if uses is None or finding.level != ERROR or finding.direction == FORWARD:
        return None
    if not uses.found:
        return "none found"
    if not uses.misfitting:
        return f"{uses.found:,} found, and none is known to fail"
    verb = "fits" if uses.misfitting == 1 else "fit"
    return f"{uses.found:,} found, of which {uses.misfitting:,} no longer {verb}"


def unchecked_uses(report: Report) -> Iterator[str]:
    """A sentence for each operator and reason, with the first few places."""
    places: defaultdict[str, list[Location]] = defaultdict(list)
    for unchecked in report.outcome.unchecked_uses:
        subject = f"{unchecked.noun} of {unchecked.use.op}" if unchecked.use.op else unchecked.noun
        places[f"{subject}: {unchecked.reason}"].append(unchecked.use.location)
    for sentence, locations in sorted(places.items()):
        yield f"{sentence} ({format_first_few(list(map(str, locations)), _MOST_PLACES)})"


def in_full(reported: Reported, report: Report) -> str:
    """A finding or a problem as lines of plain text, for the formats that show each on its own."""
    if isinstance(reported, Finding):
        fields = {
            "Old": reported.old,
            "New": reported.new,
            "Call": reported.example,
            "Fix": reported.fix,
            "Uses": uses_of(reported, report),
            "Baseline": reported.baseline,
        }
    else:
        fields = {
            "Use": report.outcome.use_texts.get(reported),
            "Here": report.outcome.second_schemas.get(reported),
            "Schema": reported.schema,
            "Declared at": str(reported.declared_at or ""),
            "Fix": reported.fix,
        }
    lines = [f"{reported.op}: {reported.message}"]
    lines += [f"{label}: {text}" for label, text in fields.items() if text]
    return "\n".join(map(printable, lines))
