"""What a call on a library, a custom class or a `RegisterOperators` registers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.library.declarations import Details
from schemacheck.readers.cpp.bindings.frame import Frame
from schemacheck.readers.cpp.bindings.handles import NO_TEXT, Call, Handle, HandleKind
from schemacheck.readers.cpp.bindings.tags import tags_among
from schemacheck.readers.cpp.language.brackets import group, split_arguments
from schemacheck.readers.cpp.language.logic import both, either
from schemacheck.readers.cpp.language.strings import Text, with_arms
from schemacheck.readers.cpp.language.tokens import Token, names_in, shortened, text_at, texts_of, words_in
from schemacheck.readers.cpp.signatures.bindings import (
    BindingCall,
    BoundClass,
    KernelBinding,
    NamedBinding,
    binding_call,
    bound_class,
)
from schemacheck.readers.reading import Found

_DECLARE_NOTHING = frozenset({"fallback", "set_python_module", "impl_abstract_pystub", "reset"})


class _Case(Struct, frozen=True):
    """A call in the builds where its handle and its first argument have one value each."""

    prefix: Text
    argument: Text
    condition: Condition
    # Where it is reported.
    at: Token


def member_call(frame: Frame, handle: Handle, call: Call) -> Handle:
    """Records what the call registers, and returns what a chained call would be made on."""
    method = call.name.text
    if handle.kind is HandleKind.KERNELS:
        if method == "impl":
            _add_kernels(frame, handle, call)
        return handle

    frame.findings.claim(call.name)
    if handle.kind is HandleKind.CLASS:
        _add_methods(frame, handle, call)
    elif handle.kind is HandleKind.REGISTRY and method == "op":
        add_registration(frame, call)
    elif method == "def":
        add_operators(frame, handle, call, first_argument(frame, call))
    elif method == "impl":
        _add_kernels(frame, handle, call)
    elif method == "class_":
        return class_handle(frame, call, handle.prefix, frame.evaluate(call.arguments.tokens))
    elif method not in _DECLARE_NOTHING:
        spelling = f"{handle.prefix.spelling} {call.spelling()}"
        reason = f"{method}() may declare operators"
        frame.report(frame.doubt(call.name, reason, spelling, names_in(call.arguments.tokens)))
    return handle


def first_argument(frame: Frame, call: Call) -> list[Text]:
    """Each value that it has in some build."""
    tokens = group(call.tokens, call.opener, frame.budget, stop=",").tokens
    values: dict[str, Text] = {}
    for text in frame.strings.in_each_build(tokens):
        for arm in text.each_arm():
            arm = arm.under(text.condition)
            key = arm.value or arm.spelling
            if key in values:
                arm = replace(values[key], condition=either(values[key].condition, arm.condition))
            values[key] = arm
    return list(values.values())


def note_stand_ins(frame: Frame, text: Text, namespace: str) -> None:
    """Notes the macros with no value that are part of `namespace`, which came from `text`."""
    if text.at is not None:
        for name in text.unset_macros:
            if name in namespace:
                frame.findings.stand_ins.append(Found(name, text.at.path, text.at.line))


def note_namespace(frame: Frame, namespace: Text) -> None:
    for arm in namespace.each_arm():
        note_stand_ins(frame, arm, arm.value or "")


def class_handle(frame: Frame, call: Call, namespace: Text, name: Text) -> Handle:
    note_namespace(frame, namespace)
    spelling = shortened(f"{namespace.spelling}.{name.spelling}")
    doubt = name.doubt if namespace.value else namespace.doubt
    prefix = Text(None, spelling, doubt=doubt, names=namespace.names | name.names)
    arms = []
    for namespace_arm in namespace.each_arm():
        for name_arm in name.each_arm():
            if namespace_arm.value is None or name_arm.value is None:
                return Handle(HandleKind.CLASS, prefix)
            condition = both(namespace_arm.condition, name_arm.condition)
            value = f"{namespace_arm.value}.{name_arm.value}"
            arms.append(replace(namespace_arm, value=value, spelling=spelling, condition=condition))
    compiled_path = frame.job.unit.file.path
    bound = tuple(bound_class(arm.value or "", call.template[1:-1], call.name, compiled_path) for arm in arms)
    if frame.condition_at(call.name).can_hold():
        frame.findings.bindings.classes += bound
    return Handle(HandleKind.CLASS, arms[0] if len(arms) == 1 else with_arms(prefix, arms), bound=bound)


def add_registration(frame: Frame, call: Call) -> None:
    """`op(schema, ...)`, `op(options().schema(...))`, or the JIT's `{Operator(schema, ...), ...}`."""
    tokens = call.arguments.tokens
    first = texts_of(split_arguments(tokens)[0]) if tokens else ()
    is_list = first[:1] == ("{",)
    inner = []
    if is_list:
        inner = _calls_of(frame, ("Operator", "OperatorGenerator"), tokens)
    elif "options" in first:
        inner = _calls_of(frame, ("schema",), tokens)

    in_jit_table = is_list or call.name.text == "OperatorGeneratorArgs"
    registry = Handle(HandleKind.REGISTRY)
    for each in inner or [call]:
        declaring = each if len(inner) > 1 else call
        add_operators(frame, registry, declaring, first_argument(frame, each), in_jit_table=in_jit_table)
    if is_list and 0 < len(inner) < len([part for part in split_arguments(tokens[1:-1]) if part]):
        reason = "some operators of the list are computed"
        frame.report(frame.doubt(call.name, reason, call.spelling(), names_in(tokens)))


