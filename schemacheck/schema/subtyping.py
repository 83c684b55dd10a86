"""Types as PyTorch compares them: erased, with unions in a normal form, and ordered by subtyping."""

from __future__ import annotations

from functools import lru_cache

from schemacheck.schema.parts import CLASS_PREFIX, ENUMS, OPTIONAL, TUPLE, Type

# PyTorch compares all of these as `int`.
INTEGERS = ENUMS | {"int", "SymInt"}
# `Scalar` is the union of these.
NUMBERS = ("int", "float", "complex")
NONE = Type("NoneType")
# The name that every type variable has once it is erased.
VARIABLE = "t"
_LOWER_CASE_TYPES = frozenset({*NUMBERS, "bool", "str"})
# These follow their element types. Lists, `Dict` and `RRef` need equal ones.
_COVARIANT = frozenset({TUPLE, "Future", "Await"})


def is_variable(type_: Type) -> bool:
    """PyTorch takes any other name in lower case for a type variable, such as `t`, and so also `double`."""
    return type_.name[0].islower() and type_.name not in _LOWER_CASE_TYPES


def is_subtype(narrow: Type, wide: Type) -> bool:
    """Whether every value of the first type is one of the second."""
    return narrow is wide or _fits(erase(narrow), erase(wide))


@lru_cache(maxsize=16384)
def _fits(narrow: Type, wide: Type) -> bool:
    """Subtyping between erased types."""
    if narrow == wide or wide.name == "Any":
        return True
    if narrow.name == "Union":
        return all(_fits(member, wide) for member in narrow.args)
    if wide.name == OPTIONAL:
        return narrow == NONE or _fits(narrow.required, wide.required)
    if wide.name == "Union":
        if narrow.name == OPTIONAL:
            # PyTorch does not take an optional union apart, so `Union(a, b)?` does not fit `Union(a, b, None)`.
            return _fits_a_member(narrow.required, wide) and _fits_a_member(NONE, wide)
        return _fits_a_member(narrow, wide)
    if wide.name == "Scalar":
        return narrow.name in NUMBERS
    if wide.name == "AnyClassType":
        return narrow.name.startswith(CLASS_PREFIX)
    if narrow.name in _COVARIANT and _has_same_form(narrow, wide):
        return all(map(_fits, narrow.args, wide.args))
    return False


def _fits_a_member(narrow: Type, wide: Type) -> bool:
    return any(_fits(narrow, member) for member in wide.args)


def _has_same_form(one: Type, other: Type) -> bool:
    return one.name == other.name and len(one.args) == len(other.args)


@lru_cache(maxsize=16384)
def erase(type_: Type) -> Type:
    """What PyTorch's comparison sees: no marks or sizes, one integer type and one type variable."""
    if type_.name in INTEGERS:
        return Type("int")
    if is_variable(type_):
        return Type(VARIABLE)
    return rebuilt(type_.name, tuple(map(erase, type_.args)))


def rebuilt(name: str, args: tuple[Type, ...]) -> Type:
    """A type of changed parts, which may let a union or an optional collapse."""
    if name == "Union":
        return union(args)
    if name == OPTIONAL:
        return optional(args[0])
    return Type(name, args)


def optional(type_: Type) -> Type:
    if type_.name in (OPTIONAL, NONE.name):
        return type_
    if type_.name == "Union" and NONE in type_.args and len(type_.args) > 2:
        type_ = Type("Union", tuple(member for member in type_.args if member != NONE), type_.alias)
    return Type(OPTIONAL, (type_,))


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
        return _sorted_union(list(dict.fromkeys(members)))
    members = _with_numbers_as_scalar(_merge_members(members))
    if len(members) == 1:
        return members[0]
    others = [member for member in members if member.name != NONE.name]
    if len(others) == 1:
        return optional(others[0])
    return _sorted_union(members)


def flatten(types: tuple[Type, ...]) -> list[Type]:
    """The members of a union of these types, with the unions and optionals among them taken apart."""
    members = []
    for type_ in types:
        if type_.name == "Union":
            members += flatten(type_.args)
        elif type_.name == OPTIONAL:
            members += [*flatten(type_.args), NONE]
        else:
            members.append(type_)
    return members


def _sorted_union(members: list[Type]) -> Type:
    def spelling(member: Type) -> list[tuple[str, int]]:
        return [(part.name, len(part.args)) for part in erase(member).walk()]

    return Type("Union", tuple(sorted(members, key=spelling)))


def _merge_members(members: list[Type]) -> list[Type]:
    """Merge each member into an earlier one where possible. The order is PyTorch's, since it can change the result."""
    members = list(members)
    for late in reversed(range(len(members))):
        for early in reversed(range(late)):
            # None would merge with anything into an optional. It stays a member of its own.
            if (members[late] == NONE) != (members[early] == NONE):
                continue
            if merged := _merge(members[late], members[early]):
                members[early] = merged
                del members[late]
                break
    return members


def _merge(one: Type, other: Type) -> Type | None:
    """The one member that PyTorch makes of two: the wider, or for tuples and futures the wider part by part."""
    if is_subtype(one, other):
        return other
    if is_subtype(other, one):
        return one
    if one == NONE:
        return optional(other)
    if other == NONE:
        return optional(one)
    if OPTIONAL in (one.name, other.name):
        inner = _merge(one.required, other.required)
        return inner and optional(inner)
    if one.name in (TUPLE, "Future") and _has_same_form(one, other):
        parts = [part for part in map(_merge, one.args, other.args) if part]
        if len(parts) == len(one.args):
            return Type(one.name, tuple(parts))
    return None


def _with_numbers_as_scalar(members: list[Type]) -> list[Type]:
    names = {member.name for member in members}
    if not names.issuperset(NUMBERS):
        return members
    return [*(member for member in members if member.name not in NUMBERS), Type("Scalar")]
