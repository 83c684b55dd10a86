"""`schemacheck init`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from schemacheck import files
from schemacheck.cli import streams
from schemacheck.config import file as config
from schemacheck.config.init import Survey, config_text, survey
from schemacheck.errors import Error
from schemacheck.readers.loader import Loader
from schemacheck.reports.safety import printable
from schemacheck.schema.names import namespace_of
from schemacheck.trees.git import find_root
from schemacheck.trees.selection import Selection
from schemacheck.wording import format_count

_SHOWN = 10


@click.command()
def init() -> int:
    """Write a first schemacheck.toml for this repository.

    It finds the declarations and the default branch, and never overwrites a configuration.

    \b
    Examples:
      schemacheck init && schemacheck check
    """
    root = find_root(Path.cwd()) or Path.cwd()
    target = root / config.CONFIG_FILE
    existing = (
        target
        if target.is_symlink() or target.exists()
        else ((found_config := config.find_config(Path.cwd())) and found_config.path) or None
    )
    if existing is not None and existing.is_relative_to(root):
        raise Error(f"{files.shown(existing)} already holds a configuration, so nothing was written")
    with closing(streams.Progress()) as progress, closing(Loader(Selection(), progress=progress)) as loader:
        found = survey(root, loader)
    if not found.side.operators and not found.side.unresolved:
        raise Error(
            f"found no operator declarations in {root}, outside tests, examples and vendored code, "
            "so nothing was written"
        )
    files.write_atomically(target, config_text(found).encode())
    streams.say("\n".join(map(printable, _account(found, files.shown(target)))))
    return 0


def _account(found: Survey, target: str) -> Iterator[str]:
    side, gaps = found.side, found.side.unresolved or []
    namespaces = Counter(map(namespace_of, side.operators))
    in_files = format_count(len({declaration.origin.path for declaration in side.declarations()}), "file")
    yield f"Found {format_count(len(side.operators), 'operator')} in {in_files}:"
    yield from (f"  {namespace}: {count:,}" for namespace, count in namespaces.most_common())
    for kind, patterns in found.excludes.items():
        hidden = [
            f"{pattern} ({format_count(count, 'operator')})" if count else pattern
            for pattern, count in patterns.items()
        ]
        yield f"Excluded as {kind}: {', '.join(hidden)}"
    if gaps:
        yield f"Could not resolve {format_count(len(gaps), 'declaration')}:"
        yield from (f"  {gap.location}: {gap.reason}" for gap in gaps[:_SHOWN])
        yield from [f"  ... and {len(gaps) - _SHOWN:,} more, which `check --verbose` lists"] * (len(gaps) > _SHOWN)
    yield from (f"{notice.level}: {notice.location}: {notice.message}" for notice in side.notices)
    if found.branch:
        yield f"Wrote {target}, to check against the merge base with {found.branch}. Next: schemacheck check"
    else:
        yield f"Wrote {target}. There is no git branch to compare with, so set `against` in it."
