"""The variants that PyTorch's code generator adds for `autogen:`, as the build registers them.

The generator groups an operator's functional, in-place, mutable and out forms, and fills in a missing out or
functional form. It skips some groups whatever `autogen:` says.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import attrs
from msgspec import Struct

from schemacheck.errors import SchemaError
from schemacheck.readers.yaml.entries import Entry
from schemacheck.readers.yaml.forms import Form, base_name, form_of, functional_form, out_form
from schemacheck.schema.marks import is_written, seen_marks
from schemacheck.schema.parser import parse
from schemacheck.schema.values import WILDCARD, Signature, full_name

_INHERITED_TAGS = {"nondeterministic_seeded", "view_copy", "pt2_compliant_tag"}


class Variant(Struct, frozen=True):
    """An operator that comes from an entry. It has no schema if it is asked for and cannot be worked out."""

    entry: Entry
    name: str
    schema: str | None = None
    tags: frozenset[str] = frozenset()


class _Member(NamedTuple):
    entry: Entry
    signature: Signature


# The entries that are forms of one operator.
_Group = dict[Form, _Member]


@lru_cache(maxsize=1 << 13)
def family_of(schema: str) -> str:
    """Only entries of one family can be forms of one operator."""
    name_and_overload = schema.partition("(")[0]
    return base_name(name_and_overload.partition(".")[0].strip())


@lru_cache(maxsize=1 << 12)
def variants_of(family: tuple[Entry, ...]) -> list[Variant]:
    variants = []
    for group in _groups(family):
        if any(member.entry.autogen for member in group.values()) and not _is_skipped(group):
            variants += _variants_in(group)
    return variants


def _groups(family: Sequence[Entry]) -> list[_Group]:
    groups: dict[Hashable, _Group] = {}
    for entry in family:
        try:
            signature = parse(entry.schema)
        except SchemaError:
            continue  # It is reported with the entry itself.
        form = form_of(signature)
        # An only child needs no key, which is costly to work out.
        key = _what_forms_share(signature, form) if len(family) > 1 else None
        groups.setdefault(key, {})[form] = _Member(entry, signature)
    return list(groups.values())


def _what_forms_share(signature: Signature, form: Form) -> Hashable:
    functional = functional_form(signature, form)
    arguments = functional.arguments
    # The generator knows that the forms of this one operator differ in a default.
    if base_name(signature.name) == "aten::bernoulli":
        arguments = tuple(attrs.evolve(argument, default=None) for argument in arguments)
    return arguments, tuple(result.type for result in functional.returns)


def _is_skipped(group: _Group) -> bool:
    entries = [member.entry for member in group.values()]
    names = [member.signature.name for member in group.values()]
    is_core = any("core" in entry.tags for entry in entries)
    return (
        all(entry.has_manual_binding for entry in entries)
        or any(map(_is_view, group.values()))
        or (all(entry.is_composite_implicit for entry in entries) and not is_core)
        or set(group) == {Form.OUT}
        or names == ["aten::polygamma_"]
    )


def _is_view(member: _Member) -> bool:
    signature = member.signature
    if signature.name == "aten::set_":
        return False
    if "inplace_view" in member.entry.tags and signature.name not in ("aten::resize_", "aten::resize_as_"):
        return True
    if any(seen_marks(result.type) and not is_written(result) for result in signature.returns):
        return True
    return any(WILDCARD in mark.after for argument in signature.arguments for mark in seen_marks(argument.type))


def _variants_in(group: _Group) -> list[Variant]:
    base = group[min(group)]
    tags = frozenset({"generated", *(base.entry.tags & _INHERITED_TAGS)})
    variants = [Variant(base.entry, full_name(made), str(made), tags) for made in _missing_forms(group)]
    made_names = {variant.name for variant in variants}
    namespace = base.signature.name.partition("::")[0]
    for member in group.values():
        asked = {name if "::" in name else f"{namespace}::{name}" for name in member.entry.autogen}
        variants += [Variant(member.entry, name) for name in sorted(asked - made_names)]
    return variants


def _missing_forms(group: _Group) -> list[Signature]:
    form = min(group)
    entry, signature = group[form]
    made = []
    wants_out = Form.OUT not in group and any("out" in name for name in entry.autogen)
    if wants_out and (out := out_form(signature, form)):
        made.append(out)
    if Form.FUNCTIONAL not in group and (made or Form.OUT in group):
        made.append(functional_form(signature, form))
    return made
