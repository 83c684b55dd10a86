"""Reads tokens from left to right. Each step is given a token's index, and returns that of the next to look at."""

from __future__ import annotations

from schemacheck.sources.cpp import following, handles
from schemacheck.sources.cpp.calls import LIBRARY, Call, Handle
from schemacheck.sources.cpp.frame import Frame
from schemacheck.sources.cpp.groups import group
from schemacheck.sources.cpp.macros import BLOCK
from schemacheck.sources.cpp.scope import Callee
from schemacheck.sources.cpp.strings import Text, unknown
from schemacheck.sources.cpp.tokens import CONDITIONALS, CONFLICT, INCLUDE, NEXT_ARM, looks_like_macro, spell
from schemacheck.sources.cpp.unit import is_library_kind

# Statement macros of PyTorch and glog that are known to declare nothing.
_HARMLESS = ("TORCH_CHECK", "STD_TORCH_CHECK", "TORCH_INTERNAL_ASSERT", "TORCH_WARN", "C10_", "LOG", "VLOG", "CHECK")
_DECLARING = frozenset({"def", "class_", "RegisterOperators", BLOCK})
_READ_ONLY = frozenset({"c_str", "data", "size", "length", "empty"})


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
    elif text.startswith(NEXT_ARM):
        frame.other_arm = True
    elif text.startswith(INCLUDE) and frame.job.inside:
        frame.record.gap(frame.tokens[index], "the included file is not found, or could be one of several", text)
    elif text.startswith(CONFLICT):
        _conflict(frame, index)
    if text in (";", "{", "}") or (index == frame.statement and text.startswith(("#", "{%", CONFLICT))):
        frame.begin_statement(index + 1)
    return index + 1


def _word(frame: Frame, index: int, word: str) -> int:
    value = frame.scope.names.get(word)
    if f"_{BLOCK}" in f"_{word}":
        return handles.block(frame, index)
    if word == "class_":
        return handles.custom_class(frame, index)
    if word == "RegisterOperators":
        return handles.registry(frame, index)
    if word in ("DEF", "FRAGMENT") and is_library_kind(frame.tokens, index):
        return handles.library_variable(frame, index)
    if word == "PYBIND11_MODULE":
        return _python_module(frame, index)
    if isinstance(value, Callee) or (value is None and word in frame.context.helpers):
        return following.helper_call(frame, index)
    if frame.text(index + 1) in ("=", "+=", ":", "[") or isinstance(value, Text):
        return _variable(frame, index)
    if isinstance(value, Handle):
        _use(frame, index, value)
    elif word in frame.context.macros or (frame.job.inside and _is_macro_statement(frame, index)):
        call = frame.call(index)
        reason = f"the macro {word} may declare operators, and its definition is not found"
        frame.record.stray(frame.tokens[index], reason, call.spelling() if call else word, claimable=False)
        frame.reported = True
    return index + 1


def _python_module(frame: Frame, index: int) -> int:
    """A pybind11 module's variable is no library, whatever had its name before."""
    if call := frame.call(index):
        frame.scope.names.pop(frame.text(call.arguments.end - 2), None)
    return index + 1


def _is_macro_statement(frame: Frame, index: int) -> bool:
    word = frame.text(index)
    starts = index == frame.statement or frame.text(index - 1) in (")", "else")
    is_whole = frame.text(index + 1) not in (",", "}", "::", "<") and frame.text(index + 2) != "="
    return starts and is_whole and looks_like_macro(word) and not word.startswith(_HARMLESS)


def _conflict(frame: Frame, index: int) -> None:
    """A macro with conflicting definitions matters only if one of them could declare something."""
    token = frame.tokens[index]
    words = token.text.lstrip(CONFLICT).split(CONFLICT)
    handed = any(
        isinstance(frame.scope.names.get(word), Handle) and after not in (".", "->")
        for word, after in zip(words, [*words[1:], ""], strict=True)
    )
    declares = words[0] in frame.context.macros or (frame.job.inside and not _DECLARING.isdisjoint(words))
    if handed or declares or not frame.context.helpers.keys().isdisjoint(words):
        frame.record.gap(token, f"the macro {words[0]} has conflicting definitions", spell([token]))


def _member(frame: Frame, index: int) -> int:
    chained = index == frame.chain_end or frame.text(index - 1).startswith(CONDITIONALS)
    name = index + 1 + (frame.text(index + 1) == "template")
    if not frame.text(name).isidentifier():
        if chained and frame.chain:
            frame.report_statement(index, "this call on the library is not understood", frame.chain.prefix.spelling)
        return name
    if chained and frame.chain and (call := frame.call(name)):
        return frame.made(frame.declarer.member(frame.chain, call), frame.assigned, call.arguments.resume)
    if frame.text(name) in ("def", "class_") and (call := frame.call(name)):
        _stray(frame, call)
    return name + 1


def _stray(frame: Frame, call: Call) -> None:
    """A call on something that we have not followed. Outside a block, it is ours if pybind11 would not accept it."""
    if not frame.job.inside and call.name.text == "def":
        first = spell(group(frame.tokens, call.opener, frame.budget, stop=",").tokens)
        if "->" not in first.partition('"')[2]:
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
    return frame.text(index + 1) in (";", "]") or before in ("[", "::") or before.isidentifier()


def _variable(frame: Frame, index: int) -> int:
    """Keeps track of local strings."""
    name, before, after = frame.text(index), frame.text(index - 1), index + 1
    if (frame.text(after), frame.text(after + 1)) == ("[", "]"):
        after += 2
    operator = frame.text(after)
    if operator == "=":
        if end := following.define_lambda(frame, index):
            return end
        frame.assigned = name
    is_new = before in ("*", "&", ">") or (before.isidentifier() and before not in ("else", "return"))
    is_changed = operator in ("=", "+=", ":", "[") or (operator == "." and frame.text(after + 1) not in _READ_ONLY)
    if is_changed and (is_new or name in frame.scope.names):
        tokens = frame.tokens[after + 1 : frame.statement_end(index)]
        if not is_new:
            frame.scope.change(name, f"{operator} {unknown(tokens, frame.lookup).spelling}")
        elif operator == "=" and not any(token.text[0] == "#" for token in tokens):
            frame.scope.declare(name, frame.declarer.text(tokens))
        else:
            frame.scope.declare(name, unknown(tokens, frame.lookup))
    return index + 1
