"""Matches a call to a schema by types, as TorchScript's compiler does.

Types here are erased: they have no marks, and dtypes and `SymInt` are `int`. A type that is not known fits anything.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from schemacheck.schema.binding import Call, Refused, place_values
from schemacheck.schema.call_values import UNKNOWN as UNKNOWN_VALUE
from schemacheck.schema.subtyping import NONE, VARIABLE, erase
from schemacheck.schema.values import CLASS_PREFIX, LIST, OPTIONAL, TUPLE, Argument, Signature, Type

# A type variable in a schema's return says as little as text that shows no type.
UNKNOWN = Type(VARIABLE)
_NUMBERS = ("int", "float", "complex")
_MODELLED = {*_NUMBERS, "Scalar", "bool", "str", "Tensor", "Device", NONE.name, LIST, OPTIONAL, TUPLE, "Dict"}


class TypedCall(Struct, frozen=True):
    positional: tuple[Type, ...]
    keywords: tuple[tuple[str, Type], ...]

    @property
    def is_fully_known(self) -> bool:
        types = [*self.positional, *(type_ for _, type_ in self.keywords)]
        return all(_is_modelled(part) for type_ in types for part in type_.walk())


class WrongType(Struct, frozen=True):
    argument: Argument
    given: Type


class Match(Struct, frozen=True):
    signature: Signature
    # The argument that takes each of the call's positional values, and then each of its keywords.
    receivers: tuple[Argument, ...]


@lru_cache(maxsize=1 << 14)
def matches(signatures: tuple[Signature, ...], call: TypedCall) -> tuple[Match, ...]:
    """The overloads that the compiler may pick. It tries them all without conversions before it tries any with."""
    exact = _matching(signatures, call, converts=False)
    if exact and call.is_fully_known:
        return exact
    return _matching(signatures, call, converts=True)


def _matching(signatures: Sequence[Signature], call: TypedCall, *, converts: bool) -> tuple[Match, ...]:
    results = [match(signature, call, converts=converts) for signature in signatures]
    return tuple(result for result in results if isinstance(result, Match))


def match(signature: Signature, call: TypedCall, *, converts: bool) -> Match | Refused | WrongType:
    by_position = [argument for argument in signature.arguments if not argument.keyword_only]
    positional = call.positional
    spread: tuple[Type, ...] = ()
    if signature.more_arguments:
        positional = positional[: len(by_position)]
    elif converts and _spreads(by_position, positional):
        # `torch.zeros(2, 3)`: the trailing values are the items of the last argument.
        positional, spread = positional[: len(by_position)], positional[len(by_position) - 1 :]

    keywords = tuple((name, UNKNOWN_VALUE) for name, _ in call.keywords)
    placed = place_values(signature, Call((UNKNOWN_VALUE,) * len(positional), keywords))
    if isinstance(placed, Refused):
        return placed

    named = {argument.name: argument for argument in signature.arguments}
    pairs = [*zip(by_position, positional, strict=False), *((named[name], type_) for name, type_ in call.keywords)]
    for argument, given in pairs:
        if spread and argument is by_position[-1]:
            accepted = all(fits(item, erase(argument.type.args[0]), converts=True) for item in spread)
        else:
            accepted = _is_repeated(given, argument) or fits(given, erase(argument.type), converts=converts)
        if not accepted:
            return WrongType(argument, given)
    return Match(signature, tuple(argument for argument, _ in pairs))


def _spreads(by_position: list[Argument], positional: tuple[Type, ...]) -> bool:
    if not by_position or len(positional) < len(by_position):
        return False
    last = by_position[-1].type
    if last.name != LIST or last.size is not None or erase(last.args[0]) == UNKNOWN:
        return False
    first_item = positional[len(by_position) - 1]
    if not _is_modelled(first_item):
        return len(positional) > len(by_position)
    return first_item.name not in (LIST, TUPLE)


def _is_repeated(given: Type, argument: Argument) -> bool:
    """One number stands for an `int[N]` or a `float[N]`."""
    wanted = argument.type.required
    return wanted.name == LIST and bool(wanted.size) and given.name in _NUMBERS and erase(wanted.args[0]) == given


def _is_modelled(type_: Type) -> bool:
    return type_.name in _MODELLED or type_.name.startswith(CLASS_PREFIX)


def fits(given: Type, wanted: Type, *, converts: bool) -> bool:
    """Whether a value of one type may pass for the other. False is certain."""
    if not _is_modelled(given) or not _is_modelled(wanted):
        return True
    if wanted.name == OPTIONAL:
        if given == NONE:
            return True
        return fits(given.required, wanted.required, converts=converts and given.name != OPTIONAL)
    if given.name == TUPLE and wanted.name == LIST:
        return all(fits(item, wanted.args[0], converts=False) for item in given.args)
    if given.name == wanted.name and len(given.args) == len(wanted.args):
        pairs = zip(given.args, wanted.args, strict=True)
        if given.name == TUPLE:
            return all(fits(item, wanted_item, converts=converts) for item, wanted_item in pairs)
        # Lists and dicts can be changed, so their items must be of just the right type.
        return all(_may_be_equal(item, wanted_item) for item, wanted_item in pairs)
    if wanted.name == "Scalar" and given.name in _NUMBERS:
        return True
    return converts and _can_be_converted(given.name, wanted.name)


def _may_be_equal(one: Type, other: Type) -> bool:
    if not _is_modelled(one) or not _is_modelled(other):
        return True
    return one.name == other.name and len(one.args) == len(other.args) and all(map(_may_be_equal, one.args, other.args))


def _can_be_converted(given: str, wanted: str) -> bool:
    """An `int` does not become a `float`. Older releases may refuse a `bool`, which is then not certain."""
    if given in ("Tensor", "bool"):
        return wanted in ("int", "float", "Scalar") or (given, wanted) == ("Tensor", "complex")
    if given == "Scalar":
        return wanted in _NUMBERS
    return given == "str" and wanted == "Device"


def result_type(signature: Signature) -> Type:
    if signature.more_returns:
        return UNKNOWN
    returns = tuple(erase(one.type) for one in signature.returns)
    if not returns:
        return NONE
    if len(returns) == 1:
        return returns[0]
    return Type(TUPLE, returns)
