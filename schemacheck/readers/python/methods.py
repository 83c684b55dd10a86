"""The methods of strings, lists and dicts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from schemacheck.readers.python import names, operations
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    MISSING,
    Arguments,
    Items,
    Table,
    Unknown,
    Value,
    either,
    items,
    unknown,
)

_STRING_METHODS = {
    *("capitalize", "lower", "title", "upper", "replace", "strip", "lstrip", "rstrip", "removeprefix", "removesuffix"),
    *("split", "rsplit", "splitlines", "partition", "rpartition"),
    *("count", "find", "rfind", "index", "startswith", "endswith", "isdigit"),
}
KEEP_TEXT = {*_STRING_METHODS, "format", "join", "sub", "substitute", "items", "keys", "values", "get", "pop", "copy"}


def call(machine: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    if isinstance(receiver, str) and arguments.rest is None:
        return _string_method(machine, receiver, name, arguments)
    if isinstance(receiver, Unknown) and receiver.prefix and arguments.rest is None and not arguments.keywords:
        return _on_known_start(receiver, name, arguments.positional)
    if not isinstance(receiver, Items | Table):
        return MISSING
    result = MISSING
    if arguments.rest is None and isinstance(receiver, Items):
        result = _list_method(machine, receiver, name, arguments)
    elif arguments.rest is None and isinstance(receiver, Table):
        result = _dict_method(machine, receiver, name, arguments)
    if result is MISSING and name not in ("get", "index", "count"):
        result = receiver.rest = unknown(name, receiver.rest, *arguments.spelt())
    return result


def _string_method(machine: Machine, text: str, name: str, arguments: Arguments) -> Value:
    count = len(arguments.positional)

    def formatted(*values: Value) -> Value:
        shown = [operations.shown(value) for value in values]
        keywords = dict(zip(arguments.keywords, shown[count:], strict=True))
        return operations.fill(machine, text, values, lambda: text.format(*shown[:count], **keywords))

    def joined(*values: Value) -> Value:
        return operations.concatenate(machine, *[part for value in values for part in (text, value)][1:])

    if name == "format":
        return operations.each(machine, formatted, *arguments.all())
    if name == "join" and count == 1:
        members = operations.members(machine, arguments.positional[0])
        machine.spend(len(members.values))
        return operations.each(machine, joined, *members.values) if members.exact else unknown("join", text, members)
    if name in ("split", "rsplit"):
        arguments = Arguments([arguments.get(0, "sep", None), arguments.get(1, "maxsplit", -1)])
    if name in _STRING_METHODS and not arguments.keywords:
        return operations.each(machine, partial(apply, machine, getattr(str, name)), text, *arguments.positional)
    return MISSING


def _on_known_start(text: Unknown, name: str, given: list[Value]) -> Value:
    """Trimming a schema, or cutting it in two, keeps its start, and so the operator's name."""
    if name in ("strip", "lstrip", "rstrip") and not given:
        return unknown(name, text, prefix=getattr(text.prefix, name)())
    mark = given[0] if given else None
    if not (isinstance(mark, str) and mark and (name, given[1:]) in (("split", [1]), ("partition", []))):
        return MISSING
    head, tail = unknown("before", text, mark, prefix=text.prefix.partition(mark[0])[0]), unknown("after", text, mark)
    return items("tuple", [head, tail] if name == "split" else [head, mark, tail])


def apply(machine: Machine, function: Callable[..., Value], *values: Value) -> Value:
    """The real `function`, when all its arguments are constants."""
    if all(map(operations.is_constant, values)):
        texts = [value for value in values if isinstance(value, str)]
        if (
            function is str.replace
            and len(texts) == 3
            and texts[0].count(texts[1]) * len(texts[2]) > operations.LONGEST
        ):
            return operations.too_long()
        try:
            result = function(*values)
        except (TypeError, ValueError, AttributeError, ArithmeticError):
            result = MISSING
        if isinstance(result, str):
            return operations.finished(machine, result, function.__name__, values)
        if isinstance(result, list | tuple | range):
            return _listed(machine, result[: operations.LONGEST + 1])
        if operations.is_constant(result):
            return result
    return unknown(function.__name__, *values)


def _listed(machine: Machine, values: list[Value] | tuple[Value, ...] | range) -> Value:
    if len(values) > operations.LONGEST:
        return operations.too_long()
    machine.spend(len(values) // 64)
    return Items("list", list(values), doubt=machine.doubt)


def _list_method(machine: Machine, target: Items, name: str, arguments: Arguments) -> Value:
    if name == "copy":
        return operations.collect(machine, target.kind, [target])
    first = arguments.get(0, "")
    if name in ("append", "add") and first is not MISSING:
        operations.extend(machine, target, items("list", [first]))
    elif name in ("extend", "update") and first is not MISSING:
        operations.extend(machine, target, first)
    elif name == "insert" and isinstance(first, int) and len(arguments.positional) == 2:
        machine.change(target, arguments.positional[1])
        index = min(first, len(target.values)) if first >= 0 else max(first, -len(target.values))
        target.values.insert(index, arguments.positional[1])
    else:
        return MISSING
    return None


def _dict_method(machine: Machine, table: Table, name: str, arguments: Arguments) -> Value:
    if name == "copy":
        return operations.merge(machine, Table({}, doubt=machine.doubt), [table])
    if name in ("keys", "values", "items"):
        pairs = table.entries.items()
        rows = (
            key if name == "keys" else one if name == "values" else items("tuple", [key, one]) for key, one in pairs
        )
        return derived(machine, rows, [operations.members(machine, table)])
    if name == "update":
        operations.merge(machine, table, [*arguments.positional, Table(dict(arguments.keywords.items()))])
        return None
    key, default = names.force(machine, arguments.get(0, "")), arguments.get(1, "", None)
    if name not in ("get", "pop", "setdefault") or not operations.is_constant(key) or table.rest:
        return MISSING
    value = table.entries.get(key, default)
    if name == "setdefault":
        operations.put(machine, table, key, value)
    elif name == "pop":
        machine.change(table)
        if table.exact:
            table.entries.pop(key, None)
    return value if table.exact else either([value, default])


def derived(machine: Machine, rows: Iterable[Value], origins: Iterable[Items]) -> Items:
    result = Items("list", [], doubt=machine.doubt)
    for row in rows:
        machine.change(result, row)
        result.values.append(row)
    for origin in origins:
        operations.inherit(result, origin)
    return result
