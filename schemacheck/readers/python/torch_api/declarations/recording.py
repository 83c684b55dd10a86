"""Recording a declaration that the interpreter has reached, whether its schema is known or not."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

from msgspec import field

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.interpreter import spelling
from schemacheck.readers.python.interpreter.machine import Machine, site_of
from schemacheck.readers.python.interpreter.operations import strings
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    Value,
    any_from_caller,
    blurred,
    known_start,
    options,
    unknown,
)
from schemacheck.readers.python.knowledge import LAYERS_OF_WRAPPERS, Knowledge, Sighting
from schemacheck.readers.python.torch_api.circumstances import circumstances_of
from schemacheck.readers.python.torch_api.declarations import defaults, inference
from schemacheck.readers.python.torch_api.model import TorchSearch

# The start of a schema, up to its opening bracket.
NAME_AND_BRACKET = re.compile(r"\s*((?:\w+::)?\w+(?:\.\w+)?)\s*\(")
_SIGNS_OF_A_TEST = (b"raises(", b"assertRaises", b"suppress(", b"_scoped_library", b"._destroy(", b"del lib")


class DeclarationSighting(Sighting, kw_only=True):
    # The schema. For one that is unresolved, the operator's name or nothing.
    text: str = ""
    tags: inference.Tags = field(default_factory=inference.Tags)
    # Why it is unresolved, if it is.
    reason: str = ""
    # The spelling of what is not known: all that went into it, or into the defaults that have stand-ins.
    spelling: str = ""
    # The call may have nothing to do with operators, unless a caller shows that it has.
    is_doubtful: bool = False
    # As in `Details`.
    block: str = ""
    refusal: str | None = None

    @property
    def subject(self) -> Hashable:
        return self.text, self.spelling


class Declarations(TorchSearch):
    """What the search for declarations remembers between one call and the next."""

    def __init__(self, project: Project, known: Knowledge, wrappers: Sequence[Wrapper]) -> None:
        super().__init__(project, known, wrappers)
        # Why torch refuses each of these schemas, until the declaration that has it is recorded.
        self.refusals: dict[Value, str] = {}
        # Whether the declaration in hand may replace an earlier one, as `custom_op` does.
        self.may_replace = False


def declare(search: Declarations, namespace: Value, schema: Value, tags: Value) -> None:
    """`schema` starts with the operator's name, with or without a namespace."""
    machine = search.machine
    for text in machine.each_option(_forms_of(machine, schema)):
        if isinstance(text, str) and "(" not in text and len(machine.calls) > 1:
            # A wrapper that takes a schema or a name tries the one and falls back on the other.
            continue
        if "::" in known_start(text).partition("(")[0]:
            _declare_one(search, None, text, tags)
            continue
        for option in machine.each_option(namespace):
            if isinstance(option, str):
                _declare_one(search, option, text, tags)
            else:
                record_unresolved(search, "its library's namespace is not known", [option, text])


def _declare_one(search: Declarations, namespace: str | None, text: Value, tags: Value) -> None:
    """`namespace` is None where the text has its own."""
    machine = search.machine
    prefix = "" if namespace is None else f"{namespace}::"
    if not isinstance(text, str):
        start = NAME_AND_BRACKET.match(known_start(text))
        name = prefix + start[1] if start else ""
        record_unresolved(search, inference.obstacle(text), [namespace, text], name=name, tags=tags)
        return
    machine.spend(len(text) // 64)
    computed = [machine.stood_for.get(stand_in) for stand_in in defaults.stand_ins(text).values()]
    sighting = DeclarationSighting(
        calls=machine.calls,
        text=prefix + text.strip(),
        tags=inference.read_tags(machine, tags),
        spelling=spelling.spell_thoroughly(machine, computed) if computed and not machine.reads_as_earlier else "",
        refusal=search.refusals.pop(text[text.find("(") :], None),
    )
    _record(search, sighting)


def _record(search: Declarations, sighting: DeclarationSighting) -> None:
    machine = search.machine
    if machine.is_isolated or machine.reads_as_earlier:
        search.record(sighting)
        return
    circumstances = circumstances_of(machine)
    if not circumstances.is_possible:
        return
    sighting.condition = circumstances.condition
    if not circumstances.is_exact or _may_be_meant_to_fail(machine):
        sighting.refusal = None
    elif not search.may_replace:
        sighting.block = f"{_block(search)}:{circumstances.calling_tests}"
    search.record(sighting)


def _may_be_meant_to_fail(machine: Machine) -> bool:
    """Tests declare what torch refuses, and take a library down to declare its operators again."""
    return any(machine.source(site.path).text.contains_any(_SIGNS_OF_A_TEST) for site in machine.calls)


def _block(search: Declarations) -> str:
    """Names one run of a file's top level, or of one function, in which no new `Library` replaces an old one."""
    machine = search.machine
    function = machine.entry_function
    return f"{machine.path}:{function.node.lineno if function else 0}:{search.libraries_made}"


def _forms_of(machine: Machine, schema: Value) -> Value:
    """A schema that is built from a signature has one true form, so several forms mean that none is known."""
    schema = machine.force(schema)
    forms = options(schema)
    function = machine.inspected.get(machine.calls[:1])
    if function is None or (len(forms) == 1 and isinstance(forms[0], str)):
        return schema
    whole = blurred(forms)
    if NAME_AND_BRACKET.match(whole.prefix):
        return unknown("+", whole, function, prefix=whole.prefix)
    return schema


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
    if entry and len(machine.calls) <= (1 if is_doubtful else LAYERS_OF_WRAPPERS):
        # A method's class may leave a placeholder for subclasses to fill.
        is_placeholder = entry.owner is not None and parts[-1] is None
        if is_placeholder or any_from_caller(parts):
            needs_caller = site_of(entry)
    sighting = DeclarationSighting(
        calls=machine.calls,
        needs_caller=needs_caller,
        text=name,
        reason=reason,
        spelling=spelling.spell_thoroughly(machine, parts),
        tags=inference.read_tags(machine, tags),
        is_doubtful=is_doubtful,
        refusal=_refusal_in(search, parts[-1]),
    )
    _record(search, sighting)


def _refusal_in(search: Declarations, schema: Value) -> str | None:
    if not search.refusals:
        return None
    inferred = next((part for part in inference.unknown_parts(schema) if part in search.refusals), None)
    return search.refusals.pop(inferred, None)


def record_lost_trail(search: Declarations, reason: str, parts: Sequence[Value]) -> None:
    """Record a place past which declarations cannot be followed, whoever the caller is."""
    machine = search.machine
    text = spelling.spell_thoroughly(machine, parts)
    _record(search, DeclarationSighting(calls=machine.calls, reason=reason, spelling=text))
