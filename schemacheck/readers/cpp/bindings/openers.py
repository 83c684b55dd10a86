"""The ways to get something that operators are registered on. Each returns the index at which the walk goes on."""

from __future__ import annotations

from msgspec import Struct

from schemacheck.library.conditions import Condition
from schemacheck.readers.cpp.bindings import declaring
from schemacheck.readers.cpp.bindings.frame import Frame, Job
from schemacheck.readers.cpp.bindings.handles import Call, Handle, HandleKind
from schemacheck.readers.cpp.bindings.vocabulary import BLOCK, KERNEL_BLOCK
from schemacheck.readers.cpp.language.brackets import after_template, find_endif, group, split_arguments
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.strings import Text, merged
from schemacheck.readers.cpp.language.tokens import (
    CONDITIONALS,
    NEXT_ARM,
    Token,
    has_marks,
    has_whole_conditionals,
    names_in,
    shortened,
    spell,
    texts_of,
    unset_macros_in,
)
from schemacheck.readers.cpp.language.variants import Variant, variants


def block(frame: Frame, index: int) -> int:
    """`TORCH_LIBRARY(ns, m) {`, `TORCH_LIBRARY_IMPL(ns, key, m) {`, and macros named like them."""
    call = frame.call_at(index)
    if call is None:
        return index + 1
    declares = "_IMPL" not in call.name.text
    opener = _past_conditionals(frame, call.arguments.end)
    if frame.text(opener) != "{":
        if declares:
            frame.report(frame.doubt(call.name, f"no block follows {call.name.text}", call.spelling()))
        return index + 1
    body = group(frame.tokens, opener, frame.budget)
    for heading in variants(call.arguments.tokens, frame.budget) or [Variant([], call.name.condition)]:
        if declares:
            _queue_declarations(frame, call, heading, body.tokens)
        elif frame.settings.wants_kernels:
            _queue_kernels(frame, call, heading, body.tokens)
    # Another arm may hold another heading for the same body.
    resume = body.resume if opener == call.arguments.resume else call.arguments.resume
    frame.begin_statement(resume)
    return resume


def _past_conditionals(frame: Frame, start: int) -> int:
    index = start
    while frame.text(index).startswith(CONDITIONALS):
        if frame.text(index).startswith(NEXT_ARM):
            index = find_endif(frame.tokens, index)
        index += 1
    frame.budget.spend(index - start, frame.tokens[start - 1])
    return index


def _queue_declarations(frame: Frame, call: Call, heading: Variant, body: list[Token]) -> None:
    parts = split_arguments(heading.tokens)
    if len(parts) != 2 or len(parts[1]) != 1:
        spelling = f"{call.spelling()} {spell(body)}"
        frame.report(frame.doubt(call.name, "the block's heading is not understood", spelling))
        return
    namespace = _block_namespace(frame, call, parts[0])
    _queue_body(frame, call, parts[1][0].text, library_handle(frame, call.name, namespace), heading.condition, body)


def _queue_kernels(frame: Frame, call: Call, heading: Variant, body: list[Token]) -> None:
    parts = split_arguments(heading.tokens)
    if len(parts) == 3 and parts[1] and len(parts[2]) == 1:
        handle = Handle(HandleKind.KERNELS, _block_namespace(frame, call, parts[0]), key=parts[1][-1].text)
        _queue_body(frame, call, parts[2][0].text, handle, heading.condition, body)


def _queue_body(
    frame: Frame, call: Call, variable: str, handle: Handle, condition: Condition, body: list[Token]
) -> None:
    job = Job(
        frame.job.unit,
        body,
        names={variable: handle},
        inside_library_block=True,
        only_kernels=handle.kind is HandleKind.KERNELS,
        condition=both(frame.condition_at(call.name), condition),
        callers=(*frame.job.callers, call.name),
    )
    frame.queue(job, call.name)


def _block_namespace(frame: Frame, call: Call, tokens: list[Token]) -> Text:
    if call.name.text not in (BLOCK, KERNEL_BLOCK):
        doubt = f"depends on {call.name.text}, whose definition is not found"
        return Text(None, shortened(call.spelling()), doubt=doubt, names=names_in([call.name, *tokens]))
    if len(tokens) != 1 or not tokens[0].text.isidentifier():
        return frame.strings.unknown(tokens)
    word = tokens[0]
    return Text(word.text, word.text, word, unset_macros=unset_macros_in(word), build_macros=word.build_macros)


def library_handle(frame: Frame, at: Token, namespace: Text) -> Handle:
    declaring.note_namespace(frame, namespace)
    return Handle(HandleKind.LIBRARY, namespace, block=frame.context.name_block(at))


