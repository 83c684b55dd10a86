"""Warns of a lower-case word where a type should be, such as `int64_t`. The parser takes it for a type variable."""

from __future__ import annotations

import re
from functools import lru_cache

from schemacheck.library.notices import Notice
from schemacheck.library.places import Location
from schemacheck.schema.parser import parse
from schemacheck.schema.subtyping import is_variable
from schemacheck.schema.values import Type, operator_name

_INTENDED = {"tensor": "Tensor", "int64_t": "int", "long": "int", "double": "float", "string": "str", "void": "()"}
_PATH_TO_A_CLASS = re.compile(r"\._?[A-Z]\w*$")


def unknown_type_notices(schema: str, location: Location) -> list[Notice]:
    notices = []
    for word in _unknown_types(schema):
        message = f"{operator_name(parse(schema))}: '{word}' is not a type, and registration would refuse it."
        if intended := _INTENDED.get(word.rpartition(".")[2].lower()):
            message += f" Did you mean '{intended}'?"
        notices.append(Notice("unknown-type", message, location, "warning"))
    return notices


@lru_cache(maxsize=1 << 14)
def _unknown_types(schema: str) -> list[str]:
    signature = parse(schema)
    words: set[str] = set()
    for argument in signature.arguments + signature.returns:
        words.update(_unknown_types_in(argument.type))
    return sorted(words)


@lru_cache(maxsize=4096)
def _unknown_types_in(type_: Type) -> tuple[str, ...]:
    return tuple(part.name for part in type_.walk() if is_variable(part) and not _is_opaque_type(part.name))


def _is_opaque_type(name: str) -> bool:
    """Registration takes a dotted path to a Python class. `torch.Tensor` looks like one, and is a mistake."""
    return _PATH_TO_A_CLASS.search(name) is not None and not name.endswith(".Tensor")
