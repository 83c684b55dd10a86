"""For the reviewer: the allowlist entries that a change adds, and its edits that loosen the gate."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from schemacheck import files
from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.reading import is_allowlist_member, is_single_file, parse_entries
from schemacheck.config.file import ConfigFile
from schemacheck.config.history import config_at
from schemacheck.config.loosening import Loosening, loosenings
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.comparison import Comparison
from schemacheck.gate.first_config import loosenings_that_hide
from schemacheck.gate.new_ignores import new_ignores
from schemacheck.gate.new_macros import macros_that_switch_off
from schemacheck.gate.problem_search import NamedSide
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.readers.loader import Loader
from schemacheck.rules.rule import WARNING
from schemacheck.trees.folders import Revision


def review(comparison: Comparison, entries: Sequence[Entry], loader: Loader, start: NamedSide) -> Iterator[Notice]:
    """`start` is the git revision at which the change under review started."""
    settings = comparison.settings
    revision = loader.revision_of(start.specs[0])
    earlier = config_at(settings, revision)
    yield from _added_entries(settings, entries, revision, earlier)
    # A file outside the repository is no part of the change.
    if settings.config_file is None or revision.relative(settings.config_file) is not None:
        if earlier is not None:
            found = loosenings(earlier.values, settings.configured)
            found += macros_that_switch_off(settings, loader, start)
            yield from _loosened(found, settings.config_file or earlier.path)
        elif settings.config_file is not None:
            yield from _loosened(loosenings_that_hide(settings, loader, start.specs[0]), settings.config_file)
    for place, rule, _ in new_ignores(comparison, loader, start):
        yield _loosening(f"adds `schemacheck: ignore[{rule}]` to this line", place)


def _added_entries(
    settings: Settings, entries: Sequence[Entry], start: Revision, earlier: ConfigFile | None
) -> Iterator[Notice]:
    allowlist = settings.allowlist
    if earlier is not None and "allowlist" not in settings.flagged:
        allowlist = earlier.values.get("allowlist", allowlist)
    if allowlist is None or start.relative(allowlist) is None:
        return
    known = _entries_at(allowlist, start)
    for entry in entries:
        if entry not in known:
            message = f"This change adds an allowlist entry for {entry.op} ({_terms(entry)}): {entry.reason}"
            yield Notice("entry-added", message, entry.location)


def _entries_at(allowlist: Path, revision: Revision) -> set[Entry]:
    inside = revision.relative(allowlist) or "."
    if is_single_file(allowlist):
        paths = [inside]
    else:
        paths = [path for path in revision.under(inside) if is_allowlist_member(posixpath.basename(path))]
    entries: set[Entry] = set()
    for path in filter(revision.is_file, paths):
        # If the old file was broken, all of the new one is for review.
        with suppress(Error):
            entries.update(parse_entries(files.decode(revision.raw(path), path), path))
    return entries


def _terms(entry: Entry) -> str:
    terms = []
    if entry.is_pinned:
        terms.append("pinned")
    if entry.expires:
        terms.append(f"until {entry.expires}")
    if entry.permanent:
        terms.append("permanent")
    if entry.protected:
        terms.append("protected")
    return ", ".join(terms)


def _loosened(found: Sequence[Loosening], config_file: Path) -> list[Notice]:
    return [_loosening(loosening.what, Location(files.shown(config_file))) for loosening in found]


def _loosening(what: str, place: Location) -> Notice:
    return Notice("config-loosened", f"This change loosens the gate: it {what}.", place, WARNING)
