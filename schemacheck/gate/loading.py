"""Loads the sides of a run, and refuses those that cannot be checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import attrs
from msgspec import Struct

from schemacheck.allowlist.patterns import scope
from schemacheck.config.history import config_at, selection_at
from schemacheck.config.settings import Settings
from schemacheck.errors import Error, raise_all
from schemacheck.gate import guards
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.library.side import Side
from schemacheck.readers.inputs import NOT_COMPARED, Inputs
from schemacheck.readers.loader import Loader
from schemacheck.readers.reading import RegistryOptions
from schemacheck.readers.specs import GIT, is_path, split_git
from schemacheck.rules.changes.sides import require_parsed
from schemacheck.rules.rule import WARNING
from schemacheck.trees.selection import Selection
from schemacheck.wording import format_names

if TYPE_CHECKING:
    from schemacheck.trees.folders import Revision


class Wanted(Struct, frozen=True):
    """A side to load. `role` is what an error calls it, as in "the baseline"."""

    role: str
    specs: Sequence[str]
    wants_uses: bool = False


class Sides(Struct, frozen=True):
    """The sides in the order in which they were wanted, holding only what is in scope."""

    checked: Side
    earlier: list[Side]
    # The operators that `only` and `ignore` left out of some side.
    out_of_scope: set[str]
    # The same sides with all their operators, which a use may name whatever the scope.
    whole_checked: Side
    whole_earlier: list[Side]


def make_loader(
    settings: Settings,
    read_stdin: Callable[[], bytes] | None = None,
    progress: Callable[[str], None] | None = None,
    *,
    may_fork: bool = False,
) -> Loader:
    """Only the command may fork. A program that uses the library may have threads."""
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
        may_fork=may_fork,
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


def load_sides(wanted: Sequence[Wanted], settings: Settings, loader: Loader) -> Sides:
    """The first that is wanted is the checked side."""
    in_scope = scope(settings.only, settings.ignore)
    whole_sides = _load_each(wanted, loader)
    _compare_what_one_side_did_not_read(whole_sides, settings, loader)
    _drop_what_was_misread(whole_sides)
    scoped_sides = whole_sides
    out_of_scope: set[str] = set()
    if settings.only or settings.ignore:
        scoped_sides = [side.within(in_scope) for side in whole_sides]
        for whole, scoped in zip(whole_sides, scoped_sides, strict=True):
            out_of_scope |= whole.operators.keys() - scoped.operators.keys()
    checked, *earlier = scoped_sides

    guards.require_still_parsing(checked, earlier)
    # Only a gate refuses. `diff` and `allow` go on with what they have.
    if settings.strict and not settings.scope_only_picks:
        guards.refuse_under_strict([notice for notice in checked.notices if notice.kind == NOT_COMPARED])
    if not settings.allow_empty:
        for one, whole, scoped in zip(wanted, whole_sides, scoped_sides, strict=True):
            guards.require_operators(whole, whole if settings.scope_only_picks else scoped, one.role)
    require_parsed([(side, checked) for side in earlier])
    return Sides(checked, earlier, out_of_scope, whole_sides[0], whole_sides[1:])


def _load_each(wanted: Sequence[Wanted], loader: Loader) -> list[Side]:
    """Every side is tried, so that one run names all that is wrong."""
    errors: dict[int, Error] = {}
    inputs: dict[int, Inputs] = {}
    for index, one in enumerate(wanted):
        try:
            inputs[index] = loader.finder.find(one.specs)
        except Error as error:
            errors[index] = error
    loader.expect(inputs.values())
    sides: dict[int, Side] = {}
    # Snapshots come first, since the readers of source code must be told if one of them needs the earlier gaps.
    for index in sorted(inputs, key=lambda index: bool(inputs[index].code)):
        wants_earlier_gaps = index == 0 and any(side.has_earlier_digests for side in sides.values())
        try:
            sides[index] = loader.read(
                inputs[index], wants_uses=wanted[index].wants_uses, wants_earlier_gaps=wants_earlier_gaps
            )
        except Error as error:
            errors[index] = error
    raise_all([errors[index] for index in sorted(errors)])
    return [sides[index] for index in sorted(sides)]


def _compare_what_one_side_did_not_read(sides: Sequence[Side], settings: Settings, loader: Loader) -> None:
    """Follow the files that entered or left the checked sources, and pass on the warnings about the rest."""
    checked, *earlier = sides
    if not any(loader.inputs_of(side).revision for side in earlier):
        return
    from schemacheck.gate.moves import follow_moves

    base = earlier[-1] if settings.base and len(earlier) > 1 else None
    follow_moves(checked, earlier, loader, base=base)
    # Several revisions say the same of one path.
    warnings: dict[Location | None, Notice] = {}
    for side in earlier:
        warnings |= {notice.location: notice for notice in side.notices if notice.kind == NOT_COMPARED}
    checked.notices += warnings.values()


def _drop_what_was_misread(sides: Sequence[Side]) -> None:
    """An older snapshot must still pass against its own source, where the reading of that has been corrected."""
    checked, *earlier = sides
    if not checked.misread_earlier:
        return
    for side in earlier:
        dropped = side.drop_declarations(checked.misread_earlier) if side.has_earlier_digests else []
        if dropped:
            message = (
                f"{side.label} was written by an older schemacheck, which misread {format_names(dropped)}. "
                "What it misread is not compared. Write the snapshot again."
            )
            checked.notices.append(Notice("snapshot-outdated", message, level=WARNING))


def load_used_by(settings: Settings, loader: Loader, specs: Sequence[str]) -> Side:
    """The `used-by` paths of the side that `specs` names, less the files that the side has itself.

    At a revision, today's paths are read too. The problems that stand in a newly named one are old ones.
    """
    revision = _revision_among(specs, loader)
    used_by = settings.used_by
    if revision is not None:
        used_by = tuple(dict.fromkeys([*_value_at(revision, "used_by", settings), *used_by]))
    if not used_by:
        return Side("used-by")
    try:
        inputs = loader.finder.find_users(used_by, specs, revision)
    except Error as error:
        # The path usually stands in the configuration, where the user is not looking.
        raise Error(f"used-by: {error}") from None
    return loader.read(inputs, wants_uses=True)


def load_dependencies(settings: Settings, loader: Loader, specs: Sequence[str] = ()) -> Side:
    """The `with` sources of the side that `specs` names.

    A revision has its own. Otherwise the calls that a newer dependency breaks would all count as inherited.
    """
    revision = _revision_among(specs, loader)
    dependencies = settings.dependencies
    if revision is not None:
        dependencies = _value_at(revision, "dependencies", settings) or dependencies
    if not dependencies:
        return Side("with")
    side = loader.read(loader.finder.find_dependencies(dependencies, revision))
    if revision is None and not settings.allow_empty:
        guards.require_operators(side, side, "the source that --with names")
    return side


def _revision_among(specs: Sequence[str], loader: Loader) -> Revision | None:
    for spec in specs:
        if spec.startswith(GIT):
            return loader.revision_of(spec)
    return None


def _value_at(revision: Revision, field: str, settings: Settings) -> tuple[str, ...]:
    """The specs that a revision's configuration gives a field of `Settings`, unless a flag replaces them."""
    earlier = config_at(settings, revision)
    if earlier is None or field in settings.flagged:
        return ()
    return tuple(earlier.values.get(field, ()))
