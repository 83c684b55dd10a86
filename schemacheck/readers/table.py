"""The table of readers. A new kind of source is one module with a `Reader`, and one row here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from schemacheck.readers.models.recognition import is_model
from schemacheck.readers.reading import Reader

# How much of a file `Kind.recognises` is shown.
FIRST_BYTES = 64


class Kind(NamedTuple):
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
    # Registration lets a type variable through in `aten` and `prim`. PyTorch's code generator does not.
    has_type_variables: bool = True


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
    Kind("C++", _cpp, suffixes=_CPP + _CPP_TEMPLATES),
    Kind("Python", _python, suffixes=(".py",)),
    Kind("YAML", _yaml, suffixes=(".yaml", ".yml"), has_type_variables=False),
    Kind("any other template", _template, suffixes=_TEMPLATES),
    Kind("the live registry", _registry, spelling="torch:"),
    Kind("built-in release", _builtin, spelling="torch:.+"),
    Kind("saved model", _model, recognises=is_model),
    Kind("snapshot", _snapshot, recognises=lambda first_bytes, name: True),
)
_LAST_SUFFIXES = frozenset(suffix.rpartition(".")[2] for kind in KINDS for suffix in kind.suffixes)


def is_source_code(path: str) -> bool:
    _, dot, suffix = path.rpartition(".")
    return bool(dot) and suffix.lower() in _LAST_SUFFIXES


def sort_by_kind(paths: Iterable[str]) -> dict[Kind, list[str]]:
    """The source files of each kind that has any, in order."""
    groups = {}
    left = sorted(paths)
    for kind in KINDS:
        if taken := [path for path in left if path.lower().endswith(kind.suffixes)]:
            groups[kind] = taken
            left = sorted(set(left).difference(taken))
    return groups


def kind_spelt(spec: str) -> Kind | None:
    """The kind of a source that is no file, such as `torch:`."""
    for kind in KINDS:
        if kind.spelling is not None and re.fullmatch(kind.spelling, spec):
            return kind
    return None


def kind_recognised(first_bytes: bytes, name: str) -> Kind:
    """The kind of a file that was named itself and is not source code."""
    return next(kind for kind in KINDS if kind.recognises is not None and kind.recognises(first_bytes, name))
