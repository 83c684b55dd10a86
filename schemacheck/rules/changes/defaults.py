"""Rules about the default of an argument that both schemas have."""

from __future__ import annotations

from collections.abc import Iterator

from schemacheck.rules.change import Change, format_default
from schemacheck.rules.changes.argument_types import still_accepts
from schemacheck.rules.rule import EVERYONE, Rule, ShownBy
from schemacheck.schema.defaults import items, repeated, same_default
from schemacheck.schema.values import Argument, Default

DEFAULT_CHANGED = Rule(
    id="default-changed",
    summary="An argument has another default.",
    why=(
        "Calls that omit it behave differently. So do saved models that passed the old value, since saving leaves "
        "it out. 1, 1.0 and True are three different defaults."
    ),
    callers=EVERYONE,
    fix="Restore the default, and have callers pass the new value.",
    old="m::f(Tensor x, int k=1) -> Tensor",
    new="m::f(Tensor x, int k=2) -> Tensor",
    shown_by=ShownBy.OMITTING_THE_ARGUMENT,
    field="default",
)

DEFAULT_REMOVED = Rule(
    id="default-removed",
    summary="An argument has lost its default.",
    why=("Calls that omit it fail. So do saved models that passed the old default, since saving leaves it out."),
    callers=EVERYONE,
    fix="Restore the default.",
    old="m::f(Tensor x, int k=1) -> Tensor",
    new="m::f(Tensor x, int k) -> Tensor",
    shown_by=ShownBy.OMITTING_THE_ARGUMENT,
    field="default",
)

RULES = (DEFAULT_CHANGED, DEFAULT_REMOVED)


def default_changes(old: Argument, new: Argument) -> Iterator[Change]:
    if old.default is None or same_default(old.default, new.default):
        return
    was, now = format_default(old.default), format_default(new.default)
    if new.default is None:
        yield Change(DEFAULT_REMOVED, old.name, f"Argument `{old.name}` lost its default, {was}.", old=old, new=new)
        return
    # A default that only follows its argument's new type, as 1 to 1.0 does, is no second cause.
    if not still_accepts(old, new) and _bare_value(old.default) == _bare_value(new.default):
        return
    if was == now:
        was += f" (as {old.default.kind})"
        now += f" (as {new.default.kind})"
    message = f"The default of `{old.name}` changed from {was} to {now}."
    yield Change(DEFAULT_CHANGED, old.name, message, values=new.default, old=old, new=new)


def _bare_value(default: Default) -> object:
    """The value less its kind. A list that holds one value, however often, counts as that value."""
    elements = items(default)
    if len(elements) == 1:
        return elements[0].value
    return (repeated(default) or default).value
