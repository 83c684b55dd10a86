"""What `history` prints: text, Markdown and JSON."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
from msgspec.structs import replace

from schemacheck.gate.history import Event, History
from schemacheck.reports.changelog import cautions, describe_field
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.markup import code, prose
from schemacheck.reports.safety import for_log, plain_lines, printable
from schemacheck.reports.terminal import Terminal
from schemacheck.rules.changes.differences import CHANGED, Difference
from schemacheck.wording import format_count


def _what_happened(difference: Difference) -> str:
    """As in "changed (breaking): argument `int k` removed"."""
    words = difference.change
    if difference.breaking:
        words += " (breaking)"
    if difference.fields:
        words += ": " + "; ".join(map(describe_field, difference.fields))
    return " ".join([f"{words}.", *cautions(difference)])


def _new_schema(difference: Difference) -> str | None:
    """The schema to show, if the event brought one. A tag can change while the schema stays."""
    if difference.change == CHANGED and difference.new == difference.old:
        return None
    return difference.new


def _remarks(history: History) -> Iterator[str]:
    for source, count in history.unresolved.items():
        yield f"`{source}` has {format_count(count, 'unresolved declaration')}, whose changes cannot be listed."


def as_text(history: History, terminal: Terminal) -> str:
    width = max(len(printable(event.source)) for events in history.events.values() for event in events)
    paragraphs = []
    for op, events in history.events.items():
        lines = [terminal.paint(op, bold=True)]
        for event in events:
            lines += _text_lines(event, f"  {printable(event.source):{width}}  ", terminal)
        paragraphs.append("\n".join(lines))
    closing = [f"From {history.sources[0]} to {history.sources[-1]}: {format_count(len(history.events), 'operator')}."]
    paragraphs.append("\n".join(line for text in [*_remarks(history), *closing] for line in terminal.prose(text)))
    return for_log("\n\n".join(paragraphs) + "\n")


def _text_lines(event: Event, label: str, terminal: Terminal) -> Iterator[str]:
    yield from terminal.prose(_what_happened(event.difference), label)
    if schema := _new_schema(event.difference):
        if event.difference.change != CHANGED:
            # Each later schema is folded around what is new in it, so the first must be whole.
            terminal = replace(terminal, fold=False)
        about = [field.argument for field in event.difference.fields if field.argument]
        yield from terminal.schema(schema, " " * (len(label) + 2), about)


def as_markdown(history: History) -> str:
    parts = ["## Operator history", f"From {code(history.sources[0])} to {code(history.sources[-1])}."]
    for op, events in history.events.items():
        parts += [f"### {code(op)}", "\n".join(map(_bullet, events))]
    parts += map(prose, _remarks(history))
    return plain_lines("\n\n".join(parts) + "\n")


def _bullet(event: Event) -> str:
    bullet = f"- {code(event.source)}: {prose(_what_happened(event.difference))}"
    if schema := _new_schema(event.difference):
        bullet += f" {code(schema)}"
    return bullet


def as_json(history: History) -> str:
    operators = []
    for op, events in history.events.items():
        changes = [{"source": event.source, **attrs.asdict(event.difference)} for event in events]
        operators.append({"op": op, "changes": changes})
    return dumps({"format": 1, "sources": history.sources, "operators": operators, "unresolved": history.unresolved})
