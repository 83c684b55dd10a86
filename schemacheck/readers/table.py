"""The table of readers. A new kind of source is one module with a `Reader`, and one row here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from schemacheck.readers.models.recognition import is_model
from schemacheck.readers.reading import Reader

# How much of a file `Kind.recognises` is shown.
FIRST_BYTES = 64


class Kind(Struct, frozen=True):
    """One kind of source. It is known by exactly one of `suffixes`, `spelling` and `recognises`."""

    name: str
    # Imports the reader only now, so that a run pays for those that it uses.
    make_reader: Callable[[], Reader]
    # For source code, which is also looked for in folders: how the names of its files end.
    suffixes: tuple[str, ...] = ()
    # For a source that is no file: a regular expression for its spec.
    spelling: str | None = None
    # For a file that is read only when it is named itself: a test of its first bytes and its name.
    recognises: Callable[[bytes, str], bool] | None = None
    # For source code: whether it can hold calls and kernels, besides declarations.
    has_uses: bool = False


def _cpp() -> Reader:
    from schemacheck.readers.cpp.reader import CppReader

    return CppReader()


def _python() -> Reader:
    from schemacheck.readers.python.reader import PythonReader

    return PythonReader()


def _yaml() -> Reader:
    from schemacheck.readers.yaml.reader import YamlReader

    return YamlReader()


def _registry() -> Reader:
    from schemacheck.readers.registry import RegistryReader

    return RegistryReader()


def _template() -> Reader:
    from schemacheck.readers.templates import TemplateReader

    return TemplateReader()


def _builtin() -> Reader:
    from schemacheck.readers.builtin import BuiltinReader

    return BuiltinReader()


def _model() -> Reader:
    from schemacheck.readers.models.reader import ModelReader

    return ModelReader()


def _snapshot() -> Reader:
    from schemacheck.readers.snapshot import SnapshotReader

    return SnapshotReader()


# Snapshots with no `reading` record know nothing of files with any other suffix, so these lists stay as they are.
_FIRST_CPP = (
    *(".cpp", ".cc", ".cxx", ".c++", ".cu", ".hip", ".mm", ".sycl"),
    *(".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".def"),
)
EARLIER_SUFFIXES = (*_FIRST_CPP, ".py", ".yaml", ".yml")

_CPP = (*_FIRST_CPP, ".c", ".cp", ".cppm", ".ixx", ".tcc", ".txx", ".h++", ".mu", ".muh")
_TEMPLATES = (".in", ".j2", ".jinja", ".jinja2", ".tmpl", ".template", ".tpl", ".mako")
_CPP_TEMPLATES = tuple(language + template for language in _CPP for template in _TEMPLATES)

# The first row that fits wins.
KINDS = (
    Kind("C++", _cpp, suffixes=_CPP + _CPP_TEMPLATES, has_uses=True),
    Kind("Python", _python, suffixes=(".py",), has_uses=True),
    Kind("YAML", _yaml, suffixes=(".yaml", ".yml")),
    Kind("any other template", _template, suffixes=_TEMPLATES),
    Kind("the live registry", _registry, spelling="torch:"),
    Kind("built-in release", _builtin, spelling="torch:.+"),
    Kind("saved model", _model, recognises=is_model),
    Kind("snapshot", _snapshot, recognises=lambda first_bytes, name: True),
)
_BY_SUFFIX = {suffix: kind for kind in reversed(KINDS) for suffix in kind.suffixes}
_LAST_SUFFIXES = frozenset(suffix.rpartition(".")[2] for kind in KINDS for suffix in kind.suffixes)


def is_source_code(path: str) -> bool:
    _, dot, suffix = path.rpartition(".")
    return bool(dot) and suffix.lower() in _LAST_SUFFIXES


def sort_by_kind(paths: Iterable[str]) -> dict[Kind, list[str]]:
    """The source files of each kind that has any, in order."""
    groups: dict[str, list[str]] = {kind.name: [] for kind in KINDS}
    for path in sorted(paths):
        stem, _, last = path.lower().rpartition(".")
        # A template has two suffixes, as in `ops.cpp.in`.
        kind = _BY_SUFFIX.get(f".{stem.rpartition('.')[2]}.{last}") or _BY_SUFFIX.get(f".{last}")
        if kind is not None:
            groups[kind.name].append(path)
    return {kind: groups[kind.name] for kind in KINDS if groups[kind.name]}


def kind_spelt(spec: str) -> Kind | None:
    """The kind of a source that is no file, such as `torch:`."""
    for kind in KINDS:
        if kind.spelling is not None and re.fullmatch(kind.spelling, spec):
            return kind
    return None


def kind_recognised(first_bytes: bytes, name: str) -> Kind:
    """The kind of a file that was named itself and is not source code."""
    return next(kind for kind in KINDS if kind.recognises is not None and kind.recognises(first_bytes, name))
