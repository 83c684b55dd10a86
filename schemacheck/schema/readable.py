"""Respells a schema so that it fits on one line of a file, or so that PyTorch's own parser reads it."""

from __future__ import annotations

import math
import re

import attrs

from schemacheck.schema.defaults import as_registered, items
from schemacheck.schema.parser import parse
from schemacheck.schema.parts import Argument, Default, Type
from schemacheck.schema.spelling import as_contained, is_known_type
from schemacheck.schema.subtyping import is_variable
from schemacheck.schema.values import all_types, map_arguments, map_types

# What PyTorch may print and be unable to read back.
_UNREADABLE = r"""(?x)
      \$                    # Tensor($0! -> )
    | \?\(                  # Tensor?(a!)[]
    | \]\(!?\)              # Tensor[](!)[]
    | \*\|                  # Tensor(*|a)
    | Union\(               # Union(, str, Scalar)
    | \\                    # "\r"
    | =[a-z]                # Device d=cuda:1
    | \.j | [0-9][+-]       # Scalar x=0.+2.j
    | int\[\]\ \w+=-?[0-9]  # int[] x=1
"""


def one_line(text: str) -> str:
    """A schema as it was written if that is one printable line with no comment, else as we print it."""
    if text.isprintable() and "#" not in text:
        return text.strip()
    return str(parse(text))


def readable_by_torch(text: str, respell: bool) -> str | None:
    """The text itself where that will do and `respell` is off, else another spelling, or None where there is none."""
    signature = parse(text)
    if not all(is_known_type(type_) or is_variable(type_) for type_ in all_types(signature)):
        return None
    if not all(_has_literal(argument.default) for argument in signature.arguments if argument.default):
        return None
    if not respell and not re.search(_UNREADABLE, text):
        return one_line(text)
    respelt = str(map_arguments(map_types(signature, _readable_type), _with_readable_default))
    return re.sub(r"\(\$[0-9]+! -> \)", "!", respelt)


def _has_literal(default: Default) -> bool:
    """PyTorch's parser has no spelling for `inf`, `nan` or `1+2j`."""
    value = default.value
    if isinstance(value, complex):
        return value.real == 0
    if isinstance(value, float):
        return math.isfinite(value)
    return default.kind != "nan" and all(map(_has_literal, items(default)))


def _readable_type(type_: Type) -> Type:
    if type_.name == "Union" and not any(part.alias for part in type_.walk()):
        return type_.map(as_contained)
    # A mark with no set, as in `Tensor[](!)[]`.
    if type_.alias and not type_.alias.before:
        return attrs.evolve(type_, alias=None)
    return type_


def _with_readable_default(argument: Argument) -> Argument:
    if argument.default is None:
        return argument
    default = as_registered(argument.default)
    if default.kind == "repeat":
        # The printed `int[] x=1` has lost its length. Two is the shortest that prints so, and the usual one.
        default = Default("list", (default.value, default.value))
    return attrs.evolve(argument, default=default)
