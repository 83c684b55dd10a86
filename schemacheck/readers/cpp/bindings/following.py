"""Follows calls into helpers and lambdas, with their arguments bound."""

from __future__ import annotations

from msgspec.structs import replace

from schemacheck.library.conditions import Condition
from schemacheck.readers.cpp.bindings.bodies import Argument, Body, Entry, target_of_call
from schemacheck.readers.cpp.bindings.findings import Doubt
from schemacheck.readers.cpp.bindings.frame import Frame, Job
from schemacheck.readers.cpp.bindings.handles import Call, Handle, HandleKind
from schemacheck.readers.cpp.bindings.helpers import Callee, CallSite, is_elsewhere
from schemacheck.readers.cpp.bindings.origins import Origins
from schemacheck.readers.cpp.bindings.scope import Value
from schemacheck.readers.cpp.bindings.unit import Unit, follows_a_type
from schemacheck.readers.cpp.bindings.vocabulary import LIBRARY_TYPES
from schemacheck.readers.cpp.language.brackets import after_template, group, split_arguments
from schemacheck.readers.cpp.language.functions import Function, function_at
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.nesting import qualifier_before
from schemacheck.readers.cpp.language.tokens import CONFLICT, DEPTH_CHANGE, INCLUDE, Token, names_in, text_at, texts_of
from schemacheck.readers.cpp.language.variants import variants
from schemacheck.readers.reading import Gap

# What may stand around a variable that is passed on as it is.
_PASSING = frozenset({"*", "&", "std", "::", "move", "ref", "(", ")"})
_KEYWORDS = frozenset(
    {"if", "else", "for", "while", "do", "switch", "catch", "try", "return", "new", "void", "constexpr"}
)


def may_declare(function: Function) -> bool:
    return any(word in ("def", "class_") or word.startswith((CONFLICT, INCLUDE)) for word in texts_of(function.body))


def never_called(function: Function, unit: Unit, origins: Origins | None) -> Doubt:
    """The gap for a function that declares operators, should no call of it be followed."""
    name = function.name
    reason = f"{name.text}() declares operators, and no call of it can be followed"
    # The names in a schema count, and the signature that one is inferred from. A kernel's body does not.
    tokens = function.body
    values: set[str] = set()
    types: set[str] = set()
    for index, token in enumerate(tokens[:-1]):
        if token.text == "def" and tokens[index + 1].text == "(":
            first = tokens[index + 2 : _argument_end(tokens, index + 2)]
            values |= names_in(first)
            rest = index + 2 + len(first)
            if text_at(tokens, rest) == "," and not any("->" in part.text for part in first):
                types |= names_in(tokens[rest + 1 : _argument_end(tokens, rest + 1)])
    parts = [function.spelling()]
    if origins is not None and (values or types):
        libraries = [each.name for each in function.parameters if not LIBRARY_TYPES.isdisjoint(each.type_words)]
        parts.append(origins.of(Body(lambda: tokens, unit.file.path, lambda: libraries), values=values, types=types))
        parts.append(origins.signatures(types, unit.file.path))
    gap = Gap(name.path, name.line, reason, " ".join(filter(None, parts)))
    return Doubt(gap, name.condition, frozenset(values), unit.file.path)


def _argument_end(tokens: list[Token], start: int) -> int:
    depth = 0
    for index in range(start, len(tokens)):
        depth += DEPTH_CHANGE.get(tokens[index].text, 0)
        if depth < 0 or tokens[index].text == ";" or (depth == 0 and tokens[index].text == ","):
            return index
    return len(tokens)


def define_lambda(frame: Frame, name: int) -> int | None:
    """Keeps `name = [...](parameters) {...};` for its calls. Any other lambda is read where it stands."""
    function = function_at(frame.tokens, name, frame.budget)
    if function is None or not function.parameters or frame.text(function.resume) != ";":
        return None
    if not frame.job.inside_library_block and not function.takes(LIBRARY_TYPES):
        return None
    frame.scope.declare(function.name.text, Callee(function, frame.job.unit, is_lambda=True))
    if may_declare(function):
        frame.report_stray(never_called(function, frame.job.unit, frame.context.origins), unless_claimed=function.name)
    return function.resume


