"""Writes snapshots: sorted, and the same bytes for the same operators."""

from __future__ import annotations

from schemacheck.library.side import Side
from schemacheck.readers.snapshot import END, FORMAT, HEADER
from schemacheck.schema.printer import one_line
from schemacheck.schema.readable import readable_by_torch
from schemacheck.schema.spelling import Spelling


def snapshot_text(side: Side) -> str:
    declarations = list(side.declarations())
    known = {
        "tags": any(d.origin.has_tags for d in declarations) and all(d.origin.has_tags for d in declarations),
        "upgraders": side.upgraders is not None,
        "unresolved": side.unresolved is not None,
    }
    spelling = min((d.origin.spelling for d in declarations), default=Spelling.PRINTED)
    tags = {name: sorted(set().union(*(d.tags for d in group))) for name, group in side.operators.items()}
    lines = [
        f"{HEADER} {FORMAT}",
        *_records("credit", set(side.credits)),
        f"# spelling: {spelling.name.lower()}",
        f"# records: {' '.join(key for key, present in known.items() if present) or 'nothing else'}",
        *sorted({one_line(d.text) for d in declarations if d.text}),
        *_records("name-only", {d.name for d in declarations if d.text is None}),
        *_records("tags", {f"{name} {' '.join(words)}" for name, words in tags.items() if words}),
        *_records("upgrader", side.upgraders or set()),
        *_records("unresolved", {f"{u.digest} {u.name or '-'} {u.reason}" for u in side.unresolved or ()}),
        END,
    ]
    return "\n".join(lines) + "\n"


def _records(key: str, values: set[str]) -> list[str]:
    return sorted(f"# {key}: {' '.join(value.splitlines())}" for value in values)


def plain_text(side: Side) -> tuple[str, list[str]]:
    """Bare lines for PyTorch's script, and the operators left out because one bad line would kill it."""
    lines: set[str] = set()
    omitted = set()
    for declaration in side.declarations():
        line = declaration.text and readable_by_torch(declaration.text, declaration.origin.is_source)
        if line:
            lines.add(line)
        else:
            omitted.add(declaration.name)
    return "".join(f"{line}\n" for line in sorted(lines)), sorted(omitted)
