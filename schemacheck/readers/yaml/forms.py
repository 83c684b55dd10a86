"""The forms of one operator, and how PyTorch's code generator derives one from another."""

from __future__ import annotations

import enum
import re
from functools import lru_cache
from string import ascii_lowercase

import attrs

from schemacheck.schema.marks import is_out, is_written, seen_marks
from schemacheck.schema.values import Alias, Argument, Signature, Type

_TENSOR = Type("Tensor")
_TENSOR_OPTIONS = ["dtype", "layout", "device", "pin_memory"]
_IN_PLACE_DUNDER = re.compile(r"__i(add|sub|mul|div|mod|pow|lshift|rshift|and|xor|or)__")


class Form(enum.IntEnum):
    """The missing forms of an operator are derived from the first of these that it has."""

    MUTABLE = enum.auto()  # writes to an argument that is neither `self` nor an out
    IN_PLACE = enum.auto()  # add_
    OUT = enum.auto()  # add.out
    FUNCTIONAL = enum.auto()  # add


def base_name(name: str) -> str:
    """The name that all forms share: `aten::add` for `aten::add_`, and `aten::__or__` for `aten::__ior__`."""
    namespace, _, base = name.partition("::")
    if not (base.startswith("__") and base.endswith("__")):
        return name.removesuffix("_").removesuffix("_functional")
    if dunder := _IN_PLACE_DUNDER.fullmatch(base):
        return f"{namespace}::__{dunder[1]}__"
    return name


def form_of(signature: Signature) -> Form:
    if signature.name.endswith("_") and base_name(signature.name) != signature.name:
        return Form.IN_PLACE
    written = [argument for argument in signature.arguments if is_written(argument)]
    if any(map(is_out, written)):
        return Form.OUT
    return Form.MUTABLE if written else Form.FUNCTIONAL


def functional_form(signature: Signature, form: Form) -> Signature:
    """It writes to nothing, and returns what the given form wrote to."""
    returned = {seen_marks(result.type) for result in signature.returns}
    written = [argument for argument in signature.arguments if is_written(argument)]
    written = [argument for argument in written if seen_marks(argument.type) not in returned]
    written.sort(key=lambda argument: (argument.name != "self", not argument.keyword_only))
    returns = [*signature.returns, *(Argument(f"{argument.name}_out", argument.type) for argument in written)]
    name = base_name(signature.name)
    if form is Form.MUTABLE:
        name += "_functional"
    return Signature(name, signature.overload, _inputs(signature), tuple(map(_unmarked, returns)))


def out_form(signature: Signature, form: Form) -> Signature | None:
    """It writes its results to keyword-only arguments. None where there can be no such form."""
    if form is Form.IN_PLACE:
        return _out_form_of_in_place(signature)
    outs = _out_arguments(signature)
    if not outs:
        return None
    if all(result.type == _TENSOR for result in signature.returns):
        returns = [Argument("", out.type) for out in outs]
    else:
        returns = [result for result in signature.returns if not _holds_tensor(result.type)]
    inputs = signature.arguments if form is Form.MUTABLE else _inputs(signature)
    return Signature(base_name(signature.name), _out_overload(signature), (*inputs, *outs), tuple(returns))


def _out_form_of_in_place(signature: Signature) -> Signature | None:
    inputs, outs = [], []
    for argument in signature.arguments:
        if argument.name == "self":
            inputs.append(_unmarked(argument))
            outs.append(Argument("out", argument.type, keyword_only=True))
        else:
            inputs.append(argument)
    if not outs:
        return None
    return Signature(base_name(signature.name), _out_overload(signature), (*inputs, *outs), signature.returns)


def _out_overload(signature: Signature) -> str:
    return f"{signature.overload}_out" if signature.overload else "out"


def _out_arguments(signature: Signature) -> list[Argument]:
    """One for each result that holds a tensor, each marked with a letter that no argument has."""
    taken: set[str] = set()
    for argument in signature.arguments:
        for mark in seen_marks(argument.type):
            taken |= mark.before
    letters = [letter for letter in ascii_lowercase if letter not in taken]
    if len(letters) < len(signature.returns):
        return []
    outs = []
    for index, result in enumerate(signature.returns):
        if _holds_tensor(result.type):
            name = "out" if len(signature.returns) == 1 else f"out{index}"
            outs.append(Argument(name, _marked_as_written(result.type, letters[index]), keyword_only=True))
    return outs


def _inputs(signature: Signature) -> tuple[Argument, ...]:
    """The arguments of the functional form: unmarked, with no outs and no tensor options."""
    arguments = [_unmarked(argument) for argument in signature.arguments if not is_out(argument)]
    keywords = [argument.name if argument.keyword_only else "" for argument in arguments]
    if "dtype" in keywords:
        start = keywords.index("dtype")
        end = start + len(_TENSOR_OPTIONS)
        if keywords[start:end] == _TENSOR_OPTIONS:
            del arguments[start:end]
    return tuple(arguments)


def _holds_tensor(type_: Type) -> bool:
    return any(part.name == _TENSOR.name for part in type_.walk())


def _unmarked(argument: Argument) -> Argument:
    type_ = _without_marks(argument.type)
    return argument if type_ is None else Argument(argument.name, type_, argument.default, argument.keyword_only)


@lru_cache(maxsize=4096)
def _without_marks(type_: Type) -> Type | None:
    """None where it has none."""
    bare = type_.map(lambda part: attrs.evolve(part, alias=None))
    return None if bare == type_ else bare


@lru_cache(maxsize=4096)
def _marked_as_written(type_: Type, letter: str) -> Type:
    mark = Alias(frozenset(letter), frozenset(letter), write=True)
    return type_.map(lambda part: attrs.evolve(part, alias=mark) if part.name == _TENSOR.name else part)
