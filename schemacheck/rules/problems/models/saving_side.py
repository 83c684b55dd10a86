"""The schemas that a model was saved with. A model leaves defaults out, so only these show that one has changed."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from schemacheck.library.uses.models import ModelUse
from schemacheck.rules.problems.models.misfits import Misfit, differs
from schemacheck.rules.problems.subject import Subject
from schemacheck.schema.defaults import same_default
from schemacheck.schema.values import Argument, Default, Signature

_NUMBERS = ("bool", "int", "float", "complex")


def baseline_signatures(use: ModelUse, subject: Subject) -> list[Signature]:
    """Every overload of the operator, from the first baseline that has it."""
    declarations = subject.declared_earlier.of_family(use.op)
    for side in subject.earlier:
        own = [one for one in declarations if one in side.operators.get(one.name, ())]
        if own:
            return [one.signature for one in own if one.text is not None and one.parse_error() is None]
    return []


def counterpart(argument: Argument, new: Signature, old: Signature) -> Argument | None:
    """What an argument of the new schema was in the old: the one of its name, or the one that was renamed to it."""
    for earlier in old.arguments:
        if earlier.name == argument.name:
            return earlier
    new_names = {one.name for one in new.arguments}
    for earlier, later in zip(old.arguments, new.arguments, strict=False):
        if later is argument and earlier.name not in new_names:
            return earlier
    return None


def changed_defaults(
    old: Signature, given_then: Collection[str], new: Signature, given_now: Collection[str]
) -> Iterator[Misfit]:
    """The two collections name the arguments that the call gives a value to, under each schema."""
    for argument in new.arguments:
        if argument.name in given_now or argument.default is None:
            continue
        earlier = counterpart(argument, new, old)
        if earlier is None or earlier.name in given_then or earlier.default is None:
            continue
        if not same_value(earlier.default, argument.default):
            was, now = earlier.default.written, argument.default.written
            clause = f"leaves out `{argument.name}`, whose default was `{was}` when it was saved, and here is `{now}`"
            yield differs(("default", argument.name, argument.default), clause)


def same_value(one: Default, other: Default) -> bool:
    """A default of 1 that becomes 1.0 is a change to the schema, and none to what the model computes."""
    if one.kind in _NUMBERS and other.kind in _NUMBERS:
        return one.value == other.value
    if {one.kind, other.kind} == {"str", "device"}:
        return one.value == other.value
    return same_default(one, other)
