"""Writes out a first configuration, with comments that say what to change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby

import tomlkit

from schemacheck.config.init.survey import Survey
from schemacheck.config.settings import DEFAULT_ALLOWLIST
from schemacheck.readers.specs import GIT, is_path

_WIDTH = 100
_OVERRIDES_EXAMPLE = """\
# To promise less for private operators, or with `glob` for a folder of prototypes:
# [[overrides]]
# op = ["*::_*"]
# breaks = "warning"
"""


def config_text(found: Survey) -> str:
    paragraphs = [
        ["# Settings for `schemacheck check` and `schemacheck lint`.", 'sources = ["."]'],
        [*_baselines(found), f"allowlist = {_quoted(DEFAULT_ALLOWLIST)}"],
        list(_exclude(found)),
        list(_used_by(found)),
        *_paths(found),
    ]
    return "".join("\n".join(lines) + "\n\n" for lines in paragraphs if lines) + _OVERRIDES_EXAMPLE


def _baselines(found: Survey) -> Iterator[str]:
    merge_base = _quoted(f"{GIT}{found.branch}...")
    if found.branch is None:
        yield '# against = ["snapshot.txt"]'
    elif found.release is not None and found.has_release_to_compare:
        yield "# Operators must stay compatible with the last release."
        yield f"against = [{_quoted(GIT + found.release.pattern)}]"
        yield "# A change is not blamed for what was broken before it started."
        yield f"base = {merge_base}"
    else:
        yield "# The merge base with the default branch. Once a tagged release has operators, write"
        yield f'# against = ["git:v*"] and base = {merge_base}, so that unreleased ones are free to change.'
        yield f"against = [{merge_base}]"


def _exclude(found: Survey) -> Iterator[str]:
    if not found.exclusions:
        return
    yield "# Operators that are declared in these files are not checked."
    yield "exclude = ["
    for kind, exclusions in groupby(found.exclusions, key=lambda exclusion: exclusion.kind):
        yield f"  {_listed(exclusion.pattern for exclusion in exclusions)},  # {kind}"
    yield "]"


def _used_by(found: Survey) -> Iterator[str]:
    if not found.used_by:
        return
    # A file may have a name that reads as another kind of source.
    paths = [path if is_path(path) else f"./{path}" for path in found.used_by]
    yield "# The calls and kernels in these paths are checked, even in the files that are excluded."
    line = f"used-by = [{_listed(paths)}]"
    if len(line) <= _WIDTH:
        yield line
    else:
        yield from ["used-by = [", *(f"  {_quoted(path)}," for path in paths), "]"]


def _paths(found: Survey) -> Iterator[list[str]]:
    for glob, macro, value in found.extensions:
        table = ["[[paths]]", f"glob = {_quoted(glob)}", f"define = {{ {macro} = {_quoted(value or 'my_namespace')} }}"]
        if value is None:
            yield ["# The build gives this extension its namespace. Fill it in.", *(f"# {line}" for line in table)]
        else:
            yield ["# The build gives this extension its namespace. This is the one that its callers use.", *table]


def _quoted(text: str) -> str:
    return tomlkit.string(text).as_string()


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(map(_quoted, texts))
