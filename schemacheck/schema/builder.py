"""Builds values as the parser reduces each rule of the grammar."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any

from msgspec import Struct

from schemacheck import limits
from schemacheck.schema.defaults import NUMBER, QUOTED, WORD, DefaultPastLimit, interpret
from schemacheck.schema.names import family
from schemacheck.schema.parts import LIST, OPTIONAL, TUPLE, Alias, Argument, Default, Type, marked
from schemacheck.schema.subtyping import flatten, optional, union
from schemacheck.schema.values import Signature, all_types, map_types

_SYNONYMS = {"None": "NoneType", "Dimname": "str", "DeviceIndex": "int", "ConstQuantizerPtr": "int"}
# A bare `!`, until the whole schema is there and its set can be given a number.
_UNNUMBERED = Alias(before=frozenset({"$"}), after=frozenset(), write=True)
_MOST_SIZE_DIGITS = 18

# What Lark hands to a rule's method: the tokens and values that the rule matched, with None for a missing `[...]`.
Children = list[Any]


class BuildError(Exception):
    """Text that the grammar allows and that has no meaning. `token` says where, if it is known."""

    def __init__(self, problem: str, token: object = None) -> None:
        super().__init__(problem)
        self.offset: int = getattr(token, "start_pos", 0)


class PastLimit(BuildError):
    """Text that passes one of the stated limits."""


class _Suffix(Struct, frozen=True):
    # LIST or OPTIONAL.
    name: str
    alias: Alias | None
    size: int | None = None


def assemble(name: str, parameters: Sequence[Any], results: Sequence[Any], *, may_have_bare_marks: bool) -> Signature:
    """Make a signature of arguments and of the markers `*` and `...`."""
    base = family(name)
    overload = name[len(base) + 1 :]
    if overload == "default":
        raise BuildError("an overload cannot be named 'default': that is what the unnamed one is called")
    signature = Signature(
        base, overload, _arguments(parameters), _arguments(results), _ends_in_dots(parameters), _ends_in_dots(results)
    )
    if may_have_bare_marks and any(type_.alias is _UNNUMBERED for type_ in all_types(signature)):
        return _number_fresh_sets(signature)
    return signature


def _arguments(parameters: Sequence[Any]) -> tuple[Argument, ...]:
    arguments = []
    is_after_star = False
    for index, parameter in enumerate(parameters):
        if isinstance(parameter, Argument):
            if is_after_star:
                parameter = Argument(parameter.name, parameter.type, parameter.default, keyword_only=True)
            arguments.append(parameter)
        elif parameter == "*":
            is_after_star = True
        elif index != len(parameters) - 1:
            raise BuildError("'...' must come last", parameter)
    return tuple(arguments)


def _ends_in_dots(parameters: Sequence[Any]) -> bool:
    return bool(parameters) and isinstance(parameters[-1], str) and parameters[-1] == "..."


def _number_fresh_sets(signature: Signature) -> Signature:
    numbers = count()

    def with_number(type_: Type) -> Type:
        if type_.alias is not _UNNUMBERED:
            return type_
        return marked(type_, Alias(before=frozenset({f"${next(numbers)}"}), after=frozenset(), write=True))

    return map_types(signature, with_number)


def _depth(type_: Type) -> int:
    return 1 + max(map(_depth, type_.args), default=0)


def _within_limit(type_: Type, token: object = None) -> Type:
    if _depth(type_) > limits.TYPE_NESTING:
        raise PastLimit(f"types are nested deeper than the limit of {limits.TYPE_NESTING}", token)
    return type_


def _with_suffix(type_: Type, suffix: _Suffix) -> Type:
    if suffix.name == LIST:
        return Type(LIST, (type_,), suffix.alias, suffix.size)
    # PyTorch prints `Tensor(a!)?[]` as `Tensor?(a!)[]`, so a mark after `?` belongs to the type before it.
    if suffix.alias is not None:
        if type_.required.alias is not None:
            raise BuildError("a type has two alias annotations")
        if not suffix.alias.before and type_.required.name != LIST:
            raise BuildError("expected the name of an alias set in the annotation")
    return marked(optional(type_), suffix.alias)


def _list_size(token: str) -> int:
    if token.lower().startswith("0x"):
        digits, base = token, 16
    else:
        # As in PyTorch, only the leading digits count: `[2.9]` is 2.
        digits, base = "".join(takewhile(str.isdigit, token)), 10
    if not 0 < len(digits) <= _MOST_SIZE_DIGITS:
        raise BuildError(
            f"expected a whole number of at most {_MOST_SIZE_DIGITS} digits as the size of the list", token
        )
    return int(digits, base)


def _union(members: list[Type], token: object) -> Type:
    # PyTorch can print `Union(Tensor, Scalar)` with no comma, as one word.
    word = members[0].name
    if len(members) == 1 and word.endswith("Scalar") and word != "Scalar":
        members = [Type(word.removesuffix("Scalar")), Type("Scalar")]
    if len(flatten(tuple(members))) > limits.UNION_MEMBERS:
        raise PastLimit(f"the union has more members than the limit of {limits.UNION_MEMBERS}", token)
    return _within_limit(union(tuple(members)), token)


def _joined(tokens: Children) -> str:
    return "".join([token for token in tokens if token is not None])


class Builder:
    """Lark calls the method that has the name of a rule, or of its `->` alias, in `grammar/schema.lark`."""

    def schema(self, children: Children) -> Signature:
        name, parameters, results = children
        return assemble(name, parameters or (), results, may_have_bare_marks=True)

    def name(self, children: Children) -> str:
        return _joined(children)

    def parameters(self, children: Children) -> Children:
        return children

    def returns(self, children: Children) -> Children:
        return children

    def marker(self, children: Children) -> Any:
        return children[0]

    def argument(self, children: Children) -> Argument:
        type_, name, literal = children
        if literal is None:
            return Argument(str(name), type_)
        try:
            return Argument(str(name), type_, interpret(literal, type_))
        except DefaultPastLimit as error:
            raise PastLimit(f"in the default of '{name}', {error}", name) from None
        except ValueError as error:
            raise BuildError(f"in the default of '{name}', {error}", name) from None

    def result(self, children: Children) -> Argument:
        type_, name = children
        return Argument(str(name or ""), type_)

    # Types.

    def suffixed(self, children: Children) -> Type:
        base, alias, *suffixes = children
        type_ = marked(base, alias)
        for suffix in suffixes:
            type_ = _within_limit(_with_suffix(type_, suffix))
        return type_

    def named(self, children: Children) -> Type:
        name = ".".join(map(str, children))
        return Type(_SYNONYMS.get(name, name))

    def generic(self, children: Children) -> Type:
        name, *args = children
        if name == "Union":
            return _union(args, name)
        if name == "Dict" and len(args) != 2:
            raise BuildError("expected two types in Dict(...)", name)
        if name != "Dict" and len(args) != 1:
            raise BuildError(f"expected one type in {name}(...)", name)
        return _within_limit(Type(str(name), tuple(args)), name)

    def fused_union(self, children: Children) -> Type:
        name, first, second = children
        if name != "Union" or second != "Scalar":
            raise BuildError("expected ',' or ')'", second)
        return _union([first, Type("Scalar")], name)

    def tuple(self, children: Children) -> Type:
        return _within_limit(Type(TUPLE, (*children,)))

    def list_suffix(self, children: Children) -> _Suffix:
        size, alias = children
        if size is None:
            return _Suffix(LIST, alias)
        return _Suffix(LIST, alias, _list_size(size))

    def optional_suffix(self, children: Children) -> _Suffix:
        (alias,) = children
        return _Suffix(OPTIONAL, alias)

    # Alias annotations.

    def fresh_mark(self, children: Children) -> Alias:
        return _UNNUMBERED

    def mark(self, children: Children) -> Alias:
        sets, bang = children
        return Alias(before=sets, after=sets, write=bang is not None)

    def flowing_mark(self, children: Children) -> Alias:
        before, bang, after = children
        return Alias(before=before, after=after or frozenset(), write=bang is not None)

    def blank_mark(self, children: Children) -> Alias:
        (bang,) = children
        return Alias(before=frozenset(), after=frozenset(), write=bang is not None)

    def sets(self, children: Children) -> frozenset[str]:
        return frozenset(map(str, children))

    # Literals. They get their values in `argument`, where the type is known.

    def list_constant(self, children: Children) -> Default:
        inside = ", ".join(element.written for element in children)
        return Default("list", (*children,), f"[{inside}]")

    def number(self, children: Children) -> Default:
        return Default(NUMBER, None, _joined(children))

    def complex_number(self, children: Children) -> Default:
        _, real, sign, imaginary = children
        if real.endswith("j") or "x" in real.lower() or not imaginary.endswith("j"):
            raise BuildError("expected one number: a default cannot be a sum", sign)
        return self.number(children)

    def word(self, children: Children) -> Default:
        return Default(WORD, None, _joined(children))

    def device(self, children: Children) -> Default:
        return Default(WORD, None, ":".join(children))

    def string(self, children: Children) -> Default:
        return Default(QUOTED, None, str(children[0]))
