"""What `allow add`, `allow prune` and `allow import` say that they did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.pytorch_import.conversion import Conversion
from schemacheck.allowlist.pytorch_import.script import Script
from schemacheck.allowlist.upkeep import Standing
from schemacheck.reports.terminal import Terminal
from schemacheck.rules.problems.faults import Problem
from schemacheck.wording import format_count


def _count_entries(number: int) -> str:
    return format_count(number, "entry", "entries")


def added(entries: Sequence[Entry], file_name: str, terminal: Terminal) -> Iterator[str]:
    if not entries:
        yield "There is no open break, so nothing was added."
        return
    yield from terminal.prose(f"Added {_count_entries(len(entries))} to {file_name}:")
    yield from (f"  {entry.op}" for entry in entries)


def still_failing(problems: Sequence[Problem], terminal: Terminal) -> Iterator[str]:
    if not problems:
        return
    yield ""
    yield from terminal.prose(
        f"`check` still fails on {format_count(len(problems), 'problem')}. "
        "Accepting a break does not excuse a call or a kernel that it leaves behind, so update each:"
    )
    for problem in problems:
        yield from terminal.prose(f"{problem.location}: {problem.op} [{problem.rule}]", "  ")
        yield from terminal.prose(problem.message, "    ")


def pruned(stale: Sequence[Standing], total: int, terminal: Terminal, *, dry_run: bool) -> Iterator[str]:
    if not stale:
        yield "No entry is stale."
        return
    verb = "Would remove" if dry_run else "Removed"
    yield f"{verb} {_count_entries(len(stale))} of {total}:"
    for standing in stale:
        entry = standing.entry
        yield from terminal.prose(f"{entry.op} ({standing.state}, {entry.location}): {entry.reason}", "  ")


def import_remarks(script: Script, conversion: Conversion, terminal: Terminal) -> Iterator[str]:
    sections = {
        "Left out, since they excuse nothing": conversion.dropped,
        "Matched only as a substring. Each has an entry of its own; remove those that were not meant": (
            conversion.accidents
        ),
        "Could not be converted. Add entries for these yourself": script.not_understood + conversion.invalid,
    }
    for title, remarks in sections.items():
        if not remarks:
            continue
        yield from terminal.prose(f"{title} ({len(remarks)}):")
        for remark in sorted(remarks):
            yield from terminal.prose(f"line {remark.line}: {remark.text}", "  ")
        yield ""


def imported(items: int, entries: int, file_name: str, terminal: Terminal) -> list[str]:
    return terminal.prose(f"Read {format_count(items, 'item')}, and added {_count_entries(entries)} to {file_name}.")