def _calls_of(frame: Frame, names: Sequence[str], tokens: Sequence[Token]) -> list[Call]:
    return [
        Call(tokens, index + 1, token, group(tokens, index + 1, frame.budget))
        for index, token in enumerate(tokens)
        if token.text in names and text_at(tokens, index + 1) == "("
    ]


def add_operators(
    frame: Frame, handle: Handle, call: Call, schemas: Sequence[Text], *, in_jit_table: bool = False
) -> None:
    """Each of `schemas` is a whole schema, or only a name if the compiler is to infer the rest."""
    tags = tags_among(frame, call.arguments.tokens if handle.kind is HandleKind.LIBRARY else ())
    for case in _cases(frame, handle, call, schemas):
        text = _qualified(case)
        if text is None:
            if case.argument.value is None:
                _report(frame, call, case, f"the schema {case.argument.doubt}")
            else:
                _report(frame, call, case, f"the namespace {case.prefix.doubt}")
            continue
        name = text.partition("(")[0]
        if _has_namespace(case.argument):
            note_stand_ins(frame, case.argument, name.partition("::")[0])
            name_macros = _macros_behind(name, [case.argument])
        else:
            name_macros = _macros_behind(name, [case.prefix, case.argument])
        details = Details(
            condition=case.condition,
            block=handle.block,
            tags_known=tags.are_known,
            name_macros=name_macros,
            in_jit_table=in_jit_table,
            refusal=_foreign_namespace(handle, case, name),
        )
        found = Found(text, case.at.path, case.at.line, tags.names, details)
        if "(" not in text:
            _add_named(frame, call, found)
            continue
        frame.findings.add_schema(found, call.name)
        if not in_jit_table and _may_give_function(call):
            _add_kernel(frame, handle, call, case)


def _foreign_namespace(handle: Handle, case: _Case, name: str) -> str | None:
    """Torch aborts when a schema names another namespace than its block does."""
    # A macro from the build may have another value than we were told, and a handle with no block is a guess.
    if not handle.block or any(text.unset_macros or text.build_macros for text in (case.prefix, case.argument)):
        return None
    named = name.partition("::")[0].strip()
    if not case.prefix.value or named == case.prefix.value:
        return None
    return f"it names the namespace `{named}`, and stands in a block for `{case.prefix.value}`"


def _macros_behind(name: str, texts: Sequence[Text]) -> tuple[str, ...]:
    """The build macros that a name was made from, whether they have a value or stand in for themselves."""
    macros: list[str] = []
    for text in texts:
        macros += text.build_macros
        macros += [macro for macro in text.unset_macros if macro in name]
    return tuple(dict.fromkeys(macros))


def _may_give_function(call: Call) -> bool:
    parts = split_arguments(call.arguments.tokens)
    if len(parts) > 1:
        return text_at(parts[1], 0) != "{"
    return any(token.text == "options" for token in call.arguments.tokens)


def _add_kernels(frame: Frame, handle: Handle, call: Call) -> None:
    if frame.settings.wants_kernels:
        for case in _cases(frame, handle, call, first_argument(frame, call)):
            _add_kernel(frame, handle, call, case)


