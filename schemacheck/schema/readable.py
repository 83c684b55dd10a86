"""Respells a schema so that PyTorch's own parser reads it. PyTorch cannot read all that it prints."""

from __future__ import annotations

import math
import re

import attrs

from schemacheck.schema.defaults import items
from schemacheck.schema.parser import parse
from schemacheck.schema.printer import one_line
from schemacheck.schema.spelling import BUILT_IN, as_contained
from schemacheck.schema.subtyping import is_variable
from schemacheck.schema.values import CLASS_PREFIX, Argument, Default, Type, map_arguments, map_types

_UNREADABLE = re.compile(r"\$|\?\(|\](?:\(!?\))|\*\||Union\(|\\|=[a-z]|\.j|[0-9][+-]|int\[\] \w+=-?[0-9]")


def readable_by_torch(text: str, respell: bool) -> str | None:
    """The text itself where that will do, else another spelling, or None where there is none."""
    signature = parse(text)
    parts = signature.arguments + signature.returns
    if not all(_known(inner) for part in parts for inner in part.type.walk()):
        return None
    if not all(_finite(part.default) for part in parts if part.default):
        return None
    if not respell and not _UNREADABLE.search(text):
        return one_line(text)
    respelt = str(map_arguments(map_types(signature, _parsable), _spelt_out))
    return re.sub(r"\(\$[0-9]+! -> \)", "!", respelt)


def _known(type_: Type) -> bool:
    return bool(type_.args) or type_.name in BUILT_IN or type_.name.startswith(CLASS_PREFIX) or is_variable(type_)


def _finite(default: Default) -> bool:
    value = default.value
    if isinstance(value, complex):
        return value.real == 0
    if isinstance(value, float):
        return math.isfinite(value)
    return default.kind != "nan" and all(map(_finite, items(default)))


def _parsable(type_: Type) -> Type:
    if type_.name == "Union" and not any(part.alias for part in type_.walk()):
        return type_.map(as_contained)
    return attrs.evolve(type_, alias=None) if type_.alias and not type_.alias.before else type_


def _spelt_out(argument: Argument) -> Argument:
    """The printed `int[] x=1` has lost its length. Two is the shortest that prints so, and the usual one."""
    if argument.default is None or argument.default.kind != "repeat":
        return argument
    return attrs.evolve(argument, default=Default("list", (argument.default.value,) * 2))
