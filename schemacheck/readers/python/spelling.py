"""A fingerprint of an unresolved declaration: all that went into it, and nothing about where or how it was written."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from schemacheck.readers.python import calls, names
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    CONSTANTS,
    Choice,
    Class,
    Function,
    Imported,
    Instance,
    Items,
    Partial,
    Table,
    Unknown,
    Value,
)

_LONGEST = 400


def spell(machine: Machine, parts: Sequence[Value]) -> str:
    """Values share parts and can nest without bound, so each is spelt once, and without recursion."""
    whole = Unknown("", tuple(parts))
    spelt: dict[int, str] = {}
    shapes: dict[int, tuple[str, Sequence[Value]]] = {}
    waiting: list[tuple[Value, bool]] = [(whole, False)]
    while waiting:
        machine.spend()
        value, ready = waiting.pop()
        if ready:
            head, children = shapes[id(value)]
            inside = ", ".join(spelt.get(id(child), "...") for child in children)
            spelt[id(value)] = shortened(f"{head}({inside})" if children else head)
            if isinstance(value, Unknown):
                value.spelt = spelt[id(value)]
        elif isinstance(value, Unknown) and value.spelt:
            spelt[id(value)] = value.spelt
        elif id(value) not in shapes:
            shapes[id(value)] = _shape(machine, names.force(machine, value))
            waiting += [(value, True), *((child, False) for child in shapes[id(value)][1])]
    return spelt[id(whole)]


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}...{digest(text)}"


def digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _shape(machine: Machine, value: Value) -> tuple[str, Sequence[Value]]:
    if isinstance(value, CONSTANTS):
        return repr(value), ()
    if isinstance(value, Unknown):
        if value.limit:
            raise machine.past_limit(value.limit)
        return value.operation, value.parts
    if isinstance(value, Imported):
        return calls.name_of(value).rpartition("/")[2] if value.module.startswith("/") else value.dotted, ()
    if isinstance(value, Choice):
        return "either", value.options
    if isinstance(value, Items):
        return value.kind, [*value.values, *filter(None, [value.rest])]
    if isinstance(value, Table):
        return "dict", [*(part for pair in value.entries.items() for part in pair), *filter(None, [value.rest])]
    if isinstance(value, Function):
        returns = getattr(value.node, "returns", None)
        signature = f"def({ast.unparse(value.node.args)}) -> {ast.unparse(returns) if returns else ''}"
        return signature, list(value.defaults.values())
    if isinstance(value, Partial):
        return "partial", [value.callee, *value.arguments.spelt()]
    if isinstance(value, Instance):
        return "instance", [value.of, *([] if value.sample else value.attributes.values())]
    if isinstance(value, Class):
        return value.name, [*value.bases, *(one for one in value.attributes.values() if not isinstance(one, Function))]
    return ast.dump(value) if isinstance(value, ast.AST) else "", ()
