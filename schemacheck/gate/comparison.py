"""Loads the sides of a run, applies the guards, compares them and assigns blame. The allowlist comes after."""

from __future__ import annotations

from importlib import import_module

import attrs
from msgspec import Struct

from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate import guards
from schemacheck.gate.blame import Blame
from schemacheck.gate.loading import Sides, Wanted, load_sides
from schemacheck.gate.outcomes import notices_of
from schemacheck.gate.overrides import Overrides
from schemacheck.gate.problem_search import NamedSide, ProblemSearch, any_problem_rule_is_on, may_have_problems
from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.rules.changes.sides import require_parsed
from schemacheck.rules.findings import INHERITED, Finding
from schemacheck.rules.levels import Levels, make_levels
from schemacheck.rules.verdicts import Verdict


class Comparison(Struct, frozen=True):
    settings: Settings
    levels: Levels
    # The sides hold only what is in scope.
    checked: Side
    baselines: list[Side]
    base: Side | None
    # The operators that `only` and `ignore` left out.
    out_of_scope: set[str]
    # Each is open or inherited.
    verdicts: list[Verdict]
    search: ProblemSearch
    notices: list[Notice]


def compare(settings: Settings, loader: Loader) -> Comparison:
    if not settings.against:
        raise Error(
            "there is no baseline. Name one, as in --against git:origin/main... or --against snapshot.txt, "
            "or run `schemacheck init`"
        )
    levels = make_levels(settings.profile, settings.level, settings.forward)
    finds_problems = any_problem_rule_is_on(levels, settings)
    wanted = [Wanted("the checked side", settings.sources, wants_uses=finds_problems)]
    wanted += [Wanted("the baseline", [spec]) for spec in dict.fromkeys(settings.against)]
    if settings.base:
        wanted.append(Wanted("the base", [settings.base]))
    loader.before_waiting = _import_what_comes_next
    sides = load_sides(wanted, settings, loader)

    checked, baselines, base = sides.checked, list(sides.earlier), None
    if settings.base:
        base = baselines.pop()
        guards.require_like_base(checked, base)
        require_parsed([(baseline, base) for baseline in baselines])
    overrides = Overrides(settings, levels, checked)
    notices = [
        *_unresolved_changes(checked, baselines, base, settings),
        *notices_of(checked, levels),
        *(notice for side in sides.earlier for notice in side.notices if notice.kind == "path-missing"),
        *overrides.notices(baselines),
    ]
    if not sides.out_of_scope:
        notices += guards.idle_protection(settings.protect, [checked, *baselines])
    search = ProblemSearch()
    if finds_problems and may_have_problems(checked, settings):
        search = _search(wanted, sides, settings, loader, levels)
    return Comparison(
        settings=settings,
        levels=levels,
        checked=checked,
        baselines=baselines,
        base=base,
        out_of_scope=sides.out_of_scope,
        verdicts=_blamed_verdicts(checked, baselines, base, overrides),
        search=search,
        notices=[*notices, *search.notices],
    )


def _import_what_comes_next() -> None:
    """Otherwise these are imported after the sides are read, when the other core has nothing left to do."""
    for module in ("gate.moves", "gate.problems", "gate.review", "rules.problems.source_kinds"):
        import_module(f"schemacheck.{module}")


def _unresolved_changes(checked: Side, baselines: list[Side], base: Side | None, settings: Settings) -> list[Notice]:
    """The base shows best what this change did, provided that it records its unresolved declarations."""
    if base is not None and base.unresolved is not None:
        return guards.unresolved_changes(checked, [base], settings.strict)
    return guards.unresolved_changes(checked, baselines, settings.strict)


def _search(wanted: list[Wanted], sides: Sides, settings: Settings, loader: Loader, levels: Levels) -> ProblemSearch:
    # A comparison of snapshots does not pay for importing this.
    from schemacheck.gate.problems import ProblemFinder

    whole_sides = [sides.whole_checked, *sides.whole_earlier]
    checked, *baselines = (NamedSide(one.specs, side) for one, side in zip(wanted, whole_sides, strict=True))
    base = baselines.pop() if settings.base else None
    return ProblemFinder(settings, loader, levels).find_and_blame(checked, baselines, base)


def _blamed_verdicts(checked: Side, baselines: list[Side], base: Side | None, overrides: Overrides) -> list[Verdict]:
    blame = None if base is None else Blame(base, checked, overrides)
    verdicts = []
    for baseline in baselines:
        for verdict in overrides.compare(baseline, checked):
            message = verdict.finding.message + _which_baselines_have_it(verdict, baselines)
            finding = attrs.evolve(verdict.finding, baseline=baseline.label, message=message)
            if base and blame and blame.is_inherited(verdict):
                finding = attrs.evolve(finding, status=INHERITED, excused_by=base.label)
            verdicts.append(attrs.evolve(verdict, finding=finding))
    return verdicts


def _which_baselines_have_it(verdict: Verdict, baselines: list[Side]) -> str:
    """Removing what only the nightly has is the revert of something unreleased, which a reviewer wants to know."""
    if not verdict.change.rule.is_removal:
        return ""
    having = [side for side in baselines if side is verdict.baseline or _has_what_was_removed(side, verdict.finding)]
    lacking = [side for side in baselines if side not in having]
    if not lacking:
        return ""
    return f" It is only in {_labels(having)}, not in {_labels(lacking)}."


def _has_what_was_removed(side: Side, finding: Finding) -> bool:
    for declaration in side.operators.get(finding.op, []):
        if finding.argument is None or declaration.text is None:
            return True
        if any(argument.name == finding.argument for argument in declaration.signature.arguments):
            return True
    return False


def _labels(sides: list[Side]) -> str:
    return ", ".join(side.label for side in sides)
