"""Prints values in one spelling, the one that authors type."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from schemacheck.schema.defaults import ESCAPES, items, repeated
from schemacheck.schema.parser import parse
from schemacheck.schema.values import (
    LIST,
    OPTIONAL,
    TUPLE,
    WILDCARD,
    Alias,
    Argument,
    Default,
    Signature,
    Type,
    full_name,
)

_LETTERS = {byte: f"\\{chr(letter)}" for letter, byte in ESCAPES.items() if chr(letter) not in "'r"}


def show_signature(signature: Signature) -> str:
    bare = _fresh_in_order(signature)
    parameters = []
    starred = False
    for argument in signature.arguments:
        if argument.keyword_only and not starred:
            parameters.append("*")
            starred = True
        parameters.append(show_argument(argument, bare))
    parameters += ["..."] * signature.more_arguments
    returns = show_returns(signature, partial(show_argument, bare=bare))
    return f"{full_name(signature)}({', '.join(parameters)}) -> {returns}"


def show_returns(signature: Signature, show: Callable[[Argument], str]) -> str:
    results = [*map(show, signature.returns), *["..."] * signature.more_returns]
    return results[0] if len(results) == 1 and not results[0].startswith("(") else f"({', '.join(results)})"


def _is_bare(alias: Alias) -> bool:
    return alias.fresh and alias.write and len(alias.before) == 1 and not alias.after


def _fresh_in_order(signature: Signature) -> bool:
    """Whether printing each fresh set as `!` would give it its number again."""
    parts = (part for item in signature.arguments + signature.returns for part in item.type.walk())
    fresh = [part.alias.before for part in parts if part.alias and _is_bare(part.alias)]
    return all(sets == {f"${number}"} for number, sets in enumerate(fresh))


def show_argument(argument: Argument, bare: bool = True) -> str:
    text = f"{show_type(argument.type, bare)} {argument.name}".rstrip()
    if argument.default is None:
        return text
    one = repeated(argument.default) if len(items(argument.default)) == argument.type.size else None
    return f"{text}={show_default(one if one and one.kind != 'none' else argument.default)}"


def show_type(type_: Type, bare: bool = True) -> str:
    args = ", ".join(show_type(arg, bare) for arg in type_.args)
    if type_.name == OPTIONAL:
        return f"{args}?"
    if type_.name == LIST:
        text = f"{args}[{'' if type_.size is None else type_.size}]"
    elif type_.name == TUPLE:
        text = f"({args})"
    else:
        text = f"{type_.name}({args})" if args else type_.name
    return text if type_.alias is None else text + _show_alias(type_.alias, bare)


def _show_alias(alias: Alias, bare: bool) -> str:
    if bare and _is_bare(alias):
        return "!"
    after = "" if alias.after == alias.before else f" -> {_show_sets(alias.after)}"
    return f"({_show_sets(alias.before)}{'!' * alias.write}{after})"


def _show_sets(sets: frozenset[str]) -> str:
    # PyTorch refuses a name after the wildcard.
    return "|".join(sorted(sets, key=lambda name: (name == WILDCARD, name)))


def show_default(default: Default) -> str:
    value = default.value
    if default.kind == "list":
        return f"[{', '.join(map(show_default, items(default)))}]"
    if isinstance(value, Default):
        return show_default(value)
    if isinstance(value, str):
        return '"' + "".join(map(_show_byte, value.encode("utf-8", "surrogateescape"))) + '"'
    if isinstance(value, complex):
        text = f"{value.real!r}{value.imag:+}j" if value.real else f"{value.imag!r}j"
        return text.replace("inf", "1e999")
    return "nan" if default.kind == "nan" else repr(value)


def _show_byte(byte: int) -> str:
    return _LETTERS.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")


def one_line(text: str) -> str:
    """A schema as it was written if that is one printable line with no comment, else as we print it."""
    return text.strip() if text.isprintable() and "#" not in text else show_signature(parse(text))
