"""Loads the sides of a run, applies the guards, compares them and assigns blame. The allowlist comes after."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import attrs

from schemacheck.errors import Error, raise_all
from schemacheck.policy import guards
from schemacheck.policy.blame import inheritance
from schemacheck.policy.history import selection_at
from schemacheck.policy.patterns import scope
from schemacheck.policy.settings import Settings
from schemacheck.rules.levels import Levels, make_levels
from schemacheck.rules.sides import Detection, compare_sides, require_parsed
from schemacheck.sources.load import GIT, Loader, is_path, split_git
from schemacheck.sources.selection import Selection
from schemacheck.sources.side import Notice, Side


@attrs.frozen
class Judged:
    detection: Detection
    baseline: Side
    inherited_from: str | None


@attrs.frozen
class Comparison:
    """The sides hold what is in scope. `out_of_scope` are the names that were left out."""

    settings: Settings
    levels: Levels
    checked: Side
    baselines: list[Side]
    out_of_scope: set[str]
    judged: list[Judged]
    notices: list[Notice]


def make_loader(
    settings: Settings, read_stdin: Callable[[], bytes] | None = None, progress: Callable[[str], None] | None = None
) -> Loader:
    named = [spec if is_path(spec) else split_git(spec)[1] for spec in settings.sources if _has_files(spec)]
    paths = tuple(filter(None, named))
    if not paths and named:
        # The checked side is a bare revision itself, so the files are those that a bare `check` would read.
        configured = settings.configured.get("sources")
        home = str(settings.config_file.parent) if settings.config_file else "."
        paths = tuple(filter(is_path, configured)) if isinstance(configured, tuple) else ()
        paths = paths or (home,)
        settings = attrs.evolve(settings, flagged=settings.flagged - {"sources"})
    selection = Selection(paths, settings.exclude, settings.define, settings.paths, settings.wrappers)
    at_revision = partial(selection_at, settings, selection)
    return Loader(selection, at_revision, read_stdin, progress, settings.python, settings.modules, settings.libraries)


def _has_files(spec: str) -> bool:
    return is_path(spec) or spec.startswith(GIT)


def load_sides(
    groups: Sequence[tuple[str, Sequence[str]]], settings: Settings, loader: Loader
) -> tuple[list[Side], set[str]]:
    """Each group is a role and its sources; the first is the checked side. Also gives the names out of scope."""
    in_scope = scope(settings.only, settings.ignore)
    whole, errors = [], []
    for _, specs in groups:
        try:
            whole.append(loader.load(specs))
        except Error as error:
            errors.append(error)
    raise_all(errors)
    sides = [side.within(in_scope) for side in whole] if settings.only or settings.ignore else whole
    guards.require_still_parsing(sides[0], sides[1:])
    for (role, _), side, everything in zip(groups, sides, whole, strict=True) if not settings.allow_empty else ():
        guards.require_operators(everything if settings.scope_only_picks else side, role, bool(everything.operators))
    require_parsed([(side, sides[0]) for side in sides[1:]])
    pairs = zip(whole, sides, strict=True)
    return sides, {name for all_, kept in pairs if all_ is not kept for name in all_.operators.keys() - kept.operators}


def compare(settings: Settings, loader: Loader) -> Comparison:
    if not settings.against:
        raise Error(
            "there is no baseline. Name one, as in --against git:origin/main... or --against snapshot.txt, "
            "or run `schemacheck init`"
        )
    levels = make_levels(settings.profile, settings.level, settings.forward)
    groups = [("the checked side", settings.sources), *(("the baseline", [s]) for s in dict.fromkeys(settings.against))]
    groups += [("the base", [settings.base])] if settings.base else []
    (checked, *earlier), out_of_scope = load_sides(groups, settings, loader)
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
        settings, levels, checked, baselines, out_of_scope, _judge(checked, baselines, base, levels), notices
    )


def _judge(checked: Side, baselines: list[Side], base: Side | None, levels: Levels) -> list[Judged]:
    judged = []
    own: list[Detection] | None = None
    for baseline in baselines:
        detections = compare_sides(baseline, checked, levels)
        is_inherited = None
        if base is not None and detections:
            own = compare_sides(base, checked, levels) if own is None else own
            is_inherited = inheritance(baseline, base, own, levels)
        for detection in detections:
            message = detection.finding.message + _who_has_it(detection, baseline, baselines)
            finding = attrs.evolve(detection.finding, baseline=baseline.label, message=message)
            inherited_from = base.label if base and is_inherited and is_inherited(detection) else None
            judged.append(Judged(attrs.evolve(detection, finding=finding), baseline, inherited_from))
    return judged


def _who_has_it(detection: Detection, baseline: Side, baselines: list[Side]) -> str:
    """Removing what only the nightly has is the revert of something unreleased, which a reviewer wants to know."""
    op, rule, argument = detection.finding.op, detection.change.rule, detection.change.argument
    if rule not in ("operator-removed", "argument-removed") or len(baselines) == 1:
        return ""

    def has_it(side: Side) -> bool:
        found = side.operators.get(op, [])
        if argument is None or side is baseline:
            return bool(found)
        return any(d.text is None or any(a.name == argument for a in d.signature.arguments) for d in found)

    having, lacking = ([side.label for side in baselines if has_it(side) is wanted] for wanted in (True, False))
    return f" It is only in {', '.join(having)}, not in {', '.join(lacking)}." if lacking else ""
