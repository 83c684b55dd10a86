"""A pull request comment or a job summary, cut to fit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import attrs

from schemacheck.library.notices import Notice
from schemacheck.reports import selection, sentences
from schemacheck.reports.markup import block, code, prose
from schemacheck.reports.report import Report
from schemacheck.reports.safety import for_log
from schemacheck.reports.selection import Reported
from schemacheck.rules.findings import ALLOWED, INHERITED, UPGRADED, Finding
from schemacheck.rules.problems.faults import Problem

# A comment may hold 65,536 characters, and a job summary more. The margin is for the lines that say what was cut.
_ROOM = 62_000
_LONGEST_LINE = 1500
_MOST_WARNINGS_UNFOLDED = 3
_EXCUSED_TITLES = {INHERITED: "Inherited from the base", ALLOWED: "Allowed", UPGRADED: "Covered by an upgrader"}


@attrs.frozen
class _Section:
    title: str
    items: Sequence[str]
    folded: bool = False


def render(report: Report) -> str:
    heading = "## schemacheck passed" if report.result.passed else "## schemacheck failed"
    parts = [heading, _prose(sentences.summary_line(report))]
    closing = [prose(hint) for hint in sentences.hints(report)]
    if report.accept_command:
        closing += [sentences.ACCEPT_HINT, block("sh", [report.accept_command[: 4 * _LONGEST_LINE]])]
    sections = [section for section in _sections(report) if section.items]
    for index, section in enumerate(sections):
        # Each later section keeps a little, so that a flood of breaks does not push the reviewer's notes out.
        reserved = sum(min(_size(later.items), _ROOM // 20) for later in sections[index + 1 :])
        parts.append(_fitted(section, room=_ROOM - reserved - _size(parts + closing)))
    return for_log("\n\n".join(parts + closing)) + "\n"


def _sections(report: Report) -> list[_Section]:
    result = report.result
    breaks, warnings = [], []
    for group in selection.group_by_schemas(selection.open_findings(result)):
        if any(map(selection.is_open_error, group)):
            breaks.append(_operator(group, report))
        else:
            warnings.append(_operator(group, report))
    problems = []
    for problem in selection.open_problems(result):
        if selection.is_open_error(problem):
            problems.append(_problem(problem, report))
        else:
            warnings.append(_problem(problem, report))
    sections = [
        _Section("Introduced by this change" if report.outcome.base else "Breaks", breaks),
        _Section("Problems", problems),
        _Section("For the reviewer", [_notice(notice) for notice in selection.sorted_notices(result)]),
        _Section("Warnings", warnings, folded=len(warnings) > _MOST_WARNINGS_UNFOLDED),
    ]
    everything: list[Reported] = [*selection.distinct_findings(result), *result.problems]
    for status, title in _EXCUSED_TITLES.items():
        excused = [_excused(reported) for reported in everything if reported.status == status]
        sections.append(_Section(title, excused, folded=True))
    unresolved = [f"- {code(f'{gap.path}:{gap.line}')}: {_prose(gap.reason)}" for gap in result.unresolved]
    sections.append(_Section("Unresolved declarations", unresolved, folded=True))
    return sections


def _operator(group: list[Finding], report: Report) -> str:
    """The findings about one pair of schemas."""
    first = group[0]
    heading = f"**{_code(first.op)}** in {code(str(first.location))}"
    if len(report.outcome.baselines) > 1:
        heading += f", against {code(first.baseline or '')}"
    lines = [heading, ""]
    schemas = []
    if first.old:
        schemas.append(f"- {_shortened(first.old)}")
    if first.new:
        schemas.append(f"+ {_shortened(first.new)}")
    if schemas:
        lines += [block("diff", schemas), ""]
    for finding in group:
        lines.append(f"- {finding.level} {code(finding.rule)}: {_prose(finding.message)} {_prose(finding.fix)}")
        if finding.example:
            lines.append(f"  - Call: {_code(finding.example)}")
    if uses := sentences.uses_of(first, report):
        lines.append(f"- Uses: {uses}.")
    return "\n".join(lines) + "\n"


def _problem(problem: Problem, report: Report) -> str:
    lines = [f"**{_code(problem.op)}** in {code(str(problem.location))}", ""]
    lines.append(f"- {problem.level} {code(problem.rule)}: {_prose(problem.message)}")
    if use := report.outcome.use_texts.get(problem):
        lines.append(f"  - Use: {_code(use)}")
    if second := report.outcome.second_schemas.get(problem):
        lines.append(f"  - Here: {_code(second)}")
    if problem.schema:
        lines.append(f"  - Schema, in {code(str(problem.declared_at))}: {_code(problem.schema)}")
    lines.append(f"  - Fix: {_prose(problem.fix)}")
    return "\n".join(lines) + "\n"


def _excused(reported: Reported) -> str:
    subject = _code(reported.op)
    if isinstance(reported, Problem):
        subject += f" in {code(str(reported.location))}"
    line = f"- {subject}: {_prose(reported.message)}"
    if reported.status != INHERITED:
        line += f" Excused by {_prose(reported.excused_by or '')}"
    return line


def _notice(notice: Notice) -> str:
    label = notice.level
    if notice.location:
        label += f" in {code(str(notice.location))}"
    return f"- {label}: {_prose(notice.message)}"


def _fitted(section: _Section, room: int) -> str:
    """A section with as many of its items as there is room for."""
    kept = []
    for item in section.items:
        room -= _size([item])
        if room < 0:
            break
        kept.append(item)
    if cut := len(section.items) - len(kept):
        kept.append(f"\n{cut:,} more were cut to fit the size limit. The JSON report has them all.")
    title = f"{section.title} ({len(section.items):,})"
    body = "\n".join(kept).strip()
    if section.folded:
        return f"<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"
    return f"### {title}\n\n{body}"


def _size(lines: Iterable[str]) -> int:
    return sum(len(for_log(line).encode()) + 1 for line in lines)


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_LINE:
        return text
    return f"{text[:_LONGEST_LINE]} [cut]"


def _prose(text: str) -> str:
    return prose(_shortened(text))


def _code(text: str) -> str:
    return code(_shortened(text))
