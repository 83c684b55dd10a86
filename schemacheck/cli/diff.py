"""`schemacheck diff`."""

from __future__ import annotations

from typing import Any

import attrs
import click

from schemacheck.cli import streams
from schemacheck.cli.options import PATH, READING, loading, options, settings_from
from schemacheck.errors import Error
from schemacheck.gate.loading import Wanted, load_sides
from schemacheck.readers.specs import GIT, is_path, split_git
from schemacheck.rules.levels import make_levels


@click.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option("--format", "format_", type=click.Choice(["text", "json", "markdown"]), default="text", help="Of stdout.")
@options(("profile", "level", *READING))
def diff(old: str, new: str, format_: str, **given: Any) -> int:
    """List every change, each marked breaking or safe.

    OLD and NEW are sources, as for check. The exit status is 0 unless one could not be read.

    \b
    Examples:
      schemacheck diff torch-2.13.0.txt torch-2.14.1.txt
      schemacheck diff git:v1.0 . --format markdown
    """
    # Importing deepdiff costs as much as a whole check, so `--help` must not.
    from schemacheck.reports import changelog
    from schemacheck.rules.changes.differences import differences

    # A bare revision means the files of the other side, whichever that is.
    names_files = is_path(old) or (old.startswith(GIT) and split_git(old)[1] is not None)
    leader, other = (old, new) if names_files and new.startswith(GIT) and not split_git(new)[1] else (new, old)
    settings = settings_from({**given, "sources": (leader,), "against": (other,)})
    with loading(settings) as loader:
        roles = [Wanted("the new side", [new]), Wanted("the old side", [old])]
        sides = load_sides(roles, attrs.evolve(settings, scope_only_picks=True), loader)
    after, before = sides.checked, sides.earlier[0]
    if not (before.operators or after.operators or settings.allow_empty):
        raise Error("no operator of either side is left in scope by --only and --ignore")
    found = differences(before, after, make_levels(settings.profile, settings.level))
    for side in (before, after):
        if side.unresolved:
            streams.complain(f"note: {side.label}: {len(side.unresolved)} unresolved, whose changes cannot be listed")
    write = {"text": changelog.as_text, "json": changelog.as_json, "markdown": changelog.as_markdown}[format_]
    streams.emit(write(found, before.label, after.label))
    return 0
