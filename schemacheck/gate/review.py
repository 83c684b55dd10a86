"""For the reviewer: the allowlist entries that a change adds, and its edits that loosen the configuration."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from schemacheck import files
from schemacheck.allowlist.entries import Entry, is_file, is_member, parse_entries
from schemacheck.config.history import config_at
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.readers.loader import is_path, label
from schemacheck.rules.levels import make_levels
from schemacheck.rules.rule import LEVELS
from schemacheck.trees.folders import Revision
from schemacheck.trees.selection import Glob


def review(settings: Settings, entries: Sequence[Entry], tree: Revision) -> Iterator[Notice]:
    found = config_at(settings, tree)
    then = found[1] if found else {}
    allowlist = settings.allowlist if "allowlist" in settings.flagged else then.get("allowlist", settings.allowlist)
    if allowlist is not None and tree.relative(allowlist) is not None:
        known = _entries_at(allowlist, tree)
        yield from (_added(entry) for entry in entries if entry not in known)
    if found or settings.config_file:
        place = Location(files.shown(settings.config_file or (found[0] if found else ".")))
        inside = settings.config_file is None or tree.relative(settings.config_file) is not None
        for edit in _loosenings(then, settings.configured, is_new=not found) if inside else ():
            yield Notice("config-loosened", f"This change loosens the gate: it {edit}.", place, "warning")


def _entries_at(allowlist: Path, tree: Revision) -> set[Entry]:
    inside = tree.relative(allowlist) or "."
    paths = [inside] if is_file(allowlist) else [p for p in tree.under(inside) if is_member(p.rpartition("/")[2])]
    entries: set[Entry] = set()
    for path in filter(tree.is_file, paths):
        # If the old file was broken, all of the new one is for review.
        with suppress(Error):
            entries.update(parse_entries(files.decode(tree.raw(path), path), path))
    return entries


def _added(entry: Entry) -> Notice:
    terms = [
        "pinned" if entry.was and entry.becomes else "",
        f"until {entry.expires}" if entry.expires else "permanent" * entry.permanent,
        "protected" * entry.protected,
    ]
    message = f"This change adds an allowlist entry for {entry.op} ({', '.join(filter(None, terms))}): {entry.reason}"
    return Notice("entry-added", message, entry.location)


def _words(values: Mapping[str, Any], key: str) -> list[str]:
    def word(item: object) -> str:
        if isinstance(item, Glob):
            return item.pattern
        return label([str(item)]) if key in ("sources", "against") else str(getattr(item, "function", item))

    return [word(item) for item in values.get(key, ())]


def _loosenings(then: Mapping[str, Any], now: Mapping[str, Any], is_new: bool) -> Iterator[str]:
    for key in ("ignore", "exclude"):
        if added := [word for word in _words(now, key) if word not in _words(then, key)]:
            yield f"adds {', '.join(added)} to `{key}`"
    for key in ("against", "protect", "wrappers", *(["only"] if now.get("only") else [])):
        if dropped := [word for word in _words(then, key) if word not in _words(now, key)]:
            yield f"drops {', '.join(dropped)} from `{key}`"
    if now.get("only") and not then.get("only"):
        yield f"limits the check to {', '.join(now['only'])}"
    if "sources" in now and not is_new:
        kept = [Path(spec).absolute() for spec in now["sources"] if is_path(spec)]
        lost = [s for s in then.get("sources", ["."]) if s not in now["sources"]]
        if lost := [s for s in lost if not any(Path(s).absolute().is_relative_to(folder) for folder in kept)]:
            yield f"drops {label(lost)} from `sources`"
    if then.get("strict") and not now.get("strict"):
        yield "switches `strict` off"
    if now.get("base") not in (None, then.get("base")):
        yield f"sets `base` to {label([now['base']])}"
    yield from _lowered(then, now)


def _lowered(then: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    if now.get("profile") == "torch" and then.get("profile") != "torch":
        yield "sets `profile` to torch"
    forward = [values.get("forward", "warning") for values in (then, now)]
    if LEVELS.index(forward[1]) > LEVELS.index(forward[0]):
        yield f"lowers `forward` from {forward[0]} to {forward[1]}"
    before, after = (
        make_levels(values.get("profile", "default"), values.get("level"), values.get("forward", "warning")).of
        for values in (then, now)
    )
    for rule in sorted({*then.get("level", ()), *now.get("level", ())}):
        if LEVELS.index(after[rule]) > LEVELS.index(before[rule]):
            yield f"lowers {rule} from {before[rule]} to {after[rule]}"
