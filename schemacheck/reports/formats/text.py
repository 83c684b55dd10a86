"""The report for people: one line when clean, and otherwise what broke, why, where, and what to do."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import click

from schemacheck.reports.report import Report
from schemacheck.reports.safety import for_log, printable
from schemacheck.reports.selection import distinct_findings, excused_operators, group_by_schemas, open_findings
from schemacheck.reports.sentences import summary_line
from schemacheck.rules.findings import INHERITED, OPEN, Finding, fails_gate
from schemacheck.rules.rule import ERROR, NOTE, WARNING
from schemacheck.wording import format_count

_COLOURS = {ERROR: "red", WARNING: "yellow", NOTE: "cyan"}
# For each level: how many operators with one kind of finding are shown in full, and how many once there are more.
_FOLD = {ERROR: (10, 3), WARNING: (3, 2), NOTE: (3, 1)}
_NAMES_SHOWN = 24
_NOTES_SHOWN = 5


def render(report: Report) -> str:
    return for_log("".join(f"{line}\n" for line in _Writer(report).lines()))


class _Writer:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._fixes_given: set[str] = set()

    def _paint(self, text: str, colour: str | None = None, bold: bool = False, underline: bool = False) -> str:
        text = printable(text)
        if not self._report.colour or not (colour or bold):
            return text
        return click.style(text, fg=colour, bold=bold or None, underline=underline or None)

    def lines(self) -> Iterator[str]:
        report, result = self._report, self._report.result
        yield from self._findings(open_findings(result))
        if report.verbose:
            yield from self._findings([finding for finding in distinct_findings(result) if finding.status != OPEN])
        notes = [*self._notices(), *self._unresolved()]
        yield from [*notes, ""] if notes else ()
        if (inherited := excused_operators(result, INHERITED)) and not report.verbose:
            failing = {finding.op for finding in result.findings if fails_gate(finding)}
            first = [f"another break of {op}" if op in failing else op for op in inherited[:3]]
            names = ", ".join(first) + (f" and {len(inherited) - 3:,} more" if len(inherited) > 3 else "")
            yield printable(f"Inherited from {report.outcome.base}, and not this change's doing: {names}.")
        yield self._paint(summary_line(report), "green" if result.passed else "red", bold=True)
        if not result.passed and report.outcome.base is None:
            yield "If this branch is only behind the baseline, --base tells its own breaks from inherited ones."
        if not result.passed:
            yield "If the breaks are intended, accept them with:"
            yield f"  {printable(report.accept_command)}"

    def _findings(self, findings: Sequence[Finding]) -> Iterator[str]:
        kinds: defaultdict[tuple[str, str], list[list[Finding]]] = defaultdict(list)
        for group in group_by_schemas(findings):
            kinds[group[0].level, group[0].rule].append(group)
        for (level, rule), groups in kinds.items():
            most, sample = _FOLD[level]
            shown = groups if self._report.verbose or len(groups) <= most else groups[:sample]
            for group in shown:
                yield from self._operator(group)
            if rest := list(dict.fromkeys(group[0].op for group in groups[len(shown) :])):
                yield from self._folded(level, rule, rest)

    def _folded(self, level: str, rule: str, names: list[str]) -> Iterator[str]:
        import textwrap

        label = self._paint(f"{level}[{rule}]", _COLOURS[level], bold=True)
        yield f"{label} also in {format_count(len(names), 'more operator')}; --verbose shows each:"
        most = _NAMES_SHOWN if level == ERROR else _NAMES_SHOWN // 4
        listed = ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
        yield from textwrap.wrap(listed, 110, initial_indent="  ", subsequent_indent="  ", break_long_words=False)
        yield ""

    def _operator(self, group: list[Finding]) -> Iterator[str]:
        first = group[0]
        against = f"  (against {first.baseline})" if len(self._report.outcome.baselines) > 1 else ""
        yield f"{self._paint(first.op, bold=True)}  {printable(f'{first.location}{against}')}"
        yield from self._schemas(first.old, first.new)
        for finding in group:
            label = f"{finding.level if finding.status == OPEN else finding.status}[{finding.rule}]"
            colour = _COLOURS[finding.level if finding.status == OPEN else NOTE]
            yield f"  {self._paint(label, colour, bold=True)}: {printable(finding.message)}"
            if finding.excused_by:
                yield f"    by:   {printable(finding.excused_by)}"
                continue
            if finding.example:
                yield f"    call: {printable(finding.example)}"
            if finding.rule not in self._fixes_given:
                self._fixes_given.add(finding.rule)
                yield f"    fix:  {finding.fix}"
        yield ""

    def _schemas(self, old: str | None, new: str | None) -> Iterator[str]:
        if old is None or new is None or old == new:
            yield from [f"  {self._paint('-', 'red') if old != new else ' '} {printable(old)}"] if old else ()
            return
        from schemacheck.reports.marking import marked

        for sign, colour, runs in zip("-+", ("red", "green"), marked(old, new, self._report.verbose), strict=True):
            parts = (self._paint(text, colour, True, True) if mark else printable(text) for text, mark in runs)
            yield f"  {self._paint(sign, colour)} {''.join(parts)}"
            carets = "".join("^ "[not mark] * len(printable(text)) for text, mark in runs).rstrip()
            if carets and not self._report.colour:
                yield f"    {carets}"

    def _notices(self) -> Iterator[str]:
        notices = sorted(self._report.result.notices, key=lambda notice: notice.level != WARNING)
        seen: Counter[str] = Counter()
        most = len(notices) if self._report.verbose else 2 * _NOTES_SHOWN
        for notice in notices:
            seen[notice.kind] += 1
            if seen[notice.kind] <= most:
                place = f"{notice.location}: " if notice.location else ""
                yield f"{self._paint(notice.level, _COLOURS[notice.level], True)}: {printable(place + notice.message)}"
        for kind, count in seen.items():
            if count > most:
                yield f"... and {count - most:,} more of the kind {kind}; --verbose shows each."

    def _unresolved(self) -> Iterator[str]:
        unresolved = self._report.result.unresolved
        shown = unresolved if self._report.verbose or len(unresolved) <= _NOTES_SHOWN + 1 else unresolved[:_NOTES_SHOWN]
        for gap in shown:
            yield f"{self._paint('unresolved', 'cyan', True)}: {printable(f'{gap.path}:{gap.line}: {gap.reason}')}"
        if len(shown) < len(unresolved):
            yield f"... and {len(unresolved) - len(shown):,} more unresolved; --verbose shows each."
