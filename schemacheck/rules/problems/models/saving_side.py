"""The schemas that a model was saved with. A model leaves defaults out, so only these show that one has changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import attrs
from msgspec.structs import replace

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.library.uses.models import ModelUse
from schemacheck.rules.problems.faults import Judgement
from schemacheck.rules.problems.models.misfits import Misfit, differs
from schemacheck.rules.problems.subject import Subject
from schemacheck.schema.defaults import same_default
from schemacheck.schema.values import Argument, Default, Signature

Check = Callable[[Any, Sequence[Declaration], Subject], Judgement]

_NUMBERS = ("bool", "int", "float", "complex")
_MAY_BE_NEWER = "That holds only if the model was saved before the schema changed, and the baseline lacks this file."


def baseline_signatures(use: ModelUse, subject: Subject) -> list[Signature]:
    """Every overload of the operator, from the first earlier side that has it. One that has the model too is best."""
    for side in _sides_having(use, subject) or subject.earlier:
        if declarations := subject.overloads_of(side).of_family(use.op):
            signatures = [one.known_signature for one in declarations]
            return [signature for signature in signatures if signature is not None]
    return []


def _sides_having(use: ModelUse, subject: Subject) -> Sequence[Side]:
    now = {one.text for one in subject.declared.of_family(use.op)}
    has_changed = any(one.text not in now for one in subject.declared_earlier.of_family(use.op))
    # Asking means reading the models of each revision, and the answer matters only for a changed operator.
    if has_changed and subject.sides_having_model is not None:
        return subject.sides_having_model(use.digest)
    return subject.earlier


def doubting_new_models(check: Check) -> Check:
    """A model that a change adds or saves again may date from either schema. What rests on the old one only warns."""

    def checked(use: Any, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
        judgement = check(use, declarations, subject)
        if not judgement.faults or not subject.earlier or _sides_having(use, subject):
            return judgement
        certain = {fault.cause for fault in check(use, declarations, attrs.evolve(subject, earlier=())).faults}
        faults = []
        for fault in judgement.faults:
            if fault.cause not in certain:
                fault = replace(fault, certain=False, message=f"{fault.message} {_MAY_BE_NEWER}")
            faults.append(fault)
        return Judgement(tuple(faults))

    return checked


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
