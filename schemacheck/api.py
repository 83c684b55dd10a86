"""The library: `compare` for two schemas, and `check` for a whole run."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Mapping
from contextlib import closing

import attrs

from schemacheck.config.file import make_settings
from schemacheck.errors import Error, SchemaError
from schemacheck.gate.check import run_check
from schemacheck.gate.loading import make_loader
from schemacheck.gate.result import Result
from schemacheck.rules.changes.examples import example, removal_example
from schemacheck.rules.changes.pair import compare_pair, has_error, one_for_each_cause, to_finding
from schemacheck.rules.findings import Change, Finding
from schemacheck.rules.levels import make_levels
from schemacheck.schema.parser import parse
from schemacheck.schema.values import Signature, full_name, operator_name

__all__ = ["Comparison", "Error", "Finding", "Result", "SchemaError", "Signature", "check", "compare", "parse"]

Source = str | os.PathLike[str]


@attrs.frozen
class Comparison:
    """The verdicts on two schemas, each direction in its own right."""

    backward_compatible: bool
    forward_compatible: bool
    findings: tuple[Finding, ...]


def compare(old: Signature | str, new: Signature | str, profile: str = "default") -> Comparison:
    """Compare two schemas of one operator. `profile="torch"` gives exactly PyTorch's verdicts."""
    levels = make_levels(profile)
    was, now = (parse(schema) if isinstance(schema, str) else schema for schema in (old, new))
    name = operator_name(was)
    if full_name(was) != full_name(now):
        change = Change("operator-removed", None, f"The operator was renamed to `{operator_name(now)}`.")
        return Comparison(False, False, (to_finding(name, change, levels, str(old), None, removal_example(name, was)),))
    backward, forward = compare_pair(was, now, levels)
    findings = tuple(
        to_finding(name, change, levels, str(old), str(new), example(name, change, was, now))
        for change in one_for_each_cause(backward, forward, levels)
    )
    return Comparison(not has_error(backward, levels), not forward, findings)


def check(
    sources: Source | Iterable[Source] = (),
    against: Source | Iterable[Source] = (),
    *,
    base: Source | None = None,
    profile: str = "default",
    level: Mapping[str, str] | None = None,
    forward: str = "warning",
    allowlist: Source | None = None,
    today: datetime.date | None = None,
    only: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    protect: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    define: Mapping[str, str] | None = None,
    allow_empty: bool = False,
    strict: bool = False,
    python: Source | None = None,
    imports: str | Iterable[str] = (),
    load_libraries: Source | Iterable[Source] = (),
) -> Result:
    """What `schemacheck check` does with the flags of these names. It reads no configuration and prints nothing.

    Raises `schemacheck.Error` where the command would exit with status 2.
    """
    lists = {
        "sources": sources,
        "against": against,
        "only": only,
        "ignore": ignore,
        "protect": protect,
        "exclude": exclude,
    }
    keys = {
        **{key: _texts(value) for key, value in lists.items()},
        "base": base and os.fspath(base),
        "allowlist": allowlist and os.fspath(allowlist),
        "profile": profile,
        "level": dict(level or {}),
        "forward": forward,
        "define": dict(define or {}),
        "strict": strict,
    }
    settings = make_settings(
        {key: value for key, value in keys.items() if value},
        None,
        today or datetime.datetime.now(datetime.UTC).date(),
        allow_empty=allow_empty,
        python=python and os.fspath(python),
        modules=tuple(_texts(imports)),
        libraries=tuple(_texts(load_libraries)),
    )
    with closing(make_loader(settings)) as loader:
        return run_check(settings, loader).result


def _texts(value: Source | Iterable[Source]) -> list[str]:
    return [os.fspath(item) for item in ([value] if isinstance(value, str | os.PathLike) else value)]
