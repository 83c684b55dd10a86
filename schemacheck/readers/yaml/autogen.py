"""The variants that PyTorch's code generator adds for `autogen:`, as the build registers them.

The generator groups an operator's functional, in-place, mutable and out forms, and fills in a missing out or
functional form. It skips some groups whatever `autogen:` says.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

import attrs

from schemacheck.errors import SchemaError
from schemacheck.readers.reading import Found
from schemacheck.schema.parser import parse
from schemacheck.schema.subtyping import is_out, is_written, seen_marks
from schemacheck.schema.values import WILDCARD, Alias, Argument, Signature, Type, full_name

_TENSOR = Type("Tensor")
_TENSOR_OPTIONS = ["dtype", "layout", "device", "pin_memory"]
_INHERITED_TAGS = {"nondeterministic_seeded", "view_copy", "pt2_compliant_tag"}
_IN_PLACE_DUNDER = re.compile(r"__i(add|sub|mul|div|mod|pow|lshift|rshift|and|xor|or)__")
# The form that the missing ones are derived from: the first of these that the group has.
_KINDS = ("mutable", "in-place", "out", "functional")


@attrs.frozen
class Entry:
    found: Found
    autogen: tuple[str, ...]
    autogen_line: int
    composite_implicit: bool
    manual_binding: bool


Group = dict[str, tuple[Entry, Signature]]


def generated(entries: Sequence[Entry]) -> tuple[list[Found], list[Found]]:
    """The generated schemas, and the names of those that are asked for and cannot be worked out."""
    schemas, unknown = [], []
    declared = {entry.found.text.partition("(")[0] for entry in entries}
    for group in _groups(entries):
        if _is_skipped(group):
            continue
        base, signature = next(group[kind] for kind in _KINDS if kind in group)
        tags = frozenset({"generated", *(base.found.tags & _INHERITED_TAGS)})
        made = _missing_forms(group, base, signature)
        schemas += [Found(_text(form), base.found.path, base.autogen_line, tags) for form in made]
        namespace = signature.name.partition("::")[0]
        for entry, _ in group.values():
            asked = {name if "::" in name else f"{namespace}::{name}" for name in entry.autogen}
            rest = sorted(asked - set(map(full_name, made)) - declared)
            unknown += [Found(name, entry.found.path, entry.autogen_line) for name in rest]
    return schemas, unknown


@lru_cache(maxsize=4096)
def _text(signature: Signature) -> str:
    return str(signature)


def _groups(entries: Sequence[Entry]) -> list[Group]:
    def stem(entry: Entry) -> str:
        return _base_name(entry.found.text.partition("(")[0].partition(".")[0].strip())

    stems = list(map(stem, entries))
    wanted = {name for name, entry in zip(stems, entries, strict=True) if entry.autogen}
    groups: defaultdict[object, Group] = defaultdict(dict)
    for name, entry in zip(stems, entries, strict=True):
        if name in wanted:
            try:
                signature = parse(entry.found.text)
            except SchemaError:
                continue  # reported with the entry itself
            groups[_group_key(signature)][_kind(signature)] = entry, signature
    return [group for group in groups.values() if any(entry.autogen for entry, _ in group.values())]


def _base_name(name: str) -> str:
    namespace, _, base = name.partition("::")
    if base.startswith("__") and base.endswith("__"):
        dunder = _IN_PLACE_DUNDER.fullmatch(base)
        return f"{namespace}::__{dunder[1]}__" if dunder else name
    return name.removesuffix("_").removesuffix("_functional")


@lru_cache(maxsize=4096)
def _kind(signature: Signature) -> str:
    if _base_name(signature.name) != signature.name and signature.name.endswith("_"):
        return "in-place"
    if any(map(is_out, signature.arguments)):
        return "out"
    return "mutable" if any(map(is_written, signature.arguments)) else "functional"


@lru_cache(maxsize=4096)
def _group_key(signature: Signature) -> object:
    form = _functional(signature)
    # The generator knows that this one pair differs in a default.
    exact = _base_name(signature.name) != "aten::bernoulli"
    arguments = tuple(a if exact else attrs.evolve(a, default=None) for a in form.arguments)
    return _base_name(signature.name), arguments, tuple(result.type for result in form.returns)


def _is_skipped(group: Group) -> bool:
    entries = [entry for entry, _ in group.values()]
    core = any("core" in entry.found.tags for entry in entries)
    return (
        all(entry.manual_binding for entry in entries)
        or any(_is_view(entry, signature) for entry, signature in group.values())
        or (all(entry.composite_implicit for entry in entries) and not core)
        or set(group) == {"out"}
        or [signature.name for _, signature in group.values()] == ["aten::polygamma_"]
    )


def _is_view(entry: Entry, signature: Signature) -> bool:
    if signature.name == "aten::set_":
        return False
    return (
        any(seen_marks(result.type) and not is_written(result) for result in signature.returns)
        or ("inplace_view" in entry.found.tags and signature.name not in ("aten::resize_", "aten::resize_as_"))
        or any(WILDCARD in mark.after for argument in signature.arguments for mark in seen_marks(argument.type))
    )


def _missing_forms(group: Group, base: Entry, signature: Signature) -> list[Signature]:
    made = []
    can_have_out = _kind(signature) == "in-place" or any(_holds_tensor(result.type) for result in signature.returns)
    if "out" not in group and can_have_out and any("out" in name for name in base.autogen):
        made += _out(signature)
    if "functional" not in group and (made or "out" in group):
        made.append(_functional(signature))
    return made


def _holds_tensor(type_: Type) -> bool:
    return any(part.name == _TENSOR.name for part in type_.walk())


@lru_cache(maxsize=4096)
def _unmarked(argument: Argument) -> Argument:
    return attrs.evolve(argument, type=argument.type.map(lambda part: attrs.evolve(part, alias=None)))


def _inputs(signature: Signature) -> tuple[Argument, ...]:
    """The arguments of the functional form: unmarked, with no outs and no tensor options."""
    arguments = [_unmarked(argument) for argument in signature.arguments if not is_out(argument)]
    names = [argument.name if argument.keyword_only else "" for argument in arguments]
    start = names.index("dtype") if "dtype" in names else 0
    if names[start : start + 4] == _TENSOR_OPTIONS:
        del arguments[start : start + 4]
    return tuple(arguments)


def _functional(signature: Signature) -> Signature:
    returned = {seen_marks(result.type) for result in signature.returns}
    written = [a for a in signature.arguments if is_written(a) and seen_marks(a.type) not in returned]
    written.sort(key=lambda argument: (argument.name != "self", not argument.keyword_only))
    returns = (*signature.returns, *(Argument(f"{argument.name}_out", argument.type) for argument in written))
    name = _base_name(signature.name) + ("_functional" if _kind(signature) == "mutable" else "")
    return Signature(name, signature.overload, _inputs(signature), tuple(map(_unmarked, returns)))


@lru_cache(maxsize=4096)
def _out(signature: Signature) -> list[Signature]:
    name, overload = _base_name(signature.name), f"{signature.overload}_out" if signature.overload else "out"
    arguments, kind = signature.arguments, _kind(signature)
    if kind == "in-place":
        outs = [Argument("out", a.type, None, True) for a in arguments if a.name == "self"]
        inputs = [_unmarked(a) if a.name == "self" else a for a in arguments]
        return [Signature(name, overload, (*inputs, *outs), signature.returns)] if outs else []
    used = {letter for argument in arguments for mark in seen_marks(argument.type) for letter in mark.before}
    letters = [letter for letter in ascii_lowercase if letter not in used]
    if len(letters) < len(signature.returns):
        return []
    outs = [
        Argument("out" if len(signature.returns) == 1 else f"out{i}", _written(result.type, letters[i]), None, True)
        for i, result in enumerate(signature.returns)
        if _holds_tensor(result.type)
    ]
    if all(result.type == _TENSOR for result in signature.returns):
        returns = [Argument("", out.type) for out in outs]
    else:
        returns = [result for result in signature.returns if not _holds_tensor(result.type)]
    kept = arguments if kind == "mutable" else _inputs(signature)
    return [Signature(name, overload, (*kept, *outs), tuple(returns))]


def _written(type_: Type, letter: str) -> Type:
    mark = Alias(frozenset(letter), frozenset(letter), True)
    return type_.map(lambda part: attrs.evolve(part, alias=mark) if part.name == _TENSOR.name else part)
