"""The methods of strings, lists and dicts. Each function gives MISSING for a method that is not modelled."""

from __future__ import annotations

from schemacheck.readers.python.files.growth import GROWING_METHODS
from schemacheck.readers.python.interpreter.guards import CERTAIN
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.operations import constants, containers, strings
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Items,
    Table,
    Unknown,
    Value,
    either,
    is_constant,
    items,
    unknown,
)

_STRING_METHODS = {
    *("capitalize", "lower", "title", "upper", "replace", "strip", "lstrip", "rstrip", "removeprefix", "removesuffix"),
    *("split", "rsplit", "splitlines", "partition", "rpartition"),
    *("count", "find", "rfind", "index", "startswith", "endswith", "isdigit"),
}
# The methods whose result is their operands in another shape.
RESHAPING = {*_STRING_METHODS, "format", "join", "sub", "substitute", "items", "keys", "values", "get", "pop", "copy"}
CHANGING = (*GROWING_METHODS, "remove", "clear")
_READING = ("get", "index", "count")


def call(machine: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    result = MISSING
    if arguments.rest is None:
        result = _modelled_method(machine, receiver, name, arguments)
    if result is MISSING and isinstance(receiver, (Items, Table)) and name not in _READING:
        # Any other method may change the container.
        receiver.rest = unknown(name, receiver.rest, *arguments.values_and_keywords())
        return receiver.rest
    return result


def _modelled_method(machine: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    if isinstance(receiver, str):
        return _string_method(machine, receiver, name, arguments)
    if isinstance(receiver, Unknown) and receiver.prefix and not arguments.keywords:
        return _method_on_known_start(receiver, name, arguments.positional)
    if isinstance(receiver, Items):
        return _list_method(machine, receiver, name, arguments)
    if isinstance(receiver, Table):
        return _dict_method(machine, receiver, name, arguments)
    return MISSING


def _string_method(machine: Machine, text: str, name: str, arguments: Arguments) -> Value:
    if name == "format":
        return _format(machine, text, arguments)
    if name == "join" and len(arguments.positional) == 1:
        return _join(machine, text, arguments.positional[0])
    if name in ("split", "rsplit"):
        arguments = Arguments([arguments.get(0, "sep", None), arguments.get(1, "maxsplit", -1)])
    if name in _STRING_METHODS and not arguments.keywords:
        return constants.apply(machine, getattr(str, name), [text, *arguments.positional])
    return MISSING


def _format(machine: Machine, template: str, arguments: Arguments) -> Value:
    count = len(arguments.positional)

    def formatted(*values: Value) -> Value:
        fields = [strings.constant_or_hole(value) for value in values]
        keywords = dict(zip(arguments.keywords, fields[count:], strict=True))
        return strings.fill(machine, template, values, lambda: template.format(*fields[:count], **keywords))

    return for_each_option(machine, formatted, *arguments.values())


def _join(machine: Machine, separator: str, iterable: Value) -> Value:
    def joined(*values: Value) -> Value:
        parts: list[Value] = []
        for value in values:
            parts += [separator, value]
        return strings.concatenate(machine, *parts[1:])

    members = containers.members(machine, iterable)
    machine.spend(len(members.values))
    if not members.exact:
        return unknown("join", separator, members)
    return for_each_option(machine, joined, *members.values)


def _method_on_known_start(text: Unknown, name: str, given: list[Value]) -> Value:
    """Trimming a string, or cutting it in two, keeps its start."""
    if name in ("strip", "lstrip", "rstrip") and not given:
        return unknown(name, text, prefix=getattr(text.prefix, name)())
    if not given or not isinstance(given[0], str) or not given[0]:
        return MISSING
    separator = given[0]
    head = unknown("before", text, separator, prefix=text.prefix.partition(separator[0])[0])
    tail = unknown("after", text, separator)
    if name == "split" and given[1:] == [1]:
        return items("tuple", [head, tail])
    if name == "partition" and len(given) == 1:
        return items("tuple", [head, separator, tail])
    return MISSING


def _list_method(machine: Machine, target: Items, name: str, arguments: Arguments) -> Value:
    if name == "copy":
        return containers.collect(machine, target.kind, [target])
    first = arguments.get(0)
    if name in ("append", "add") and first is not MISSING:
        containers.append(machine, target, first)
    elif name in ("extend", "update") and first is not MISSING:
        containers.extend(machine, target, first)
        if not machine.reads_as_earlier:
            for iterable in arguments.positional[1:]:
                containers.extend(machine, target, iterable)
    elif name == "insert" and isinstance(first, int) and len(arguments.positional) == 2:
        machine.note_change(target, arguments.positional[1])
        size = len(target.values)
        target.values.insert(max(-size, min(first, size)), arguments.positional[1])
    else:
        return MISSING
    return None


def _dict_method(machine: Machine, table: Table, name: str, arguments: Arguments) -> Value:
    if name == "copy":
        return containers.merge(machine, machine.new_table(), [table])
    if name in ("keys", "values", "items"):
        rows = _view(table, name)
        view = containers.derived(machine, rows, [containers.members(machine, table)])
        for key, row in zip(table.entries, rows, strict=True):
            if key in table.guards:
                view.guards[row] = table.guards[key]
        return view
    if name == "update":
        containers.merge(machine, table, [*arguments.positional, Table(dict(arguments.keywords.items()))])
        return None
    key = machine.force(arguments.get(0))
    if name not in ("get", "pop", "setdefault") or not is_constant(key) or table.rest:
        return MISSING
    default = arguments.get(1, default=None)
    value = table.entries.get(key, default)
    if name == "setdefault":
        # A key that was added under a branch may be missing after all.
        if table.guards.get(key, CERTAIN) is not CERTAIN and not machine.reads_as_earlier:
            value = either([value, default])
        containers.put(machine, table, key, value)
    elif name == "pop":
        containers.pop(machine, table, key)
    return value if table.exact else either([value, default])


def _view(table: Table, name: str) -> list[Value]:
    if name == "keys":
        return list(table.entries)
    if name == "values":
        return list(table.entries.values())
    return [items("tuple", pair) for pair in table.entries.items()]
