"""Types as PyTorch compares them: erased, and ordered by subtyping."""

from __future__ import annotations

from functools import lru_cache

from schemacheck.schema.marks import is_out as is_out
from schemacheck.schema.marks import is_written as is_written
from schemacheck.schema.marks import seen_marks as seen_marks
from schemacheck.schema.values import CLASS_PREFIX, ENUMS, OPTIONAL, TUPLE, Type

INTEGERS = ENUMS | {"int", "SymInt"}
NUMBERS = ("int", "float", "complex")
NONE = Type("NoneType")
VARIABLE = "t"
_LOWER_CASE_TYPES = frozenset({*NUMBERS, "bool", "str"})
_COVARIANT = frozenset({TUPLE, "Future", "Await"})


def is_variable(type_: Type) -> bool:
    return type_.name[0].islower() and type_.name not in _LOWER_CASE_TYPES


def optional(type_: Type) -> Type:
    if type_.name == "Union" and NONE in type_.args and len(type_.args) > 2:
        type_ = Type("Union", tuple(member for member in type_.args if member != NONE), type_.alias)
    return type_ if type_.name in (OPTIONAL, NONE.name) else Type(OPTIONAL, (type_,))


def union(written: tuple[Type, ...]) -> Type:
    """A union in its one normal form: flat, sorted, and with no member that another one covers.

    PyTorch drops marks and `SymInt` inside a union. Merging one that has them would lose them here too, or lift them
    out to where PyTorch would see them, so it is not merged.
    """
    parts = [part for member in written for part in member.walk()]
    if any(part.alias for part in parts):
        return Type("Union", written)
    members = flatten(written)
    if any(part.name in INTEGERS and part.name != "int" for part in parts):
        return Type("Union", tuple(sorted(dict.fromkeys(members), key=_order)))
    for late in reversed(range(len(members))):
        for early in reversed(range(late)):
            both = members[late], members[early]
            if both.count(NONE) != 1 and (merged := _unified(*both)):
                members[early] = merged
                del members[late]
                break
    if all(any(erase(member).name == number for member in members) for number in NUMBERS):
        members = [*(member for member in members if erase(member).name not in NUMBERS), Type("Scalar")]
    others = [member for member in members if member.name != NONE.name]
    if len(others) == 1:
        return others[0] if len(members) == 1 else optional(others[0])
    return members[0] if len(members) == 1 else Type("Union", tuple(sorted(members, key=_order)))


def _unified(one: Type, other: Type) -> Type | None:
    """The one member that PyTorch makes of two: the wider, or for tuples and futures the wider part by part."""
    if is_subtype(one, other) or is_subtype(other, one):
        return other if is_subtype(one, other) else one
    if NONE in (one, other):
        return optional(other if one == NONE else one)
    if OPTIONAL in (one.name, other.name):
        inner = _unified(one.required, other.required)
        return inner and optional(inner)
    if one.name == other.name and one.name in (TUPLE, "Future") and len(one.args) == len(other.args):
        parts = [part for part in map(_unified, one.args, other.args) if part]
        return Type(one.name, tuple(parts)) if len(parts) == len(one.args) else None
    return None


def flatten(types: tuple[Type, ...]) -> list[Type]:
    flat = []
    for type_ in types:
        if type_.name in ("Union", OPTIONAL):
            flat += flatten(type_.args) + ([NONE] if type_.name == OPTIONAL else [])
        else:
            flat.append(type_)
    return flat


def _order(type_: Type) -> list[tuple[str, int]]:
    return [(part.name, len(part.args)) for part in erase(type_).walk()]


@lru_cache(maxsize=16384)
def erase(type_: Type) -> Type:
    """What PyTorch's comparison sees: no marks or sizes, one integer type and one type variable."""
    name = "int" if type_.name in INTEGERS else VARIABLE if is_variable(type_) else type_.name
    return rebuilt(name, tuple(map(erase, type_.args)))


def rebuilt(name: str, args: tuple[Type, ...]) -> Type:
    """A type of changed parts, which may let a union or an optional collapse."""
    return union(args) if name == "Union" else optional(args[0]) if name == OPTIONAL else Type(name, args)


def is_subtype(narrow: Type, wide: Type) -> bool:
    return narrow is wide or _fits(erase(narrow), erase(wide))


@lru_cache(maxsize=16384)
def _fits(narrow: Type, wide: Type) -> bool:
    if narrow == wide or wide.name == "Any":
        return True
    if narrow.name == "Union":
        return all(_fits(member, wide) for member in narrow.args)
    if wide.name == OPTIONAL:
        return narrow == NONE or _fits(narrow.required, wide.required)
    if wide.name == "Union":
        # PyTorch does not take an optional union apart, so `Union(a, b)?` does not fit `Union(a, b, None)`.
        parts = (narrow.required, NONE) if narrow.name == OPTIONAL else (narrow,)
        return all(any(_fits(part, member) for member in wide.args) for part in parts)
    if wide.name == "Scalar":
        return narrow.name in NUMBERS
    if wide.name == "AnyClassType":
        return narrow.name.startswith(CLASS_PREFIX)
    if narrow.name == wide.name and narrow.name in _COVARIANT and len(narrow.args) == len(wide.args):
        return all(map(_fits, narrow.args, wide.args))
    return False
