"""The releases of PyTorch whose snapshots come with schemacheck, as in `torch:2.7`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.readers.reading import Reading, Request
from schemacheck.readers.snapshot import read_snapshot
from schemacheck.schema.names import family, namespace_of

_PREFIX = "torch:"
_FILE_NAME = r"torch-(\d+)\.(\d+)\.(\d+)\.txt(?:\.gz)?"
_TAGS = "# tags: "
# Only a CUDA build registers this namespace. Two of the snapshots are of such builds and the rest are not, so whether
# a snapshot has it says nothing about the release.
BUILD_DEPENDENT_NAMESPACE = "cuda"
# Those of all the releases together, so that a question about another library's operator opens none of them.
NAMESPACES = frozenset(
    """
    _c10d_functional _c10d_functional_autograd _caffe2 _dtensor _native _quantized _test aten c10d coor cuda
    debug_mode_ops debugprims export inductor inductor_prims mkl mkldnn mkldnn_prepacked nvprims onednn onnx prepacked
    prim prims profiler q quantization quantized rngprims sparse static_runtime symm_mem
    """.split()  # noqa: SIM905
)


class Release(NamedTuple):
    """One minor release, as one of its patches registers it."""

    major: int
    minor: int
    patch: int
    path: Path

    @property
    def name(self) -> str:
        return f"{self.major}.{self.minor}"

    @property
    def version(self) -> str:
        return f"{self.name}.{self.patch}"

    @property
    def spec(self) -> str:
        return _PREFIX + self.name


def is_builtin(spec: str) -> bool:
    """Whether a source is spelt as a built-in release. `torch:` alone is the live registry."""
    return spec.startswith(_PREFIX) and spec != _PREFIX


@cache
def releases() -> tuple[Release, ...]:
    """Every built-in release, oldest first."""
    folder = _folder()
    found = []
    for name in os.listdir(folder):
        if match := re.fullmatch(_FILE_NAME, name):
            found.append(Release(int(match[1]), int(match[2]), int(match[3]), folder / name))
    return tuple(sorted(found))


def _folder() -> Path:
    """The wheel carries the snapshots inside the package. A checkout has them beside it."""
    package = Path(__file__).parent.parent
    for folder in (package / "schemas", package.parent / "schemas"):
        if folder.is_dir():
            return folder
    raise Error("schemacheck is not completely installed: the snapshots of PyTorch's releases are missing")


def release_named(spec: str) -> Release:
    wanted = spec.removeprefix(_PREFIX)
    for release in releases():
        if wanted in (release.name, release.version):
            return release
    message = f"{spec}: that release of PyTorch is not built in."
    for release in releases():
        if wanted.startswith(f"{release.name}."):
            message += f" The nearest is {release.spec}, which is {release.version}."
    names = ", ".join(release.name for release in releases())
    raise Error(f"{message}\nThese are: {names}. The source '{_PREFIX}' alone reads the torch that is installed")


class BuiltinReader:
    def read(self, request: Request) -> Reading:
        side = Side("built-in releases")
        for spec in request.selected:
            read_builtin(spec, side)
        return Reading(recorded=side)


def read_builtin(spec: str, side: Side) -> None:
    """Add all of one release to `side`."""
    _read(_text(release_named(spec)), spec, side)


def read_part(release: Release, operators: Iterable[str]) -> Side:
    """The overloads of the named operators, without tags. This is many times faster than reading the whole release.

    One other operator of each namespace comes along, so that the side knows the same namespaces as the whole.
    """
    wanted = {family(name) for name in operators}
    lines = _text(release).splitlines()
    kept = [line for line in lines if line.startswith("#") and not line.startswith(_TAGS)]
    # The last comment ends the snapshot, so the schemas go before it.
    kept[-1:-1] = _schemas_of(wanted, lines)
    side = Side(release.spec)
    _read("\n".join(kept), release.spec, side)
    return side


def _schemas_of(families: Collection[str], lines: list[str]) -> list[str]:
    one_of_each_namespace = {}
    schemas = []
    for line in lines:
        if line.startswith("#"):
            continue
        start = line.partition("(")[0].partition(".")[0]
        namespace, colons, _ = start.partition("::")
        # A method's line starts with its bare name. There are few, so all are kept.
        if start in families or not colons:
            schemas.append(line)
        else:
            one_of_each_namespace[namespace] = line
    return [*schemas, *one_of_each_namespace.values()]


def _read(text: str, spec: str, side: Side) -> None:
    """Like the live registry, a built-in release has no lines that a user could open."""
    whole = Side(spec)
    read_snapshot(text, spec, None, whole)
    side.add(Declaration(one.name, one.text, one.origin, None, one.tags) for one in whole.declarations())
    side.kinds |= whole.kinds
    side.credits += whole.credits
    side.upgraders = (side.upgraders or set()) | (whole.upgraders or set())


@cache
def _text(release: Release) -> str:
    return files.read_text(release.path)


@cache
def _overloads(release: Release, namespace: str) -> frozenset[str]:
    """The names of one namespace's overloads. Searching the text for them is far cheaper than reading it."""
    if namespace == BUILD_DEPENDENT_NAMESPACE or not is_pytorch_namespace(namespace):
        return frozenset()
    return frozenset(re.findall(rf"\n({re.escape(namespace)}::[\w.]+)\(", _text(release)))


@cache
def _families(release: Release, namespace: str) -> frozenset[str]:
    return frozenset(family(name) for name in _overloads(release, namespace))


def schema_in(release: Release, op: str) -> str | None:
    """The release's schema of exactly this overload."""
    text = _text(release)
    start = text.find(f"\n{op}(") + 1
    if not start:
        return None
    return text[start : text.index("\n", start)]


def release_of_version(version: str) -> Release | None:
    """The release that `torch.__version__` names. A nightly or a build from source is none of them."""
    match = re.fullmatch(r"(\d+\.\d+)\.\d+(?:\.post\d+)?(?:\+[\w.]*)?", version)
    for release in releases():
        if match and release.name == match[1]:
            return release
    return None


def is_pytorch_namespace(namespace: str) -> bool:
    return namespace in NAMESPACES


def releases_having(op: str) -> list[Release]:
    """Those that have exactly this overload. A name with no overload means the default one."""
    return [release for release in releases() if op in _overloads(release, namespace_of(op))]


def releases_having_family(op: str) -> list[Release]:
    """Those that have any overload of this operator."""
    return [release for release in releases() if family(op) in _families(release, namespace_of(op))]


def tags_in_releases(op: str) -> frozenset[str]:
    """Every tag that some release gives this overload."""
    tags: set[str] = set()
    for release in releases():
        tags.update(_tags(release).get(op, "").split())
    return frozenset(tags)


@cache
def _tags(release: Release) -> dict[str, str]:
    return dict(re.findall(rf"\n{_TAGS}(\S+) (.*)", _text(release)))


def format_ranges(chosen: Collection[Release]) -> str:
    """As in "1.10 to 1.13, 2.4 and 2.6 to 2.14"."""
    runs: list[list[Release]] = []
    previous_was_chosen = False
    for release in releases():
        if release in chosen:
            if not previous_was_chosen:
                runs.append([])
            runs[-1].append(release)
        previous_was_chosen = release in chosen
    spans = [run[0].name if len(run) == 1 else f"{run[0].name} to {run[-1].name}" for run in runs]
    if len(spans) < 2:
        return "".join(spans)
    return f"{', '.join(spans[:-1])} and {spans[-1]}"
