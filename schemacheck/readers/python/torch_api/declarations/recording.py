"""Recording a declaration that the interpreter has reached, whether its schema is known or not."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import attrs

from schemacheck.readers.python.interpreter import spelling
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import strings
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    Value,
    blurred,
    from_caller,
    known_start,
    options,
    unknown,
)
from schemacheck.readers.python.search import Search, Sighting
from schemacheck.readers.python.torch_api.declarations import inference

# The start of a schema, up to its opening bracket.
NAME_AND_BRACKET = re.compile(r"\s*((?:\w+::)?\w+(?:\.\w+)?)\s*\(")
# Callers further out than this are ordinary code that passes on run-time data, so the search for them stops.
_LAYERS_OF_WRAPPERS = 4


@attrs.frozen(kw_only=True)
class DeclarationSighting(Sighting):
    # The schema. For one that is unresolved, the operator's name or nothing.
    text: str = ""
    tags: frozenset[str] = frozenset()
    # Why it is unresolved, if it is, and the spelling of what went into it.
    reason: str = ""
    spelling: str = ""
    # The call may have nothing to do with operators, unless a caller shows that it has.
    is_doubtful: bool = False

    @property
    def subject(self) -> Hashable:
        return self.text, self.spelling


Declarations: TypeAlias = Search[DeclarationSighting]


def declare(search: Declarations, namespace: Value, schema: Value, tags: Value) -> None:
    """`schema` starts with the operator's name, with or without a namespace."""
    machine = search.machine
    for text in _forms_of(machine, schema):
        if isinstance(text, str) and "(" not in text and len(machine.calls) > 1:
            # A wrapper that takes a schema or a name tries the one and falls back on the other.
            continue
        if "::" in known_start(text).partition("(")[0]:
            _declare_one(search, None, text, tags)
            continue
        for option in options(machine.force(namespace)):
            if isinstance(option, str):
                _declare_one(search, option, text, tags)
            else:
                record_unresolved(search, "its library's namespace is not known", [option, text])


def _declare_one(search: Declarations, namespace: str | None, text: Value, tags: Value) -> None:
    """`namespace` is None where the text has its own."""
    machine = search.machine
    prefix = "" if namespace is None else f"{namespace}::"
    if isinstance(text, str):
        machine.spend(len(text) // 64)
        tag_names = inference.tag_names(machine, tags)
        search.record(DeclarationSighting(calls=machine.calls, text=prefix + text.strip(), tags=tag_names))
        return
    start = NAME_AND_BRACKET.match(known_start(text))
    name = prefix + start[1] if start else ""
    record_unresolved(search, inference.obstacle(text), [namespace, text], name=name, tags=tags)


def _forms_of(machine: Machine, schema: Value) -> Sequence[Value]:
    """A schema that is built from a signature has one true form, so several forms mean that none is known."""
    forms = options(machine.force(schema))
    function = machine.inspected.get(machine.calls[:1])
    if function is None or (len(forms) == 1 and isinstance(forms[0], str)):
        return forms
    whole = blurred(forms)
    if NAME_AND_BRACKET.match(whole.prefix):
        return [unknown("+", whole, function, prefix=whole.prefix)]
    return forms


def declare_named(search: Declarations, namespace: Value, name: Value, schema: Value, tags: Value) -> None:
    """`schema` starts at the bracket, so the operator's name is known even when none of the schema is."""
    machine = search.machine

    def joined(name: Value, schema: Value) -> Value:
        if isinstance(name, str) and not isinstance(schema, str):
            return unknown("+", name, schema, prefix=f"{name}(")
        return strings.concatenate(machine, name, schema)

    declare(search, namespace, for_each_option(machine, joined, name, schema), tags)


def record_unresolved(
    search: Declarations,
    reason: str,
    parts: Sequence[Value],
    *,
    name: str = "",
    tags: Value = None,
    is_doubtful: bool = False,
) -> None:
    """Record a declaration that is not known because one of its `parts` is not."""
    machine = search.machine
    entry = machine.entry_function
    needs_caller = None
    if entry and len(machine.calls) <= (1 if is_doubtful else _LAYERS_OF_WRAPPERS):
        # A method's class may leave a placeholder for subclasses to fill.
        is_placeholder = entry.owner is not None and parts[-1] is None
        if is_placeholder or any(map(from_caller, parts)):
            needs_caller = entry.node
    sighting = DeclarationSighting(
        calls=machine.calls,
        needs_caller=needs_caller,
        text=name,
        reason=reason,
        spelling=spelling.spell(machine, parts),
        tags=inference.tag_names(machine, tags),
        is_doubtful=is_doubtful,
    )
    search.record(sighting)


def record_lost_trail(search: Declarations, reason: str, parts: Sequence[Value]) -> None:
    """Record a place past which declarations cannot be followed, whoever the caller is."""
    machine = search.machine
    search.record(DeclarationSighting(calls=machine.calls, reason=reason, spelling=spelling.spell(machine, parts)))
