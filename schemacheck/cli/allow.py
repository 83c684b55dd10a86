"""`schemacheck allow add`, `list`, `prune` and `import`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs
import click

from schemacheck import files
from schemacheck.allowlist.editing import add_entries, locked, remove_entries
from schemacheck.allowlist.pytorch_import.conversion import Conversion, convert
from schemacheck.allowlist.pytorch_import.script import Remark, read_script
from schemacheck.allowlist.reading import read_allowlist
from schemacheck.cli import streams
from schemacheck.cli.options import CHECKING, PATH, loading, options, settings_from, sources_argument
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.comparison import Comparison, compare
from schemacheck.gate.loading import Wanted, load_sides
from schemacheck.gate.upkeep import entries_to_add, gates_to_keep, standings_in
from schemacheck.reports.safety import printable
from schemacheck.reports.standings import as_json, as_table
from schemacheck.toml_input import as_date, as_text
from schemacheck.wording import format_count


@click.group()
def allow() -> None:
    """Keep the allowlist.

    These commands take check's sources and options, so a failed command line needs only its verb changed.

    \b
    Examples:
      schemacheck allow add --reason 'Replaced by linalg_qr.'
      schemacheck allow list --fail-on-stale
    """


def _allowlist(settings: Settings) -> Path:
    assert settings.allowlist is not None, "the command line always has one"
    return settings.allowlist


def _entries(number: int) -> str:
    return format_count(number, "entry", "entries")


def _compare(settings: Settings) -> Comparison:
    with loading(settings) as loader:
        return compare(attrs.evolve(settings, scope_only_picks=True), loader)


def _compare_for_upkeep(settings: Settings) -> list[Comparison]:
    return [_compare(gate) for gate in gates_to_keep(settings)]


@allow.command()
@sources_argument
@click.option("--reason", required=True, help="Why the breaks are acceptable.")
@click.option("--expires", metavar="DATE", help="The entries' last day. A pinned entry needs none.")
@click.option("--protected", is_flag=True, help="Accept breaks of protected operators too.")
@options(CHECKING)
def add(reason: str, expires: str | None, protected: bool, **given: Any) -> int:
    """Accept each open break, with an entry that is pinned to it.

    \b
    Examples:
      schemacheck allow add --against git:origin/main... --reason 'Never released.'
      schemacheck allow add --only aten::qr --reason 'Replaced by linalg_qr.' --expires 2031-06-30
    """
    settings = settings_from(given)
    reason = as_text("--reason", reason.encode("utf-8", "replace").decode().replace("\r\n", "\n"))
    last_day = None if expires is None else as_date("--expires", expires)
    if last_day is not None and last_day < settings.today:
        raise Error(f"--expires {last_day} is in the past, so the entries would excuse nothing")
    comparison, allowlist = _compare(settings), _allowlist(settings)
    if not settings.allow_empty and not any(baseline.operators for baseline in comparison.baselines):
        raise Error("no operator of a baseline is left in scope by --only and --ignore, so nothing was added")
    with locked(allowlist):
        added = entries_to_add(
            comparison, read_allowlist(allowlist, must_exist=False), reason, last_day, protected=protected
        )
        path = add_entries(allowlist, added, settings.today)
    if not added:
        streams.say("There is no open break, so nothing was added.")
        return 0
    streams.say("\n".join([f"Added {_entries(len(added))} to {files.shown(path)}:", *(f"  {e.op}" for e in added)]))
    return 0


@allow.command("list")
@sources_argument
@click.option("--fail-on-stale", is_flag=True, help="Exit 1 if prune would remove an entry.")
@options(CHECKING)
def list_(fail_on_stale: bool, **given: Any) -> int:
    """Show each entry's state, what it excuses, and how many operators it could.

    \b
    Examples:
      schemacheck allow list
      schemacheck allow list --fail-on-stale --format json
    """
    settings = settings_from(given)
    entries = read_allowlist(settings.allowlist)
    found = [standing for standing in standings_in(_compare_for_upkeep(settings), entries) if standing]
    streams.emit(as_json(found) if settings.format == "json" else as_table(found, len(entries) - len(found)))
    return int(fail_on_stale and any(standing.stale for standing in found))


@allow.command()
@sources_argument
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@options(CHECKING)
def prune(dry_run: bool, **given: Any) -> int:
    """Remove the entries that have expired or are no longer needed.

    \b
    Examples:
      schemacheck allow prune --dry-run
    """
    settings = settings_from(given)
    comparisons, allowlist = _compare_for_upkeep(settings), _allowlist(settings)
    with locked(allowlist):
        found = standings_in(comparisons, read_allowlist(allowlist))
        stale = {index: standing for index, standing in enumerate(found) if standing and standing.stale}
        if not dry_run:
            remove_entries(allowlist, stale.keys())
    lines = [printable(f"  {s.entry.op} ({s.state}, {s.entry.location}): {s.entry.reason}") for s in stale.values()]
    heading = f"{'Would remove' if dry_run else 'Removed'} {_entries(len(stale))} of {len(found)}:"
    streams.say("\n".join([heading, *lines]) if stale else "No entry is stale.")
    return 0


@allow.command("import")
@click.argument("script", type=PATH)
@options(CHECKING)
def import_(script: str, **given: Any) -> int:
    """Turn the lists in PyTorch's script into entries, without running it.

    \b
    Examples:
      schemacheck allow import check_forward_backward_compatibility.py --against nightly_schemas.txt
    """
    settings, name = settings_from(given), files.shown(script)
    if not settings.against:
        raise Error(
            "name the snapshot whose operators the patterns are to be matched with, as in --against nightly.txt"
        )
    items, problems = read_script(files.read_text(script), name)
    with loading(settings) as loader:
        sides = [load_sides([Wanted("the baseline", [spec])], settings, loader).checked for spec in settings.against]
    conversion, allowlist = convert(items, sides, settings.today, Path(script).name), _allowlist(settings)
    with locked(allowlist):
        known = set(read_allowlist(allowlist, must_exist=False))
        fresh = [entry for entry in conversion.entries if entry not in known]
        path = add_entries(allowlist, fresh, settings.today, "imported")
    outcome = f"Read {format_count(len(items), 'item')}, and added {_entries(len(fresh))} to {files.shown(path)}."
    streams.say("\n".join(map(printable, [*_import_notes(conversion, problems, name), outcome])))
    return 0


def _import_notes(conversion: Conversion, problems: list[Remark], script: str) -> list[str]:
    sections = {
        "Left out, since they excuse nothing": conversion.dropped,
        "Matched only as a substring. Each has an entry of its own; remove those that were not meant": (
            conversion.accidents
        ),
        "Could not be converted. Add entries for these yourself": problems + conversion.invalid,
    }
    lines = []
    for title, notes in sections.items():
        lines += [
            f"{title} ({len(notes)}):",
            *(f"  {script}:{line}: {note}" for line, note in sorted(notes)),
            "",
        ] * bool(notes)
    return lines
