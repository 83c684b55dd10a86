"""Follows calls into helpers and lambdas, with their arguments bound."""

from __future__ import annotations

from schemacheck.readers.cpp.calls import Call, Handle
from schemacheck.readers.cpp.frame import Frame, Job
from schemacheck.readers.cpp.functions import Function, definition
from schemacheck.readers.cpp.groups import after_template, group, split, variants
from schemacheck.readers.cpp.helpers import Site, is_elsewhere
from schemacheck.readers.cpp.nesting import qualifier
from schemacheck.readers.cpp.record import Record
from schemacheck.readers.cpp.scope import Callee, Value
from schemacheck.readers.cpp.tokens import CLOSERS, OPENERS, Token

_PASSING = frozenset({"*", "&", "std", "::", "move", "ref", "(", ")"})
_KEYWORDS = frozenset(
    {"if", "else", "for", "while", "do", "switch", "catch", "try", "return", "new", "void", "constexpr"}
)


def expect_call(record: Record, function: Function) -> None:
    if function.declares():
        reason = f"{function.name.text}() declares operators, and no call of it can be followed"
        record.stray(function.name, reason, function.spelling())


def define_lambda(frame: Frame, name: int) -> int | None:
    """Keeps `name = [...](parameters) {...};` for its calls. Any other lambda is read where it stands."""
    found = definition(frame.tokens, name, frame.budget)
    if found is None:
        return None
    function, end = found
    relevant = frame.job.inside or any(parameter.is_library for parameter in function.parameters)
    if not (relevant and function.parameters and frame.text(end) == ";"):
        return None
    frame.scope.declare(function.name.text, Callee(function, frame.job.unit, is_lambda=True))
    expect_call(frame.record, function)
    return end


def helper_call(frame: Frame, index: int) -> int:
    """A use of a lambda, or of the name of a function that has a library parameter."""
    call = frame.call(index)
    if end := (call and _follow_every_build(frame, call, index)) or (not call and handing_call(frame, index)):
        return end
    is_prototype = frame.text(index - 1).isidentifier() and frame.text(index - 1) not in ("else", "return")
    local = frame.scope.names.get(frame.text(index))
    if (call or local) and not is_prototype:
        named = [local] if isinstance(local, Callee) else frame.context.helpers.typed[frame.text(index)]
        frame.budget.spend(sum(1 + len(callee.function.body) // 8 for callee in named), frame.tokens[index])
        if any(callee.function.declares() for callee in named):
            frame.report_statement(index, f"this use of {frame.text(index)}() cannot be followed")
    return index + 1


def handing_call(frame: Frame, index: int) -> int | None:
    """Follows `name(m)`, `Type{m}` or `Type variable(m)` if `m` is a library, and gives the index after it."""
    if not frame.has_library or frame.text(index) in _KEYWORDS:
        return None
    opener = after_template(frame.tokens, index + 1, frame.budget)
    opener += frame.text(opener).isidentifier()
    if frame.text(opener) not in ("(", "{") or not _mentions_handle(frame, opener):
        return None
    call = Call(frame.tokens, frame.tokens[index], opener, group(frame.tokens, opener, frame.budget))
    return _follow_every_build(frame, call, index)


def _mentions_handle(frame: Frame, opener: int) -> bool:
    """Stops at the first `;`, since a brace may open a whole namespace."""
    index, depth = opener + 1, 1
    while depth and (text := frame.text(index)) not in (";", ""):
        frame.budget.spend(1, frame.tokens[index])
        index += 1
        if isinstance(frame.scope.names.get(text), Handle):
            return frame.text(index) not in (".", "->")
        depth += (text in OPENERS) - (text in CLOSERS)
    return False


def _follow_every_build(frame: Frame, call: Call, index: int) -> int | None:
    local = frame.scope.names.get(call.name.text)
    is_member = frame.text(index - 1) in (".", "->")
    is_construction = frame.text(call.opener) == "{" or (
        call.opener > index + 1 and frame.text(call.opener - 1).isidentifier()
    )
    site = Site(frame.job.unit, call.name, qualifier(frame.tokens, index), frame.job.owner, is_member, is_construction)
    followed = []
    for build in variants(call.arguments.tokens, frame.budget) or ():
        arguments = split(build)
        if isinstance(local, Callee) and not is_member:
            callees = [local] if local.function.accepts(len(arguments)) else []
        else:
            hands_library = any(isinstance(_passed(frame, argument), Handle) for argument in arguments)
            callees = frame.context.helpers.meant(site, len(arguments)) if hands_library else []
        if not callees:
            return None
        if all(is_elsewhere(site, callee) for callee in callees):
            frame.report_statement(index, f"this call may mean another {call.name.text}() than the one that is found")
        followed += [_follow(frame, call, callee, arguments) for callee in callees]
    return call.arguments.resume if followed and all(followed) else None


def _follow(frame: Frame, call: Call, callee: Callee, arguments: list[list[Token]]) -> bool:
    function = callee.function
    if function.name in frame.job.callers:
        return False
    names = dict(frame.scope.names) if callee.is_lambda else {}
    for position, parameter in enumerate(function.parameters):
        value = _argument(frame, arguments[position] if position < len(arguments) else parameter.default)
        if parameter.is_library and not isinstance(value, Handle):
            return False
        names[parameter.name] = value
    frame.record.claim(function.name)
    owner = frame.job.owner if callee.is_lambda else callee.owner
    frame.queue(Job(callee.unit, function.body, names, True, (*frame.job.callers, function.name), owner), call.name)
    return True


def _passed(frame: Frame, tokens: list[Token]) -> Value | None:
    words = [token.text for token in tokens if token.text not in _PASSING]
    if words[:2] == ["forward", "<"] and words[-2] == ">":
        del words[:-1]
    return frame.scope.names.get(words[0]) if len(words) == 1 else None


def _argument(frame: Frame, tokens: list[Token]) -> Value:
    value = _passed(frame, tokens)
    return value if isinstance(value, Handle | Callee) else frame.declarer.text(tokens)
