"""The configuration as it was at a git revision. Without it, moving a folder would hide every break in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from schemacheck import files
from schemacheck.config import file as config
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.readers.loader import is_path
from schemacheck.trees.selection import Selection

if TYPE_CHECKING:
    from schemacheck.trees.folders import Revision

_CHOOSING = ("sources", "exclude", "define", "paths", "wrappers")


def config_at(settings: Settings, tree: Revision) -> tuple[Path, dict[str, Any]] | None:
    """A key that does not choose files is dropped if it is wrong: a change must be able to mend a misspelt one."""
    if settings.config_place is None:
        return None
    found = next(_configs(config.candidates(settings.config_place), tree), None)
    if found is None and settings.config_file is not None:
        # The file may have moved. If exactly one is gone since then, that was it.
        paths = (tree.root / path for path in tree.blobs if path.rpartition("/")[2] in config.FILE_NAMES)
        gone = list(_configs([path for path in paths if not path.exists()], tree))
        return gone[0] if len(gone) == 1 else None
    return found


def _configs(paths: Sequence[Path], tree: Revision) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in paths:
        inside = tree.relative(path)
        if inside is None or not tree.is_file(inside):
            continue
        name = f"{files.shown(path)} at {tree.revision}"
        try:
            table = config.table_in(files.decode(tree.raw(inside), name), path, name)
            if table is not None:
                yield path, _values(table, path, name)
        except Error as error:
            raise Error(
                f"{error}\nTo read that revision without it, pass the settings as flags with --no-config"
            ) from None


def _values(table: Mapping[str, Any], path: Path, name: str) -> dict[str, Any]:
    try:
        values = config.read_values({key: table[key] for key in _CHOOSING if key in table}, path.parent)
    except Error as error:
        raise Error(f"{name}: {error}") from None
    for key in table.keys() - _CHOOSING - {"existing-schemas"}:
        with suppress(Error):
            values |= config.read_values({key: table[key]}, path.parent)
    return values


def selection_at(settings: Settings, current: Selection, tree: Revision) -> Selection:
    found = config_at(settings, tree)
    if found is None:
        return current
    path, then = found
    paths = tuple(filter(is_path, then.get("sources", (str(path.parent),))))
    return Selection(
        paths=current.paths if "sources" in settings.flagged or not paths else paths,
        exclude=current.exclude if "exclude" in settings.flagged else then.get("exclude", ()),
        define=current.define if "define" in settings.flagged else then.get("define", {}),
        path_defines=then.get("paths", ()),
        # The newer description of a wrapper wins, so that naming one, or correcting it, changes no operator.
        wrappers=tuple(
            {wrapper.function: wrapper for wrapper in (*then.get("wrappers", ()), *current.wrappers)}.values()
        ),
        fallback=current,
    )
