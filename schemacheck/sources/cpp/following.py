"""Follows calls into helpers and lambdas, with their arguments bound."""

from __future__ import annotations

from schemacheck.sources.cpp.calls import Call, Handle
from schemacheck.sources.cpp.frame import Frame, Job
from schemacheck.sources.cpp.functions import Function, definition
from schemacheck.sources.cpp.groups import split, variants
from schemacheck.sources.cpp.record import Record
from schemacheck.sources.cpp.scope import Callee, Value
from schemacheck.sources.cpp.tokens import Token

_PASSING = frozenset({"*", "&", "std", "::", "move", "ref", "(", ")"})


def expect_call(record: Record, function: Function) -> None:
    if function.declares():
        reason = f"{function.name.text}() declares operators, and no call of it is found"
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
    call = frame.call(index)
    if call and _follow_every_build(frame, call, index):
        return call.arguments.resume
    is_prototype = frame.text(index - 1).isidentifier() and frame.text(index - 1) not in ("else", "return")
    is_lambda = frame.text(index) in frame.scope.names
    if (call or is_lambda) and not is_prototype and any(each.function.declares() for each in _named(frame, index)):
        frame.report_statement(index, f"this use of {frame.text(index)}() cannot be followed")
    return index + 1


def _follow_every_build(frame: Frame, call: Call, index: int) -> bool:
    named = _named(frame, index)
    followed = []
    for build in variants(call.arguments.tokens, frame.budget) or ():
        arguments = split(build)
        callees = [callee for callee in named if callee.function.accepts(len(arguments))]
        # C++ namespaces are not followed, so we cannot choose between functions that only they tell apart.
        if len({callee.unit for callee in callees}) != 1 or (len(callees) > 1 and frame.text(index - 1) == "::"):
            return False
        followed += [_follow(frame, call, callee, arguments) for callee in callees]
    return bool(followed) and all(followed)


def _named(frame: Frame, index: int) -> list[Callee]:
    """The functions of this name: a lambda, or else those of this file, or else those of any."""
    name, unit = frame.text(index), frame.job.unit
    if isinstance(local := frame.scope.names.get(name), Callee):
        callees = [local]
    else:
        homes = frame.context.helpers[name]
        callees = [Callee(function, home) for home in ([unit] if unit in homes else homes) for function in homes[home]]
    frame.budget.spend(sum(1 + len(callee.function.body) // 8 for callee in callees), frame.tokens[index])
    return callees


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
    frame.queue(Job(callee.unit, function.body, names, True, (*frame.job.callers, function.name)), call.name)
    return True


def _argument(frame: Frame, tokens: list[Token]) -> Value:
    words = [token.text for token in tokens if token.text not in _PASSING]
    value = frame.scope.names.get(words[0]) if len(words) == 1 else None
    return value if isinstance(value, Handle | Callee) else frame.declarer.text(tokens)
