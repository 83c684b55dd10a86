"""Keeps track of local variables. One that is changed, or may be, has no known value from there on."""

from __future__ import annotations

from msgspec.structs import replace

from schemacheck.readers.cpp.bindings.following import define_lambda
from schemacheck.readers.cpp.bindings.frame import Frame
from schemacheck.readers.cpp.bindings.unit import follows_a_type
from schemacheck.readers.cpp.language.brackets import group
from schemacheck.readers.cpp.language.flags import has_address_taken, is_plainly_changed, is_whole_test
from schemacheck.readers.cpp.language.strings import Text
from schemacheck.readers.cpp.language.tokens import has_marks, has_whole_conditionals, texts_of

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
            _note_changes_in_lambda(frame, index, end)
            return end
        frame.assigned_variable = name
    if _is_declared(frame, index):
        frame.strings_in_use.discard(name)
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
    if name in frame.strings_in_use and frame.has_library and isinstance(value, Text) and _is_set(frame, index):
        reason = f"the variable {name} is changed here, and a loop or a lambda may use it again"
        frame.report_statement(index, reason, value.spelling)
    frame.scope.change(name, frame.strings.unknown(frame.tokens[index : frame.statement_end(index)]))


def _note_changes_in_lambda(frame: Frame, start: int, end: int) -> None:
    """Its body is read where it is called, with a copy of the variables. It may be called at any time from now."""
    if frame.settings.as_first_release or "&" not in texts_of(group(frame.tokens, start + 2, frame.budget).tokens):
        return
    its_own = set()
    for index in range(start + 1, end):
        name = frame.text(index)
        if name in its_own or not isinstance(frame.scope.names.get(name), Text) or frame.text(index - 1) in (".", "->"):
            continue
        if _is_declared(frame, index):
            its_own.add(name)
        elif _is_set(frame, index):
            _change(frame, index)


def _is_set(frame: Frame, index: int) -> bool:
    """Whether the variable is changed here, and not just passed to a function that could change it."""
    if frame.text(index + 1) == ".":
        return frame.text(index + 2) not in _READ_ONLY
    return is_plainly_changed(frame.tokens, index)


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
        if is_plainly_changed(frame.tokens, index):
            return True
        if is_whole_test(frame.tokens, index):
            return False
    # A function that we do not follow may take it by reference.
    return frame.text(index - 1) in ("(", ",") and operator in (",", ")") and not frame.assigned_variable
