"""What a call on a library, a custom class or a `RegisterOperators` declares."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from schemacheck.readers.cpp.budget import Budget
from schemacheck.readers.cpp.groups import Group, group, split, variants
from schemacheck.readers.cpp.record import Record
from schemacheck.readers.cpp.strings import Lookup, Text, evaluate, unknown
from schemacheck.readers.cpp.tokens import Token, shortened, spell, text_at

LIBRARY, CLASS, REGISTRY = "library", "class", "registry"

_TAG = re.compile(r"\bTag :: (\w+)")
_DECLARE_NOTHING = frozenset({"impl", "fallback", "set_python_module", "impl_abstract_pystub", "reset"})
_NO_NAMESPACE = Text("", "")


class Handle(NamedTuple):
    """Something that operators are declared on. `prefix` is the namespace, or `ns.Class` for a class."""

    kind: str
    prefix: Text = _NO_NAMESPACE


class Call(NamedTuple):
    tokens: Sequence[Token]
    name: Token
    opener: int
    arguments: Group
    template: str = ""

    def spelling(self) -> str:
        return f"{self.name.text} {self.template}( {spell(self.arguments.tokens)} )"


class Declarer:
    def __init__(self, record: Record, lookup: Lookup, names: Mapping[str, object], budget: Budget) -> None:
        self._record, self._lookup, self._locals, self._budget = record, lookup, names, budget

    def text(self, tokens: list[Token]) -> Text:
        """The value of an expression, if it is the same in every build."""
        texts = self._texts(tokens)
        return texts[0] if len(texts) == 1 else unknown(tokens, self._lookup)

    def _texts(self, tokens: list[Token]) -> list[Text]:
        builds = variants(tokens, self._budget)
        if builds is None:
            return [unknown(tokens, self._lookup)._replace(doubt="depends on too many conditionals")]
        texts = [evaluate(build, self._lookup, self._budget) for build in builds]
        return list({text.value or text.spelling: text for text in reversed(texts)}.values())[::-1]

    def first_argument(self, call: Call) -> list[Text]:
        return self._texts(group(call.tokens, call.opener, self._budget, stop=",").tokens)

    def library(self, namespace: Text) -> Handle:
        self._record.stand_ins(namespace, namespace.value or "")
        return Handle(LIBRARY, namespace)

    def custom_class(self, namespace: Text, name: Text) -> Handle:
        self._record.stand_ins(namespace, namespace.value or "")
        spelling = shortened(f"{namespace.spelling}.{name.spelling}")
        if namespace.value is None or name.value is None:
            return Handle(CLASS, Text(None, spelling, doubt=(name if namespace.value else namespace).doubt))
        return Handle(CLASS, Text(f"{namespace.value}.{name.value}", spelling))

    def member(self, handle: Handle, call: Call) -> Handle:
        """Records what the call declares, and returns what a chained call would be made on."""
        method = call.name.text
        self._record.claim(call.name)
        if handle.kind == CLASS:
            self._method(handle.prefix, call)
        elif handle.kind == REGISTRY and method == "op":
            self.registration(call)
        elif method == "def":
            self._operator(handle.prefix, call, self.first_argument(call))
        elif method == "class_":
            return self.custom_class(handle.prefix, self.text(call.arguments.tokens))
        elif method not in _DECLARE_NOTHING:
            self._gap(handle.prefix, call, call.name, f"{method}() may declare operators")
        return handle

    def registration(self, call: Call) -> None:
        """`op(schema, ...)`, `op(options().schema(...))`, or the JIT's `{Operator(schema, ...), ...}`."""
        tokens = call.arguments.tokens
        first = [token.text for token in split(tokens)[0]] if tokens else []
        markers = ("Operator", "OperatorGenerator") if first[:1] == ["{"] else ("schema",) if "options" in first else ()
        inner = [
            Call(tokens, token, index + 1, group(tokens, index + 1, self._budget))
            for index, token in enumerate(tokens)
            if token.text in markers and text_at(tokens, index + 1) == "("
        ]
        for each in inner or [call]:
            self._operator(_NO_NAMESPACE, each if len(inner) > 1 else call, self.first_argument(each))
        if first[:1] == ["{"] and 0 < len(inner) < len([part for part in split(tokens[1:-1]) if part]):
            self._gap(_NO_NAMESPACE, call, call.name, "some operators of the list are computed")

    def _operator(self, namespace: Text, call: Call, schemas: list[Text]) -> None:
        spelling = call.spelling()
        tags = frozenset(_TAG.findall(" ".join([spelling, *self._tag_variables(call)])))
        for schema in schemas:
            at = call.name if call.name.built else schema.at or call.name
            if schema.value is None:
                self._gap(namespace, call, at, f"the schema {schema.doubt}", schema)
                continue
            text = schema.value.strip()
            own_namespace, qualified, _ = text.partition("(")[0].partition("::")
            if qualified or namespace.value == "":
                self._record.stand_ins(schema, own_namespace if qualified else "")
                self._record.operator(text, at, tags, spelling)
            elif namespace.value is None:
                self._gap(namespace, call, at, f"the namespace {namespace.doubt}", schema)
            else:
                self._record.operator(f"{namespace.value}::{text}", at, tags, spelling)

    def _tag_variables(self, call: Call) -> list[str]:
        """How the local variables among the arguments were set, which is where tags are often kept."""
        values = (self._locals.get(token.text) for token in call.arguments.tokens)
        return [value.spelling for value in values if isinstance(value, Text)]

    def _method(self, owner: Text, call: Call) -> None:
        for name, suffixes in self._method_names(call):
            at = call.name if call.name.built else name.at or call.name
            if owner.value is None or name.value is None:
                what = f"the class's name {owner.doubt}" if owner.value is None else f"the method's name {name.doubt}"
                self._gap(owner, call, at, what, name)
                continue
            for suffix in suffixes:
                self._record.name(f"{owner.value}::{name.value}{suffix}", at, call.spelling())

    def _method_names(self, call: Call) -> list[tuple[Text, tuple[str, ...]]]:
        method, arguments = call.name.text, call.arguments.tokens
        if method == "def_pickle":
            return [(Text("", ""), ("__getstate__", "__setstate__"))]
        if method == "def" and _is_init(arguments):
            return [(Text("", ""), ("__init__",))]
        suffixes: tuple[str, ...] = ("",)
        if method == "def_readwrite" or (method == "def_property" and len(split(arguments)) > 2):
            suffixes = ("_getter", "_setter")
        elif method in ("def_readonly", "def_property"):
            suffixes = ("_getter",)
        return [(name, suffixes) for name in self.first_argument(call)]

    def _gap(self, prefix: Text, call: Call, at: Token, reason: str, text: Text = _NO_NAMESPACE) -> None:
        self._record.gap(at, reason, f"{prefix.spelling} {call.spelling()} {text.spelling}".strip())


def _is_init(arguments: Sequence[Token]) -> bool:
    words = [token.text for token in arguments[:8] if token.text not in ("torch", "jit", "::") and token.text[0] != "#"]
    return words[:2] in (["init", "<"], ["init", "("])
