"""`schemacheck allow add`, `list`, `prune` and `import`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs
import click

from schemacheck import files
from schemacheck.allowlist.additions import Acceptance
from schemacheck.allowlist.editing import add_entries, locked, remove_entries
from schemacheck.allowlist.entry import PLACEHOLDER_REASON
from schemacheck.allowlist.pytorch_import.conversion import convert
from schemacheck.allowlist.pytorch_import.script import read_script
from schemacheck.allowlist.reading import read_allowlist
from schemacheck.cli import streams
from schemacheck.cli.options import CHECKING, PATH, loading, options, settings_from, sources_argument
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.comparison import Comparison, compare
from schemacheck.gate.loading import Wanted, load_sides
from schemacheck.gate.upkeep import entries_to_add, gates_to_keep, left_behind, standings_in
from schemacheck.reports import allowlist_edits, standings
from schemacheck.reports.terminal import Terminal
from schemacheck.toml_input import as_date, as_text


@click.group()
def allow() -> None:
    """Keep the allowlist.

    These commands take check's sources and options, so a failed command line needs only its verb changed.

    \b
    Examples:
      schemacheck allow add --reason 'Replaced by linalg_qr.'
      schemacheck allow list --fail-on-stale
    """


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
    settings = _settings(given)
    accepted = _acceptance(reason, expires, settings)
    comparison = _compare(settings)
    if not settings.allow_empty and not any(baseline.operators for baseline in comparison.baselines):
        raise Error("no operator of a baseline is left in scope by --only and --ignore, so nothing was added")
    allowlist = _allowlist(settings)
    with locked(allowlist):
        entries = read_allowlist(allowlist, must_exist=False)
        added = entries_to_add(comparison, entries, accepted, protected=protected)
        path = add_entries(allowlist, added, settings.today)
    _say(allowlist_edits.added(added, files.shown(path), _terminal()))
    _say(allowlist_edits.still_failing(left_behind(comparison, entries), _terminal()))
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
    settings = _settings(given, formats=("text", "json"))
    entries = read_allowlist(settings.allowlist)
    in_scope = [standing for standing in standings_in(_compare_for_upkeep(settings), entries) if standing]
    if settings.format == "json":
        streams.emit(standings.as_json(in_scope))
    else:
        streams.emit(standings.as_table(in_scope, len(entries) - len(in_scope), _terminal()))
    return 1 if fail_on_stale and any(standing.stale for standing in in_scope) else 0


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
    settings = _settings(given)
    comparisons = _compare_for_upkeep(settings)
    allowlist = _allowlist(settings)
    with locked(allowlist):
        found = standings_in(comparisons, read_allowlist(allowlist))
        stale = {position: standing for position, standing in enumerate(found) if standing and standing.stale}
        if not dry_run:
            remove_entries(allowlist, stale.keys())
    _say(allowlist_edits.pruned(list(stale.values()), len(found), _terminal(), dry_run=dry_run))
    return 0


@allow.command("import")
@click.argument("script_path", metavar="SCRIPT", type=PATH)
@options(CHECKING)
def import_(script_path: str, **given: Any) -> int:
    """Turn the lists in PyTorch's script into entries, without running it.

    \b
    Examples:
      schemacheck allow import check_forward_backward_compatibility.py --against nightly_schemas.txt
    """
    settings = _settings(given)
    if not settings.against:
        raise Error(
            "name the snapshot whose operators the patterns are to be matched with, as in --against nightly.txt"
        )
    script = read_script(files.read_text(script_path), files.shown(script_path))
    with loading(settings) as loader:
        sides = [load_sides([Wanted("the baseline", [spec])], settings, loader).checked for spec in settings.against]
    script_name = Path(script_path).name
    conversion = convert(script.items, sides, settings.today, script_name)
    allowlist = _allowlist(settings)
    with locked(allowlist):
        known = set(read_allowlist(allowlist, must_exist=False))
        fresh = [entry for entry in conversion.entries if entry not in known]
        path = add_entries(allowlist, fresh, settings.today, title="imported")
    _say(allowlist_edits.import_remarks(script, conversion, _terminal()))
    _say(allowlist_edits.imported(len(script.items), len(fresh), files.shown(path), _terminal()))
    return 0


def _settings(given: dict[str, Any], formats: tuple[str, ...] = ("text",)) -> Settings:
    """Warn of the flags for output that the command ignores. The keys of those names are for `check`, and pass."""
    settings = settings_from(given)
    command = f"`allow {click.get_current_context().info_name}`"
    if given["format"] not in (None, *formats):
        streams.complain(f"warning: {command} ignores --format {given['format']}. It prints {' or '.join(formats)}.")
    if given["report"]:
        streams.complain(f"warning: {command} ignores --report, and writes no report.")
    return settings


def _acceptance(reason: str, expires: str | None, settings: Settings) -> Acceptance:
    # A command line may hold bytes that are not text, which TOML cannot.
    reason = as_text("--reason", reason.encode("utf-8", "replace").decode().replace("\r\n", "\n"))
    if reason.rstrip(".?").casefold() == PLACEHOLDER_REASON.casefold():
        raise Error(
            f"'{reason}' is only a placeholder, so nothing was added. "
            "Give --reason a sentence for the reviewer and the release notes, such as 'Replaced by linalg_qr.'"
        )
    if expires is None:
        return Acceptance(reason, None, settings.today)
    last_day = as_date("--expires", expires)
    if last_day < settings.today:
        raise Error(f"--expires {last_day} is in the past, so the entries would excuse nothing")
    return Acceptance(reason, last_day, settings.today)


def _allowlist(settings: Settings) -> Path:
    assert settings.allowlist is not None, "the command line always has one"
    return settings.allowlist


def _compare(settings: Settings) -> Comparison:
    with loading(settings) as loader:
        return compare(attrs.evolve(settings, scope_only_picks=True), loader)


def _compare_for_upkeep(settings: Settings) -> list[Comparison]:
    return [_compare(gate) for gate in gates_to_keep(settings)]


def _terminal() -> Terminal:
    return Terminal(colour=False, width=streams.width(), fold=False)


def _say(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        streams.say(text)
