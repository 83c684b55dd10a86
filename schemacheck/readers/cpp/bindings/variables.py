"""Keeps track of local variables. One that is changed, or may be, has no known value from there on."""

from __future__ import annotations

from msgspec.structs import replace

from schemacheck.readers.cpp.bindings.following import define_lambda
from schemacheck.readers.cpp.bindings.frame import Frame
from schemacheck.readers.cpp.bindings.unit import follows_a_type
from schemacheck.readers.cpp.language.flags import is_whole_test
from schemacheck.readers.cpp.language.strings import Text
from schemacheck.readers.cpp.language.tokens import has_marks, has_whole_conditionals

_READ_ONLY = frozenset({"c_str", "data", "size", "length", "empty"})
_SETTING = ("=", "+=", ":", "[")


def is_variable(frame: Frame, index: int) -> bool:
    return (
        frame.text(index + 1) in _SETTING
        or frame.text(index - 1) in ("string", "string_view")
        or isinstance(frame.scope.names.get(frame.text(index)), Text)
    )


def variable(frame: Frame, index: int) -> int:
    """A declaration or a use. Returns the index at which the walk goes on."""
    name = frame.text(index)
    after = index + 1
    if (frame.text(after), frame.text(after + 1)) == ("[", "]"):
        after += 2
    if frame.text(after) == "=":
        if end := define_lambda(frame, index):
            return end
        frame.assigned_variable = name
    if frame.text(index - 1) in ("*", "&", ">") or follows_a_type(frame.tokens, index):
        value = _initial_value(frame, after).under(frame.tokens[index].condition)
        frame.scope.declare(name, frame.trusted(name, value))
    elif name in frame.scope.names and _may_change(frame, index, after):
        frame.scope.change(name, frame.strings.unknown(frame.tokens[index : frame.statement_end(index)]))
    return index + 1


def _initial_value(frame: Frame, after: int) -> Text:
    operator = frame.text(after)
    if operator in (",", ")", ";", ""):
        return frame.strings.unknown([])
    start = after + 1 if operator == "=" else after
    tokens = frame.tokens[start : frame.statement_end(after)]
    if operator not in ("=", "(", "{"):
        # Such as the variable of a loop, which takes each value of what follows.
        return replace(frame.strings.unknown(tokens), code="")
    if has_marks(tokens) and (frame.settings.as_first_release or not has_whole_conditionals(tokens)):
        return replace(frame.strings.unknown(tokens), code="")
    return frame.evaluate(tokens)


def _may_change(frame: Frame, index: int, after: int) -> bool:
    operator = frame.text(after)
    if operator == ".":
        return frame.text(after + 1) not in _READ_ONLY
    if operator in _SETTING:
        return True
    if is_whole_test(frame.tokens, index) and not frame.settings.as_first_release:
        return False
    # A function that we do not follow may take it by reference.
    return frame.text(index - 1) in ("(", ",") and operator in (",", ")") and not frame.assigned_variable
