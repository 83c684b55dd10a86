"""Picks the function out of the arguments of `def`, `impl` or `op`, and takes off what torch wraps it in."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec import Struct

from schemacheck.library.uses.cpp_kernels import Boxing
from schemacheck.readers.cpp.language.brackets import split_arguments
from schemacheck.readers.cpp.language.tokens import CLOSERS, OPENERS, Token
from schemacheck.readers.cpp.signatures.declarations.functions import function_of, function_of_type
from schemacheck.readers.cpp.signatures.declarations.lookup import Lookup
from schemacheck.readers.cpp.signatures.declarations.parsing import parse_expression, parse_type
from schemacheck.readers.cpp.signatures.declarations.scopes import Scope
from schemacheck.readers.cpp.signatures.declarations.text import text_of, tokens_of
from schemacheck.readers.cpp.signatures.declarations.types import Function, UnknownError

_QUALIFIERS = r"(?>\w*+\s*+::\s*+)*+"
# `dispatch` takes a key before the function.
_WRAPPER = re.compile(
    rf"{_QUALIFIERS}(TORCH_FN|TORCH_BOX|dispatch|CppFunction|makeFromUnboxedFunction|move)\s*+"
    r"\(\s*+(?:([\w\s:]++),\s*+)?(.*)\)",
    re.DOTALL,
)
_BOXED = re.compile(rf"{_QUALIFIERS}make(?:FromBoxed(?:Function|Functor|Kernel)|Fallthrough)\b")
_OPTIONS_KERNELS = frozenset({"kernel", "catchAllKernel"})
_OPTIONS = re.compile(r"(?:std\s*+::\s*+move\s*+\()?[\w\s:]*?\bRegisterOperators\s*::\s*[oO]ptions\b")
_TAGS = re.compile(r"\{|[^\[]*?\bTag\b")
_KEY = re.compile(r"DispatchKey\s*+::\s*+(\w+)|\bk([A-Z]\w*)$")


class GivenFunction(Struct, frozen=True):
    """A function as a binding gives it."""

    # An expression, or the name of a functor's class.
    text: str
    is_class: bool = False
    boxing: Boxing = Boxing.UNBOXED
    # The dispatch key that is given with it, if any.
    key: str = ""

    @property
    def name(self) -> str:
        if self.text.lstrip("+").startswith("["):
            return "lambda"
        return self.text.lstrip("& ")

    def look_up(self, scope: Scope, lookup: Lookup) -> Function:
        if self.boxing is Boxing.BOXED:
            raise UnknownError("a boxed function has no signature to infer from")
        if self.is_class:
            return function_of_type(lookup.type_of(parse_type(self.text), scope), lookup)
        return function_of(parse_expression(self.text), scope, lookup)


def given_functions(method: str, arguments: Sequence[str]) -> list[GivenFunction]:
    """The functions in one call. `options()` may give one for each dispatch key, and `def` may give none."""
    if arguments and _OPTIONS.match(arguments[-1]):
        return _in_options(tokens_of(arguments[-1]))
    if len(arguments) < 2 or not all(arguments):
        return []
    if method == "impl" and len(arguments) == 3:
        return [_unwrapped(arguments[2], _key(arguments[1]))]
    if _TAGS.match(arguments[1]):
        return []
    return [_unwrapped(arguments[1], "")]


def _key(text: str) -> str:
    match = _KEY.search(text)
    if match is None:
        return ""
    return match[1] or match[2]


def _unwrapped(text: str, key: str) -> GivenFunction:
    boxing = Boxing.UNBOXED
    while wrapper := _WRAPPER.fullmatch(text.strip()):
        name, own_key, text = wrapper.groups()
        if own_key:
            key = _key(own_key)
        if name == "TORCH_BOX":
            boxing = Boxing.STABLE
    if _BOXED.match(text):
        boxing = Boxing.BOXED
    return GivenFunction(text.strip(), boxing=boxing, key=key)


def _closer(tokens: Sequence[Token], opener: int) -> int:
    """The index of the bracket that closes a round or an angle one. It is `opener` if that opens nothing."""
    openers, closers = (("<",), (">",)) if tokens[opener].text == "<" else (OPENERS, CLOSERS)
    depth = 0
    for index in range(opener, len(tokens)):
        depth += (tokens[index].text in openers) - (tokens[index].text in closers)
        if depth <= 0:
            return index
    return len(tokens)


def _in_options(tokens: Sequence[Token]) -> list[GivenFunction]:
    """`options().kernel<decltype(f), &f>(key)`, `.kernel<Functor>(key)`, `.kernel(key, f)` and `catchAllKernel`."""
    found = []
    index = 0
    while index + 2 < len(tokens):
        word = tokens[index].text
        index += 1
        if word not in _OPTIONS_KERNELS:
            continue
        template: list[list[Token]] = []
        if tokens[index].text == "<":
            end = _closer(tokens, index)
            template, index = split_arguments(tokens[index + 1 : end]), end + 1
        if index >= len(tokens):
            break
        end = _closer(tokens, index)
        values, index = split_arguments(tokens[index + 1 : end]), end + 1
        key = _key(text_of(values[0])) if word == "kernel" and values else ""
        if len(template) == 1 and template[0] and template[0][0].text == "&":
            found.append(GivenFunction(text_of(template[0]), boxing=Boxing.BOXED, key=key))
        elif len(template) == 1:
            found.append(GivenFunction(text_of(template[0]), is_class=True, key=key))
        elif (given := template or values) and given[-1]:
            found.append(_unwrapped(text_of(given[-1]), key))
    return found
