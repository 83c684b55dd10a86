"""`schemacheck snapshot`."""

from __future__ import annotations

import gzip
import os
from pathlib import Path
from typing import Any

import click

from schemacheck import files
from schemacheck.cli import streams
from schemacheck.cli.options import PATH, READING, loading, options, settings_from, sources_argument
from schemacheck.errors import Error
from schemacheck.gate.loading import Wanted, load_sides
from schemacheck.library.side import Side
from schemacheck.readers.snapshot_writer import plain_snapshot, snapshot_text
from schemacheck.readers.table import is_source_code
from schemacheck.readers.unknown_types import unknown_type_notices
from schemacheck.rules.changes.sides import require_parsed
from schemacheck.wording import format_count, format_names


@click.command()
@sources_argument
@click.option("-o", "--output", metavar="FILE", type=PATH, help="Write here, gzipped for *.gz. [default: stdout]")
@click.option("--plain", is_flag=True, help="Bare lines, which PyTorch's own script reads.")
@options(READING)
def snapshot(output: str | None, plain: bool, **given: Any) -> int:
    """Save the operators of some sources, to check against later.

    \b
    Examples:
      schemacheck snapshot torch: -o nightly.txt
      schemacheck snapshot torch: --import fbgemm_gpu --only 'fbgemm::*' -o v1.0.txt.gz
      schemacheck snapshot csrc -o schemas.txt
    """
    settings = settings_from(given)
    if output is not None and (is_source_code(output) or output.lower().endswith(".toml")):
        raise Error(f"{output}: a file of this name would not be read as a snapshot. Use .txt or .txt.gz")
    with loading(settings) as loader:
        side = load_sides([Wanted("the source", settings.sources)], settings, loader).checked
    # Against an empty side every line differs, so every line must parse.
    require_parsed([(Side("nothing"), side)])
    omitted: list[str] = []
    if plain:
        text, omitted = plain_snapshot(side)
    else:
        text = snapshot_text(side)
    _say_what_is_missing(side, omitted)
    if output is None or output == "-":
        streams.emit(text)
    else:
        _save(text, output)
        count = format_count(side.count() - len(omitted), "operator")
        streams.complain(f"Wrote {count} to {os.path.normpath(output)}.")
    return 0


def _say_what_is_missing(side: Side, omitted: list[str]) -> None:
    for notice in (*unknown_type_notices(side), *side.notices):
        place = f"{notice.location}: " if notice.location else ""
        streams.complain(f"{notice.level}: {place}{notice.message}")
    for gap in side.unresolved or ():
        streams.complain(f"unresolved: {gap.location}: {gap.reason}")
    if omitted:
        streams.complain(f"warning: left out, since PyTorch's parser could not read them: {format_names(omitted, 20)}")


def _save(text: str, output: str) -> None:
    data = text.encode("utf-8", "backslashreplace")
    if output.endswith(".gz"):
        # With no time in it, the same operators give the same bytes.
        data = gzip.compress(data, mtime=0)
    files.write_atomically(Path(output), data)
