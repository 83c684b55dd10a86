"""Recording a declaration, and telling whether a call that cannot be followed may be one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python import calls, evidence, inference, names, operations, spelling, torch_api
from schemacheck.readers.python.machine import Declaration, Machine
from schemacheck.readers.python.values import (
    MISSING,
    Arguments,
    Choice,
    Class,
    Container,
    Function,
    Imported,
    Instance,
    Items,
    Partial,
    Table,
    Unknown,
    Value,
    blurred,
    from_caller,
    options,
    unknown,
)

_NAME = re.compile(r"\s*((?:\w+::)?\w+(?:\.\w+)?)\s*\(")
_QUALIFIED = re.compile(r"\w+::\w+(?:\.\w+)?")
_NOT_A_LIBRARY = re.compile(r"jit|Script|CompilationUnit|tornado|\bcu\b|options")
# Callers further out than this are ordinary code that passes on run-time data, so the search for them stops.
_LAYERS_OF_WRAPPERS = 4
_INSPECTORS = ("builtins", "inspect", "logging", "unittest", "mock")


def declare(machine: Machine, namespace: Value, schema: Value, tags: Value) -> None:
    """`schema` starts with the operator's name, with or without a namespace."""
    for text in _alternatives(machine, schema):
        start = text if isinstance(text, str) else text.prefix if isinstance(text, Unknown) else ""
        if isinstance(text, str) and "(" not in text and len(machine.calls) > 1:
            # A wrapper that takes a schema or a name tries the one and falls back on the other.
            continue
        qualified = "::" in start.partition("(")[0]
        for space in (None,) if qualified else options(names.force(machine, namespace)):
            front = "" if qualified else f"{space}::" if isinstance(space, str) else None
            if front is None:
                unresolved(machine, "its library's namespace is not known", [space, text])
            elif isinstance(text, str):
                machine.spend(len(text) // 64)
                machine.record(Declaration(machine.calls, front + text.strip(), inference.tag_names(machine, tags)))
            else:
                name = _NAME.match(start)
                unresolved(machine, inference.obstacle(text), [space, text], front + name[1] if name else "", tags)


def _alternatives(machine: Machine, schema: Value) -> Sequence[Value]:
    """A schema that is built from a signature has one true form, so several forms mean that none is known."""
    found = options(names.force(machine, schema))
    function = machine.inspected.get(machine.calls[:1])
    if function is None or (len(found) == 1 and isinstance(found[0], str)):
        return found
    whole = blurred(found)
    return [unknown("+", whole, function, prefix=whole.prefix)] if _NAME.match(whole.prefix) else found


def declare_named(machine: Machine, namespace: Value, name: Value, schema: Value, tags: Value) -> None:
    """`schema` starts at the bracket, so the operator's name is known even when none of the schema is."""

    def joined(first: Value, second: Value) -> Value:
        if isinstance(first, str) and not isinstance(second, str):
            return unknown("+", first, second, prefix=f"{first}(")
        return operations.concatenate(machine, first, second)

    declare(machine, namespace, operations.each(machine, joined, name, schema), tags)


def unresolved(
    machine: Machine, reason: str, parts: Sequence[Value], name: str = "", tags: Value = None, doubtful: bool = False
) -> None:
    """Record a declaration that is not known because one of its `parts` is not."""
    entry = machine.entry
    # A method's class may leave a placeholder for subclasses to fill.
    open_ended = any(map(from_caller, parts)) or (entry is not None and entry.owner is not None and parts[-1] is None)
    asks_caller = open_ended and len(machine.calls) <= (1 if doubtful else _LAYERS_OF_WRAPPERS)
    spelt = spelling.spell(machine, parts)
    needs_caller = entry.node if entry and asks_caller else None
    machine.record(
        Declaration(machine.calls, name, inference.tag_names(machine, tags), reason, spelt, needs_caller, doubtful)
    )


def lost(machine: Machine, reason: str, parts: Sequence[Value]) -> None:
    """Record a place past which declarations cannot be followed, whoever the caller is."""
    machine.record(Declaration(machine.calls, "", reason=reason, spelling=spelling.spell(machine, parts)))


def configured(machine: Machine, callee: Value) -> Wrapper | None:
    if machine.wrappers and not (isinstance(callee, Imported) and torch_api.declares(callee)):
        name = calls.name_of(callee)
        for wrapper in machine.wrappers:
            if wrapper.function.rpartition(".")[2] == name and _lives_at(callee, wrapper.function):
                return wrapper
    return None


def _lives_at(callee: Value, dotted: str) -> bool:
    """A package may export a function from a deeper module, so one name in common is enough."""
    if isinstance(callee, Imported) and not callee.module.startswith("/") and "." in dotted:
        return not set(dotted.split(".")[:-1]).isdisjoint(callee.dotted.split(".")[:-1])
    return not (isinstance(callee, Unknown) and any(isinstance(part, str | Container) for part in callee.parts))


def call_wrapper(machine: Machine, wrapper: Wrapper, callee: Value, arguments: Arguments) -> Value:
    if isinstance(arguments.get(0, ""), Instance | Class):
        # The wrapper is a method, and this is its `self`.
        arguments = Arguments(arguments.positional[1:], arguments.keywords, arguments.rest)
    name, function = arguments.get(0, wrapper.name, None), arguments.get(1, wrapper.func, None)
    if function is None and isinstance(name, Function):
        # As a decorator, it gets the function in the first free place.
        name, function = arguments.keywords.get(wrapper.name), name
    if function is None and arguments.rest is None:
        return Partial(callee, arguments)
    if name is None:
        name = torch_api.given(arguments, None, wrapper.name, names.attribute(machine, function, "__name__"))
    namespace: Value = wrapper.namespace
    for library in (names.force(machine, value) for value in arguments.keywords.values()):
        if isinstance(library, Instance) and "ns" in library.attributes:
            namespace = library.attributes["ns"]
    tags = arguments.get(None, "tags", None)
    mutates = torch_api.given(arguments, 2, wrapper.mutates)
    declare_named(machine, namespace, name, inference.infer(machine, function, mutates, tags), tags)
    return function


def can_declare(machine: Machine, value: Value, depth: int = 3) -> bool:
    """Whether calling the value, or a method of it, may declare an operator. No other file is read to tell."""
    if isinstance(value, Function):
        return value.node in machine.declarers or configured(machine, value) is not None
    if isinstance(value, Imported):
        is_wrapper = calls.name_of(value) in machine.declarer_names
        return torch_api.declares(value) or (is_wrapper and bool(machine.project.places(value.module, value.importer)))
    if isinstance(value, Instance):
        return can_declare(machine, value.of, depth)
    if isinstance(value, Class):
        return value.node in machine.declarers or (depth > 0 and _any(machine, value.bases, depth))
    if isinstance(value, Partial):
        return depth > 0 and _any(machine, [value.callee, *value.arguments.all()], depth)
    if isinstance(value, Choice):
        return depth > 0 and _any(machine, value.options, depth)
    return isinstance(value, Unknown) and value.operation == ".define"


def _any(machine: Machine, values: Sequence[Value], depth: int) -> bool:
    return any(can_declare(machine, value, depth - 1) for value in values)


def holds_declarer(machine: Machine, value: Value) -> bool:
    members = (
        value.values if isinstance(value, Items) else value.entries.values() if isinstance(value, Table) else [value]
    )
    machine.spend(len(members) // 16)
    return any(can_declare(machine, member) for member in members)


def suspect(machine: Machine, callee: Value, arguments: Arguments) -> None:
    """Record a call that cannot be followed, if it looks like a declaration or is handed the means to make one."""
    name = calls.name_of(callee)
    parts = [callee, *arguments.spelt()]
    if name == "define":
        _suspect_define(machine, callee, arguments)
    elif name == "direct_register_custom_op" or ("mutates_args" in arguments.keywords and name != "infer_schema"):
        _suspect_wrapper(machine, name, arguments)
    elif name in ("custom_op", "triton_op") or name in machine.declarer_names or name in machine.declaring_methods:
        if any(_names_an_operator(names.force(machine, value)) for value in arguments.all()):
            _suspect_wrapper(machine, name, arguments)
    elif isinstance(callee, Imported) and callee.dotted in ("builtins.exec", "builtins.eval"):
        if re.search(r"\.define\(|(custom|triton)_op\(", str(operations.shown(arguments.get(0, "")))):
            lost(machine, f"it is inside a string that is given to {name}", parts)
    elif _is_picked_from_declarers(machine, callee):
        lost(machine, "which function declares it is chosen when the code runs", parts)
    elif not (isinstance(callee, Imported) and callee.module.partition(".")[0] in _INSPECTORS):
        handed = [value for value in arguments.all() if not isinstance(value, Instance | Class)]
        if _any(machine, [value for value in handed if value is not machine.decorated], 3):
            lost(machine, "a function that declares operators is handed to code that is not followed", parts)


def _is_picked_from_declarers(machine: Machine, callee: Value) -> bool:
    """Whether a callee is `table[key]`, `table.get(key)` or the like, for a table that holds a way to declare."""
    origin = callee
    for _ in range(3):
        origin = origin.parts[0] if isinstance(origin, Unknown) and origin.parts else origin
    picked = isinstance(callee, Unknown) and not callee.operation.startswith(".")
    return picked and isinstance(origin, Container) and holds_declarer(machine, origin)


def _names_an_operator(value: Value) -> bool:
    return isinstance(value, str) and bool(_QUALIFIED.fullmatch(value) or (_NAME.match(value) and "->" in value))


def _suspect_wrapper(machine: Machine, wrapper: str, arguments: Arguments) -> None:
    first = names.force(machine, arguments.get(0, "op_name", arguments.keywords.get("name")))
    name = first if isinstance(first, str) and _QUALIFIED.fullmatch(first) else ""
    reason = f"it is declared through {wrapper}, which cannot be followed; name it as a wrapper in the configuration"
    unresolved(machine, reason, [wrapper, machine.decorated, *arguments.spelt()], name)


def _suspect_define(machine: Machine, callee: Value, arguments: Arguments) -> None:
    receiver = callee.parts[0] if isinstance(callee, Unknown) and callee.parts else callee
    namespace = unknown(".ns", receiver)
    for text in options(names.force(machine, torch_api.given(arguments, 0, "schema", MISSING))):
        second = names.force(machine, arguments.get(1, "schema", None))
        start = text if isinstance(text, str) else text.prefix if isinstance(text, Unknown) else ""
        if _QUALIFIED.fullmatch(start) and second is not None:
            declare_named(machine, None, text, second, arguments.get(None, "tags", None))
        elif _NAME.match(start) and ("->" in start or not isinstance(text, str)):
            declare(machine, namespace, text, arguments.get(None, "tags", None))
        elif isinstance(text, Unknown | Imported) and re.fullmatch(r"\s*[\w:.]*", start):
            spelt = spelling.spell(machine, [receiver])
            if not _NOT_A_LIBRARY.search(spelt):
                path, line, column = machine.calls[-1] if machine.calls else (machine.path, machine.line, 0)
                here = machine.project.text(path)
                # What the file imports says nothing of an object whose class is known.
                files = [] if isinstance(receiver, Instance) else [here, machine.project.text(machine.path)]
                written = f"{spelt} {here.callee(line, column)}"
                plausible = evidence.may_be_library_call(files, written, spelling.spell(machine, [text]))
                unresolved(
                    machine, "neither its library nor its schema is known", [namespace, text], doubtful=not plausible
                )
