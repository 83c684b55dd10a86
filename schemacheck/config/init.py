"""Works out a first configuration for a repository."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import attrs
import tomlkit

from schemacheck.config.settings import DEFAULT_ALLOWLIST
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.trees.selection import Glob, Selection

_USUAL_EXCLUDES = {
    "tests": ("test/", "tests/", "test_*.py", "*_test.py", "test_*.cpp", "*_test.cpp", "*_test.cc"),
    "examples": ("example/", "examples/", "tutorials/", "docs/", "bench/", "benchmark/", "benchmarks/"),
    "vendored code": ("third_party/", "third-party/", "3rdparty/", "thirdparty/", "vendor/", "external/", "extern/"),
}


@attrs.frozen
class Survey:
    """`excludes` gives, for each kind of file, the patterns that match something and how many operators each hides."""

    side: Side
    excludes: dict[str, dict[str, int]]
    branch: str | None


def survey(root: Path, loader: Loader) -> Survey:
    everything = loader.load([str(root)])
    paths = [key for key in everything.file_keys if Path(key).is_absolute()]
    declared = Counter(Path(d.origin.path).absolute().as_posix() for d in everything.declarations())
    excludes: dict[str, dict[str, int]] = {}
    for kind, patterns in _USUAL_EXCLUDES.items():
        for pattern in patterns:
            if matched := [path for path in paths if Glob(root, pattern).matches(path, "")]:
                excludes.setdefault(kind, {})[pattern] = sum(declared[path] for path in matched)
    loader.selection = Selection(exclude=tuple(Glob(root, pattern) for found in excludes.values() for pattern in found))
    work = loader.checkouts.work_tree(root)
    return Survey(loader.load([str(root)]), excludes, work.repository.default_branch() if work else None)


def _quoted(texts: Sequence[str]) -> str:
    return ", ".join(tomlkit.string(text).as_string() for text in texts)


def config_text(found: Survey) -> str:
    lines = ["# Settings for `schemacheck check`. Each key is also a flag.", 'sources = ["."]']
    if found.branch:
        lines += ["# The merge base with the default branch. Add the last release too, as in git:v1.0."]
        lines += [f"against = [{_quoted([f'git:{found.branch}...'])}]"]
    else:
        lines += ['# against = ["snapshot.txt"]']
    lines += [f'allowlist = "{DEFAULT_ALLOWLIST}"', "", "# Operators in these files are not checked.", "exclude = ["]
    lines += [f"  {_quoted(list(patterns))},  # {kind}" for kind, patterns in found.excludes.items()]
    lines += ["]"]
    if found.side.stand_ins:
        values = ", ".join(f'{name} = "my_namespace"' for name in sorted(found.side.stand_ins))
        lines += ["", "# The build gives these namespaces. Fill them in; [[paths]] sets one for part of the tree."]
        lines += [f"# define = {{ {values} }}"]
    return "\n".join([*lines, ""])
