"""For the reviewer: the allowlist entries that a change adds, and its edits that loosen the configuration."""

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
from schemacheck.config.loosening import loosenings
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.rules.rule import WARNING
from schemacheck.trees.folders import Revision


def review(settings: Settings, entries: Sequence[Entry], start: Revision) -> Iterator[Notice]:
    """`start` is the revision at which the change under review started."""
    earlier = config_at(settings, start)
    yield from _added_entries(settings, entries, start, earlier)
    yield from _loosened_configuration(settings, start, earlier)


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


def _loosened_configuration(settings: Settings, start: Revision, earlier: ConfigFile | None) -> Iterator[Notice]:
    path = settings.config_file
    if path is not None and start.relative(path) is None:
        return  # a file outside the repository is no part of the change
    if earlier is not None:
        found = loosenings(earlier.values, settings.configured)
        path = path or earlier.path
    else:
        # With no configuration before, there were no sources to drop.
        found = [loosening for loosening in loosenings({}, settings.configured) if loosening.key != "sources"]
    for loosening in found:
        message = f"This change loosens the gate: it {loosening.what}."
        yield Notice("config-loosened", message, Location(files.shown(path or ".")), WARNING)