def _add_kernel(frame: Frame, handle: Handle, call: Call, case: _Case) -> None:
    if frame.settings.wants_kernels:
        op = (_qualified(case) or "").partition("(")[0].strip()
        handed = _binding_call(frame, call, case.condition)
        kernel = KernelBinding(op=op, line=call.name.line, key=handle.key, call=handed)
        frame.findings.bindings.kernels.append(kernel)


def _add_methods(frame: Frame, handle: Handle, call: Call) -> None:
    method, arguments = call.name.text, call.arguments.tokens
    names = [NO_TEXT]
    if method == "def_pickle":
        suffixes = ["__getstate__", "__setstate__"]
    elif method == "def" and _is_init(arguments):
        suffixes = ["__init__"]
    else:
        names = first_argument(frame, call)
        suffixes = _method_suffixes(method, arguments)

    for case in _cases(frame, handle, call, names):
        if case.prefix.value is None:
            _report(frame, call, case, f"the class's name {case.prefix.doubt}")
        elif case.argument.value is None:
            _report(frame, call, case, f"the method's name {case.argument.doubt}")
        else:
            owner = next(bound for bound in handle.bound if bound.name == case.prefix.value)
            details = Details(condition=case.condition, name_macros=_macros_behind(owner.name, [case.prefix]))
            for suffix in suffixes:
                name = f"{owner.name}::{case.argument.value}{suffix}"
                _add_named(frame, call, Found(name, case.at.path, case.at.line, details=details), owner)


def _method_suffixes(method: str, arguments: Sequence[Token]) -> list[str]:
    if method == "def_readwrite" or (method == "def_property" and len(split_arguments(arguments)) > 2):
        return ["_getter", "_setter"]
    if method in ("def_readonly", "def_property"):
        return ["_getter"]
    return [""]


def _is_init(arguments: Sequence[Token]) -> bool:
    words = [word for word in texts_of(arguments[:8]) if word not in ("torch", "jit", "::") and word[0] != "#"]
    return words[:2] in (["init", "<"], ["init", "("])


def _cases(frame: Frame, handle: Handle, call: Call, arguments: Sequence[Text]) -> Iterator[_Case]:
    """Those that some build can reach."""
    for prefix in handle.prefix.each_arm():
        for argument in arguments:
            # A list of the JIT is one call, whose entries may stand under conditions of their own.
            literal = argument.at if argument.at in call.arguments.tokens else call.name
            condition = frame.condition_at(call.name)
            if not frame.settings.as_first_release:
                condition = both(both(condition, prefix.condition), argument.condition)
            if handle.kind is HandleKind.REGISTRY and literal is not None:
                condition = both(condition, literal.condition)
            if condition is ALWAYS or condition.can_hold():
                at = call.name if call.name.from_macro else argument.at or call.name
                yield _Case(prefix, argument, condition, at)


def _has_namespace(argument: Text) -> bool:
    return "::" in (argument.value or "").partition("(")[0]


def _qualified(case: _Case) -> str | None:
    """The schema or name with its namespace, or None if either is not known."""
    if case.argument.value is None:
        return None
    text = case.argument.value.strip()
    if _has_namespace(case.argument) or case.prefix.value == "":
        return text
    if case.prefix.value is None:
        return None
    return f"{case.prefix.value}::{text}"


def _binding_call(frame: Frame, call: Call, condition: Condition) -> BindingCall:
    return binding_call(call.name, call.arguments.tokens, frame.job.unit.file.path, condition)


def _add_named(frame: Frame, call: Call, found: Found, owner: BoundClass | None = None) -> None:
    handed = _binding_call(frame, call, found.details.condition)
    spelling = f"{found.text} {call.spelling()}"
    if frame.job.entry is not None:
        # The function, or a type in its signature, may come from the helper's caller.
        names = {*names_in([*call.template, *call.arguments.tokens]), *words_in(owner.cpp_type if owner else "")}
        spelling = f"{spelling} {frame.origins_of(call.name, types=names)}".strip()
    named = NamedBinding(found=found, spelling=spelling, call=handed, owner=owner)
    frame.findings.bindings.named.append(named)


def _report(frame: Frame, call: Call, case: _Case, reason: str) -> None:
    spelling = f"{case.prefix.spelling} {call.spelling()} {case.argument.spelling}"
    frame.findings.add_unresolved_call(call.name)
    doubt = frame.doubt(case.at, reason, spelling, case.prefix.names | case.argument.names)
    frame.report(replace(doubt, condition=case.condition))
