"""Loads the sides of a run, and refuses those that cannot be checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, overload

import attrs

from schemacheck.allowlist.patterns import scope
from schemacheck.config.history import selection_at
from schemacheck.config.settings import Settings
from schemacheck.errors import Error, raise_all
from schemacheck.gate import guards
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.readers.reading import RegistryOptions
from schemacheck.readers.specs import GIT, is_path, split_git
from schemacheck.rules.changes.sides import require_parsed
from schemacheck.trees.selection import Selection


class Wanted(NamedTuple):
    """A side to load. `role` is what an error calls it, as in "the baseline"."""

    role: str
    specs: Sequence[str]
    wants_uses: bool = False


class Sides(NamedTuple):
    """The sides in the order in which they were wanted, holding only what is in scope."""

    checked: Side
    earlier: list[Side]
    # The operators that `only` and `ignore` left out of some side.
    out_of_scope: set[str]
    # The same sides with all their operators, which a use may name whatever the scope.
    whole_checked: Side
    whole_earlier: list[Side]


def make_loader(
    settings: Settings, read_stdin: Callable[[], bytes] | None = None, progress: Callable[[str], None] | None = None
) -> Loader:
    paths = _named_paths(settings.sources)
    if not paths and any(spec.startswith(GIT) for spec in settings.sources):
        # The checked side is a bare revision itself, so the files are those that a bare `check` would read.
        paths = _default_paths(settings)
        settings = attrs.evolve(settings, flagged=settings.flagged - {"sources"})
    selection = Selection(paths, settings.exclude, settings.define, settings.paths, settings.wrappers)
    return Loader(
        selection,
        selection_at=partial(selection_at, settings, selection),
        registry=RegistryOptions(settings.python, settings.modules, settings.libraries),
        read_stdin=read_stdin,
        progress=progress,
    )


def _named_paths(specs: Sequence[str]) -> tuple[str, ...]:
    paths = []
    for spec in specs:
        if is_path(spec):
            paths.append(spec)
        elif spec.startswith(GIT) and (path := split_git(spec).path):
            paths.append(path)
    return tuple(paths)


def _default_paths(settings: Settings) -> tuple[str, ...]:
    configured = settings.configured.get("sources")
    if isinstance(configured, tuple) and (paths := tuple(filter(is_path, configured))):
        return paths
    if settings.config_file is not None:
        return (str(settings.config_file.parent),)
    return (".",)


@overload
def load_sides(wanted: Sequence[Wanted], settings: Settings, loader: Loader) -> Sides: ...
@overload
def load_sides(
    wanted: Sequence[tuple[str, Sequence[str]]], settings: Settings, loader: Loader
) -> tuple[list[Side], set[str]]: ...
def load_sides(wanted: Sequence[Any], settings: Settings, loader: Loader) -> Any:
    if isinstance(wanted[0], Wanted):
        return _load_sides(wanted, settings, loader)
    sides = _load_sides([Wanted(*pair) for pair in wanted], settings, loader)
    return [sides.checked, *sides.earlier], sides.out_of_scope


def _load_sides(wanted: Sequence[Wanted], settings: Settings, loader: Loader) -> Sides:
    """The first that is wanted is the checked side."""
    in_scope = scope(settings.only, settings.ignore)
    whole_sides = _load_each(wanted, loader)
    scoped_sides = whole_sides
    out_of_scope: set[str] = set()
    if settings.only or settings.ignore:
        scoped_sides = [side.within(in_scope) for side in whole_sides]
        for whole, scoped in zip(whole_sides, scoped_sides, strict=True):
            out_of_scope |= whole.operators.keys() - scoped.operators.keys()
    checked, *earlier = scoped_sides

    guards.require_still_parsing(checked, earlier)
    if not settings.allow_empty:
        for one, whole, scoped in zip(wanted, whole_sides, scoped_sides, strict=True):
            guards.require_operators(whole, whole if settings.scope_only_picks else scoped, one.role)
    require_parsed([(side, checked) for side in earlier])
    return Sides(checked, earlier, out_of_scope, whole_sides[0], whole_sides[1:])


def _load_each(wanted: Sequence[Wanted], loader: Loader) -> list[Side]:
    """Every side is tried, so that one run names all that is wrong."""
    sides = []
    errors = []
    for one in wanted:
        try:
            sides.append(loader.load(one.specs, wants_uses=one.wants_uses))
        except Error as error:
            errors.append(error)
    raise_all(errors)
    return sides
