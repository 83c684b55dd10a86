"""The configuration as it was at a git revision. Without it, moving a folder would hide every break in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from schemacheck import files
from schemacheck.config.file import FILE_NAMES, ConfigFile, candidates, table_in
from schemacheck.config.keys import read_values
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.readers.specs import is_path
from schemacheck.trees.selection import Selection

if TYPE_CHECKING:
    from schemacheck.trees.folders import Revision

_KEYS_THAT_CHOOSE_FILES = ("sources", "exclude", "define", "paths", "wrappers")


def config_at(settings: Settings, revision: Revision) -> ConfigFile | None:
    if settings.config_place is None:
        return None
    nearest = next(_configs_among(candidates(settings.config_place), revision), None)
    if nearest is not None or settings.config_file is None:
        return nearest
    # The file may have moved. If exactly one is gone since then, that was it.
    paths = [revision.root / path for path in revision.paths if path.rpartition("/")[2] in FILE_NAMES]
    gone = list(_configs_among([path for path in paths if not path.exists()], revision))
    return gone[0] if len(gone) == 1 else None


def selection_at(settings: Settings, current: Selection, revision: Revision) -> Selection:
    """The revision's own choice of files, but for what a flag replaces."""
    earlier = config_at(settings, revision)
    if earlier is None:
        return current
    then = earlier.values
    # The newer description of a wrapper wins, so that naming one, or correcting it, changes no operator.
    wrappers = {wrapper.function: wrapper for wrapper in (*then.get("wrappers", ()), *current.wrappers)}
    selection = attrs.evolve(
        current, path_defines=then.get("paths", ()), wrappers=tuple(wrappers.values()), fallback=current
    )
    paths = tuple(filter(is_path, then.get("sources", [str(earlier.path.parent)])))
    if paths and "sources" not in settings.flagged:
        selection = attrs.evolve(selection, paths=paths)
    if "exclude" not in settings.flagged:
        selection = attrs.evolve(selection, exclude=then.get("exclude", ()))
    if "define" not in settings.flagged:
        selection = attrs.evolve(selection, define=then.get("define", {}))
    return selection


def _configs_among(paths: Iterable[Path], revision: Revision) -> Iterator[ConfigFile]:
    for path in paths:
        inside = revision.relative(path)
        if inside is None or not revision.is_file(inside):
            continue
        name = f"{files.shown(path)} at {revision.revision}"
        try:
            table = table_in(files.decode(revision.raw(inside), name), path, name)
            if table is not None:
                yield ConfigFile(path, _read_values(table, path.parent, name))
        except Error as error:
            advice = "To read that revision without it, pass the settings as flags with --no-config"
            raise Error(f"{error}\n{advice}") from None


def _read_values(table: Mapping[str, Any], folder: Path, name: str) -> dict[str, Any]:
    """A key that does not choose files is dropped if it is wrong: a change must be able to mend a misspelt one."""
    try:
        values = read_values({key: table[key] for key in _KEYS_THAT_CHOOSE_FILES if key in table}, folder)
    except Error as error:
        raise Error(f"{name}: {error}") from None
    # `existing-schemas` is short for other keys, and would replace `sources`.
    for key in table.keys() - {*_KEYS_THAT_CHOOSE_FILES, "existing-schemas"}:
        with suppress(Error):
            values |= read_values({key: table[key]}, folder)
    return values
