"""Reads tokens from left to right. Each step is given a token's index, and returns that of the next to look at."""

from __future__ import annotations

import re

from msgspec.structs import replace

from schemacheck.readers.cpp.bindings import declaring, following, openers, variables
from schemacheck.readers.cpp.bindings.c_api import c_api_call
from schemacheck.readers.cpp.bindings.frame import Frame
from schemacheck.readers.cpp.bindings.handles import Call, Handle, HandleKind
from schemacheck.readers.cpp.bindings.helpers import Callee
from schemacheck.readers.cpp.bindings.search import binds_python, uses_other_bindings
from schemacheck.readers.cpp.bindings.unit import is_library_kind, library_kinds
from schemacheck.readers.cpp.bindings.vocabulary import BLOCK, C_API_PREFIX
from schemacheck.readers.cpp.language.brackets import group
from schemacheck.readers.cpp.language.tokens import (
    CONDITIONALS,
    CONFLICT,
    ENDIF,
    IF,
    INCLUDE,
    conflict_words,
    is_string,
    looks_like_macro,
    names_in,
    spell,
)

# Statement macros of PyTorch and glog that are known to declare nothing.
_HARMLESS = r"(STD_)?TORCH_(CHECK|WARN|INTERNAL_ASSERT)\w*|C10_(LOG_API_USAGE|DIAGNOSTIC)_\w+|V?LOG|D?CHECK(_..)?"
_DECLARING = frozenset({"def", "class_", "selective_class_", "RegisterOperators", "Library", BLOCK})


def walk(frame: Frame) -> None:
    index = 0
    while index < len(frame.tokens):
        frame.position = index
        if not frame.settings.as_first_release:
            frame.branches.see(index)
        text = frame.tokens[index].text
        step = _word if text.isidentifier() else _punctuation
        index = step(frame, index, text)


def _punctuation(frame: Frame, index: int, text: str) -> int:
    if text in (".", "->"):
        return _member(frame, index)
    if text == "{":
        frame.scope.enter()
    elif text == "}":
        frame.scope.leave()
        frame.is_in_other_arm = False
    elif text.startswith(CONDITIONALS):
        _conditional(frame, index, text)
    elif text.startswith(INCLUDE) and (frame.has_library or index == frame.chain_end):
        reason = "the included file may declare operators, and cannot be read here"
        frame.report(frame.doubt(frame.tokens[index], reason, text, names=[text.removeprefix(INCLUDE)]))
    elif text.startswith(CONFLICT):
        _conflict(frame, index)
    is_statement_of_its_own = index == frame.statement_start and text.startswith(("#", "{%", CONFLICT))
    if text in (";", "{", "}") or is_statement_of_its_own:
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
        frame.is_in_other_arm = True
        chain = frame.chain_at_if[-1] if frame.chain_at_if else None
    if chain:
        frame.start_chain(chain, index + 1)


def _word(frame: Frame, index: int, word: str) -> int:
    if f"_{BLOCK}" in f"_{word}":
        return openers.block(frame, index)
    if not frame.job.only_kernels and (end := _declaring_word(frame, index, word)) is not None:
        return end
    value = frame.scope.names.get(word)
    if isinstance(value, Callee) or (value is None and word in frame.context.helpers):
        return following.helper_call(frame, index)
    if value is None and (end := following.handing_call(frame, index)) is not None:
        return end
    if variables.is_variable(frame, index):
        return variables.variable(frame, index)
    if isinstance(value, Handle):
        _handle_use(frame, index, value)
    elif _is_unknown_macro(frame, index):
        reason = f"the macro {word} may declare operators, and no definition that fits is found"
        use = frame.macro_use_at(index)
        frame.report_stray(replace(frame.doubt(use[0], reason, spell(use), names_in(use)), unknown_macro=word))
        frame.is_statement_reported = True
    return index + 1


def _declaring_word(frame: Frame, index: int, word: str) -> int | None:
    """None if the word is not one of torch's API."""
    if word in ("class_", "selective_class_"):
        return openers.custom_class(frame, index)
    if word == "RegisterOperators":
        return openers.registry(frame, index)
    if word == "OperatorGeneratorArgs":
        return openers.table_entry(frame, index)
    if word in library_kinds(frame.settings) and is_library_kind(frame.tokens, index):
        return openers.library_variable(frame, index)
    if word.startswith(C_API_PREFIX) and not frame.settings.as_first_release:
        return c_api_call(frame, index)
    if word == "PYBIND11_MODULE":
        # Its variable is no library, whatever had that name before.
        if call := frame.call_at(index):
            frame.scope.names.pop(frame.text(call.arguments.end - 2), None)
        return index + 1
    return None


