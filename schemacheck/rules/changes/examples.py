"""Finds a call that shows a change: one that the old schema accepts, and the new one refuses or treats differently."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from schemacheck.rules.changes.calls import Call, accepts, bind, calls_passing, make_call, show_call
from schemacheck.rules.changes.samples import Refused, Unsure, Value, sequence
from schemacheck.rules.findings import Change, written
from schemacheck.schema.defaults import items
from schemacheck.schema.printer import show_default
from schemacheck.schema.values import LIST, TUPLE, Argument, Default, Signature

RAISES = "now raises"
_BY_OMISSION = ("required-argument-added", "required-out-added", "default-removed", "default-changed")


def removal_example(name: str, old: Signature) -> str | None:
    return _commented(name, make_call(old), RAISES)


def example(name: str, change: Change, old: Signature, new: Signature) -> str | None:
    """The call, and after it a comment that says what happens to it now."""
    if change.rule == "symint-narrowed" and change.old:
        return _dynamic_size(name, change.old, old)
    for call in _candidates(change, old):
        with suppress(Refused, Unsure):
            if outcome := _outcome(change, call, old, new):
                return _commented(name, call, outcome)
    return None


def _commented(name: str, call: Call, comment: str) -> str | None:
    code = show_call(name, call)
    return code and f"{code}  # {comment}"


def _candidates(change: Change, old: Signature) -> Iterator[Call]:
    if change.rule in ("keyword-inserted", "keywords-reordered"):
        return iter(())
    if change.rule in _BY_OMISSION or change.old is None:
        return iter([make_call(old)] if change.rule in _BY_OMISSION or change.effect else [])
    everything = [make_call(old, len(old.arguments))]
    passing = calls_passing(old, change.old)
    return chain(everything, passing) if change.rule == "arguments-reordered" else chain(passing, everything)


def _outcome(change: Change, call: Call, old: Signature, new: Signature) -> str | None:
    before = bind(old, call)
    try:
        after = bind(new, call)
    except Refused:
        return RAISES
    if change.effect:
        return change.effect
    if change.rule == "default-changed" and change.new is not None and change.new.name not in after:
        was, now = change.old.default if change.old else None, change.new.default
        # The same text can mean another value on another type.
        instead = f" instead of {show_default(was)}" if was and written(was) == written(now) else ""
        return (
            f"now runs with {change.new.name}={show_default(now) if now and instead else written(now)[1:-1]}{instead}"
        )
    if change.old is None or change.rule == "argument-renamed":
        return None
    name = change.old.name
    if name not in after and any(_is_default(a.default, before.get(name)) for a in new.arguments if a.name == name):
        return None
    if name in before and before[name] != after.get(change.new.name if change.new else name):
        return f"the kernel now gets another value for {name}"
    if change.rule == "argument-removed" and name in before:
        return f"the kernel now gets this {name} as another argument"
    return None


def _is_default(default: Default | None, received: object) -> bool:
    """Whether a value that no longer arrives may be just what the default supplies in its place."""
    if default is None:
        return False
    if not isinstance(received, tuple):
        return str(default.value) in str(received)
    if isinstance(received[1], tuple):
        return len(items(default)) == len(received[1]) and all(map(_is_default, items(default), received[1]))
    return bool(received[1] == default.value)


def _dynamic_size(name: str, argument: Argument, old: Signature) -> str | None:
    size = Value("int", "x.size(0)")

    def dynamic(value: Value) -> Value:
        if value.kind in (LIST, TUPLE):
            return sequence(value.kind, [dynamic(item) for item in value.items])
        if value.kind == "Dict":
            return value._replace(code=f"{{{dynamic(value.items[0]).code}: {dynamic(value.items[1]).code}}}")
        return size if value.kind == "int" else value

    index = old.arguments.index(argument)
    for call in calls_passing(old, argument):
        value = dict(call.keywords).get(argument.name) or call.positional[index]
        if dynamic(value) != value and accepts(old, call) is not False:
            shown = make_call(old, index + 1 if argument.default is None else 0, {index: dynamic(value)})
            return _commented(name, shown, "no longer exports when that size of x is dynamic")
    return None
