"""Finds a call that shows a change: one that the old schema accepts, and the new one refuses or treats differently."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping

from schemacheck.rules.change import Change, spell_default
from schemacheck.rules.changes.calls import calls_passing, make_call, make_full_call, natural_call, show_call, try_call
from schemacheck.rules.changes.defaults import DEFAULT_CHANGED
from schemacheck.rules.changes.layout import ARGUMENT_REMOVED, ARGUMENT_RENAMED
from schemacheck.rules.rule import ShownBy
from schemacheck.schema.binding import Call, Fits, Refused
from schemacheck.schema.call_values import Value, dictionary, sequence
from schemacheck.schema.defaults import items
from schemacheck.schema.names import is_method
from schemacheck.schema.printer import show_default
from schemacheck.schema.values import LIST, TUPLE, Argument, Default, Signature

_RAISES = "now raises"
_DYNAMIC_SIZE = Value("int", "x.size(0)")

# What the kernel gets for each argument that a call passes.
_Received = Mapping[str, Hashable]


def removal_example(name: str, old: Signature) -> str | None:
    if _is_static_method(name, old):
        return None
    return show_call(name, make_call(old), _RAISES)


def example(name: str, change: Change, old: Signature, new: Signature, *, has_cpp_names: bool = False) -> str | None:
    """The call, and after it a comment that says what happens to it now."""
    if _is_static_method(name, old):
        return None
    if change.rule.shown_by is ShownBy.PASSING_A_DYNAMIC_SIZE and change.old:
        return _dynamic_size_example(name, change.old, old)
    for call in _calls_to_try(change, old):
        # Torch does not know the name of a C++ parameter, so that is no keyword.
        if has_cpp_names and call.keywords:
            continue
        if outcome := _describe_outcome(change, call, old, new):
            return show_call(name, call, outcome)
    return None


def _is_static_method(name: str, signature: Signature) -> bool:
    """Only such a method's schema has the class in its name. There is no object to call it on."""
    return is_method(name) and "::" in signature.name


def _calls_to_try(change: Change, old: Signature) -> Iterator[Call]:
    shown_by = change.rule.shown_by
    if shown_by is ShownBy.NO_CALL:
        return
    if shown_by is ShownBy.OMITTING_THE_ARGUMENT:
        yield make_call(old)
    elif change.old is None:
        if change.effect:
            yield make_call(old)
    elif shown_by is ShownBy.PASSING_EVERY_ARGUMENT:
        yield make_full_call(old)
        yield from calls_passing(old, change.old)
    else:
        yield from calls_passing(old, change.old)
        yield make_full_call(old)


def _describe_outcome(change: Change, call: Call, old: Signature, new: Signature) -> str | None:
    """What happens to the call now, or None if it does not certainly show the change."""
    before = try_call(old, call)
    if not isinstance(before, Fits):
        return None
    after = try_call(new, call)
    if isinstance(after, Refused):
        return _RAISES
    if not isinstance(after, Fits):
        return None
    if change.effect:
        return change.effect
    if change.old is None or change.rule is ARGUMENT_RENAMED:
        return None
    if change.rule is DEFAULT_CHANGED and change.new and change.new.name not in after.received:
        return _describe_new_default(change.old, change.new)
    return _describe_other_value(change, change.old.name, before.received, after.received, new)


def _describe_new_default(old: Argument, new: Argument) -> str | None:
    if old.default is None or new.default is None:
        return None
    # The same text can mean another value on another type.
    if spell_default(old.default) == spell_default(new.default):
        return f"now runs with {new.name}={show_default(new.default)} instead of {show_default(old.default)}"
    return f"now runs with {new.name}={spell_default(new.default)}"


def _describe_other_value(change: Change, name: str, before: _Received, after: _Received, new: Signature) -> str | None:
    """For a call that both schemas accept: how the value of the old argument `name` now reaches the kernel."""
    if name not in before:
        return None
    if name not in after:
        defaults = [argument.default for argument in new.arguments if argument.name == name and argument.default]
        if any(_may_equal(default, before[name]) for default in defaults):
            return None
    new_name = change.new.name if change.new else name
    if before[name] != after.get(new_name):
        return f"the kernel now gets another value for {name}"
    if change.rule is ARGUMENT_REMOVED:
        return f"the kernel now gets this {name} as another argument"
    return None


def _may_equal(default: Default, received: object) -> bool:
    """Whether a value that no longer arrives may be just what the default supplies in its place."""
    if not isinstance(received, tuple):
        return str(default.value) in str(received)
    _, content = received
    if isinstance(content, tuple):
        return len(items(default)) == len(content) and all(map(_may_equal, items(default), content))
    return bool(content == default.value)


def _dynamic_size_example(name: str, argument: Argument, old: Signature) -> str | None:
    index = old.arguments.index(argument)
    for call in calls_passing(old, argument):
        value = dict(call.keywords).get(argument.name) or call.positional[index]
        dynamic = _with_dynamic_sizes(value)
        if dynamic != value and not isinstance(try_call(old, call), Refused):
            comment = "no longer exports when that size of x is dynamic"
            return show_call(name, natural_call(old, index, dynamic), comment)
    return None


def _with_dynamic_sizes(value: Value) -> Value:
    """The value with a tensor's size in place of each integer."""
    if value.kind == "int":
        return _DYNAMIC_SIZE
    parts = [_with_dynamic_sizes(item) for item in value.items]
    if value.kind in (LIST, TUPLE):
        return sequence(value.kind, parts)
    if value.kind == "Dict":
        return dictionary(*parts)
    return value
