"""Rules for one argument that both schemas have: its type and its default."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from schemacheck.rules.findings import Change, typed, written
from schemacheck.schema.defaults import repeated, same_default
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import ENUMS, LIST, Argument, Default, Type

_CONVERTING = ("float", "complex", "Device")
_EFFECTS = {
    "broadcast-lost": "so one number no longer stands for the whole list",
    "symint-narrowed": "so a dynamic size can no longer be passed",
    "enum-changed": "so its old values are refused or misread",
    "enum-reinterpreted": "so the kernel gets its values in another form",
    "conversion-lost": "so its values are no longer converted",
}


def size_of(argument: Argument) -> int | None:
    return argument.type.required.size


def argument_changes(old: Argument, new: Argument) -> Iterator[Change]:
    if old.type == new.type and old.default == new.default:
        return
    retyped = f"Argument `{old.name}` changed from {typed(old)} to {typed(new)}"
    covered, resized = is_subtype(old.type, new.type), size_of(old) != size_of(new)
    if not covered or resized:
        rule = "list-size-changed" if covered else "argument-type-changed"
        yield Change(rule, old.name, f"{retyped}.", new.type, old, new)
    elif subtle := _subtle_rule(old.type, new.type):
        yield Change(subtle, old.name, f"{retyped}, {_EFFECTS[subtle]}.", new.type, old, new)
    if old.default is None or same_default(old.default, new.default):
        return
    if new.default is None:
        message = f"Argument `{old.name}` lost its default, {written(old.default)}."
        yield Change("default-removed", old.name, message, None, old, new)
    # A default that only follows its argument's new type is no second cause.
    elif (covered and not resized) or _plain_value(old.default) != _plain_value(new.default):
        was, now = written(old.default), written(new.default)
        if was == now:
            was, now = f"{was} (as {old.default.kind})", f"{now} (as {new.default.kind})"
        message = f"The default of `{old.name}` changed from {was} to {now}."
        yield Change("default-changed", old.name, message, new.default, old, new)


def _plain_value(default: Default) -> object:
    if isinstance(default.value, tuple) and len(default.value) == 1:
        return default.value[0].value
    return (repeated(default) or default).value


@lru_cache(maxsize=4096)
def _subtle_rule(old: Type, new: Type) -> str | None:
    """The worst of the changes that PyTorch's subtyping cannot see."""
    found = {_leaf_rule(was.name, now.name) for was, now in _leaves(old, new)}
    elements = [part.name for part in old.required.args + new.required.args]
    if old.required.size is not None and elements == ["int", "SymInt"]:
        found.add("broadcast-lost")
    return next((rule for rule in _EFFECTS if rule in found), None)


def _leaf_rule(old: str, new: str) -> str | None:
    if old == new:
        return None
    if old == "SymInt":
        return "symint-narrowed" if new == "int" or new in ENUMS else None
    if old in ENUMS or new in ENUMS:
        return "enum-changed" if old in ENUMS and new in ENUMS else "enum-reinterpreted"
    return "conversion-lost" if old in _CONVERTING else None


def _leaves(old: Type, new: Type) -> Iterator[tuple[Type, Type]]:
    """Each named part of the old type, with the part of the new one that now takes its values."""
    old, new = old.required, new.required
    if old.name == "Union":
        # A union never converted its values, so it has no conversion to lose.
        for member in old.args:
            yield from (leaf for leaf in _leaves(member, new) if leaf[0].name not in _CONVERTING)
    elif new.name == "Union" and old.name in _CONVERTING:
        yield old, new
    elif new.name == "Union":
        yield from _leaves(old, next((member for member in new.args if is_subtype(old, member)), old))
    elif not old.args:
        yield old, new
    else:
        for index, part in enumerate(old.args):
            yield from _leaves(part, new.args[index] if new.name == old.name else new)


def _dispatches(type_: Type) -> bool:
    return (type_.args[0] if type_.name == LIST else type_).required.name == "Tensor"


def dispatch_changes(pairs: list[tuple[Argument, Argument]]) -> Iterator[Change]:
    lost = [(old, new) for old, new in pairs if _dispatches(old.type) and not _dispatches(new.type)]
    sure = (_dispatches(new.type) and old.type.name in ("Tensor", LIST) for old, new in pairs)
    if lost and not any(sure) and is_subtype(lost[0][0].type, lost[0][1].type):
        old, new = lost[0]
        message = f"Argument `{old.name}` changed from {typed(old)} to {typed(new)}, which the dispatcher cannot see."
        effect = "finds no kernel now, unless there is one for every backend"
        yield Change("dispatch-tensor-lost", old.name, message, new.type, old, new, effect)