def helper_call(frame: Frame, index: int) -> int:
    """A use of a lambda, or of the name of a function that has a library parameter."""
    name = frame.text(index)
    call = frame.call_at(index)
    if call and (end := _follow_in_each_build(frame, call, index)):
        return end
    if not call and (end := handing_call(frame, index)):
        return end
    local = frame.scope.names.get(name)
    if (call or local) and not follows_a_type(frame.tokens, index):
        callees = [local] if isinstance(local, Callee) else frame.context.helpers.typed(name)
        frame.budget.spend(sum(1 + len(callee.function.body) // 8 for callee in callees), frame.tokens[index])
        if any(may_declare(callee.function) for callee in callees):
            frame.report_statement(index, f"this use of {name}() cannot be followed")
    return index + 1


def handing_call(frame: Frame, index: int) -> int | None:
    """Follows `name(m)`, `Type{m}` or `Type variable(m)` if `m` is a library, and gives the index after it."""
    if not frame.has_library or frame.text(index) in _KEYWORDS:
        return None
    opener = after_template(frame.tokens, index + 1, frame.budget)
    if frame.text(opener).isidentifier():
        opener += 1
    if frame.text(opener) not in ("(", "{") or not _mentions_handle(frame, opener):
        return None
    call = Call(frame.tokens, opener, frame.tokens[index], group(frame.tokens, opener, frame.budget))
    return _follow_in_each_build(frame, call, index)


def _mentions_handle(frame: Frame, opener: int) -> bool:
    """Stops at the first `;`, since a brace may open a whole namespace."""
    index, depth = opener + 1, 1
    while depth and (text := frame.text(index)) not in (";", ""):
        frame.budget.spend(1, frame.tokens[index])
        index += 1
        if isinstance(frame.scope.names.get(text), Handle):
            return frame.text(index) not in (".", "->")
        depth += DEPTH_CHANGE.get(text, 0)
    return False


def _follow_in_each_build(frame: Frame, call: Call, index: int) -> int | None:
    """Returns the index after the call, or None if it cannot be followed in some build."""
    names_a_variable = call.opener > index + 1 and frame.text(call.opener - 1).isidentifier()
    site = CallSite(
        unit=frame.job.unit,
        name=call.name,
        qualifier=qualifier_before(frame.tokens, index),
        owner=frame.job.owner,
        is_member=frame.text(index - 1) in (".", "->"),
        is_construction=names_a_variable or frame.text(call.opener) == "{",
    )
    followed = []
    for build in variants(call.arguments.tokens, frame.budget) or ():
        arguments = split_arguments(build.tokens)
        callees = _callees(frame, site, arguments)
        if not callees:
            return None
        if all(is_elsewhere(site, callee) for callee in callees):
            frame.report_statement(index, f"this call may mean another {call.name.text}() than the one that is found")
        condition = both(frame.condition_at(call.name), build.condition)
        for callee in callees:
            entry = _entry(frame, index, callee, arguments)
            followed.append(_follow(frame, call, callee, entry, condition, is_certain=len(callees) == 1))
    if followed and all(followed):
        return call.arguments.resume
    return None


def _callees(frame: Frame, site: CallSite, arguments: list[list[Token]]) -> list[Callee]:
    local = frame.scope.names.get(site.name.text)
    if isinstance(local, Callee) and not site.is_member:
        return [local] if local.function.accepts(len(arguments)) else []
    if any(isinstance(_passed_variable(frame, argument), Handle) for argument in arguments):
        return frame.context.helpers.meant_by(site, len(arguments))
    return []


def _entry(frame: Frame, index: int, callee: Callee, arguments: list[list[Token]]) -> Entry:
    """Pairs the arguments of the call whose name is at `index` with the callee's parameters."""
    function = callee.function
    paired = [Argument(each, each.default) for each in function.parameters]
    paired[: len(arguments)] = map(Argument, function.parameters, arguments)

    template_end = after_template(frame.tokens, index + 1, frame.budget)
    return Entry(
        caller=frame.body_around(frame.tokens[index]),
        target=[
            *target_of_call(frame.tokens, frame.statement_start, index),
            *frame.tokens[index + 1 : template_end],
            *(token for parameter in function.template_parameters for token in parameter.default),
        ],
        arguments=paired,
        template_parameters=frozenset(parameter.name for parameter in function.template_parameters),
        is_lambda=callee.is_lambda,
        is_compiled_with_caller=frame.job.unit.sees(callee.unit.file),
    )


def _follow(frame: Frame, call: Call, callee: Callee, entry: Entry, condition: Condition, *, is_certain: bool) -> bool:
    """Queues the function's body. False if it is being followed already, or its library is not known."""
    function = callee.function
    if function.name in frame.job.callers:
        return False
    names = {}
    if callee.is_lambda:
        names = dict(frame.scope.names)
        frame.note_uses(function.body)
    for argument in entry.arguments:
        parameter, tokens = argument.parameter, argument.tokens
        value = _passed_variable(frame, tokens)
        if not isinstance(value, Handle) and not LIBRARY_TYPES.isdisjoint(parameter.type_words):
            return False
        if not isinstance(value, Handle | Callee):
            value = frame.evaluate(tokens)
        names[parameter.name] = value

    handles = {name: value for name, value in names.items() if isinstance(value, Handle)}
    if not is_certain:
        # Only one of the functions runs, so what they have in common is not defined twice in the block.
        names |= {name: replace(handle, block="") for name, handle in handles.items()}
    only_kernels = bool(handles) and all(handle.kind is HandleKind.KERNELS for handle in handles.values())
    if not only_kernels:
        frame.findings.claim(function.name)
        frame.findings.fragments |= callee.fragments
    job = Job(
        callee.unit,
        function.body,
        names,
        inside_library_block=True,
        only_kernels=only_kernels,
        condition=condition,
        callers=(*frame.job.callers, function.name),
        owner=frame.job.owner if callee.is_lambda else callee.owner,
        entry=entry,
    )
    frame.queue(job, call.name)
    return True


def _passed_variable(frame: Frame, tokens: list[Token]) -> Value | None:
    words = [word for word in texts_of(tokens) if word not in _PASSING]
    if words[:2] == ["forward", "<"] and words[-2] == ">":
        words = words[-1:]
    return frame.scope.names.get(words[0]) if len(words) == 1 else None
