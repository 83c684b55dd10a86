"""A fingerprint of a value that is not known: all that went into it, and nothing about where or how it was written.

The plain spelling has a value's operands, and names a default that is not known. The thorough one adds all else that
the value names, and tells whether an unresolved declaration has changed. Stored snapshots hold digests of both, so the
text for a given value must never change.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence

from msgspec import Struct

from schemacheck.readers.python.interpreter import named_code
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import (
    CONSTANTS,
    Choice,
    Class,
    Code,
    Container,
    Function,
    Imported,
    Instance,
    Items,
    Partial,
    Table,
    Unknown,
    Value,
    name_of,
)

_LONGEST = 400
# A function that is handed to one of these modules is called there. Other code may only look at its signature.
_CALLING_MODULES = ("builtins", "re", "functools", "itertools")


class _Shape(Struct, frozen=True):
    """A value is spelt as `head(child, child, ...)`."""

    head: str
    children: Sequence[Value] = ()


class _Visit(Struct, frozen=True):
    value: Value
    children_are_spelt: bool


def spell(machine: Machine, parts: Sequence[Value]) -> str:
    return _spell(machine, parts, is_thorough=False)


def spell_thoroughly(machine: Machine, parts: Sequence[Value]) -> str:
    if machine.reads_as_earlier:
        return spell(machine, parts)
    machine.code_in_spelling = set()
    # Looking at a property runs it, and what that does is no part of the code that is being read.
    with machine.isolated():
        return _spell(machine, parts, is_thorough=True)


def _spell(machine: Machine, parts: Sequence[Value], *, is_thorough: bool) -> str:
    """Values share parts and can nest without bound, so each is spelt once, and without recursion."""
    shape_of = _thorough_shape if is_thorough else _shape
    whole = Unknown("", tuple(parts))
    texts: dict[int, str] = {}
    shapes: dict[int, _Shape] = {}
    waiting = [_Visit(whole, children_are_spelt=False)]
    while waiting:
        machine.spend()
        visit = waiting.pop()
        value = visit.value
        if visit.children_are_spelt:
            texts[id(value)] = _joined(shapes[id(value)], texts)
            if isinstance(value, Unknown) and is_thorough:
                value.thorough_spelling = texts[id(value)]
            elif isinstance(value, Unknown):
                value.spelling = texts[id(value)]
        elif isinstance(value, Unknown) and (known := value.thorough_spelling if is_thorough else value.spelling):
            texts[id(value)] = known
        elif id(value) not in shapes:
            shapes[id(value)] = shape_of(machine, machine.force(value))
            waiting.append(_Visit(value, children_are_spelt=True))
            waiting += [_Visit(child, children_are_spelt=False) for child in shapes[id(value)].children]
    return texts[id(whole)]


def shortened(text: str) -> str:
    if len(text) <= _LONGEST:
        return text
    return f"{text[: _LONGEST // 2]}...{digest(text)}"


def digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _joined(shape: _Shape, texts: dict[int, str]) -> str:
    if not shape.children:
        return shortened(shape.head)
    # A child that has no text yet is a container that holds itself.
    inside = ", ".join(texts.get(id(child), "...") for child in shape.children)
    return shortened(f"{shape.head}({inside})")


def _shape(machine: Machine, value: Value) -> _Shape:
    if isinstance(value, CONSTANTS):
        return _Shape(repr(value))
    if isinstance(value, Unknown):
        if value.limit:
            raise machine.limit_error(value.limit)
        return _Shape(value.operation, value.parts)
    if isinstance(value, Imported):
        if value.module.startswith("/"):
            # The folder is left out, since the project's files may move.
            return _Shape(name_of(value).rpartition("/")[2])
        return _Shape(value.dotted)
    if isinstance(value, Choice):
        return _Shape("either", value.options)
    if isinstance(value, Items):
        return _Shape(value.kind, _with_rest(value.values, value.rest))
    if isinstance(value, Table):
        return _Shape("dict", _with_rest([part for pair in value.entries.items() for part in pair], value.rest))
    if isinstance(value, Function):
        returns = machine.as_code(value.return_annotation) if value.return_annotation else ""
        return _Shape(f"def({machine.as_code(value.node.args)}) -> {returns}", list(value.defaults.values()))
    if isinstance(value, Partial):
        return _Shape("partial", [value.callee, *value.arguments.values_and_keywords()])
    if isinstance(value, Instance):
        if value.is_sample:
            return _Shape("instance", [value.of])
        return _Shape("instance", [value.of, *value.attributes.values()])
    if isinstance(value, Class):
        data = [attribute for attribute in value.attributes.values() if not isinstance(attribute, Function)]
        return _Shape(value.name, [*value.bases, *data])
    if isinstance(value, ast.AST):
        return _Shape(machine.as_tree(value))
    return _Shape("")


def _thorough_shape(machine: Machine, value: Value) -> _Shape:
    if isinstance(value, Code):
        return _Shape(named_code.text_of(value), named_code.named_in(machine, value))
    shape = _shape(machine, value)
    return _Shape(shape.head, [*shape.children, *_also_named(machine, value)])


def _also_named(machine: Machine, value: Value) -> Sequence[Value]:
    if isinstance(value, Unknown):
        return [*value.code, *_callbacks(machine, value), *named_code.setters_of(value)]
    if isinstance(value, Choice):
        return list(map(named_code.tests_in, value.guards))
    if isinstance(value, Container):
        return list(map(named_code.tests_in, value.guards.values()))
    if isinstance(value, Imported) and not machine.host.is_modelled(value):
        return named_code.behind_import(machine, value)
    if isinstance(value, Function) and value.name:
        # The body of an operator's function is no part of its schema.
        return named_code.annotations_of(machine, value)
    if isinstance(value, Function):
        return named_code.code_of(value)
    return ()


def _callbacks(machine: Machine, value: Unknown) -> list[Value]:
    """The functions that an unknown result came from: `re.sub(pattern, f, text)`, or `table[key]()`."""
    if value.operation != "call":
        return []
    callee = value.parts[0]
    candidates: Sequence[Value] = ()
    if isinstance(callee, Imported) and callee.module.partition(".")[0] in _CALLING_MODULES:
        candidates = value.parts[1:]
    elif isinstance(callee, Unknown) and callee.operation == "[]" and isinstance(callee.parts[0], Table):
        candidates = list(callee.parts[0].entries.values())
    return [code for candidate in candidates for code in named_code.code_of(machine.force(candidate))]


def _with_rest(members: list[Value], rest: Unknown | None) -> list[Value]:
    return [*members, rest] if rest else list(members)
