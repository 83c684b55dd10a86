"""Prints the parts of a schema in one spelling, the one that authors type."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from schemacheck.schema.defaults import has_named_int_on_float, items, repeated
from schemacheck.schema.parts import GENERICS, LIST, OPTIONAL, TUPLE, WILDCARD, Alias, Argument, Default, Type
from schemacheck.schema.strings import quote


def join_parameters(arguments: Sequence[Argument], show: Callable[[Argument], str], *, ends_in_dots: bool) -> str:
    parameters = []
    has_star = False
    for argument in arguments:
        if argument.keyword_only and not has_star:
            parameters.append("*")
            has_star = True
        parameters.append(show(argument))
    if ends_in_dots:
        parameters.append("...")
    return ", ".join(parameters)


def join_returns(returns: Sequence[Argument], show: Callable[[Argument], str], *, ends_in_dots: bool) -> str:
    results = [show(result) for result in returns]
    if ends_in_dots:
        results.append("...")
    # A lone tuple needs a second pair of brackets, or it would read as the list of returns.
    if len(results) == 1 and not results[0].startswith("("):
        return results[0]
    return f"({', '.join(results)})"


def can_print_bare_marks(types: Iterable[Type]) -> bool:
    """Whether printing each of a schema's fresh sets as `!` would give it its number again on parsing."""
    fresh_sets = [type_.alias.before for type_ in types if type_.alias and _is_bare(type_.alias)]
    return all(sets == {f"${number}"} for number, sets in enumerate(fresh_sets))


def _is_bare(alias: Alias) -> bool:
    return alias.fresh and alias.write and len(alias.before) == 1 and not alias.after


def show_argument(argument: Argument, *, bare: bool = True) -> str:
    """With `bare`, a write to a fresh set is printed as `!`, and otherwise as PyTorch's `($0! -> )`."""
    text = f"{show_type(argument.type, bare=bare)} {argument.name}".rstrip()
    default = argument.default
    if default is None:
        return text
    # Its number could read back as a float, so it keeps its name.
    if has_named_int_on_float(default, argument.type):
        return f"{text}={default.written}"
    # `int[2] x=[1, 1]` is usually written `int[2] x=1`.
    element = repeated(default)
    if element and element.kind != "none" and len(items(default)) == argument.type.size:
        default = element
    return f"{text}={show_default(default)}"


@lru_cache(maxsize=4096)
def show_type(type_: Type, *, bare: bool = True) -> str:
    args = ", ".join(show_type(arg, bare=bare) for arg in type_.args)
    if type_.name == OPTIONAL:
        required = type_.required
        # In `Future(a)?`, a mark would read as the type that the future holds.
        if required.name in GENERICS and not required.args:
            mark = args.removeprefix(required.name)
            return f"{required.name}?{mark}"
        return f"{args}?"
    if type_.name == LIST:
        size = "" if type_.size is None else type_.size
        text = f"{args}[{size}]"
    elif type_.name == TUPLE:
        text = f"({args})"
    elif args:
        text = f"{type_.name}({args})"
    else:
        text = type_.name
    if type_.alias is None:
        return text
    if bare and _is_bare(type_.alias):
        return f"{text}!"
    return f"{text}({_show_alias(type_.alias)})"


def _show_alias(alias: Alias) -> str:
    text = _show_sets(alias.before)
    if alias.write:
        text += "!"
    if alias.after != alias.before:
        text += f" -> {_show_sets(alias.after)}"
    return text


def _show_sets(sets: frozenset[str]) -> str:
    # PyTorch refuses a name after the wildcard.
    return "|".join(sorted(sets, key=lambda name: (name == WILDCARD, name)))


def show_default(default: Default) -> str:
    value = default.value
    if default.kind == "list":
        return f"[{', '.join(map(show_default, items(default)))}]"
    if default.kind == "nan":
        return "nan"
    if isinstance(value, Default):
        return show_default(value)
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, complex):
        return _show_complex(value)
    return repr(value)


def _show_complex(value: complex) -> str:
    text = f"{value.imag!r}j"
    if value.real:
        text = f"{value.real!r}{value.imag:+}j"
    # The grammar has no `infj`, but a number that overflows reads back as infinity.
    return text.replace("inf", "1e999")
