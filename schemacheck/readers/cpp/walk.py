"""Reads tokens from left to right. Each step is given a token's index, and returns that of the next to look at."""

from __future__ import annotations

import re

from schemacheck.readers.cpp import following, handles, variables
from schemacheck.readers.cpp.calls import LIBRARY, Call, Handle
from schemacheck.readers.cpp.frame import Frame
from schemacheck.readers.cpp.groups import group
from schemacheck.readers.cpp.macros import BLOCK
from schemacheck.readers.cpp.scope import Callee
from schemacheck.readers.cpp.tokens import CONDITIONALS, CONFLICT, ENDIF, IF, INCLUDE, is_string, looks_like_macro
from schemacheck.readers.cpp.unit import is_library_kind

# Statement macros of PyTorch and glog that are known to declare nothing.
_HARMLESS = r"(STD_)?TORCH_(CHECK|WARN|INTERNAL_ASSERT)\w*|C10_(LOG_API_USAGE|DIAGNOSTIC)_\w+|V?LOG|D?CHECK(_..)?"
_DECLARING = frozenset({"def", "class_", "selective_class_", "RegisterOperators", "Library", BLOCK})


def walk(frame: Frame) -> None:
    index = 0
    while index < len(frame.tokens):
        text = frame.tokens[index].text
        index = _word(frame, index, text) if text.isidentifier() else _punctuation(frame, index, text)


def _punctuation(frame: Frame, index: int, text: str) -> int:
    if text in (".", "->"):
        return _member(frame, index)
    if text == "{":
        frame.scope.enter()
    elif text == "}":
        frame.scope.leave()
        frame.other_arm = False
    elif text.startswith(CONDITIONALS):
        _conditional(frame, index, text)
    elif text.startswith(INCLUDE) and (frame.has_library or index == frame.chain_end):
        frame.record.gap(frame.tokens[index], "the included file may declare operators, and cannot be read here", text)
    elif text.startswith(CONFLICT):
        _conflict(frame, index)
    if text in (";", "{", "}") or (index == frame.statement and text.startswith(("#", "{%", CONFLICT))):
        frame.begin_statement(index + 1)
    return index + 1


def _conditional(frame: Frame, index: int, mark: str) -> None:
    """A chain of calls goes on through a conditional, and into each of its arms."""
    chain = frame.chain if index == frame.chain_end else None
    if mark.startswith(IF):
        frame.chain_at_if.append(chain)
    elif mark == ENDIF:
        del frame.chain_at_if[-1:]
    else:
        frame.other_arm = True
        chain = frame.chain_at_if[-1] if frame.chain_at_if else None
    if chain:
        frame.made(chain, "", index + 1)


def _word(frame: Frame, index: int, word: str) -> int:
    value = frame.scope.names.get(word)
    if f"_{BLOCK}" in f"_{word}":
        return handles.block(frame, index)
    if word in ("class_", "selective_class_"):
        return handles.custom_class(frame, index)
    if word == "RegisterOperators":
        return handles.registry(frame, index)
    if word == "OperatorGeneratorArgs":
        return handles.table_entry(frame, index)
    if word in ("DEF", "FRAGMENT") and is_library_kind(frame.tokens, index):
        return handles.library_variable(frame, index)
    if word == "PYBIND11_MODULE":
        return _python_module(frame, index)
    if isinstance(value, Callee) or (value is None and word in frame.context.helpers.typed):
        return following.helper_call(frame, index)
    if value is None and (end := following.handing_call(frame, index)):
        return end
    if variables.is_variable(frame, index):
        return variables.variable(frame, index)
    if isinstance(value, Handle):
        _use(frame, index, value)
    elif _is_unknown_macro(frame, index):
        reason = f"the macro {word} may declare operators, and no definition that fits is found"
        frame.record.stray(frame.tokens[index], reason, frame.spelling_with_brackets(index), claimable=False)
        frame.reported = True
    return index + 1


def _python_module(frame: Frame, index: int) -> int:
    """A pybind11 module's variable is no library, whatever had its name before."""
    if call := frame.call(index):
        frame.scope.names.pop(frame.text(call.arguments.end - 2), None)
    return index + 1


