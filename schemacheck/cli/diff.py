"""`schemacheck diff`."""

from __future__ import annotations

from typing import Any

import attrs
import click

from schemacheck.allowlist.reading import read_allowlist
from schemacheck.cli import streams
from schemacheck.cli.options import PATH, READING, loading, options, settings_from
from schemacheck.config.file import is_bare_revision
from schemacheck.errors import Error
from schemacheck.gate.loading import Wanted, load_sides
from schemacheck.readers.specs import GIT, is_path
from schemacheck.reports.terminal import Terminal


@click.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option("--format", "format_", type=click.Choice(["text", "json", "markdown"]), default="text", help="Of stdout.")
@options(("profile", "level", "allowlist", "today", "protect", *READING))
def diff(old: str, new: str, format_: str, **given: Any) -> int:
    """List every change, each marked breaking or safe, and the version bump that they need.

    OLD and NEW are sources, as for check. The allowlist gives the reasons. The exit status is 0 unless something
    could not be read.

    \b
    Examples:
      schemacheck diff torch-2.13.0.txt torch-2.14.1.txt
      schemacheck diff git:v1.0 . --format markdown
    """
    # Importing deepdiff costs as much as a whole check, so `--help` must not.
    from schemacheck.gate.change_list import list_changes
    from schemacheck.reports import changelog_formats

    settings = settings_from({**given, **_as_sources_and_baseline(old, new)})
    # The configured allowlist is for `check`, and a revision that is compared here may be from before it.
    entries = read_allowlist(settings.allowlist, must_exist="allowlist" in settings.flagged)
    with loading(settings) as loader:
        wanted = [Wanted("the new side", [new]), Wanted("the old side", [old])]
        sides = load_sides(wanted, attrs.evolve(settings, scope_only_picks=True), loader)
    before, after = sides.earlier[0], sides.checked
    if not (before.operators or after.operators or settings.allow_empty):
        raise Error("no operator of either side is left in scope by --only and --ignore")
    change_list = list_changes(before, after, entries, settings)
    for notice in change_list.notices:
        streams.complain(f"{notice.level}: {notice.location}: {notice.message}")
    for side in (before, after):
        if side.unresolved:
            streams.complain(f"note: {side.label}: {len(side.unresolved)} unresolved, whose changes cannot be listed")
    if format_ == "json":
        streams.emit(changelog_formats.as_json(change_list))
    elif format_ == "markdown":
        streams.emit(changelog_formats.as_markdown(change_list))
    else:
        streams.emit(changelog_formats.as_text(change_list, Terminal(colour=False, width=streams.width(), fold=False)))
    return 0


def _as_sources_and_baseline(old: str, new: str) -> dict[str, tuple[str]]:
    """A bare revision means the files of the other side, so the side that names files is passed as the sources."""
    old_names_files = is_path(old) or (old.startswith(GIT) and not is_bare_revision(old))
    if old_names_files and is_bare_revision(new):
        return {"sources": (old,), "against": (new,)}
    return {"sources": (new,), "against": (old,)}
