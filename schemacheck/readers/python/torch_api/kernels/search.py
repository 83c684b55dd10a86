"""The functions of PyTorch that register kernels, and what each does with its arguments.

Kernels stand in the same files and go through the same wrappers as declarations, so one search looks for both.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.files.layout import GAP
from schemacheck.readers.python.files.text import Text
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Class,
    Function,
    Imported,
    Instance,
    Partial,
    Unknown,
    Value,
    from_caller,
    mapped,
    name_of,
    unknown,
)
from schemacheck.readers.python.torch_api import configured, names
from schemacheck.readers.python.torch_api.declarations import evidence
from schemacheck.readers.python.torch_api.declarations.search import DeclarationSearch
from schemacheck.readers.python.torch_api.kernels import schema_objects
from schemacheck.readers.python.torch_api.kernels.recording import (
    FAKE,
    Registration,
    register,
)

_IMPL = "impl"
# A file that registers a kernel without a project's wrapper has one of these words.
_SIGNS = ("register_fake", "_register_fake", "impl_abstract", "register_kernel", _IMPL)
_IMPL_IN_USE = re.compile(rb"impl%s(?:\(|as\b)" % GAP)
_BEFORE_IMPL = (b"library.", b"lib.")
_CUSTOM_OP_METHODS = {
    "register_fake": names.CUSTOM_OP_REGISTER_FAKE,
    "register_kernel": names.CUSTOM_OP_REGISTER_KERNEL,
}
# Stands for the decorator that `define(library, schema)` gives.
_DEFINE_AND_REGISTER = Imported("torch.library", ("define", "decorator"))


class DeclarationAndKernelSearch(DeclarationSearch):
    library_methods = (*DeclarationSearch.library_methods, names.LIBRARY_IMPL, names.LIBRARY_REGISTER_FAKE)

    @property
    def signs(self) -> Collection[str]:
        return (*super().signs, *_SIGNS)

    def find_word(self, text: Text, word: str) -> Sequence[int]:
        offsets = super().find_word(text, word)
        if word != _IMPL:
            return offsets
        # Much other code has this word, as in `self.impl.forward()`.
        data = text.data
        return [at for at in offsets if _IMPL_IN_USE.match(data, at) or data.endswith(_BEFORE_IMPL, 0, at)]

    def is_api(self, value: Value) -> bool:
        return super().is_api(value) or names.dotted_name(value) in names.REGISTERING

    def function_attribute(self, function: Function, name: str) -> Value:
        if name in _CUSTOM_OP_METHODS and names.operator_of(function) is not None:
            return Partial(_CUSTOM_OP_METHODS[name], Arguments([function]))
        return super().function_attribute(function, name)

    def note_abandoned_call(self, function: Function, arguments: Arguments) -> None:
        super().note_abandoned_call(function, arguments)
        if self.is_wrapper(function) and not self.is_declaring_wrapper(function):
            register(self, Registration(Unknown("operator"), Unknown("function")))

    def note_unknown_call(self, callee: Value, arguments: Arguments) -> None:
        """A method of an object that is not known counts if its name and its arguments are those of torch's."""
        super().note_unknown_call(callee, arguments)
        name = name_of(callee)
        receiver = _owner_of(callee)
        first, second = arguments.get(0), arguments.get(1)
        if name in (_IMPL, "_register_fake") and second is not MISSING and self._may_be_library(receiver, first):
            method = names.LIBRARY_IMPL if name == _IMPL else names.LIBRARY_REGISTER_FAKE
            library = Instance(Class("Library"), attributes={"ns": unknown(".ns", receiver)})
            self.call_api(method, Arguments([library, *arguments.positional], arguments.keywords, arguments.rest))
        elif name in ("register_fake", "impl_abstract") and first is not MISSING:
            # It need not be torch's, so the kernel is counted and not judged.
            register(self, Registration(unknown("operator", receiver), Unknown("function"), FAKE))

    def _may_be_library(self, receiver: Value, op: Value) -> bool:
        op = self.machine.force(op)
        if not isinstance(op, str) and not from_caller(op):
            return False
        return evidence.is_named_like_a_library(name_of(receiver))

    def note_wrapper_call(self, wrapper: Wrapper, call: configured.WrapperCall) -> None:
        super().note_wrapper_call(wrapper, call)
        if wrapper.fake is not None:
            fake = call.arguments.get_or_unknown(None, wrapper.fake)
            register(self, Registration(call.name, fake, FAKE, call.namespace))

    def call_api(self, callee: Value, arguments: Arguments) -> Value:
        name = names.dotted_name(callee)
        if name in names.REGISTERING:
            return self._register(callee, arguments)
        if name == schema_objects.PARSE:
            return for_each_option(self.machine, schema_objects.parsed, arguments.get_or_unknown(0, "func"))
        if callee is _DEFINE_AND_REGISTER:
            op = for_each_option(self.machine, names.name_in_schema, arguments.get(1))
            register(self, Registration(op, arguments.get(2, default=None), None, self._namespace_of(arguments)))
            return arguments.get(2, default=None)
        result = super().call_api(callee, arguments)
        if name == names.DEFINE and isinstance(self.machine.force(arguments.get(0)), Instance):
            return Partial(_DEFINE_AND_REGISTER, Arguments([arguments.get(0), arguments.get_or_unknown(1, "schema")]))
        if name in names.CUSTOM_OPS and arguments.get(1, "fn", None) is not None:
            op = arguments.get_or_unknown(0, "name")
            # An inferred schema fits the function that it was inferred from. One that is written out need not.
            if arguments.keywords.get("schema") is not None:
                register(self, Registration(op, result))
            return mapped(result, lambda function: names.as_custom_op(function, op))
        return result

    def _register(self, callee: Value, arguments: Arguments) -> Value:
        registration = self._read(names.dotted_name(callee), arguments)
        if registration.function is MISSING:
            # It is a decorator, and will get the function as its last argument.
            return Partial(callee, Arguments([], {"registration": registration}))
        register(self, registration)
        return registration.function

    def _read(self, name: str, arguments: Arguments) -> Registration:
        earlier = arguments.keywords.get("registration")
        if isinstance(earlier, Registration):
            return replace(earlier, function=arguments.get(0, default=None))
        given = arguments.get_or_unknown
        if name == names.LIBRARY_IMPL.dotted:
            with_keyset = given(None, "with_keyset", False)
            key = given(3, "dispatch_key")
            return Registration(given(1, "op_name"), given(2, "fn"), key, self._namespace_of(arguments), with_keyset)
        if name == names.LIBRARY_REGISTER_FAKE.dotted:
            return Registration(given(1, "op_name"), given(2, "fn"), FAKE, self._namespace_of(arguments))
        if name == names.CUSTOM_OP_REGISTER_FAKE.dotted:
            return Registration(given(0, "self"), given(1, "fn"), FAKE)
        operator = arguments.get(0, "qualname", given(None, "op"))
        if name in names.REGISTER_FAKES:
            return Registration(operator, arguments.get(1, "func"), FAKE)
        if name == names.IMPL and self._is_given_a_library(arguments):
            return Registration(given(1, "name"), MISSING, given(2, "dispatch_key"), self._namespace_of(arguments))
        return Registration(operator, arguments.get(2, "func"), arguments.get(1, "types", given(None, "device_types")))

    def _is_given_a_library(self, arguments: Arguments) -> bool:
        """Tells `impl(library, "f", "CPU")` from `impl("ns::f", "cpu", function)`."""
        first = self.machine.force(arguments.get(0))
        if isinstance(first, Instance) or isinstance(self.machine.force(arguments.get(2, "dispatch_key")), str):
            return True
        return evidence.is_named_like_a_library(name_of(first))

    def _namespace_of(self, arguments: Arguments) -> Value:
        """That of the library which is the first argument."""
        return self.machine.attribute(arguments.get_or_unknown(0, "self"), "ns")


def _owner_of(method: Value) -> Value:
    if isinstance(method, Imported):
        return Imported(method.module, method.names[:-1], method.importer)
    return method.parts[0] if isinstance(method, Unknown) and method.parts else method
