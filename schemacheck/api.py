"""The library: `compare` for two schemas, and `check` and `lint` for a whole run."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any

import attrs

from schemacheck.config.file import make_settings
from schemacheck.config.settings import Settings
from schemacheck.errors import Error, SchemaError
from schemacheck.gate.check import run_check
from schemacheck.gate.lint import run_lint
from schemacheck.gate.loading import make_loader
from schemacheck.gate.result import Outcome, Result
from schemacheck.readers.loader import Loader
from schemacheck.rules.changes.examples import example, removal_example
from schemacheck.rules.changes.operators import renaming
from schemacheck.rules.changes.pair import compare_pair, has_error, one_for_each_cause, to_finding
from schemacheck.rules.findings import Finding
from schemacheck.rules.levels import make_levels
from schemacheck.schema.parser import parse
from schemacheck.schema.values import Signature, full_name, operator_name

__all__ = ["Comparison", "Error", "Finding", "Result", "SchemaError", "Signature", "check", "compare", "lint", "parse"]

Source = str | os.PathLike[str]
# One may stand for a list of one.
Sources = Source | Iterable[Source]
Texts = str | Iterable[str]


@attrs.frozen
class Comparison:
    """The verdicts on two schemas, each direction in its own right."""

    backward_compatible: bool
    forward_compatible: bool
    findings: tuple[Finding, ...]


def compare(old: Signature | str, new: Signature | str, profile: str = "default") -> Comparison:
    """Compare two schemas of one operator. `profile="torch"` gives exactly PyTorch's verdicts."""
    levels = make_levels(profile)
    was, now = _signature(old), _signature(new)
    name = operator_name(was)
    if full_name(was) != full_name(now):
        renamed = to_finding(name, renaming(operator_name(now)), levels, str(old), None, removal_example(name, was))
        return Comparison(backward_compatible=False, forward_compatible=False, findings=(renamed,))
    backward, forward = compare_pair(was, now, levels)
    findings = tuple(
        to_finding(name, change, levels, str(old), str(new), example(name, change, was, now))
        for change in one_for_each_cause(backward, forward, levels)
    )
    return Comparison(
        backward_compatible=not has_error(backward, levels), forward_compatible=not forward, findings=findings
    )


def _signature(schema: Signature | str) -> Signature:
    return parse(schema) if isinstance(schema, str) else schema


def check(
    sources: Sources = (),
    against: Sources = (),
    *,
    base: Source | None = None,
    profile: str = "default",
    level: Mapping[str, str] | None = None,
    forward: str = "warning",
    allowlist: Source | None = None,
    today: datetime.date | None = None,
    only: Texts = (),
    ignore: Texts = (),
    protect: Texts = (),
    exclude: Texts = (),
    define: Mapping[str, str] | None = None,
    allow_empty: bool = False,
    strict: bool = False,
    python: Source | None = None,
    imports: Texts = (),
    load_libraries: Sources = (),
    used_by: Sources = (),
    with_: Sources = (),
) -> Result:
    """What `schemacheck check` does with the flags of these names. It reads no configuration and prints nothing.

    Raises `schemacheck.Error` where the command would exit with status 2.
    """
    return _run(run_check, **locals())


def lint(
    sources: Sources = (),
    *,
    used_by: Sources = (),
    with_: Sources = (),
    profile: str = "default",
    level: Mapping[str, str] | None = None,
    allowlist: Source | None = None,
    today: datetime.date | None = None,
    only: Texts = (),
    ignore: Texts = (),
    protect: Texts = (),
    exclude: Texts = (),
    define: Mapping[str, str] | None = None,
    allow_empty: bool = False,
    strict: bool = False,
    python: Source | None = None,
    imports: Texts = (),
    load_libraries: Sources = (),
) -> Result:
    """What `schemacheck lint` does with the flags of these names. `with_` is `--with`. Otherwise it is like `check`."""
    return _run(run_lint, **locals())


def _run(
    command: Callable[[Settings, Loader], Outcome],
    *,
    today: datetime.date | None,
    allow_empty: bool,
    python: Source | None,
    imports: Texts,
    load_libraries: Sources,
    **keys: Any,
) -> Result:
    """The arguments that are named here exist only as flags. The `keys` are those of a configuration."""
    table = {name.rstrip("_").replace("_", "-"): _as_in_toml(value) for name, value in keys.items() if value}
    settings = make_settings(
        {key: value for key, value in table.items() if value},
        None,
        today or datetime.datetime.now(datetime.UTC).date(),
        allow_empty=allow_empty,
        python=python and os.fspath(python),
        modules=_texts(imports),
        libraries=_texts(load_libraries),
    )
    with closing(make_loader(settings)) as loader:
        return command(settings, loader).result


def _as_in_toml(value: object) -> object:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(_texts(value))
    return value


def _texts(value: Sources) -> tuple[str, ...]:
    if isinstance(value, str | os.PathLike):
        return (os.fspath(value),)
    return tuple(os.fspath(item) for item in value)
