"""How an inferred schema writes a default. One that is not known gets a stand-in, so the rest can still be checked."""

from __future__ import annotations

import re

from schemacheck.readers.python import operations, spelling
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import Imported, Unknown, Value, from_caller

DEVICE = "torch.device"
_DTYPE_ALIASES = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "chalf": "complex32",
    "cfloat": "complex64",
    "cdouble": "complex128",
    "bit": "uint1",
}
_DTYPE = re.compile(r"(?:b?float|q?u?int|complex|bits)\d\w*|bool")
_STAND_IN = re.compile(r" (\w+)=(computed_\w+)(?=[,)])")
_LONGEST_HINT = 40


def written(machine: Machine, value: Value) -> str | None:
    """None for what no schema can hold, such as a list, and for what a caller may yet tell."""
    if isinstance(value, Unknown) and value.operation == DEVICE and all(map(operations.is_constant, value.parts)):
        value = ":".join(str(part) for part in value.parts if part is not None)
    if operations.is_constant(value):
        return f'"{value}"' if isinstance(value, str) else str(value)
    if isinstance(value, Unknown | Imported) and not from_caller(value):
        return dtype_name(value) or _stand_in(spelling.spell(machine, [value])[1:-1])
    return None


def dtype_name(value: Value) -> str:
    front, _, name = value.dotted.rpartition(".") if isinstance(value, Imported) else ("", "", "")
    name = _DTYPE_ALIASES.get(name, name)
    return name if front == "torch" and _DTYPE.fullmatch(name) else ""


def stand_ins(schema: str) -> dict[str, str]:
    """The arguments whose default is not known, each with what stands for it."""
    return dict(_STAND_IN.findall(schema))


def _stand_in(spelt: str) -> str:
    """The words are for people. The digest tells apart what differs only in signs, or past the words that are kept."""
    words = re.findall(r"\w+", spelt, re.ASCII)
    if words == [spelt]:
        return f"computed_{spelt}"
    hint = "_".join(word for word in words if word not in ("call", "builtins"))[:_LONGEST_HINT]
    return f"computed_{hint}_{spelling.digest(spelt)[:8]}"
