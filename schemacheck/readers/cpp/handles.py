"""The ways to get something that operators are declared on. Each returns the index at which the walk goes on."""

from __future__ import annotations

from schemacheck.readers.cpp.calls import CLASS, REGISTRY, Call, Handle
from schemacheck.readers.cpp.frame import Frame, Job
from schemacheck.readers.cpp.groups import after_template, endif, group, split, variants
from schemacheck.readers.cpp.macros import BLOCK
from schemacheck.readers.cpp.strings import Text, unknown
from schemacheck.readers.cpp.tokens import CONDITIONALS, NEXT_ARM, Token, shortened, spell, unset_macros


def block(frame: Frame, index: int) -> int:
    """`TORCH_LIBRARY(ns, m) {`, and macros named like it."""
    call = frame.call(index)
    if call is None:
        return index + 1
    declares = "_IMPL" not in call.name.text
    opener = _past_conditionals(frame, call.arguments.end)
    if frame.text(opener) != "{":
        if declares:
            frame.record.gap(call.name, f"no block follows {call.name.text}", call.spelling())
        return index + 1
    body = group(frame.tokens, opener, frame.budget)
    if declares:
        for heading in variants(call.arguments.tokens, frame.budget) or [[]]:
            _open_block(frame, call, split(heading), body.tokens)
    # Another arm may hold another heading for the same body.
    return frame.begin_statement(body.resume if opener == call.arguments.resume else call.arguments.resume)


def _past_conditionals(frame: Frame, start: int) -> int:
    index = start
    while frame.text(index).startswith(CONDITIONALS):
        index = 1 + (endif(frame.tokens, index) if frame.text(index).startswith(NEXT_ARM) else index)
    frame.budget.spend(index - start, frame.tokens[start - 1])
    return index


def _open_block(frame: Frame, call: Call, heading: list[list[Token]], body: list[Token]) -> None:
    if len(heading) != 2 or len(heading[1]) != 1:
        frame.record.gap(call.name, "the block's heading is not understood", f"{call.spelling()} {spell(body)}")
        return
    words, [variable] = heading
    if call.name.text != BLOCK:
        doubt = f"depends on {call.name.text}, whose definition is not found"
        namespace = Text(None, shortened(call.spelling()), doubt=doubt)
    elif len(words) == 1 and words[0].text.isidentifier():
        namespace = Text(words[0].text, words[0].text, words[0], unset_macros(words[0]))
    else:
        namespace = unknown(words, frame.lookup)
    names = {variable.text: frame.declarer.library(namespace)}
    frame.queue(Job(frame.job.unit, body, names, True, (*frame.job.callers, call.name)), call.name)


def library_variable(frame: Frame, index: int) -> int:
    """`Library m(Library::DEF, "ns", ...)`, from its `DEF`."""
    opener = index
    while frame.text(opener) == "::" or frame.text(opener).isidentifier():
        opener -= 1
    variable = frame.text(opener - 1)
    if variable in ("Library", ">"):
        variable = frame.assigned
    namespace = frame.declarer.text(group(frame.tokens, index + 1, frame.budget, stop=",").tokens)
    earlier = frame.scope.names.get(variable)
    if frame.other_arm and isinstance(earlier, Handle) and earlier.prefix.spelling != namespace.spelling:
        spelling = shortened(earlier.prefix.spelling + namespace.spelling)
        namespace = Text(None, spelling, doubt="differs between the arms of a conditional")
    frame.other_arm, frame.has_library = False, True
    return frame.made(frame.declarer.library(namespace), variable, group(frame.tokens, index, frame.budget).resume)


def custom_class(frame: Frame, index: int) -> int:
    """`torch::class_<T>("ns", "Name")`, also as a variable's type. pybind11's takes a module first."""
    qualifier = frame.text(index - 2) if frame.text(index - 1) == "::" else ""
    after = after_template(frame.tokens, index + 1, frame.budget)
    if qualifier not in ("torch", "jit", "") or after == index + 1:
        return index + 1
    variable, opener = _variable(frame, after)
    if frame.text(opener) not in ("(", "{"):
        if qualifier and frame.text(after) == "&":
            frame.scope.declare(variable, Handle(CLASS, Text(None, "", doubt="is not known here")))
        return index + 1
    arguments = group(frame.tokens, opener, frame.budget)
    parts = [] if any(token.text[0] == "#" for token in arguments.tokens) else split(arguments.tokens)
    texts = [frame.declarer.text(part) for part in parts[:2]]
    if not qualifier and (len(texts) < 2 or texts[0].value is None):
        return index + 1
    namespace, name = texts if len(texts) == 2 else [unknown(arguments.tokens, frame.lookup)] * 2
    return frame.made(frame.declarer.custom_class(namespace, name), variable, arguments.resume)


def registry(frame: Frame, index: int) -> int:
    """`RegisterOperators()`, also as a variable's type, and with a first operator as its arguments."""
    variable, opener = _variable(frame, index + 1)
    if frame.text(opener) == "::":
        return index + 1
    if frame.text(opener) not in ("(", "{"):
        return frame.made(Handle(REGISTRY), variable, opener)
    arguments = group(frame.tokens, opener, frame.budget)
    words = [token.text for token in arguments.tokens if token.text not in ("torch", "c10", "::")]
    if words[:2] == ["RegisterOperators", "("]:
        return frame.made(Handle(REGISTRY), variable, opener + 1)
    if words:
        frame.declarer.registration(Call(frame.tokens, frame.tokens[index], opener, arguments))
    return frame.made(Handle(REGISTRY), variable, arguments.resume)


def table_entry(frame: Frame, index: int) -> int:
    """`OperatorGeneratorArgs(schema, ...)`: the JIT keeps these in tables, and registers them elsewhere."""
    call = frame.call(index)
    if call is None or not any(text.at for text in frame.declarer.first_argument(call)):
        return index + 1
    frame.declarer.registration(call)
    return call.arguments.resume


def _variable(frame: Frame, index: int) -> tuple[str, int]:
    """The name that follows a type, or else the one being assigned to, and the index after it."""
    name = index + (frame.text(index) in ("&", "*"))
    return (frame.text(name), name + 1) if frame.text(name).isidentifier() else (frame.assigned, index)
