"""What torch refuses when a schema is registered. Our own parser takes more, so that it can read any release's dump."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from schemacheck.schema.defaults import items
from schemacheck.schema.printer import show_type
from schemacheck.schema.spelling import BUILT_IN
from schemacheck.schema.subtyping import INTEGERS, is_variable
from schemacheck.schema.values import LIST, OPTIONAL, Argument, Default, Signature, Type

# Types of C++ and Python, in lower case and without `_`, with what a schema writes for each.
_FOREIGN_TYPES = {
    **dict.fromkeys(("int64t", "int32t", "int16t", "int8t", "int64", "int32", "long", "short", "integer"), "int"),
    **dict.fromkeys(("uint64t", "uint32t", "uint8t", "sizet", "unsigned", "uint", "char"), "int"),
    **dict.fromkeys(("double", "float32", "float64", "half", "symfloat"), "float"),
    **dict.fromkeys(("string", "stringview"), "str"),
    **dict.fromkeys(("intarrayref", "intlist", "size", "dimvector"), "int[]"),
    **dict.fromkeys(("tensorlist", "itensorlistref", "tensors"), "Tensor[]"),
    **dict.fromkeys(("list", "vector", "arrayref", "sequence"), "T[]"),
    **dict.fromkeys(("void", "none"), "()"),
    "boolean": "bool",
    "number": "Scalar",
    "dtype": "ScalarType",
    "symintarrayref": "SymInt[]",
    "optionalintarrayref": "int[]?",
    "optionaltensor": "Tensor?",
    "optional": "T?",
    "tuple": "(A, B)",
    "dict": "Dict(K, V)",
    "object": "Any",
    "pyobject": "Any",
}
_INTENDED_TYPES = {name.lower(): name for name in BUILT_IN if name != "()"} | _FOREIGN_TYPES
_MODULES_OF_PLAIN_TYPES = ("torch", "torch.types", "typing", "at", "c10", "std")
_INTENDED_WORDS = {"true": "True", "false": "False", "none": "None", "null": "None", "nullptr": "None"}
_INTENDED_WORDS |= {"nullopt": "None"}
# These names are constants on every type. The other names of dtypes are constants only on `ScalarType`.
_GENERAL_NAMES = {"True", "False", "None", "Mean", "contiguous_format", "strided", "long", "float", "complex"}
_NAMES_OF_NO_DTYPE = {"Sum", "preserve_format", "channels_last", "channels_last_3d"}
_LIKE_A_DTYPE = re.compile(r"(?:b?float|q?u?int|b?complex|bits)\d\w*")
_TAKE_A_CONSTANT = {*INTEGERS, "float", "complex", "bool", "Scalar", "str", OPTIONAL}
_TAKE_ONLY_NONE = {"Tensor", "Generator", "Quantizer"}
_LISTS_WITH_DEFAULTS = {*INTEGERS, "float", "complex", "bool"}
_ELEMENT_KINDS = {"int": ("int",), "bool": ("bool",), "float": ("float", "int")}
# The Python reader writes this for a default that it could not compute.
_STAND_IN = "computed_"


class Flaw(Struct, frozen=True):
    # What tells it from the schema's other flaws.
    key: str
    # A clause, as in "`Tensr` is not a type".
    reason: str
    fix: str
    # False for a name that a later release of torch may know.
    certain: bool = True


def type_flaws(signature: Signature) -> list[Flaw]:
    flaws: list[Flaw] = []
    for item in signature.arguments + signature.returns:
        if item.type.args or item.type.name not in BUILT_IN:
            flaws += _flaws_of_type(item.type)
    return list(dict.fromkeys(flaws))


@lru_cache(maxsize=4096)
def _flaws_of_type(type_: Type) -> tuple[Flaw, ...]:
    unknown = [part for part in type_.walk() if not part.args and not _is_type(part.name)]
    return tuple(map(_unknown_type, unknown))


def _is_type(name: str) -> bool:
    """A dotted name is a custom class or an opaque Python type, unless it is a slip such as `torch.Tensor`."""
    module, _, last = name.rpartition(".")
    if not module:
        return name in BUILT_IN
    return module not in _MODULES_OF_PLAIN_TYPES or _plain(last) not in _INTENDED_TYPES


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _unknown_type(type_: Type) -> Flaw:
    import difflib

    name = type_.name
    alike = difflib.get_close_matches(_plain(name.rpartition(".")[2]), _INTENDED_TYPES, n=1, cutoff=0.8)
    if alike:
        return Flaw(name, f"`{name}` is not a type", f"Write `{_INTENDED_TYPES[alike[0]]}` for `{name}`.")
    fix = "Use a schema type, such as `Tensor`, `int`, `float`, `bool` or `str`, or the full dotted name of a class."
    return Flaw(name, f"`{name}` is not a type", fix, certain=is_variable(type_))


def argument_flaws(signature: Signature) -> Iterator[Flaw]:
    defaulted = None
    for argument in signature.arguments:
        if argument.default is not None:
            defaulted = defaulted or argument
            flaw = _default_flaw(argument, argument.default)
            if flaw is not None:
                yield flaw
        elif defaulted and not argument.keyword_only and argument.type.name != LIST:
            reason = f"`{argument.name}` has no default, and follows `{defaulted.name}`, which has one"
            fix = f"Give `{argument.name}` a default, or make it keyword-only by putting `*` before it."
            yield Flaw(f"{argument.name} order", reason, fix)
    if defaulted and signature.more_arguments:
        yield Flaw("...", "a schema that ends in `...` can have no default", "Drop the defaults, or the `...`.")


def _default_flaw(argument: Argument, default: Default) -> Flaw | None:
    if default.written.startswith(_STAND_IN) or _flaws_of_type(argument.type):
        return None
    key, written = f"{argument.name} default", default.written
    fix = _misplaced_default(argument.type, default)
    if fix is not None:
        return Flaw(key, f"`{show_type(argument.type)} {argument.name}` cannot have the default `{written}`", fix)
    element = argument.type.args[0] if argument.type.name == LIST else argument.type.required
    takes_dtypes = element.name == "ScalarType"
    for constant in items(default) or (default,):
        word = constant.written
        if not _is_word(word) or word in _GENERAL_NAMES:
            continue
        if takes_dtypes and constant.kind == "int" and word not in _NAMES_OF_NO_DTYPE:
            continue
        may_be_new = takes_dtypes and bool(_LIKE_A_DTYPE.fullmatch(word))
        reason = f"the default of `{argument.name}` is `{word}`, which torch does not know"
        return Flaw(key, reason, _fix_for_word(word, constant, argument.type), certain=not may_be_new)
    if argument.type.name == LIST and _has_wrong_element(element, default):
        reason = f"the default of `{argument.name}`, `{written}`, is not made of `{element.name}` values"
        return Flaw(key, reason, "Write values of that type, or change the list's type.")
    return None


def _has_wrong_element(element: Type, default: Default) -> bool:
    """Torch checks the kinds in a list's default, though not that of a single value."""
    kind = "int" if element.name in INTEGERS else element.name
    kinds = _ELEMENT_KINDS.get(kind)
    return kinds is not None and any(constant.kind not in kinds for constant in items(default))


