"""Writes snapshots: sorted, and the same bytes for the same operators."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from schemacheck.library.side import Side
from schemacheck.readers.snapshot import END, FORMAT, HEADER, READING
from schemacheck.schema.readable import one_line, readable_by_torch
from schemacheck.schema.spelling import Spelling


class PlainSnapshot(NamedTuple):
    """Bare lines for PyTorch's script, and the operators that were left out because one bad line would kill it."""

    text: str
    omitted: list[str]


def snapshot_text(side: Side) -> str:
    declarations = list(side.declarations())
    spelling = min((declaration.origin.spelling for declaration in declarations), default=Spelling.PRINTED)
    schemas = {one_line(declaration.text) for declaration in declarations if declaration.text}
    names_only = [declaration.name for declaration in declarations if declaration.text is None]
    gaps = [f"{gap.digest} {gap.name or '-'} {gap.reason}" for gap in side.unresolved or ()]
    lines = [
        f"{HEADER} {FORMAT}",
        *_records("credit", side.credits),
        f"# spelling: {spelling.name.lower()}",
        f"# records: {' '.join(_what_is_known(side)) or 'nothing else'}",
        *_reading(side),
        *sorted(schemas),
        *_records("name-only", names_only),
        *_records("tags", _tags(side)),
        *_records("upgrader", side.upgraders or ()),
        # Two that are spelt alike are both kept, since they are counted.
        *sorted(_record("unresolved", gap) for gap in gaps),
        END,
    ]
    return "\n".join(lines) + "\n"


def plain_snapshot(side: Side) -> PlainSnapshot:
    lines: set[str] = set()
    omitted = set()
    for declaration in side.declarations():
        if declaration.text and (line := readable_by_torch(declaration.text, declaration.origin.is_source)):
            lines.add(line)
        else:
            omitted.add(declaration.name)
    return PlainSnapshot("".join(f"{line}\n" for line in sorted(lines)), sorted(omitted))


def _what_is_known(side: Side) -> list[str]:
    """The snapshot says this, so that a reader can tell "none" from "unknown"."""
    known = []
    if side.operators and all(one.origin.has_tags and one.details.tags_known for one in side.declarations()):
        known.append("tags")
    if side.upgraders is not None:
        known.append("upgraders")
    if side.unresolved is not None:
        known.append("unresolved")
    return known


def _reading(side: Side) -> list[str]:
    if side.unresolved is None or side.has_earlier_digests:
        return []
    return [f"# reading: {READING}"]


def _tags(side: Side) -> list[str]:
    values = []
    for name, declarations in side.operators.items():
        if tags := {tag for declaration in declarations for tag in declaration.tags}:
            values.append(" ".join([name, *sorted(tags)]))
    return values


def _records(key: str, values: Iterable[str]) -> list[str]:
    return sorted(_record(key, value) for value in set(values))


def _record(key: str, value: str) -> str:
    return f"# {key}: {' '.join(value.splitlines())}"
