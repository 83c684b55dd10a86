"""The table that `allow list` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import attrs

from schemacheck.allowlist.upkeep import Standing
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.safety import for_log, printable
from schemacheck.wording import format_count

_REASON_WIDTH = 60


def as_json(standings: Sequence[Standing]) -> str:
    entries = [
        attrs.asdict(s.entry)
        | {"expires": s.entry.expires and s.entry.expires.isoformat(), "state": s.state, "excuses": s.excuses}
        | {"could_excuse": s.reach, "too_broad": s.too_broad, "stale": s.stale}
        for s in standings
    ]
    return dumps({"format": 1, "entries": entries})


def _row(standing: Standing) -> list[str]:
    entry = standing.entry
    until = str(entry.expires or ("permanent" if entry.permanent else "pinned"))
    reason = printable(entry.reason)
    reason = reason if len(reason) <= _REASON_WIDTH else f"{reason[: _REASON_WIDTH - 3]}..."
    counts = [str(len(standing.excuses)), str(standing.reach)]
    return [standing.state, entry.op, until, *counts, printable(str(entry.location)), reason]


def _remarks(standing: Standing) -> list[str]:
    names, remarks = standing.excuses, []
    if names and list(names) != [standing.entry.op.removesuffix(".default")]:
        remarks.append(f"excuses {', '.join(names[:5])}{f' and {len(names) - 5} more' if len(names) > 5 else ''}")
    if standing.too_broad and not standing.stale:
        remarks.append(f"too broad: it could excuse {standing.reach} operators, and is needed for {len(names)}")
    return remarks


def as_table(standings: Sequence[Standing], out_of_scope: int) -> str:
    rows = [["STATE", "OPERATOR", "UNTIL", "EXCUSES", "COULD", "WHERE", "REASON"], *map(_row, standings)]
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    lines = []
    for row, standing in zip(rows, [None, *standings], strict=True) if standings else ():
        lines.append("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
        lines += [f"{'':{widths[0]}}    {remark}" for remark in (_remarks(standing) if standing else ())]
    states = ", ".join(f"{count} {state}" for state, count in sorted(Counter(s.state for s in standings).items()))
    summary = format_count(len(standings), "entry", "entries") + (f": {states}." if states else ".")
    summary += f" Not listed: {out_of_scope} outside --only and --ignore." if out_of_scope else ""
    stale = sum(standing.stale for standing in standings)
    summary += f" `allow prune` would remove {stale}." if stale else ""
    return for_log("".join(f"{line}\n" for line in (*lines, summary)))
