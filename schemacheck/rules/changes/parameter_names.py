"""Lets the rules see the C++ parameters behind a schema that torch infers.

Torch names such arguments `_0`, `_1` and so on, so the schema does not show which parameter is which. With the C++
names in their place, two parameters that change places are found, and a message can say `rows` in place of `_1`.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from schemacheck.rules.change import Change
from schemacheck.rules.changes.alignment import Places, align
from schemacheck.rules.changes.layout import ARGUMENT_INSERTED, REQUIRED_ARGUMENT_ADDED
from schemacheck.schema.inferred import is_numbered, with_parameter_names
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import Argument, Signature


def by_parameter_names(
    old: Signature, old_names: Sequence[str] | None, new: Signature, new_names: Sequence[str] | None
) -> tuple[Signature, Signature]:
    """Both schemas with their C++ names. No caller can see those, so a parameter has one name on both sides."""
    if old_names is None and new_names is None:
        return old, new
    alignment = align(with_parameter_names(old, old_names).arguments, with_parameter_names(new, new_names).arguments)
    olds, news = list(alignment.old), list(alignment.new)
    for places in alignment.kept + alignment.replaced:
        was, now = old.arguments[places.old], new.arguments[places.new]
        if _is_only_renamed(was, now, places):
            # Callers see this change of name, so the rules must see it too.
            olds[places.old], news[places.new] = was, now
        elif is_numbered(was, places.old) or is_numbered(now, places.new):
            name = olds[places.old].name
            if is_numbered(olds[places.old], places.old) or not is_numbered(now, places.new):
                name = news[places.new].name
            olds[places.old], news[places.new] = attrs.evolve(was, name=name), attrs.evolve(now, name=name)
    return attrs.evolve(old, arguments=tuple(olds)), attrs.evolve(new, arguments=tuple(news))


def with_advice_for_cpp(change: Change, *, is_method: bool) -> Change:
    """For a change to an inferred schema. Its author may well have given the new parameter a default, in C++."""
    if change.rule not in (REQUIRED_ARGUMENT_ADDED, ARGUMENT_INSERTED):
        return change
    how = "Write the schema out in `m.def`, with the new argument last, and give it a default there."
    if is_method:
        how = "Put the new argument last, and give it a default with `torch::arg`."
    return attrs.evolve(change, fix=f"A default in C++ does not reach the schema. {how}")


def _is_only_renamed(old: Argument, new: Argument, places: Places) -> bool:
    return places.old == places.new and old.name != new.name and is_subtype(old.type, new.type)
