"""`schemacheck init`."""

from __future__ import annotations

import os
from contextlib import closing
from pathlib import Path

import click

from schemacheck import files
from schemacheck.cli import streams
from schemacheck.config.file import CONFIG_FILE, find_config
from schemacheck.config.init.survey import survey
from schemacheck.config.init.text import config_text
from schemacheck.errors import Error
from schemacheck.readers.loader import Loader
from schemacheck.reports.survey import account
from schemacheck.reports.terminal import Terminal
from schemacheck.trees.git import find_root
from schemacheck.trees.selection import Selection


@click.command()
def init() -> int:
    """Write a first schemacheck.toml for this repository.

    It finds the declarations, the tests, the last release and the default branch. It never overwrites a configuration.

    \b
    Examples:
      schemacheck init && schemacheck check
    """
    root = find_root(Path.cwd()) or Path.cwd()
    _refuse_to_replace_a_configuration(root)
    with closing(streams.Progress()) as progress, closing(Loader(Selection(), progress=progress)) as loader:
        found = survey(root, loader)
    if not found.side.operators and not found.side.unresolved:
        raise Error(
            f"found no operator declarations in {root}, outside tests, examples and vendored code, "
            "so nothing was written"
        )
    target = root / CONFIG_FILE
    files.write_atomically(target, config_text(found).encode())
    terminal = Terminal(colour=False, width=streams.width(), fold=False)
    streams.say("\n".join(account(found, files.shown(target), terminal)))
    return 0


def _refuse_to_replace_a_configuration(root: Path) -> None:
    """One that is above the repository belongs to another project."""
    existing = root / CONFIG_FILE
    if not os.path.lexists(existing):
        nearest = find_config(Path.cwd())
        if nearest is None or not nearest.path.is_relative_to(root):
            return
        existing = nearest.path
    raise Error(f"{files.shown(existing)} already holds a configuration, so nothing was written")
