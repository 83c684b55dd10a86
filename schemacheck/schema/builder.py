"""Builds values as the parser reduces each rule of the grammar. One method a rule."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any

from schemacheck import limits
from schemacheck.schema.defaults import DefaultPastLimit, settle
from schemacheck.schema.subtyping import flatten, optional, union
from schemacheck.schema.values import (
    LIST,
    OPTIONAL,
    TUPLE,
    Alias,
    Argument,
    Default,
    Signature,
    Type,
    map_types,
    marked,
)

_SYNONYMS = {"None": "NoneType", "Dimname": "str", "DeviceIndex": "int", "ConstQuantizerPtr": "int"}
_ARITY = {"Dict": 2, "Future": 1, "Await": 1, "RRef": 1}
_UNNUMBERED = Alias(frozenset({"$"}), frozenset(), True)

Parts = list[Any]


class Refusal(Exception):
    """Text that the grammar allows and that has no meaning. `token` says where, if it is known."""

    def __init__(self, problem: str, token: object = None) -> None:
        super().__init__(problem)
        self.offset: int = getattr(token, "start_pos", 0)


class PastLimit(Refusal):
    """Text that passes one of the stated limits."""


def assemble(name: str, parameters: Sequence[Any], results: Sequence[Any], fresh: bool) -> Signature:
    """Make a signature of arguments and of the markers `*` and `...`. `fresh` says that a bare `!` may occur."""
    base, _, overload = name.partition(".")
    if overload == "default":
        raise Refusal("an overload cannot be named 'default': that is what the unnamed one is called")
    arguments, more_arguments = _arguments(parameters)
    returns, more_returns = _arguments(results)
    signature = Signature(base, overload, arguments, returns, more_arguments, more_returns)
    if fresh and any(part.alias is _UNNUMBERED for item in arguments + returns for part in item.type.walk()):
        return _number_fresh_sets(signature)
    return signature


def _arguments(parts: Sequence[Any]) -> tuple[tuple[Argument, ...], bool]:
    arguments = []
    keyword_only = False
    for index, part in enumerate(parts):
        if isinstance(part, Argument):
            arguments.append(Argument(part.name, part.type, part.default, True) if keyword_only else part)
        elif part == "*":
            keyword_only = True
        elif index == len(parts) - 1:
            return tuple(arguments), True
        else:
            raise Refusal("'...' must come last", part)
    return tuple(arguments), False


def _number_fresh_sets(signature: Signature) -> Signature:
    numbers = count()

    def number(type_: Type) -> Type:
        if type_.alias is not _UNNUMBERED:
            return type_
        return marked(type_, Alias(frozenset({f"${next(numbers)}"}), frozenset(), True))

    return map_types(signature, number)


def _depth(type_: Type) -> int:
    return 1 + max(map(_depth, type_.args), default=0)


def _bounded(type_: Type, token: object = None) -> Type:
    if _depth(type_) > limits.TYPE_NESTING:
        raise PastLimit(f"types are nested deeper than the limit of {limits.TYPE_NESTING}", token)
    return type_


def _size(token: str) -> int:
    hexadecimal = token.lower().startswith("0x")
    digits = token if hexadecimal else "".join(takewhile(str.isdigit, token))
    if not 0 < len(digits) < 19:
        raise Refusal("expected a whole number of at most 18 digits as the size of the list", token)
    return int(digits, 16 if hexadecimal else 10)


def _joined(parts: Parts) -> str:
    return "".join([part for part in parts if part is not None])


class Builder:
    def schema(self, parts: Parts) -> Signature:
        name, parameters, results = parts
        return assemble(name, parameters or (), results, fresh=True)

    def name(self, parts: Parts) -> str:
        return _joined(parts)

    def parameters(self, parts: Parts) -> Parts:
        return parts

    def returns(self, parts: Parts) -> Parts:
        return parts

    def marker(self, parts: Parts) -> Any:
        return parts[0]

    def argument(self, parts: Parts) -> Argument:
        type_, name, literal = parts
        try:
            return Argument(str(name), type_, literal and settle(literal, type_))
        except DefaultPastLimit as error:
            raise PastLimit(f"in the default of '{name}', {error}", name) from None
        except ValueError as error:
            raise Refusal(f"in the default of '{name}', {error}", name) from None

    def result(self, parts: Parts) -> Argument:
        return Argument(str(parts[1] or ""), parts[0])

    def suffixed(self, parts: Parts) -> Type:
        type_ = marked(parts[0], parts[1])
        for name, size, alias in parts[2:]:
            if name == LIST:
                type_ = _bounded(Type(LIST, (type_,), alias, size))
            elif alias is not None and type_.required.alias is not None:
                raise Refusal("a type has two alias annotations")
            elif alias is not None and not alias.before and type_.required.name != LIST:
                raise Refusal("expected the name of an alias set in the annotation")
            else:
                type_ = _bounded(marked(optional(type_), alias))
        return type_

    def named(self, parts: Parts) -> Type:
        name = ".".join(parts) if len(parts) > 1 else str(parts[0])
        return Type(_SYNONYMS.get(name, name))

    def generic(self, parts: Parts) -> Type:
        name, *args = parts
        if name == "Union":
            # PyTorch can print `Union(Tensor, Scalar)` with no comma, as one word.
            if len(args) == 1 and (rest := args[0].name.removesuffix("Scalar")) not in ("", args[0].name):
                args = [Type(rest), Type("Scalar")]
            if len(flatten(tuple(args))) > limits.UNION_MEMBERS:
                raise PastLimit(f"the union has more members than the limit of {limits.UNION_MEMBERS}", name)
            return _bounded(union(tuple(args)), name)
        if len(args) != _ARITY[name]:
            raise Refusal(f"expected {'two types' if name == 'Dict' else 'one type'} in {name}(...)", name)
        return _bounded(Type(str(name), tuple(args)), name)

    def fused_union(self, parts: Parts) -> Type:
        name, first, second = parts
        if (name, second) != ("Union", "Scalar"):
            raise Refusal("expected ',' or ')'", second)
        return self.generic([name, first, Type("Scalar")])

    def tuple(self, parts: Parts) -> Type:
        return _bounded(Type(TUPLE, (*parts,)))

    def list_suffix(self, parts: Parts) -> Parts:
        return [LIST, None if parts[0] is None else _size(parts[0]), parts[1]]

    def optional_suffix(self, parts: Parts) -> Parts:
        return [OPTIONAL, None, parts[0]]

    def fresh_mark(self, parts: Parts) -> Alias:
        return _UNNUMBERED

    def mark(self, parts: Parts) -> Alias:
        return Alias(parts[0], parts[0], parts[1] is not None)

    def flowing_mark(self, parts: Parts) -> Alias:
        return Alias(parts[0], parts[2] or frozenset(), parts[1] is not None)

    def blank_mark(self, parts: Parts) -> Alias:
        return Alias(frozenset(), frozenset(), parts[0] is not None)

    def sets(self, parts: Parts) -> frozenset[str]:
        return frozenset(map(str, parts))

    def list_constant(self, parts: Parts) -> Default:
        return Default("list", (*parts,), f"[{', '.join(part.written for part in parts)}]")

    def number(self, parts: Parts) -> Default:
        return Default("number", None, _joined(parts))

    def complex_number(self, parts: Parts) -> Default:
        _, real, sign, imaginary = parts
        if real.endswith("j") or "x" in real.lower() or not imaginary.endswith("j"):
            raise Refusal("expected one number: a default cannot be a sum", sign)
        return self.number(parts)

    def word(self, parts: Parts) -> Default:
        return Default("word", None, _joined(parts))

    def device(self, parts: Parts) -> Default:
        return Default("word", None, ":".join(parts))

    def string(self, parts: Parts) -> Default:
        return Default("quoted", None, str(parts[0]))
