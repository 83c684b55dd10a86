"""Loads the sides of a run, applies the guards, compares them and assigns blame. The allowlist comes after."""

from __future__ import annotations

import attrs

from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate import guards
from schemacheck.gate.blame import inheritance
from schemacheck.gate.loading import Wanted, load_sides
from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.rules.changes.sides import compare_sides, require_parsed
from schemacheck.rules.findings import INHERITED
from schemacheck.rules.levels import Levels, make_levels
from schemacheck.rules.verdicts import Verdict


@attrs.frozen
class Comparison:
    """The sides hold what is in scope. `out_of_scope` are the names that were left out."""

    settings: Settings
    levels: Levels
    checked: Side
    baselines: list[Side]
    base: Side | None
    out_of_scope: set[str]
    verdicts: list[Verdict]
    notices: list[Notice]


def compare(settings: Settings, loader: Loader) -> Comparison:
    if not settings.against:
        raise Error(
            "there is no baseline. Name one, as in --against git:origin/main... or --against snapshot.txt, "
            "or run `schemacheck init`"
        )
    levels = make_levels(settings.profile, settings.level, settings.forward)
    wanted = [Wanted("the checked side", settings.sources)]
    wanted += [Wanted("the baseline", [spec]) for spec in dict.fromkeys(settings.against)]
    if settings.base:
        wanted.append(Wanted("the base", [settings.base]))
    sides = load_sides(wanted, settings, loader)
    checked, earlier, out_of_scope = sides.checked, sides.earlier, sides.out_of_scope
    baselines, base = (earlier[:-1], earlier[-1]) if settings.base else (earlier, None)
    if base is not None:
        guards.require_like_base(checked, base)
        require_parsed([(baseline, base) for baseline in baselines])
    knowing = [base] if base is not None and base.unresolved is not None else baselines
    notices = [
        *guards.unresolved_changes(checked, knowing, settings.strict),
        *checked.notices,
        *(notice for side in earlier for notice in side.notices if notice.kind == "path-missing"),
        *(guards.idle_protection(settings.protect, [checked, *baselines]) if not out_of_scope else ()),
    ]
    return Comparison(
        settings, levels, checked, baselines, base, out_of_scope, _judge(checked, baselines, base, levels), notices
    )


def _judge(checked: Side, baselines: list[Side], base: Side | None, levels: Levels) -> list[Verdict]:
    verdicts = []
    own: list[Verdict] | None = None
    for baseline in baselines:
        found = compare_sides(baseline, checked, levels)
        is_inherited = None
        if base is not None and found:
            own = compare_sides(base, checked, levels) if own is None else own
            is_inherited = inheritance(baseline, base, own, levels)
        for verdict in found:
            message = verdict.finding.message + _who_has_it(verdict, baseline, baselines)
            finding = attrs.evolve(verdict.finding, baseline=baseline.label, message=message)
            if base and is_inherited and is_inherited(verdict):
                finding = attrs.evolve(finding, status=INHERITED, excused_by=base.label)
            verdicts.append(attrs.evolve(verdict, finding=finding))
    return verdicts


def _who_has_it(verdict: Verdict, baseline: Side, baselines: list[Side]) -> str:
    """Removing what only the nightly has is the revert of something unreleased, which a reviewer wants to know."""
    op, rule, argument = verdict.finding.op, verdict.change.rule, verdict.change.argument
    if rule not in ("operator-removed", "argument-removed") or len(baselines) == 1:
        return ""

    def has_it(side: Side) -> bool:
        found = side.operators.get(op, [])
        if argument is None or side is baseline:
            return bool(found)
        return any(d.text is None or any(a.name == argument for a in d.signature.arguments) for d in found)

    having, lacking = ([side.label for side in baselines if has_it(side) is wanted] for wanted in (True, False))
    return f" It is only in {', '.join(having)}, not in {', '.join(lacking)}." if lacking else ""
