"""What `allow list` prints: a table, or JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.upkeep import Standing
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.safety import for_log, printable
from schemacheck.reports.terminal import Terminal
from schemacheck.wording import format_count, format_first_few

_HEADINGS = ("STATE", "OPERATOR", "UNTIL", "EXCUSES", "COULD", "WHERE", "REASON")
_OPERATORS_NAMED = 5


def as_json(standings: Sequence[Standing]) -> str:
    return dumps({"format": 1, "entries": [_as_object(standing) for standing in standings]})


def _as_object(standing: Standing) -> dict[str, object]:
    return {
        **_entry_as_object(standing.entry),
        "state": standing.state,
        "excuses": standing.excuses,
        "could_excuse": standing.reach,
        "too_broad": standing.too_broad,
        "stale": standing.stale,
    }


def _entry_as_object(entry: Entry) -> dict[str, object]:
    fields = attrs.asdict(entry)
    if entry.expires is not None:
        fields["expires"] = entry.expires.isoformat()
    return fields


def as_table(standings: Sequence[Standing], out_of_scope: int, terminal: Terminal) -> str:
    """`out_of_scope` counts the entries that are not listed."""
    lines = [*_table_lines(standings, terminal), *terminal.prose(_summary(standings, out_of_scope))]
    return for_log("".join(f"{line}\n" for line in lines))


def _table_lines(standings: Sequence[Standing], terminal: Terminal) -> Iterator[str]:
    if not standings:
        return
    rows = [_row(standing) for standing in standings]
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]
    # Where the table is too wide, the place and the reason go under their row.
    fits = sum(widths) + 2 * (len(widths) - 1) <= terminal.width
    if not fits:
        widths = widths[:-2]

    def aligned(cells: Sequence[str]) -> str:
        return "  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=False)).rstrip()

    yield aligned(_HEADINGS)
    indent = " " * (widths[0] + 4)
    for row, standing in zip(rows, standings, strict=True):
        yield aligned(row)
        if not fits:
            yield from terminal.prose(standing.entry.citation, indent)
        for remark in _remarks(standing):
            yield from terminal.prose(remark, indent)


def _row(standing: Standing) -> list[str]:
    entry = standing.entry
    reason = printable(entry.reason)
    excuses, reach = str(len(standing.excuses)), str(standing.reach)
    return [standing.state, entry.op, _until(entry), excuses, reach, printable(str(entry.location)), reason]


def _until(entry: Entry) -> str:
    if entry.expires is not None:
        return str(entry.expires)
    return "permanent" if entry.permanent else "pinned"


def _remarks(standing: Standing) -> Iterator[str]:
    names = standing.excuses
    goes_without_saying = names == (standing.entry.op.removesuffix(".default"),)
    if names and not goes_without_saying:
        yield f"excuses {format_first_few(names, _OPERATORS_NAMED)}"
    if standing.too_broad and not standing.stale:
        yield f"too broad: it could excuse {standing.reach} operators, and is needed for {len(names)}"


def _summary(standings: Sequence[Standing], out_of_scope: int) -> str:
    summary = format_count(len(standings), "entry", "entries")
    if states := Counter(standing.state for standing in standings):
        summary += ": " + ", ".join(f"{count} {state}" for state, count in sorted(states.items()))
    summary += "."
    if out_of_scope:
        summary += f" Not listed: {out_of_scope} outside --only and --ignore."
    if stale := sum(standing.stale for standing in standings):
        summary += f" `allow prune` would remove {stale}."
    return summary
