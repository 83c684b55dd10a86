"""The report for people: one line when clean, and otherwise what is wrong, why, where, and what to do."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.reports import selection, sentences
from schemacheck.reports.report import Report
from schemacheck.reports.safety import for_log, printable
from schemacheck.reports.selection import Reported
from schemacheck.reports.terminal import Terminal
from schemacheck.rules.findings import INHERITED, OPEN, Finding
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.rule import ERROR, NOTE, WARNING
from schemacheck.wording import format_count, format_first_few

_COLOURS = {ERROR: "red", WARNING: "yellow", NOTE: "cyan"}
_MOST_NOTICES_OF_A_KIND = 10


class _Folding(Struct, frozen=True):
    """How many reports of one rule are shown in full: up to `most`, and only a `sample` once there are more."""

    most: int
    sample: int
    # How many of the others are named.
    named: int


_FINDING_FOLDING = {
    ERROR: _Folding(most=10, sample=3, named=24),
    WARNING: _Folding(most=3, sample=2, named=6),
    NOTE: _Folding(most=3, sample=1, named=6),
}
# Each problem has a fix of its own, so more of them are shown.
_PROBLEM_FOLDING = {
    ERROR: _Folding(most=25, sample=20, named=50),
    WARNING: _Folding(most=5, sample=3, named=10),
    NOTE: _Folding(most=3, sample=1, named=6),
}


def render(report: Report) -> str:
    return for_log("".join(f"{line}\n" for line in _Writer(report).lines()))


class _Writer:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._terminal = Terminal(colour=report.colour, width=report.width, fold=not report.verbose)
        self._fixes_given: set[str] = set()

    def lines(self) -> Iterator[str]:
        result = self._report.result
        yield from self._findings(selection.open_findings(result))
        yield from self._problems(selection.open_problems(result))
        if self._report.verbose:
            yield from self._findings([one for one in selection.distinct_findings(result) if one.status != OPEN])
            yield from self._problems([one for one in result.problems if one.status != OPEN])
        if remarks := [*self._notices(), *self._not_checked()]:
            yield from remarks
            yield ""
        yield from self._inherited()
        # This line is never wrapped, so that a script or a reader finds all of the result in one place.
        colour = "green" if result.passed else "red"
        yield self._terminal.paint(sentences.summary_line(self._report), colour, bold=True)
        yield from self._hints()

    def _findings(self, findings: Sequence[Finding]) -> Iterator[str]:
        by_kind: defaultdict[tuple[str, str], list[list[Finding]]] = defaultdict(list)
        for group in selection.group_by_schemas(findings):
            by_kind[group[0].level, group[0].rule].append(group)
        for (level, _), groups in by_kind.items():
            folding = _FINDING_FOLDING[level]
            shown = self._number_shown(len(groups), folding)
            for group in groups[:shown]:
                yield from self._operator(group)
            if names := list(dict.fromkeys(group[0].op for group in groups[shown:])):
                yield from self._also_in(groups[0][0], format_count(len(names), "more operator"))
                yield from self._terminal.prose(format_first_few(names, folding.named), label="  ")
                yield ""

    def _problems(self, problems: Sequence[Problem]) -> Iterator[str]:
        by_kind: defaultdict[tuple[str, str], list[Problem]] = defaultdict(list)
        for problem in problems:
            by_kind[problem.level, problem.rule].append(problem)
        for (level, _), alike in by_kind.items():
            folding = _PROBLEM_FOLDING[level]
            shown = self._number_shown(len(alike), folding)
            for problem in alike[:shown]:
                yield from self._problem(problem)
            if rest := alike[shown:]:
                yield from self._also_in(rest[0], format_count(len(rest), "more place"))
                for problem in rest[: folding.named]:
                    yield printable(f"  {problem.op}  {problem.location}")
                if len(rest) > folding.named:
                    yield f"  and {len(rest) - folding.named:,} more"
                yield ""

    def _number_shown(self, count: int, folding: _Folding) -> int:
        if self._report.verbose or count <= folding.most:
            return count
        return folding.sample

    def _also_in(self, example: Reported, how_many: str) -> Iterator[str]:
        label = self._terminal.paint(f"{example.level}[{example.rule}]", _COLOURS[example.level], bold=True)
        yield f"{label} also in {how_many}; --verbose shows each:"

    def _operator(self, group: list[Finding]) -> Iterator[str]:
        """The findings about one pair of schemas."""
        terminal, first = self._terminal, group[0]
        place = str(first.location)
        if len(self._report.outcome.baselines) > 1:
            place += f"  (against {first.baseline})"
        yield from terminal.heading(first.op, place)
        yield from terminal.change(first.old, first.new)
        for finding in group:
            yield from self._message(finding)
            if finding.excused_by:
                yield from terminal.prose(finding.excused_by, label="    by:   ")
                continue
            if finding.example:
                yield from terminal.code(finding.example, label="    call: ")
            if finding.fix not in self._fixes_given:
                self._fixes_given.add(finding.fix)
                yield from terminal.prose(finding.fix, label="    fix:  ")
        if uses := sentences.uses_of(first, self._report):
            yield from terminal.prose(uses, label="  uses: ")
        yield ""

    def _problem(self, problem: Problem) -> Iterator[str]:
        terminal = self._terminal
        yield from terminal.heading(problem.op, str(problem.location))
        yield from self._message(problem)
        use = self._report.outcome.use_texts.get(problem)
        # The message about a model has named the node already.
        if use and use not in problem.message:
            yield from terminal.code(use, label="    use:    ")
        mentioned = re.findall(r"\w+", problem.message)
        if second := self._report.outcome.second_schemas.get(problem):
            yield from terminal.schema(second, label="    here:   ", about=mentioned)
        if problem.schema:
            yield from terminal.schema(problem.schema, label="    schema: ", about=mentioned)
        if problem.declared_at not in (None, problem.location):
            yield from terminal.prose(f"declared at {problem.declared_at}", label=" " * len("    schema: "))
        if problem.excused_by:
            yield from terminal.prose(problem.excused_by, label="    by:     ")
        else:
            yield from terminal.prose(problem.fix, label="    fix:    ")
        yield ""

    def _message(self, reported: Reported) -> list[str]:
        if reported.status == OPEN:
            word, colour = reported.level, _COLOURS[reported.level]
        else:
            word, colour = reported.status, _COLOURS[NOTE]
        return self._terminal.labelled(f"{word}[{reported.rule}]", colour, reported.message, indent=2)

    def _notices(self) -> Iterator[str]:
        seen: Counter[str] = Counter()
        for notice in selection.sorted_notices(self._report.result):
            if self._report.is_brief and notice.kind == "namespace-unset":
                continue  # the summary line names the macro
            seen[notice.kind] += 1
            if self._report.verbose or seen[notice.kind] <= _MOST_NOTICES_OF_A_KIND:
                text = f"{notice.location}: {notice.message}" if notice.location else notice.message
                yield from self._terminal.labelled(notice.level, _COLOURS[notice.level], text)
        if self._report.verbose:
            return
        for kind, count in seen.items():
            if count > _MOST_NOTICES_OF_A_KIND:
                yield f"... and {count - _MOST_NOTICES_OF_A_KIND:,} more of the kind {kind}; --verbose shows each."

    def _not_checked(self) -> Iterator[str]:
        """The summary line counts these. One that this change touched has a notice of its own."""
        if not self._report.verbose:
            return
        for gap in self._report.result.unresolved:
            place = f"{gap.path}:{gap.line}" if gap.line else gap.path
            yield from self._terminal.labelled("unresolved", _COLOURS[NOTE], f"{place}: {gap.reason}")
        for text in sentences.unchecked_uses(self._report):
            yield from self._terminal.labelled("unchecked", _COLOURS[NOTE], text)

    def _inherited(self) -> Iterator[str]:
        result = self._report.result
        inherited = selection.excused_operators(result, INHERITED)
        # A clean run only counts them, and a verbose one has shown each.
        if not inherited or result.passed or self._report.verbose:
            return
        still_broken = {finding.op for finding in selection.open_findings(result) if finding.level == ERROR}
        names = [f"another break of {op}" if op in still_broken else op for op in inherited]
        base = self._report.outcome.base
        yield from self._terminal.prose(
            f"Inherited from {base}, and not this change's doing: {format_first_few(names, 3)}."
        )

    def _hints(self) -> Iterator[str]:
        for hint in sentences.hints(self._report):
            yield from self._terminal.prose(hint)
        if self._report.accept_command:
            yield sentences.ACCEPT_HINT
            # A command stays on one line, so that it can be copied into any shell.
            yield f"  {printable(self._report.accept_command)}"
