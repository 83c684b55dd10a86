"""Which definitions a macro may have at a point of a file."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from schemacheck.readers.cpp.directives import Directive
from schemacheck.readers.cpp.masking import mask
from schemacheck.readers.cpp.tokens import Origin, Token, tokenize

BLOCK, QUIET_BLOCK = "TORCH_LIBRARY", "TORCH_LIBRARY_IMPL"
# Finds the macros that open a block, and not EXECUTORCH_LIBRARY.
BLOCK_PATTERN = r"TORCH_LIBRARY(?<![A-Z]TORCH_LIBRARY)(?!_IMPL)"

# What PyTorch's macros mean to us. These hold even in PyTorch's own tree, where they expand to its internals.
_FIXED = {
    BLOCK: None,
    QUIET_BLOCK: None,
    "PYBIND11_MODULE": None,
    "TORCH_FN": None,
    "TORCH_LIBRARY_FRAGMENT": f" {BLOCK}",
    "STABLE_TORCH_LIBRARY": f" {BLOCK}",
    "STABLE_TORCH_LIBRARY_FRAGMENT": f" {BLOCK}",
    "STABLE_TORCH_LIBRARY_IMPL": f" {QUIET_BLOCK}",
    "MAKE_TORCH_LIBRARY": "(ns) torch::Library(torch::Library::DEF, C10_STRINGIZE(ns))",
    "TORCH_SELECTIVE_SCHEMA": "(schema) schema",
    "TORCH_SELECTIVE_NAME": "(name) name",
    "TORCH_SELECTIVE_CLASS": "(name) name",
}

# Common macros whose header is often outside the tree.
_USUAL = {
    "TORCH_LIBRARY_EXPAND": f" {BLOCK}",
    "TORCH_LIBRARY_FRAGMENT_EXPAND": f" {BLOCK}",
    "STABLE_TORCH_LIBRARY_EXPAND": f" {BLOCK}",
    "STABLE_TORCH_LIBRARY_FRAGMENT_EXPAND": f" {BLOCK}",
    "TORCH_LIBRARY_IMPL_EXPAND": f" {QUIET_BLOCK}",
    "CONCAT": "(a, b) C10_CONCATENATE_IMPL(a, b)",
    "C10_CONCATENATE": "(a, b) C10_CONCATENATE_IMPL(a, b)",
    "C10_CONCATENATE_IMPL": "(a, b) a##b",
    "STRINGIFY": "(a) C10_STRINGIZE_IMPL(a)",
    "C10_STRINGIZE": "(a) C10_STRINGIZE_IMPL(a)",
    "C10_STRINGIZE_IMPL": "(a) #a",
}


class Shape(NamedTuple):
    parameters: tuple[str, ...] | None
    variadic: bool
    body: list[Token]


class Macro:
    """A definition: the text after the macro's name. Most are never used, so it is tokenised only on demand."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def shape(self) -> Shape:
        text = self._text
        tokens = tokenize(text, mask(text, in_directive=True).code, Origin("", text), 0, len(text))
        words = [token.text for token in tokens]
        if not text.startswith("(") or ")" not in words:
            return Shape(None, False, tokens)
        end = words.index(")")
        names = [name or "__VA_ARGS__" for name in "".join(words[1:end]).replace("...", "").split(",")]
        return Shape(tuple(names) if end > 1 else (), "..." in words[:end], tokens[end + 1 :])


Definitions = tuple[Macro, ...]
# None is a way through the conditionals on which the file itself does not define the macro.
_Choices = tuple[Macro | None, ...]
_UNDEFINED: _Choices = (None,)
_FIXED_MACROS: dict[str, Definitions] = {name: (Macro(text),) if text else () for name, text in _FIXED.items()}
_USUAL_MACROS: dict[str, Definitions] = {name: (Macro(text),) for name, text in _USUAL.items()}


class _Conditional:
    def __init__(self, condition: str) -> None:
        self.condition = condition
        self.arms = 0
        self.before: dict[str, _Choices] = {}
        self.after: dict[str, list[_Choices]] = {}


