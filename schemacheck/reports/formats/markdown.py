"""A pull request comment or a job summary, cut to fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from schemacheck.reports.markup import block, code, prose
from schemacheck.reports.report import Report, by_operator, open_findings, shown_once, verdict
from schemacheck.reports.safety import for_log
from schemacheck.rules.findings import ALLOWED, INHERITED, UPGRADED, Finding, fails_gate
from schemacheck.rules.rule import WARNING

# A comment may hold 65,536 characters, and a job summary more. The margin is for the lines that say what was cut.
_ROOM = 62_000
_LONGEST_LINE = 1500


class _Section(NamedTuple):
    title: str
    items: Sequence[str]
    folded: bool


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]} [cut]"


def _in_full(group: list[Finding], report: Report) -> str:
    first = group[0]
    against = f", against {code(first.baseline or '')}" if len(report.baselines) > 1 else ""
    schemas = [f"{sign} {_short(text)}" for sign, text in (("-", first.old), ("+", first.new)) if text]
    lines = [f"**{code(_short(first.op))}** in {code(str(first.location))}{against}\n"]
    lines += [block("diff", schemas) + "\n"] if schemas else []
    for finding in group:
        lines.append(f"- {finding.level} {code(finding.rule)}: {prose(_short(finding.message))} {prose(finding.fix)}")
        lines += [f"  - Call: {code(_short(finding.example))}"] if finding.example else []
    return "\n".join(lines) + "\n"


def _in_brief(finding: Finding) -> str:
    excuse = f" Excused by {prose(_short(finding.excused_by or ''))}" if finding.status != INHERITED else ""
    return f"- {code(_short(finding.op))}: {prose(_short(finding.message))}{excuse}"


def _sections(report: Report) -> list[_Section]:
    result = report.result
    groups = by_operator(open_findings(result))
    breaks = [group for group in groups if any(map(fails_gate, group))]
    milder = [group for group in groups if not any(map(fails_gate, group))]
    notices = [
        f"- {n.level}{f' in {code(str(n.location))}' if n.location else ''}: {prose(_short(n.message))}"
        for n in sorted(result.notices, key=lambda notice: notice.level != WARNING)
    ]
    once = shown_once(result.findings)
    excused = {"Inherited from the base": INHERITED, "Allowed": ALLOWED, "Covered by an upgrader": UPGRADED}
    gaps = [f"- {code(f'{gap.path}:{gap.line}')}: {prose(_short(gap.reason))}" for gap in result.unresolved]
    return [
        _Section(
            "Introduced by this change" if report.base else "Breaks", [_in_full(g, report) for g in breaks], False
        ),
        _Section("For the reviewer", notices, False),
        _Section("Warnings", [_in_full(group, report) for group in milder], len(milder) > 3),
        *(
            _Section(title, [_in_brief(f) for f in once if f.status == status], True)
            for title, status in excused.items()
        ),
        _Section("Unresolved declarations", gaps, True),
    ]


def _size(text: str) -> int:
    return len(for_log(text).encode()) + 1


def _fitted(section: _Section, room: int) -> str:
    kept = []
    for item in section.items:
        room -= _size(item)
        if room < 0:
            break
        kept.append(item)
    if cut := len(section.items) - len(kept):
        kept.append(f"\n{cut:,} more were cut to fit the size limit. The JSON report has them all.")
    body, title = "\n".join(kept).strip(), f"{section.title} ({len(section.items):,})"
    if section.folded:
        return f"<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"
    return f"### {title}\n\n{body}"


def render(report: Report) -> str:
    result = report.result
    parts = [f"## schemacheck {'passed' if result.passed else 'failed'}", prose(_short(verdict(report)))]
    closing = []
    if not result.passed:
        closing = ["If the breaks are intended, accept them with:", block("sh", [report.accept[: 4 * _LONGEST_LINE]])]
    sections = [section for section in _sections(report) if section.items]
    for index, section in enumerate(sections):
        # Each later section keeps a little, so that a flood of breaks does not push the reviewer's notes out.
        reserved = sum(min(sum(map(_size, later.items)), _ROOM // 20) for later in sections[index + 1 :])
        parts.append(_fitted(section, _ROOM - reserved - sum(map(_size, parts + closing))))
    return for_log("\n\n".join(parts + closing)) + "\n"
