"""One whole `lint`: the problems of some sources, with no baseline."""

from __future__ import annotations

import attrs

from schemacheck.allowlist.reading import read_allowlist
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.loading import Wanted, load_sides
from schemacheck.gate.outcomes import make_outcome, notices_of
from schemacheck.gate.problem_excuses import excuse_problems
from schemacheck.gate.problem_search import NamedSide, ProblemSearch, any_problem_rule_is_on
from schemacheck.gate.problems import ProblemFinder
from schemacheck.gate.result import Outcome
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.rules.levels import make_levels
from schemacheck.wording import format_count

_CLUES_SHOWN = 3


def run_lint(settings: Settings, loader: Loader) -> Outcome:
    levels = make_levels(settings.profile, settings.level)
    if not any_problem_rule_is_on(levels, settings):
        raise Error("every rule of `lint` is off, so there is nothing to check. Pass --profile default, or --level")
    entries = read_allowlist(settings.allowlist)
    # A back end or a model declares nothing, so the usual guard against an empty side gives way to the one below.
    wanted = [Wanted("the source", settings.sources, wants_uses=True)]
    sides = load_sides(wanted, attrs.evolve(settings, allow_empty=True), loader)
    search = ProblemFinder(settings, loader, levels).find_all(NamedSide(settings.sources, sides.whole_checked))
    if not settings.allow_empty:
        _require_something_checked(sides.checked, search)
    excused = excuse_problems(search.problems, entries, settings)
    return make_outcome(
        checked=sides.checked,
        operators=sides.checked.count(),
        findings=(),
        problems=excused.problems,
        search=search,
        notices=[*excused.notices, *search.notices, *notices_of(sides.checked, levels)],
    )


def _require_something_checked(side: Side, search: ProblemSearch) -> None:
    """Only declarations in source are judged, so a snapshot alone is nothing to check."""
    inspection = search.inspection
    declares = any(declaration.origin.is_source for declaration in side.declarations())
    if declares or inspection.uses_checked or inspection.faults:
        return
    if inspection.uses_found:
        why = f"found {format_count(inspection.uses_found, 'use')}, and could check none"
        advice = "Give the operators' schemas with --with, as in --with torch:2.13"
    elif side.operators:
        why = "a snapshot has no declarations in source and no uses to check"
        advice = "Name the code or the models that use it, and give the snapshot with --with"
    else:
        why = "found no declaration and no use of an operator in scope"
        advice = "If that is as it should be, pass --allow-empty"
    clues = [f"{one.use.location}: {one.use.op}: {one.reason}" for one in inspection.unchecked[:_CLUES_SHOWN]]
    clues += [gap.failure or f"{gap.location}: {gap.reason}" for gap in (side.unresolved or [])[:_CLUES_SHOWN]]
    raise Error("\n  ".join([f"{side.label}: {why}. {advice}", *clues]))