class OwnMacros:
    """The macros that one file defines. Each arm starts afresh, and after `#endif` every arm's result is possible."""

    def __init__(self) -> None:
        self.choices: dict[str, _Choices] = {}
        self.fallbacks: set[str] = set()
        self.undefined: set[str] = set()
        self._open: list[_Conditional] = []

    def apply(self, directive: Directive) -> int:
        """Returns how much work that was."""
        kind, name = directive.kind, directive.subject
        if kind == "define":
            self._define(name, Macro(directive.rest))
        elif kind == "undef":
            self.undefined.add(name)
            self.fallbacks.discard(name)
            self._set(name, _UNDEFINED)
        elif kind == "if":
            self._open.append(_Conditional(name))
        elif kind == "endif" and self._open:
            return self._close()
        elif kind in ("elif", "else") and self._open:
            self._end_arm(self._open[-1], name)
        return 0

    def _define(self, name: str, macro: Macro) -> None:
        if not self._open or self._open[-1].condition != f"!defined({name})":
            self.fallbacks.discard(name)
            self._set(name, (macro,))
            return
        earlier = self.choices.get(name, _UNDEFINED)
        if earlier == _UNDEFINED and name not in self.undefined:
            self.fallbacks.add(name)
        self._set(name, tuple(choice or macro for choice in earlier))

    def _set(self, name: str, choices: _Choices) -> None:
        if self._open:
            self._open[-1].before.setdefault(name, self.choices.get(name, _UNDEFINED))
        self.choices[name] = choices

    def _end_arm(self, conditional: _Conditional, next_condition: str) -> None:
        for name, choices in conditional.before.items():
            conditional.after.setdefault(name, []).append(self.choices[name])
            self.choices[name] = choices
        conditional.before = {}
        conditional.arms += 1
        conditional.condition = next_condition

    def _close(self) -> int:
        conditional = self._open.pop()
        has_else = not conditional.condition
        self._end_arm(conditional, "")
        work = 0
        for name, results in conditional.after.items():
            if not has_else or len(results) < conditional.arms:
                results.append(self.choices[name])
            self._set(name, tuple(dict.fromkeys(choice for choices in results for choice in choices)))
            work += sum(map(len, results))
        return work


class Exports(NamedTuple):
    """What including a header does: macros that it defines, defines after `#undef`, and defines under `#ifndef`."""

    added: dict[str, Definitions]
    replaced: dict[str, Definitions]
    fallbacks: dict[str, Definitions]


def exports(own: OwnMacros) -> Exports:
    result = Exports({}, {}, {})
    for name, choices in own.choices.items():
        if definitions := tuple(filter(None, choices)):
            certain = name in own.undefined and None not in choices
            group = result.fallbacks if name in own.fallbacks else result.replaced if certain else result.added
            group[name] = definitions
    return result


class Macros:
    """All the macros in force: the build's win over the file's own, and those over its headers'."""

    def __init__(self, defines: Mapping[str, str]) -> None:
        self.own = OwnMacros()
        self._included: dict[str, Definitions] = {}
        self._fixed = dict(_FIXED_MACROS)
        for head, value in defines.items():
            name, bracket, parameters = head.partition("(")
            self._fixed.setdefault(name, (Macro(f"{bracket}{parameters} {value}"),))

    def include(self, header: Exports) -> None:
        included = self._included
        both = {name: included[name] + header.added[name] for name in header.added.keys() & included.keys()}
        included.update(header.added)
        included.update(both)
        included.update(header.replaced)
        for name, definitions in header.fallbacks.items():
            if not any(self.own.choices.get(name, ())):
                included.setdefault(name, definitions)

    def apply(self, directive: Directive) -> int:
        work = self.own.apply(directive)
        if directive.subject in self.own.fallbacks and directive.subject in self._included:
            self.own.choices[directive.subject] = _UNDEFINED
        return work

    def lookup(self, name: str) -> Definitions:
        if name in self._fixed:
            return self._fixed[name]
        choices = self.own.choices.get(name)
        if choices is None or choices == _UNDEFINED:
            return self._included.get(name) or _USUAL_MACROS.get(name, ())
        inherited = self._included.get(name, ()) if None in choices else ()
        return (*filter(None, choices), *inherited)
