"""The functions of PyTorch that register kernels, and what each does with its arguments."""

from __future__ import annotations

import re
from collections.abc import Collection

from schemacheck.library.wrappers import Wrapper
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
    name_of,
    unknown,
)
from schemacheck.readers.python.torch_api import configured, names
from schemacheck.readers.python.torch_api.declarations import evidence, inference
from schemacheck.readers.python.torch_api.kernels import schema_objects
from schemacheck.readers.python.torch_api.kernels.recording import (
    FAKE,
    NAME,
    NAMESPACE,
    KernelSighting,
    Registration,
    register,
)
from schemacheck.readers.python.torch_api.model import TorchSearch

# A file that registers a kernel without a project's wrapper has one of these words.
_CLEAR_SIGNS = ("register_fake", "_register_fake", "impl_abstract", "register_kernel")
# Or this one, which much other code has too.
_IMPL = "impl"
_IMPL_IN_USE = re.compile(rb"impl(?:\(| as )")
# A function with a schema beside it is a kernel, and the schema need not fit it.
_FUNCTION_WITH_SCHEMA = re.compile(rb"custom_op\([^@]{0,500}?\bschema=|@[\w.]*define\(\w+,")
_CUSTOM_OP_METHODS = (names.CUSTOM_OP_REGISTER_FAKE, names.CUSTOM_OP_REGISTER_KERNEL)
# Stands for the decorator that `define(library, schema)` gives.
_DEFINE_AND_REGISTER = Imported("torch.library", ("define", "decorator"))


class KernelSearch(TorchSearch[KernelSighting]):
    library_methods = (*TorchSearch.library_methods, names.LIBRARY_IMPL, names.LIBRARY_REGISTER_FAKE)

    @property
    def signs(self) -> Collection[str]:
        return (*_CLEAR_SIGNS, _IMPL, "custom_op", *(wrapper.last_name for wrapper in self.wrappers))

    def shows_sign(self, text: Text) -> bool:
        return text.remember(_shows_sign) or any(text.uses(wrapper.last_name) for wrapper in self.wrappers)

    def is_api(self, value: Value) -> bool:
        return names.dotted_name(value) in names.REGISTERING

    def is_method(self, value: Value) -> bool:
        return super().is_method(value) or any(value is method for method in _CUSTOM_OP_METHODS)

    def note_abandoned_call(self, function: Function, arguments: Arguments) -> None:
        if function.node in self.wrapper_nodes:
            register(self, Registration(Unknown("operator"), Unknown("function")))

    def note_unknown_call(self, callee: Value, arguments: Arguments) -> None:
        """A method of an object that is not known counts if its name and its arguments are those of torch's."""
        name = name_of(callee)
        receiver = callee.parts[0] if isinstance(callee, Unknown) and callee.parts else callee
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
        if wrapper.fake is not None:
            fake = call.arguments.get_or_unknown(None, wrapper.fake)
            register(self, Registration(call.name, fake, FAKE, call.namespace))

    def call_api(self, callee: Value, arguments: Arguments) -> Value:
        name = names.dotted_name(callee)
        if name in names.REGISTERING:
            return self._register(callee, arguments)
        if name in names.CUSTOM_OPS:
            return self._custom_op(callee, arguments)
        if name == names.LIBRARY_DEFINE.dotted:
            return for_each_option(self.machine, names.name_in_schema, arguments.get_or_unknown(1, "schema"))
        if name == names.DEFINE and isinstance(self.machine.force(arguments.get(0)), Instance):
            return Partial(_DEFINE_AND_REGISTER, Arguments([arguments.get(0), arguments.get_or_unknown(1, "schema")]))
        if callee is _DEFINE_AND_REGISTER:
            op = for_each_option(self.machine, names.name_in_schema, arguments.get(1))
            register(self, Registration(op, arguments.get(2, default=None), None, self._namespace_of(arguments)))
            return arguments.get(2, default=None)
        if name in names.INFER_SCHEMA:
            return inference.call_infer_schema(self.machine, arguments)
        if name == schema_objects.PARSE:
            return for_each_option(self.machine, schema_objects.parsed, arguments.get_or_unknown(0, "func"))
        return MISSING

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
            return earlier._replace(function=arguments.get(0, default=None))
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

    def _custom_op(self, callee: Value, arguments: Arguments) -> Value:
        name = arguments.get_or_unknown(0, "name")
        function = arguments.get(1, "fn", None)
        if function is None:
            keywords = {key: value for key, value in arguments.keywords.items() if key not in ("name", "fn")}
            return Partial(callee, Arguments([name], keywords, arguments.rest))
        # An inferred schema fits the function that it was inferred from.
        if arguments.keywords.get("schema") is not None:
            register(self, Registration(name, function))
        methods: dict[str, Value] = {method.names[-1]: method for method in _CUSTOM_OP_METHODS}
        operator = Instance(Class("CustomOpDef", attributes=methods))
        operator.attributes.update({NAMESPACE: None, NAME: name, "_qualname": name, "_opoverload": name})
        operator.attributes["_init_fn"] = function
        return operator


def _shows_sign(text: Text) -> bool:
    data = text.data
    if b"register_" in data and any(map(text.uses, _CLEAR_SIGNS)):
        return True
    if b"impl" in data:
        is_called = any(_IMPL_IN_USE.match(data, offset) for offset in text.offsets(_IMPL))
        if is_called or b"library.impl" in data or text.uses("impl_abstract"):
            return True
    return bool(text.offsets("custom_op") or text.offsets("define")) and bool(_FUNCTION_WITH_SCHEMA.search(data))
