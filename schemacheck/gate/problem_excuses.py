"""Excuses problems from the allowlist. Only an entry whose `rules` names a problem's rule can do that."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
from msgspec import Struct

from schemacheck.allowlist.coverage import Allowlist
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.excusing import Terms, excuse_among
from schemacheck.allowlist.patterns import Patterns
from schemacheck.config.settings import Settings
from schemacheck.library.notices import Notice
from schemacheck.rules.findings import ALLOWED, OPEN
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.rule import ERROR


class ExcusedProblems(Struct, frozen=True):
    # All the problems, in the same order, with their final status.
    problems: list[Problem]
    notices: list[Notice]
    # The operators whose problems each entry covers, by the entry's position.
    covered: dict[int, set[str]]


def excuse_problems(problems: Sequence[Problem], entries: Sequence[Entry], settings: Settings) -> ExcusedProblems:
    allowlist = Allowlist(entries)
    protect = Patterns(settings.protect)
    result = ExcusedProblems([], [], {})
    for problem in problems:
        terms = Terms(problem.op, is_protected=bool(protect.matching(problem.op)), today=settings.today)
        excuse = excuse_among(allowlist.about_problem(problem), terms)
        for position in excuse.positions:
            result.covered.setdefault(position, set()).add(problem.op)
        if problem.status == OPEN and problem.level == ERROR:
            result.notices.extend(excuse.notices)
        if problem.status == OPEN and excuse.positions:
            problem = attrs.evolve(problem, status=ALLOWED, excused_by=excuse.citation)
        result.problems.append(problem)
    return result
