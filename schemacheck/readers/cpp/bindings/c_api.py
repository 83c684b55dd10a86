"""`aoti_torch_library_def` and its kin, which take the library as an argument."""

from __future__ import annotations

from msgspec.structs import replace

from schemacheck.readers.cpp.bindings import declaring, openers
from schemacheck.readers.cpp.bindings.frame import Frame
from schemacheck.readers.cpp.bindings.handles import Handle, HandleKind
from schemacheck.readers.cpp.bindings.unit import follows_a_type
from schemacheck.readers.cpp.bindings.vocabulary import C_API_DEF, C_API_OPENERS
from schemacheck.readers.cpp.language.brackets import split_arguments
from schemacheck.readers.cpp.language.strings import Text
from schemacheck.readers.cpp.language.tokens import spell, text_at


def c_api_call(frame: Frame, index: int) -> int:
    """Returns the index at which the walk goes on."""
    call = frame.call_at(index)
    if call is None or follows_a_type(frame.tokens, index):
        return index + 1
    parts = split_arguments(call.arguments.tokens)
    if call.name.text in C_API_OPENERS and len(parts) > 1:
        # The last argument is `&library`.
        variable = text_at(parts[-1], len(parts[-1]) - 1)
        frame.scope.names[variable] = openers.library_handle(frame, call.name, frame.evaluate(parts[0]))
        frame.has_library = True
    elif call.name.text == C_API_DEF and len(parts) > 1:
        handle = frame.scope.names.get(text_at(parts[0], len(parts[0]) - 1))
        if not isinstance(handle, Handle):
            handle = Handle(HandleKind.LIBRARY, Text(None, spell(parts[0]), doubt="is not known here"))
        # From its comma on, this reads as `def(schema)` does.
        schema_call = replace(
            call,
            opener=call.opener + len(parts[0]) + 1,
            arguments=replace(call.arguments, tokens=call.arguments.tokens[len(parts[0]) + 1 :]),
        )
        declaring.add_operators(frame, handle, schema_call, declaring.first_argument(frame, schema_call))
    return call.arguments.resume
