"""Calls to an operator: making likely ones, binding one to a schema as `torch.ops` does, and writing it as Python."""

from __future__ import annotations

import keyword
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from schemacheck.rules.changes.samples import Refused, Unsure, Value, convert, samples
from schemacheck.schema.names import split_name
from schemacheck.schema.values import Argument, Signature


class Call(NamedTuple):
    positional: tuple[Value, ...]
    keywords: tuple[tuple[str, Value], ...]


def _values(signature: Signature, index: int) -> list[Value]:
    argument = signature.arguments[index]
    return samples(argument.type, argument.name, index + 1)


def make_call(signature: Signature, by_position: int = 0, chosen: dict[int, Value] | None = None) -> Call:
    """Passes the required arguments, the `chosen` values, and at least the first `by_position` without their names."""
    chosen = chosen or {}
    positional, keywords = [], []
    named = False
    for index, argument in enumerate(signature.arguments):
        wanted = index in chosen or argument.default is None or (index < by_position and not argument.keyword_only)
        named = named or argument.keyword_only or not wanted or (index in chosen and index >= by_position)
        if wanted:
            value = chosen.get(index) or _values(signature, index)[0]
            if named:
                keywords.append((argument.name, value))
            else:
                positional.append(value)
    return Call(tuple(positional), tuple(keywords))


def calls_passing(signature: Signature, argument: Argument) -> Iterator[Call]:
    """Calls that pass each sample value of one argument, by position and by name."""
    index = next(i for i, candidate in enumerate(signature.arguments) if candidate is argument)
    values = _values(signature, index)
    natural = index + 1 if argument.default is None else 0
    for by_position in dict.fromkeys((natural, 0, index + 1, len(signature.arguments))):
        yield from (make_call(signature, by_position, {index: value}) for value in values)


def bind(signature: Signature, call: Call) -> dict[str, Hashable]:
    """What the kernel gets for each argument that the call passes. Raises `Refused` or `Unsure`."""
    given = dict(call.keywords)
    if len(call.positional) + len(given) > len(signature.arguments):
        raise Refused
    passed: list[tuple[Argument, Value]] = []
    for index, argument in enumerate(signature.arguments):
        if index < len(call.positional):
            if argument.keyword_only:
                raise Refused
            passed.append((argument, call.positional[index]))
        elif argument.name in given:
            passed.append((argument, given[argument.name]))
        elif argument.default is None:
            raise Refused
    if len(passed) != len(call.positional) + len(call.keywords):
        raise Refused
    bound, unsure = {}, False
    for argument, value in passed:
        try:
            bound[argument.name] = convert(argument.type, value)
        except Unsure:
            unsure = True  # a later argument may still be refused for certain
    if unsure or len({argument.name for argument in signature.arguments}) < len(signature.arguments):
        raise Unsure
    return bound


def accepts(signature: Signature, call: Call) -> bool | None:
    """None where it is not known."""
    try:
        bind(signature, call)
    except Refused:
        return False
    except Unsure:
        return None
    return True


def show_call(name: str, call: Call, exact: bool = True) -> str | None:
    """The call as Python. `exact` names the overload. None for an operator that Python cannot reach."""
    namespace, base, overload = split_name(name)
    parts = [value.code for value in call.positional]
    parts += [f"{key}={value.code}" for key, value in call.keywords if not keyword.iskeyword(key)]
    parts += [f'**{{"{key}": {value.code}}}' for key, value in call.keywords if keyword.iskeyword(key)]
    if "." in namespace and call.positional:
        target, path = parts.pop(0), [base]
    elif namespace and "." not in namespace:
        target, path = "torch.ops", [namespace, base, *([overload or "default"] if exact else [])]
    else:
        return None
    for step in path:
        target = f'getattr({target}, "{step}")' if keyword.iskeyword(step) else f"{target}.{step}"
    return f"{target}({', '.join(parts)})"
