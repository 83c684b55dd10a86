"""Tells a library's own code from its tests, examples, benchmarks and vendored code, by their usual names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from schemacheck.trees.selection import Glob

_VENDORED = "vendored code"
_DOCUMENTATION = "documentation"
# A file is of the first kind that has a pattern for it, so the tests of vendored code are vendored code.
_USUAL_NAMES = {
    _VENDORED: ("third_party/", "third-party/", "3rdparty/", "thirdparty/", "vendor/", "external/", "extern/"),
    "tests": ("test/", "tests/", "test_*.py", "*_test.py", "test_*.cpp", "*_test.cpp", "*_test.cc"),
    "examples": ("example/", "examples/", "tutorials/"),
    "benchmarks": ("bench/", "benchmark/", "benchmarks/", "benchmarking/"),
    _DOCUMENTATION: ("docs/",),
}
# With more paths than this in one folder, `used-by` names that folder.
_MOST_PATHS_IN_A_FOLDER = 3


class Exclusion(Struct, frozen=True):
    # As in "tests".
    kind: str
    pattern: str
    # From the top of the repository. No file is in two exclusions.
    files: list[PurePosixPath]


def usual_exclusions(root: Path, files: Collection[PurePosixPath]) -> list[Exclusion]:
    """The usual patterns that match some file which no earlier one does."""
    exclusions = []
    remaining = {path: (root / path).as_posix() for path in sorted(files)}
    for kind, patterns in _USUAL_NAMES.items():
        for pattern in patterns:
            glob = Glob(root, pattern)
            if matched := [path for path, absolute in remaining.items() if glob.matches(absolute, "")]:
                exclusions.append(Exclusion(kind, pattern, matched))
            for path in matched:
                del remaining[path]
    return exclusions


def paths_of_users(exclusions: Sequence[Exclusion]) -> list[str]:
    """A few paths that hold all the tests, examples and benchmarks.

    A path may hold the library's own code too, which is not read twice. So `mylib` can stand for many test folders.
    """
    users = set()
    holding_vendored_code: set[PurePosixPath] = set()
    for exclusion in exclusions:
        for file in exclusion.files:
            if exclusion.kind == _VENDORED:
                holding_vendored_code.update(file.parents)
            elif exclusion.kind != _DOCUMENTATION:
                users.add(_excluded_part(file, exclusion.pattern))
    outermost = [path for path in users if users.isdisjoint(path.parents)]
    by_folder = defaultdict(list)
    for path in outermost:
        folders = [folder for folder in path.parents[:-1] if folder not in holding_vendored_code]
        by_folder[folders[-1] if folders else path].append(path)
    return sorted(map(str, _shortened(by_folder)))


def _excluded_part(file: PurePosixPath, pattern: str) -> PurePosixPath:
    """The outermost folder that the pattern names, or else the file."""
    for folder in reversed(file.parents):
        if f"{folder.name}/" == pattern:
            return folder
    return file


def _shortened(by_folder: Mapping[PurePosixPath, list[PurePosixPath]]) -> Iterator[PurePosixPath]:
    for folder, paths in by_folder.items():
        # Test files that stand among the code come and go, and `used-by` would have to follow each.
        has_single_files = any(path.suffix for path in paths)
        if has_single_files or len(paths) > _MOST_PATHS_IN_A_FOLDER:
            yield folder
        else:
            yield from paths