def _is_word(written: str) -> bool:
    return written.lstrip("-").isidentifier()


def _misplaced_default(type_: Type, default: Default) -> str | None:
    """What to do instead, if the type cannot have a default of this form."""
    is_bracketed = default.written.startswith("[")
    if type_.name in _TAKE_A_CONSTANT:
        if not is_bracketed:
            return None
        return "Write `=None`." if type_.name == OPTIONAL else "Write one value, or make the type a list."
    if type_.name == "Device" and default.kind != "none":
        return None if default.written.startswith(("'", '"')) else 'Write a device in quotes, such as "cpu".'
    if type_.name in _TAKE_ONLY_NONE and default.kind == "none":
        return None
    if type_.name == LIST and type_.args[0].name in _LISTS_WITH_DEFAULTS and default.kind != "none":
        is_repeated = type_.size is not None and not _is_word(default.written)
        is_repeated_bool = type_.size is not None and default.written in ("True", "False")
        return None if is_bracketed or is_repeated or is_repeated_bool else "Write a list in brackets."
    return f"Make it `{show_type(type_)}?`, with the default `None`."


def _fix_for_word(word: str, constant: Default, type_: Type) -> str:
    if word.lower() in _INTENDED_WORDS:
        return f"Write `{_INTENDED_WORDS[word.lower()]}` for `{word}`."
    if constant.kind == "int":
        return f"Write its number, {constant.value}."
    if type_.required.name == "str":
        return f'Put it in quotes: "{word}".'
    if type_.required.name == "ScalarType":
        return "Write the name of a dtype, such as `float32`."
    return "Write a literal. For a value that has none, make the argument optional, with the default `None`."