def library_variable(frame: Frame, index: int) -> int:
    """`Library m(Library::DEF, "ns", ...)`, from its `DEF`."""
    kind = frame.tokens[index]
    opener = index
    while frame.text(opener) == "::" or frame.text(opener).isidentifier():
        opener -= 1
    variable = frame.text(opener - 1)
    if variable in ("Library", ">"):
        variable = frame.assigned_variable
    namespace = frame.evaluate(group(frame.tokens, index + 1, frame.budget, stop=",").tokens).under(kind.condition)
    earlier = frame.scope.names.get(variable)
    if frame.is_in_other_arm and isinstance(earlier, Handle):
        spelling = shortened(earlier.prefix.spelling + namespace.spelling)
        namespace = merged([earlier.prefix, namespace], spelling, "differs between the arms of a conditional")
    frame.is_in_other_arm = False
    if kind.text == "IMPL":
        handle = Handle(HandleKind.KERNELS, namespace)
    else:
        handle = library_handle(frame, kind, namespace)
        frame.has_library = True
    return frame.start_chain(handle, group(frame.tokens, index, frame.budget).resume, variable)


def custom_class(frame: Frame, index: int) -> int:
    """`torch::class_<T>("ns", "Name")`, also as a variable's type. pybind11's takes a module first."""
    qualifier = frame.text(index - 2) if frame.text(index - 1) == "::" else ""
    after = after_template(frame.tokens, index + 1, frame.budget)
    if qualifier not in ("torch", "jit", "") or after == index + 1:
        return index + 1
    variable = _variable_after_type(frame, after)
    if frame.text(variable.end) not in ("(", "{"):
        if qualifier and frame.text(after) == "&":
            frame.scope.declare(variable.name, Handle(HandleKind.CLASS, Text(None, "", doubt="is not known here")))
        return index + 1
    arguments = group(frame.tokens, variable.end, frame.budget)
    texts = _class_arguments(frame, arguments.tokens)
    if not qualifier and (len(texts) < 2 or texts[0].each_arm()[0].value is None):
        return index + 1
    if len(texts) < 2:
        texts = [frame.strings.unknown(arguments.tokens)] * 2
    call = Call(frame.tokens, variable.end, frame.tokens[index], arguments, frame.tokens[index + 1 : after])
    handle = declaring.class_handle(frame, call, namespace=texts[0], name=texts[1])
    return frame.start_chain(handle, arguments.resume, variable.name)


def _class_arguments(frame: Frame, tokens: list[Token]) -> list[Text]:
    """The first two, unless a conditional holds the comma between them."""
    parts = split_arguments(tokens)[:2]
    if has_marks(tokens) and (frame.settings.as_first_release or not all(map(has_whole_conditionals, parts))):
        return []
    return [frame.evaluate(part) for part in parts]


def registry(frame: Frame, index: int) -> int:
    """`RegisterOperators()`, also as a variable's type, and with a first operator as its arguments."""
    handle = Handle(HandleKind.REGISTRY)
    variable = _variable_after_type(frame, index + 1)
    opener = variable.end
    if frame.text(opener) == "::":
        return index + 1
    if frame.text(opener) not in ("(", "{"):
        return frame.start_chain(handle, opener, variable.name)
    arguments = group(frame.tokens, opener, frame.budget)
    words = [word for word in texts_of(arguments.tokens) if word not in ("torch", "c10", "::")]
    if words[:2] == ["RegisterOperators", "("]:
        return frame.start_chain(handle, opener + 1, variable.name)
    if words:
        declaring.add_registration(frame, Call(frame.tokens, opener, frame.tokens[index], arguments))
    return frame.start_chain(handle, arguments.resume, variable.name)


def table_entry(frame: Frame, index: int) -> int:
    """`OperatorGeneratorArgs(schema, ...)`: the JIT keeps these in tables, and registers them elsewhere."""
    call = frame.call_at(index)
    if call is None or not any(text.at for text in declaring.first_argument(frame, call)):
        return index + 1
    declaring.add_registration(frame, call)
    return call.arguments.resume


class _Variable(Struct, frozen=True):
    name: str
    # The index after it.
    end: int


def _variable_after_type(frame: Frame, index: int) -> _Variable:
    """The name that follows a type, or else the one that is being assigned to."""
    name = index + 1 if frame.text(index) in ("&", "*") else index
    if frame.text(name).isidentifier():
        return _Variable(frame.text(name), name + 1)
    return _Variable(frame.assigned_variable, index)
