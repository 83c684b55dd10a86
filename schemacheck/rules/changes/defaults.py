"""Rules about the default of an argument that both schemas have."""

from __future__ import annotations

from collections.abc import Iterator

from schemacheck.rules.change import Change, format_default
from schemacheck.rules.changes.argument_types import still_accepts
from schemacheck.rules.rule import EVERYONE, PROFILES, Rule, ShownBy
from schemacheck.schema.defaults import as_registered, items, repeated, same_default, same_value
from schemacheck.schema.printer import show_default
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
    why="Calls that omit it fail. So do saved models that passed the old default, since saving leaves it out.",
    callers=EVERYONE,
    fix="Restore the default.",
    old="m::f(Tensor x, int k=1) -> Tensor",
    new="m::f(Tensor x, int k) -> Tensor",
    shown_by=ShownBy.OMITTING_THE_ARGUMENT,
    field="default",
)

DEFAULT_MISREAD = Rule(
    id="default-misread",
    summary="Two defaults differ because torch registers one of them otherwise than it is written.",
    why=(
        "Torch's parser reads only the leading decimal digits of a whole number, so it registers `0x1F` as 0 and "
        "`1E-5` as 1. This is an error when the change brings such a spelling, and calls get another value. "
        "It only warns when torch registers what it did before, as when source is compared with its own build. "
        "In the `default` profile, it also only warns when the spelling is corrected."
    ),
    callers=EVERYONE,
    fix="Write the number in decimal, with a lower-case `e` for an exponent and a `j` for an imaginary number.",
    old="m::f(Tensor x, int mask=31) -> Tensor",
    new="m::f(Tensor x, int mask=0x1F) -> Tensor",
    shown_by=ShownBy.OMITTING_THE_ARGUMENT,
    field="default",
)

RULES = (DEFAULT_CHANGED, DEFAULT_REMOVED, DEFAULT_MISREAD)


def default_changes(old: Argument, new: Argument) -> Iterator[Change]:
    if old.default is None:
        return
    if new.default is not None and (misreading := _misreading(old.name, old.default, new.default)):
        yield misreading
        return
    if same_default(old.default, new.default):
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


def _misreading(name: str, old: Default, new: Default) -> Change | None:
    """The change, if the defaults differ because torch misreads one. If not, the other rules say what changed."""
    is_written_alike, is_registered_alike = same_value(old, new), same_default(old, new)
    if is_written_alike and is_registered_alike:
        return None
    was, now = show_default(as_registered(old)), show_default(as_registered(new))
    misread = new if new.misread_as else old
    cause = f"Torch misreads the default of `{name}`: it registers {format_default(misread)} as"
    if is_registered_alike:
        message = f"{cause} {now}, not as {show_default(misread)}. Calls that omit it get {now} on both sides."
        return Change(DEFAULT_MISREAD, name, message, values=new, only_warns_in=PROFILES)
    effect = f"now runs with {name}={now} instead of {was}"
    if new.misread_as:
        message = f"{cause} {now}. Calls that omit it used to get {was}."
        return Change(DEFAULT_MISREAD, name, message, values=new.misread_as, effect=effect)
    if is_written_alike:
        message = f"{cause} {was}. The new spelling corrects that, so calls that omit it now get {now}."
        fix = f"Keep the new spelling, and check that no caller relies on getting {was}."
        return Change(DEFAULT_MISREAD, name, message, values=new, effect=effect, only_warns_in=("default",), fix=fix)
    return None


def _bare_value(default: Default) -> object:
    """The value less its kind. A list that holds one value, however often, counts as that value."""
    elements = items(default)
    if len(elements) == 1:
        return elements[0].value
    return (repeated(default) or default).value
