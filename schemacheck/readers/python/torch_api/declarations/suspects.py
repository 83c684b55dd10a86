"""Calls that cannot be followed. One is recorded if it looks like a declaration or is handed the means to make one."""

from __future__ import annotations

import re

from schemacheck.readers.python.interpreter import spelling
from schemacheck.readers.python.interpreter.machine import Site
from schemacheck.readers.python.interpreter.operations import strings
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Choice,
    Class,
    Container,
    Function,
    Imported,
    Instance,
    Partial,
    Unknown,
    Value,
    held_by,
    known_start,
    name_of,
    unknown,
)
from schemacheck.readers.python.torch_api.declarations import evidence, recording
from schemacheck.readers.python.torch_api.declarations.recording import NAME_AND_BRACKET, Declarations
from schemacheck.readers.python.torch_api.names import dotted_name, is_declaring

_QUALIFIED_NAME = re.compile(r"\w+::\w+(?:\.\w+)?")
_START_OF_A_NAME = re.compile(r"\s*[\w:.]*")
_DECLARING_CODE = re.compile(r"\.define\(|(custom|triton)_op\(")
_NOT_A_LIBRARY = re.compile(r"jit|Script|CompilationUnit|tornado|\bcu\b|options")
# These packages look at a function that they are handed, and do not call it.
_INSPECTORS = ("builtins", "inspect", "logging", "unittest", "mock")


def examine(search: Declarations, callee: Value, arguments: Arguments) -> None:
    name = name_of(callee)
    parts = [callee, *arguments.values_and_keywords()]
    # What is recorded here may be no declaration at all.
    search.may_replace = True
    if name == "define":
        _examine_define(search, callee, arguments)
    elif name == "direct_register_custom_op" or ("mutates_args" in arguments.keywords and name != "infer_schema"):
        _record_unknown_wrapper(search, name, arguments)
    elif name in ("custom_op", "triton_op") or _is_named_like_a_wrapper(search, name):
        if any(_names_an_operator(search.machine.force(value)) for value in arguments.values()):
            _examine_namesake(search, callee, arguments)
    elif runs_code(callee):
        if _DECLARING_CODE.search(str(strings.constant_or_hole(arguments.get(0)))):
            recording.record_lost_trail(search, f"it is inside a string that is given to {name}", parts)
    elif _is_picked_from_wrappers(search, callee):
        recording.record_lost_trail(search, "which function declares it is chosen when the code runs", parts)
    elif _is_handed_a_wrapper(search, callee, arguments):
        reason = "a function that declares operators is handed to code that is not followed"
        recording.record_lost_trail(search, reason, parts)


def runs_code(callee: Value) -> bool:
    return dotted_name(callee) in ("builtins.exec", "builtins.eval")


def _is_named_like_a_wrapper(search: Declarations, name: str) -> bool:
    if search.machine.reads_as_earlier:
        return search.is_wrapper_name(name) or search.is_wrapper_method(name)
    return search.is_declaring_name(name)


def _examine_namesake(search: Declarations, callee: Value, arguments: Arguments) -> None:
    """A call that is given an operator's name, and whose callee is named like a function that declares."""
    name = name_of(callee)
    if name in ("custom_op", "triton_op") or search.machine.reads_as_earlier:
        _record_unknown_wrapper(search, name, arguments)
    elif not dotted_name(callee).startswith("torch."):
        # It may be another function of that name, so no operator is taken to exist.
        reason = f"it may be declared through {name}, which cannot be followed here"
        recording.record_unresolved(search, reason, [name, search.machine.decorated, *arguments.values_and_keywords()])


def _is_picked_from_wrappers(search: Declarations, callee: Value) -> bool:
    """Whether a callee is `table[key]`, `table.get(key)` or the like, for a table that holds a way to declare."""
    if not isinstance(callee, Unknown) or callee.is_attribute:
        return False
    origin: Value = callee
    for _ in range(3):
        if isinstance(origin, Unknown) and origin.parts:
            origin = origin.parts[0]
    if not isinstance(origin, Container) or not search.holds_way_to_api(origin):
        return False
    return search.machine.reads_as_earlier or can_declare(search, origin)