def _is_unknown_macro(frame: Frame, index: int) -> bool:
    word = frame.text(index)
    starts = index == frame.statement or frame.text(index - 1) in (")", "else")
    if word in frame.context.macros:
        return starts or looks_like_macro(frame.text(frame.statement))
    if not frame.job.inside:
        return index == frame.chain_end and looks_like_macro(word)
    return (
        starts and looks_like_macro(word) and not _is_value_or_type(frame, index) and not re.fullmatch(_HARMLESS, word)
    )


def _is_value_or_type(frame: Frame, index: int) -> bool:
    in_list = frame.text(index - 1) == "{" and frame.text(index - 2) in ("=", "(", ",")
    return in_list or frame.text(index + 1) in (",", ")", "::", "<") or frame.text(index + 2) == "="


def _conflict(frame: Frame, index: int) -> None:
    """A macro with conflicting definitions matters only if one of them could declare something."""
    token = frame.tokens[index]
    words = token.text.lstrip(CONFLICT).split(CONFLICT)
    handed = any(
        isinstance(frame.scope.names.get(word), Handle) and after not in (".", "->")
        for word, after in zip(words, [*words[1:], ""], strict=True)
    )
    is_ours = frame.has_library or index == frame.chain_end or words[0] in frame.context.macros
    if (
        handed
        or (is_ours and not _DECLARING.isdisjoint(words))
        or any(word in frame.context.helpers.typed for word in words)
    ):
        reason = f"the macro {words[0]} has conflicting definitions"
        frame.record.gap(token, reason, frame.spelling_with_brackets(index))


def _member(frame: Frame, index: int) -> int:
    chained = index == frame.chain_end
    name = index + 1 + (frame.text(index + 1) == "template")
    if not frame.text(name).isidentifier():
        if chained and frame.chain:
            frame.report_statement(index, "this call on the library is not understood", frame.chain.prefix.spelling)
        return name
    if chained and frame.chain and (call := frame.call(name)):
        return frame.made(frame.declarer.member(frame.chain, call), frame.assigned, call.arguments.resume)
    if frame.text(name) in ("def", "class_") and (call := frame.call(name)):
        _stray(frame, call)
    return following.handing_call(frame, name) or name + 1


def _stray(frame: Frame, call: Call) -> None:
    """A call on something that we have not followed. Outside a block, it may be pybind11's."""
    if not frame.job.inside and call.name.text == "def":
        first = group(frame.tokens, call.opener, frame.budget, stop=",").tokens
        is_schema = any(is_string(token.text) and "->" in token.text for token in first)
        if not is_schema and (frame.job.unit.file.binds_python or not first):
            return
    frame.record.stray(call.name, "the library that this is declared on is not known", call.spelling())


def _use(frame: Frame, index: int, handle: Handle) -> None:
    before, after = frame.text(index - 1), frame.text(index + 1)
    if after in (".", "->") or after.startswith(CONDITIONALS):
        frame.made(handle, "", index + 1)
    elif before in ("*", "(") and (after, frame.text(index + 2)) == (")", ".") and not _is_argument(frame, index):
        frame.made(handle, "", index + 2)
    elif after == ";" and frame.assigned:
        frame.scope.declare(frame.assigned, handle)
    elif handle.kind == LIBRARY and not _is_idle(frame, index):
        frame.report_statement(index, "the library is handed to code that is not found", handle.prefix.spelling)


def _is_argument(frame: Frame, index: int) -> bool:
    callee = frame.text(index - 2 - (frame.text(index - 1) == "*"))
    return callee.isidentifier() and callee != "move"


def _is_idle(frame: Frame, index: int) -> bool:
    """`(void)m;`, `return m;`, a lambda's capture, or a parameter or variable of the same name."""
    before = frame.text(index - 1)
    if before in ("&", "*"):
        before = frame.text(index - 2)
    after = frame.text(index + 1)
    return (before, after) == (")", ";") or after == "]" or before in ("[", "::") or before.isidentifier()
