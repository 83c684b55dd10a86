"""Makes likely calls to an operator, and writes them as Python."""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Mapping

from schemacheck.rules.changes.samples import samples
from schemacheck.schema.binding import Binding, Call, bind
from schemacheck.schema.call_values import Value
from schemacheck.schema.conversion import convert
from schemacheck.schema.names import is_method, split_name
from schemacheck.schema.values import Argument, Signature


def try_call(signature: Signature, call: Call) -> Binding:
    return bind(signature, call, convert)


def _samples_at(signature: Signature, index: int) -> list[Value]:
    argument = signature.arguments[index]
    return samples(argument.type, argument.name, index + 1)


def make_call(signature: Signature, by_position: int = 0, chosen: Mapping[int, Value] | None = None) -> Call:
    """A call that passes the required arguments, the first `by_position` arguments, and the `chosen` values.

    A chosen value is passed by name unless it is among the first `by_position`.
    """
    chosen = chosen or {}
    positional, keywords = [], []
    needs_name = False
    for index, argument in enumerate(signature.arguments):
        is_leading = index < by_position and not argument.keyword_only
        if not (is_leading or index in chosen or argument.default is None):
            # Whatever follows an omitted argument must be named.
            needs_name = True
            continue
        if argument.keyword_only or (index in chosen and not is_leading):
            needs_name = True
        value = chosen.get(index) or _samples_at(signature, index)[0]
        if needs_name:
            keywords.append((argument.name, value))
        else:
            positional.append(value)
    return Call(tuple(positional), tuple(keywords))


def make_full_call(signature: Signature) -> Call:
    """A call that passes every positional argument, and the required keyword-only ones."""
    return make_call(signature, by_position=len(signature.arguments))


def natural_call(signature: Signature, index: int, value: Value) -> Call:
    """A call that passes this value as people would: by position if it is required, and else by name."""
    return make_call(signature, _natural_count(signature, index), {index: value})


def _natural_count(signature: Signature, index: int) -> int:
    return index + 1 if signature.arguments[index].default is None else 0


def calls_passing(signature: Signature, argument: Argument) -> Iterator[Call]:
    """Calls that pass each sample value of one argument, by position and by name. The natural call is first."""
    # By identity, since two arguments can be equal.
    index = next(index for index, candidate in enumerate(signature.arguments) if candidate is argument)
    counts = (_natural_count(signature, index), 0, index + 1, len(signature.arguments))
    for by_position in dict.fromkeys(counts):
        for value in _samples_at(signature, index):
            yield make_call(signature, by_position, {index: value})


def show_call(name: str, call: Call, comment: str, *, names_overload: bool = True) -> str | None:
    """The call as a line of Python, or None if Python cannot reach the operator or write the call."""
    # Two arguments of a schema may have one name, but Python takes each keyword only once.
    if len(dict(call.keywords)) < len(call.keywords):
        return None
    namespace, base, overload = split_name(name)
    arguments = _show_arguments(call)
    if is_method(name) and call.positional:
        target, attributes = arguments.pop(0), [base]
    elif namespace and not is_method(name):
        target, attributes = "torch.ops", [namespace, base]
        if names_overload:
            attributes.append(overload or "default")
    else:
        return None
    for attribute in attributes:
        target = _show_attribute(target, attribute)
    return f"{target}({', '.join(arguments)})  # {comment}"


def _show_arguments(call: Call) -> list[str]:
    positional = [value.code for value in call.positional]
    named = [f"{name}={value.code}" for name, value in call.keywords if not keyword.iskeyword(name)]
    # A schema may name an argument `from`, which Python cannot write before an `=`.
    unpacked = [f'**{{"{name}": {value.code}}}' for name, value in call.keywords if keyword.iskeyword(name)]
    return positional + named + unpacked


def _show_attribute(target: str, attribute: str) -> str:
    if keyword.iskeyword(attribute):
        return f'getattr({target}, "{attribute}")'
    return f"{target}.{attribute}"
