"""Keeps track of local variables. One that is changed, or may be, has no known value from there on."""

from __future__ import annotations

from msgspec.structs import replace

from schemacheck.readers.cpp.bindings.following import define_lambda
from schemacheck.readers.cpp.bindings.frame import Frame
from schemacheck.readers.cpp.bindings.unit import follows_a_type
from schemacheck.readers.cpp.language.brackets import group, split_arguments
from schemacheck.readers.cpp.language.flags import has_address_taken, is_whole_test, is_written_to
from schemacheck.readers.cpp.language.strings import Text
from schemacheck.readers.cpp.language.tokens import has_marks, has_whole_conditionals, texts_of

_READ_ONLY = frozenset({"c_str", "data", "size", "length", "empty"})
_CHANGING = frozenset(
    {"append", "assign", "clear", "erase", "insert", "pop_back", "push_back", "replace", "resize", "swap"}
)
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
            _note_changes_in_lambda(frame, index, end)
            return end
        frame.assigned_variable = name
    if _is_declared(frame, index):
        frame.used_in_loop.discard(name)
        frame.used_in_lambda.discard(name)
        value = _initial_value(frame, after).under(frame.tokens[index].condition)
        frame.scope.declare(name, frame.trusted(name, value))
    elif name in frame.scope.names and _may_change(frame, index, after):
        _change(frame, index)
    return index + 1


def _is_declared(frame: Frame, index: int) -> bool:
    is_use = frame.text(index - 1) == "do" or has_address_taken(frame.tokens, index)
    if is_use and frame.text(index) in frame.scope.names and not frame.settings.as_first_release:
        return False
    return frame.text(index - 1) in ("*", "&", ">") or follows_a_type(frame.tokens, index)


def _change(frame: Frame, index: int) -> None:
    name = frame.text(index)
    value = frame.scope.names[name]
    may_be_used_again = name in frame.used_in_lambda or (name in frame.used_in_loop and frame.branches.is_in_loop())
    if may_be_used_again and frame.has_library and isinstance(value, Text) and _surely_changes(frame, index):
        reason = f"the variable {name} is changed here, and a loop or a lambda may use it again"
        frame.report_statement(index, reason, value.spelling)
    frame.scope.change(name, frame.strings.unknown(frame.tokens[index : frame.statement_end(index)]))


def _note_changes_in_lambda(frame: Frame, start: int, end: int) -> None:
    """Its body is read where it is called, with a copy of the variables. It may be called at any time from now."""
    if frame.settings.as_first_release:
        return
    captures = group(frame.tokens, start + 2, frame.budget)
    captured = {texts_of(capture) for capture in split_arguments(captures.tokens)}
    settled = set()
    for index in range(captures.end, end):
        name = frame.text(index)
        is_shared = ("&", name) in captured or (("&",) in captured and (name,) not in captured)
        is_member = frame.text(index - 1) in (".", "->")
        if name in settled or is_member or not is_shared or not isinstance(frame.scope.names.get(name), Text):
            continue
        if _is_declared(frame, index):
            settled.add(name)
        elif _surely_changes(frame, index):
            _change(frame, index)
            settled.add(name)


def _surely_changes(frame: Frame, index: int) -> bool:
    """Stricter than `_may_change`: to be passed to a function, or to have any other method called, is not enough."""
    if frame.text(index + 1) == ".":
        return frame.text(index + 2) in _CHANGING
    return is_written_to(frame.tokens, index)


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
    if not frame.settings.as_first_release:
        if is_written_to(frame.tokens, index):
            return True
        if is_whole_test(frame.tokens, index):
            return False
    # A function that we do not follow may take it by reference.
    return frame.text(index - 1) in ("(", ",") and operator in (",", ")") and not frame.assigned_variable
