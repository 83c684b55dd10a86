"""A first configuration always leaves something out, such as tests. That is a loosening only if it hides a finding."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import attrs
from msgspec import Struct

from schemacheck.config.loosening import Loosening, loosenings
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.comparison import compare
from schemacheck.gate.loading import make_loader
from schemacheck.readers.loader import Loader
from schemacheck.readers.specs import GIT, is_path
from schemacheck.rules.findings import OPEN, Finding
from schemacheck.rules.problems.faults import Problem
from schemacheck.trees.folders import Revision
from schemacheck.wording import format_first_few

_OPERATORS_NAMED = 3
# The files that the change which adopts the gate usually edits.
_SETTINGS_AND_PROSE = (".toml", ".md", ".rst")
_CI_SETTINGS = (".github/workflows/", ".gitlab-ci.yml", ".pre-commit-config.yaml")


class _Objection(Struct, frozen=True):
    """An open finding or problem."""

    op: str
    rule: str
    level: str


def loosenings_that_hide(settings: Settings, loader: Loader, start: str) -> list[Loosening]:
    """Check the change from `start` with no loosening at all, and then with each alone."""
    # With no configuration before, there were no sources to drop. A key that a flag replaces hides nothing.
    found = [one for one in loosenings({}, settings.configured) if one.key not in ("sources", *settings.flagged)]
    if settings.base == start:
        found = [loosening for loosening in found if loosening.key != "base"]
        settings = attrs.evolve(settings, base=None)
    # Standard input and the live registry are not read a second time.
    if not found or not all(is_path(source) or source.startswith(GIT) for source in settings.sources):
        return found
    if _changes_only_settings(settings, loader.revision_of(start)):
        return []
    settings = attrs.evolve(settings, against=(start,), strict=False, allow_empty=True)
    keys = {loosening.key for loosening in found}
    try:
        # A loader chooses its files once, so reading the excluded ones takes a second loader.
        with closing(make_loader(attrs.evolve(settings, exclude=()))) as wider_loader:
            wider_loader.share_caches_of(loader)

            def objections(without: Collection[str]) -> set[_Objection]:
                return _objections(settings, wider_loader if "exclude" in without else loader, without)

            every_objection = objections(without=keys)
            if not every_objection:
                return []
            hidden_by = {key: every_objection - objections(without=keys - {key}) for key in keys}
    except Error:
        # What cannot be checked without the configuration may well hide something.
        return found
    return [_naming(loosening, hidden_by[loosening.key]) for loosening in found if hidden_by[loosening.key]]


def _changes_only_settings(settings: Settings, start: Revision) -> bool:
    """Whether the work tree differs only in files that hold no operator and no use, as it does right after `init`."""
    if not all(map(is_path, settings.sources)):
        return False
    now = start.work_tree
    # A source that git does not list, such as a submodule or an ignored folder, may have changed unseen.
    if not all(start.has(start.relative(Path(source)) or "") for source in settings.sources):
        return False
    for path in {*start.paths, *now.paths}:
        if start.is_file(path) and start.is_same_in(now, path):
            continue
        if not path.endswith(_SETTINGS_AND_PROSE) and not path.startswith(_CI_SETTINGS):
            return False
    return True


def _objections(settings: Settings, loader: Loader, without: Collection[str]) -> set[_Objection]:
    defaults = Settings(settings.today)
    settings = attrs.evolve(settings, **{key: getattr(defaults, key) for key in without})
    comparison = compare(settings, loader)
    everything: list[Finding | Problem] = [verdict.finding for verdict in comparison.verdicts]
    everything += comparison.search.problems
    return {_Objection(one.op, one.rule, one.level) for one in everything if one.status == OPEN}


def _naming(loosening: Loosening, hidden: Collection[_Objection]) -> Loosening:
    operators = format_first_few(sorted({objection.op for objection in hidden}), _OPERATORS_NAMED)
    return Loosening(loosening.key, f"{loosening.what}, which hides what it does to {operators}")
