"""Loads the sides of a run, and refuses those that cannot be checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import attrs

from schemacheck.allowlist.patterns import scope
from schemacheck.config.history import selection_at
from schemacheck.config.settings import Settings
from schemacheck.errors import Error, raise_all
from schemacheck.gate import guards
from schemacheck.library.side import Side
from schemacheck.readers.loader import GIT, Loader, is_path, split_git
from schemacheck.rules.changes.sides import require_parsed
from schemacheck.trees.selection import Selection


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
