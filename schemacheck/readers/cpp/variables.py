"""Keeps track of local strings. One that is changed, or may be, has no known value from there on."""

from __future__ import annotations

from schemacheck.readers.cpp.following import define_lambda
from schemacheck.readers.cpp.frame import Frame
from schemacheck.readers.cpp.strings import Text, unknown

_READ_ONLY = frozenset({"c_str", "data", "size", "length", "empty"})
_SETTING = ("=", "+=", ":", "[")


def is_variable(frame: Frame, index: int) -> bool:
    return (
        frame.text(index + 1) in _SETTING
        or frame.text(index - 1) in ("string", "string_view")
        or isinstance(frame.scope.names.get(frame.text(index)), Text)
    )


def variable(frame: Frame, index: int) -> int:
    name, before, after = frame.text(index), frame.text(index - 1), index + 1
    if (frame.text(after), frame.text(after + 1)) == ("[", "]"):
        after += 2
    operator = frame.text(after)
    if operator == "=":
        if end := define_lambda(frame, index):
            return end
        frame.assigned = name
    if before in ("*", "&", ">") or (before.isidentifier() and before not in ("else", "return")):
        frame.scope.declare(name, _initial_value(frame, after))
    elif name in frame.scope.names and _may_change(frame, index, after):
        statement = frame.tokens[index : frame.statement_end(index)]
        frame.scope.change(name, unknown(statement, frame.lookup).spelling)
    return index + 1


def _initial_value(frame: Frame, after: int) -> Text:
    operator = frame.text(after)
    if operator in (",", ")", ";", ""):
        return unknown([], frame.lookup)
    tokens = frame.tokens[after + (operator == "=") : frame.statement_end(after)]
    is_plain = operator in ("=", "(", "{") and not any(token.text[0] == "#" for token in tokens)
    return frame.declarer.text(tokens) if is_plain else unknown(tokens, frame.lookup)


def _may_change(frame: Frame, index: int, after: int) -> bool:
    operator = frame.text(after)
    if operator == ".":
        return frame.text(after + 1) not in _READ_ONLY
    # A function that we do not follow may take it by reference.
    is_argument = frame.text(index - 1) in ("(", ",") and operator in (",", ")") and not frame.assigned
    return is_argument or operator in _SETTING