def _is_handed_a_wrapper(search: Declarations, callee: Value, arguments: Arguments) -> bool:
    if isinstance(callee, Imported) and callee.module.partition(".")[0] in _INSPECTORS:
        return False
    for value in arguments.values():
        if isinstance(value, (Instance, Class)) or value is search.machine.decorated:
            continue
        if search.leads_to_api(value, depth=2) and (search.machine.reads_as_earlier or can_declare(search, value)):
            return True
    return False


def can_declare(search: Declarations, value: Value) -> bool:
    """Whether calling the value itself declares. Sharing a wrapper's name, or having come from one, is not enough."""
    value = search.machine.force(value)
    if isinstance(value, Instance):
        value = search.machine.attribute(value, "__call__")
    if isinstance(value, Choice):
        return any(can_declare(search, option) for option in value.options)
    if isinstance(value, Container):
        leading = [one for one in held_by(value) if not isinstance(one, Container) and search.leads_to_api(one)]
        return any(isinstance(one, Instance) or can_declare(search, one) for one in leading)
    if isinstance(value, Partial):
        functions = [one for one in value.arguments.values() if not isinstance(one, (Instance, Class))]
        return any(can_declare(search, one) for one in (value.callee, *functions))
    if isinstance(value, (Function, Class)) and search.is_declaring_wrapper(value):
        return True
    return is_declaring(value) or search.is_configured_wrapper(value)


def _names_an_operator(value: Value) -> bool:
    if not isinstance(value, str):
        return False
    return bool(_QUALIFIED_NAME.fullmatch(value) or (NAME_AND_BRACKET.match(value) and "->" in value))


def _record_unknown_wrapper(search: Declarations, wrapper: str, arguments: Arguments) -> None:
    first = search.machine.force(arguments.get(0, "op_name", arguments.keywords.get("name")))
    name = first if isinstance(first, str) and _QUALIFIED_NAME.fullmatch(first) else ""
    reason = f"it is declared through {wrapper}, which cannot be followed; name it as a wrapper in the configuration"
    parts = [wrapper, search.machine.decorated, *arguments.values_and_keywords()]
    recording.record_unresolved(search, reason, parts, name=name)


def _examine_define(search: Declarations, callee: Value, arguments: Arguments) -> None:
    """`something.define(...)`, where that something is not known to be a library."""
    machine = search.machine
    receiver = callee.parts[0] if isinstance(callee, Unknown) and callee.parts else callee
    namespace = unknown(".ns", receiver)
    tags = arguments.keywords.get("tags")
    for text in machine.each_option(arguments.get_or_unknown(0, "schema", MISSING)):
        second = machine.force(arguments.get(1, "schema", None))
        start = known_start(text)
        if _QUALIFIED_NAME.fullmatch(start) and second is not None:
            recording.declare_named(search, None, text, second, tags)
        elif NAME_AND_BRACKET.match(start) and ("->" in start or not isinstance(text, str)):
            recording.declare(search, namespace, text, tags)
        elif isinstance(text, (Unknown, Imported)) and _START_OF_A_NAME.fullmatch(start):
            _examine_unknown_define(search, receiver, namespace, text)


def _examine_unknown_define(search: Declarations, receiver: Value, namespace: Value, text: Value) -> None:
    """Neither the receiver nor the text is known, so their names and the file's imports must decide."""
    machine = search.machine
    receiver_spelling = spelling.spell(machine, [receiver])
    if _NOT_A_LIBRARY.search(receiver_spelling):
        return
    site = machine.calls[-1] if machine.calls else Site(machine.path, machine.line, 0)
    file = machine.project.text(site.path)
    # What the file imports says nothing of an object whose class is known.
    files = [] if isinstance(receiver, Instance) else [file, machine.project.text(machine.path)]
    receiver_words = f"{receiver_spelling} {file.callee_at(site.line, site.column)}"
    is_plausible = evidence.may_be_library_call(files, receiver_words, spelling.spell(machine, [text]))
    reason = "neither its library nor its schema is known"
    recording.record_unresolved(search, reason, [namespace, text], is_doubtful=not is_plausible)
