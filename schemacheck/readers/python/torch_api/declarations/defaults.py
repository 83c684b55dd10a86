"""How an inferred schema writes a default. One that is not known gets a stand-in, so the rest can still be checked."""

from __future__ import annotations

import re

from schemacheck.readers.python.interpreter import spelling
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import Imported, Unknown, Value, from_caller, is_constant
from schemacheck.readers.python.torch_api import dtypes, names

_STAND_IN = re.compile(r" (\w+)=(computed_\w+)(?=[,)])")
_LONGEST_HINT = 40


def format_default(machine: Machine, value: Value) -> str | None:
    """None for what no schema can hold, such as a list, and for what a caller may yet tell."""
    if isinstance(value, Unknown) and value.operation == names.DEVICE and all(map(is_constant, value.parts)):
        value = ":".join(str(part) for part in value.parts if part is not None)
    if isinstance(value, str):
        return f'"{value}"'
    if is_constant(value):
        return str(value)
    if isinstance(value, (Unknown, Imported)) and not from_caller(value):
        return dtypes.dtype_name(value) or _stand_in_for(machine, value)
    return None


def _stand_in_for(machine: Machine, value: Value) -> str:
    stand_in = _stand_in(spelling.spell(machine, [value])[1:-1])
    machine.stood_for[stand_in] = value
    return stand_in


def stand_ins(schema: str) -> dict[str, str]:
    """The arguments whose default is not known, each with what stands for it."""
    return dict(_STAND_IN.findall(schema))


def _stand_in(expression: str) -> str:
    """The words are for people. The digest tells apart what differs only in signs, or past the words that are kept."""
    words = re.findall(r"\w+", expression, re.ASCII)
    if words == [expression]:
        return f"computed_{expression}"
    hint = "_".join(word for word in words if word not in ("call", "builtins"))[:_LONGEST_HINT]
    return f"computed_{hint}_{spelling.digest(expression)[:8]}"
