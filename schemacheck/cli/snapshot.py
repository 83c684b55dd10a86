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
from schemacheck.gate.loading import load_sides
from schemacheck.library.side import Side
from schemacheck.readers.snapshot_writer import plain_text, snapshot_text
from schemacheck.rules.changes.sides import require_parsed
from schemacheck.trees.selection import SOURCE_SUFFIXES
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
    if output is not None and output.lower().endswith((*SOURCE_SUFFIXES, ".toml")):
        raise Error(f"{output}: a file of this name would not be read as a snapshot. Use .txt or .txt.gz")
    with loading(settings) as loader:
        (side,), _ = load_sides([("the source", settings.sources)], settings, loader)
    require_parsed([(Side("nothing"), side)])
    text, omitted = plain_text(side) if plain else (snapshot_text(side), [])
    for notice in side.notices:
        streams.complain(f"{notice.level}: {notice.location}: {notice.message}")
    for gap in side.unresolved or ():
        streams.complain(f"unresolved: {gap.location}: {gap.reason}")
    if omitted:
        streams.complain(f"warning: left out, since PyTorch's parser could not read them: {format_names(omitted, 20)}")
    if output is None or output == "-":
        streams.emit(text)
        return 0
    data = text.encode("utf-8", "backslashreplace")
    files.write_atomically(Path(output), gzip.compress(data, mtime=0) if output.endswith(".gz") else data)
    streams.complain(f"Wrote {format_count(side.count() - len(omitted), 'operator')} to {os.path.normpath(output)}.")
    return 0
