"""Warns of a lower-case word where a type should be, such as `int64_t`. The parser takes it for a type variable."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from schemacheck.library.declarations import Declaration
from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.schema.subtyping import is_variable
from schemacheck.schema.values import Type

_INTENDED = {"tensor": "Tensor", "int64_t": "int", "long": "int", "double": "float", "string": "str", "void": "()"}
_PATH_TO_A_CLASS = re.compile(r"\._?[A-Z]\w*$")


def unknown_type_notices(side: Side) -> Iterator[Notice]:
    for declaration in side.declarations():
        if declaration.text is None or not declaration.origin.is_source or _may_have_variables(declaration):
            continue
        parts = declaration.signature.arguments + declaration.signature.returns
        for word in sorted({word for part in parts for word in _unknown_types_in(part.type)}):
            message = f"{declaration.name}: '{word}' is not a type, and registration would refuse it."
            if intended := _INTENDED.get(word.rpartition(".")[2].lower()):
                message += f" Did you mean '{intended}'?"
            yield Notice("unknown-type", message, declaration.location, "warning")


def _may_have_variables(declaration: Declaration) -> bool:
    """Registration lets a type variable through in `aten` and `prim`. PyTorch's code generator does not."""
    is_yaml = declaration.origin.path.lower().endswith((".yaml", ".yml"))
    return declaration.name.startswith(("aten::", "prim::")) and not is_yaml


@lru_cache(maxsize=4096)
def _unknown_types_in(type_: Type) -> tuple[str, ...]:
    return tuple(part.name for part in type_.walk() if is_variable(part) and not _is_opaque_type(part.name))


def _is_opaque_type(name: str) -> bool:
    """Registration takes a dotted path to a Python class. `torch.Tensor` looks like one, and is a mistake."""
    return _PATH_TO_A_CLASS.search(name) is not None and not name.endswith(".Tensor")