def _is_unknown_macro(frame: Frame, index: int) -> bool:
    word = frame.text(index)
    starts_statement = index == frame.statement_start or frame.text(index - 1) in (")", "else")
    if word in frame.settings.declaring_macros:
        return starts_statement or looks_like_macro(frame.text(frame.statement_start))
    if not looks_like_macro(word):
        return False
    if not frame.job.inside_library_block:
        return index == frame.chain_end
    return starts_statement and not _is_value_or_type(frame, index) and not re.fullmatch(_HARMLESS, word)


def _is_value_or_type(frame: Frame, index: int) -> bool:
    is_in_list = frame.text(index - 1) == "{" and frame.text(index - 2) in ("=", "(", ",")
    return is_in_list or frame.text(index + 1) in (",", ")", "::", "<") or frame.text(index + 2) == "="


def _conflict(frame: Frame, index: int) -> None:
    """A macro with conflicting definitions matters only if one of them could declare something."""
    words = conflict_words(frame.tokens[index])
    hands_on_library = any(
        isinstance(frame.scope.names.get(word), Handle) and after not in (".", "->")
        for word, after in zip(words, [*words[1:], ""], strict=True)
    )
    calls_helper = any(word in frame.context.helpers for word in words)
    is_ours = frame.has_library or index == frame.chain_end or words[0] in frame.settings.declaring_macros
    if hands_on_library or calls_helper or (is_ours and not _DECLARING.isdisjoint(words)):
        use = frame.macro_use_at(index)
        frame.report(
            frame.doubt(use[0], f"the macro {words[0]} has conflicting definitions", spell(use), names_in(use))
        )


def _member(frame: Frame, index: int) -> int:
    handle = frame.chain if index == frame.chain_end else None
    name = index + 2 if frame.text(index + 1) == "template" else index + 1
    if not frame.text(name).isidentifier():
        if handle:
            frame.report_statement(index, "this call on the library is not understood", handle.prefix.spelling)
        return name
    if handle and (call := frame.call_at(name)):
        result = declaring.member_call(frame, handle, call)
        return frame.start_chain(result, call.arguments.resume, frame.assigned_variable)
    if frame.text(name) in ("def", "class_") and (call := frame.call_at(name)) and _may_be_torchs(frame, call):
        reason = "the library that this is declared on is not known"
        names = names_in(group(frame.tokens, call.opener, frame.budget, stop=",").tokens)
        frame.report_stray(frame.doubt(call.name, reason, call.spelling(), names), unless_claimed=call.name)
    return following.handing_call(frame, name) or name + 1


def _may_be_torchs(frame: Frame, call: Call) -> bool:
    """For a call on something that we have not followed. Outside a block, it may be another binding library's."""
    if frame.job.inside_library_block or call.name.text != "def":
        return True
    first = group(frame.tokens, call.opener, frame.budget, stop=",").tokens
    if any(is_string(token.text) and "->" in token.text for token in first):
        return True
    file = frame.job.unit.file
    if not first or binds_python(file):
        return False
    return frame.settings.as_first_release or not uses_other_bindings(file)


def _handle_use(frame: Frame, index: int, handle: Handle) -> None:
    before, after = frame.text(index - 1), frame.text(index + 1)
    is_bracketed = before in ("*", "(") and (after, frame.text(index + 2)) == (")", ".")
    if after in (".", "->") or after.startswith(CONDITIONALS):
        frame.start_chain(handle, index + 1)
    elif is_bracketed and not _is_argument(frame, index):
        frame.start_chain(handle, index + 2)
    elif after == ";" and frame.assigned_variable:
        frame.scope.declare(frame.assigned_variable, handle)
    elif (handle.kind is HandleKind.LIBRARY or frame.job.only_kernels) and not _is_idle(frame, index):
        frame.report_statement(index, "the library is handed to code that is not found", handle.prefix.spelling)


def _is_argument(frame: Frame, index: int) -> bool:
    """Tells `f(m).def` and `f(*m).def` from `(*m).def`."""
    opener = index - 2 if frame.text(index - 1) == "*" else index - 1
    callee = frame.text(opener - 1)
    return callee.isidentifier() and callee != "move"


def _is_idle(frame: Frame, index: int) -> bool:
    """`(void)m;`, `return m;`, a lambda's capture, or a parameter or variable of the same name."""
    before = frame.text(index - 1)
    if before in ("&", "*"):
        before = frame.text(index - 2)
    after = frame.text(index + 1)
    return (before, after) == (")", ";") or after == "]" or before in ("[", "::") or before.isidentifier()
